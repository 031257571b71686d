// Chroma's input files, and inline measurements that are written in Python.
#include <latjit/chroma/measurement.h>
#include <latjit/chroma/run.h>

#include <iostream>
#include <map>

#include "binding.h"

namespace latjit::python {
namespace {

using Names = std::vector<std::string>;
using Parameter = std::variant<bool, int, double, std::string, std::vector<double>>;
using Results = std::vector<std::pair<std::string, std::vector<double>>>;
using Measure = std::function<Results(const AnyGaugeField&, const std::vector<AnyField>&,
                                      const std::vector<Parameter>&)>;

Parameter parameterIn(const XmlElement& element, const std::string& kind) {
  if (kind == "bool") return element.as<bool>();
  if (kind == "int") return element.as<int>();
  if (kind == "float") return element.as<double>();
  if (kind == "str") return element.as<std::string>();
  return element.list<double>();
}

/// `parameters` have a name and the name of a Python type.
void registerInPython(const std::string& name,
                      const std::vector<std::pair<std::string, std::string>>& parameters,
                      const Names& propagatorIds, const Measure& given) {
  // The library's list of measurements outlives the interpreter.
  const Measure* const measure = new Measure(given);
  registerMeasurement(name, [=](const MeasurementInput& input) -> MeasurementAction {
    std::vector<Parameter> values;
    std::vector<std::string_view> known;
    for (const auto& [parameter, kind] : parameters) {
      values.push_back(parameterIn(input.xml().child("Param/" + parameter), kind));
      known.emplace_back(parameter);
    }
    if (const auto group = input.xml().optionalChild("Param")) group->allowOnly(known);
    std::vector<ObjectGetter<LatticePropagator>> getters;
    getters.reserve(propagatorIds.size());
    for (const std::string& id : propagatorIds)
      getters.push_back(input.propagator("NamedObject/" + id));
    return [=, gauge = input.gauge()](XmlWriter& xml) {
      std::vector<AnyField> propagators;
      propagators.reserve(getters.size());
      for (const auto& get : getters) propagators.emplace_back(get());
      for (const auto& [result, numbers] : (*measure)(gauge(), propagators, values))
        xml.write(result, numbers);
    };
  });
}

void runProgram(const std::string& program, const std::string& input, const std::string& output,
                const Names& configs, int sources) {
  const auto run = chosen<decltype(&runChroma)>(
      "the program", program, {{"chroma", runChroma}, {"hmc", runHmc}, {"purgaug", runPurgaug}});
  run({.input = input, .output = output, .log = {}, .configs = configs, .sources = sources},
      std::cout, std::cerr);
  std::cout.flush();
}

}  // namespace

void bindJobs(py::module_& module) {
  module.def("register_measurement", &registerInPython);
  module.def("run_program", &runProgram, Work());
}

}  // namespace latjit::python
