// What the parts of the module share: how the library's values cross to Python, and how it is
// called.
#pragma once

#include <latjit/error.h>
#include <latjit/gauge/links.h>
#include <latjit/solver/params.h>
#include <pybind11/complex.h>
#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "formula_objects.h"

namespace latjit::python {

/// For a call that may take long, or call Python back. Other Python threads run meanwhile.
using Work = py::call_guard<InLibrary, py::gil_scoped_release>;

template <class Value>
Value chosen(const char* what, const std::string& name,
             std::initializer_list<std::pair<const char*, Value>> choices) {
  std::string names;
  for (const auto& [known, value] : choices) {
    if (name == known) return value;
    names += std::string(names.empty() ? "'" : ", '") + known + "'";
  }
  throw py::value_error(std::string(what) + " '" + name + "' is unknown: choose among " + names);
}

/// The node of a formula or field, or of a Python number in the word that it takes beside that
/// type. Null for anything else.
Ref nodeOfOperand(py::handle value, SiteType beside);
/// Runs work whose only errors are types that have no meaning together.
template <class Typed>
auto withTypeErrors(const Typed& work) try {
  return work();
} catch (const Error& error) {
  throw py::type_error(error.what());
}

bool areSame(const Subset& first, const Subset& second);

struct BoundSolver {
  AnySolver solve;
};

void bindLattices(py::module_& module);
void bindFormulas(py::module_& module);
void bindLanguage(py::module_& module);
void bindArrayExchange(py::module_& module);
void bindFiles(py::module_& module);
void bindGauge(py::module_& module);
void bindSolvers(py::module_& module);
void bindQuarks(py::module_& module);
void bindContractions(py::module_& module);
void bindDynamics(py::module_& module);
void bindJobs(py::module_& module);

}  // namespace latjit::python

// Fields cross as copies, which share memory, so neither side can change or outlive the other's.
namespace pybind11::detail {

/// For a type that has no default value.
template <class T>
struct OptionalCaster {
  template <class U>
  using cast_op_type = movable_cast_op_type<U>;
  operator T&() { return *value; }
  operator T&&() && { return std::move(*value); }

  std::optional<T> value;
};

template <>
struct type_caster<latjit::AnyExpr> : OptionalCaster<latjit::AnyExpr> {
  static constexpr auto name = const_name("Formula");

  bool load(handle source, bool /*convert*/) {
    latjit::python::Formula* const formula = latjit::python::formulaIn(source);
    if (formula == nullptr) return false;
    value.emplace(formula->node());
    return true;
  }
  static handle cast(const latjit::AnyExpr& x, return_value_policy /*policy*/, handle /*parent*/) {
    return latjit::python::objectOf(std::make_unique<latjit::python::Formula>(x.node())).release();
  }
};

template <>
struct type_caster<latjit::AnyField> : OptionalCaster<latjit::AnyField> {
  static constexpr auto name = const_name("Field");

  bool load(handle source, bool /*convert*/) {
    latjit::python::Formula* const formula = latjit::python::formulaIn(source);
    if (formula == nullptr) return false;
    value.emplace(latjit::python::storedCopy(formula->node()));
    return true;
  }
  static handle cast(const latjit::AnyField& x, return_value_policy /*policy*/, handle /*parent*/) {
    return latjit::python::objectOf(std::make_unique<latjit::python::Field>(copyField(x.node())))
        .release();
  }
};

template <>
struct type_caster<latjit::AnyGaugeField> : OptionalCaster<latjit::AnyGaugeField> {
  static constexpr auto name = const_name("GaugeField");

  bool load(handle source, bool convert) {
    make_caster<std::vector<latjit::AnyField>> links;
    if (latjit::python::formulaIn(source) != nullptr || !links.load(source, convert)) return false;
    // The functions that know of ends pass them apart from the links.
    if (const object ends = getattr(source, "ends", none()); !ends.is_none())
      throw value_error("this function is for periodic links, and these have " +
                        std::string(repr(ends)));
    value.emplace(cast_op<std::vector<latjit::AnyField>&&>(std::move(links)));
    return true;
  }
  static handle cast(const latjit::AnyGaugeField& u, return_value_policy /*policy*/,
                     handle /*parent*/) {
    list links;
    for (const latjit::AnyField& link : u) links.append(link);
    return module_::import("latjit.links").attr("GaugeField")(links).release();
  }
};

}  // namespace pybind11::detail
