#include "report.h"

#include <fmt/format.h>

#include <algorithm>

#include "../json_text.h"
#include "lib/thermo/saved/run_json.h"

namespace latjit::cli {
namespace {

using Group = Susceptibilities::Group;

/// What the jackknife left out.
std::string errorSource(const Susceptibilities& results) {
  if (results.condensate.at("light").samples.empty()) return "none";
  return results.configurations.size() > 1 ? "configurations" : "vectors";
}

/// By the sum of the digits of their names, and then 400 before 310.
std::vector<std::string> derivativesInOrder(const Group& group) {
  std::vector<std::string> names;
  for (const auto& entry : group) names.push_back(entry.first);
  std::ranges::sort(names, std::greater(),
                    [](const std::string& n) { return std::pair(-(n[0] + n[1] + n[2]), n); });
  return names;
}

std::string cell(double value, std::optional<double> error) {
  return error ? fmt::format("{:>14.7g} +- {:<9.2g}", value, *error)
               : fmt::format("{:>14.10g}{:13}", value, "");
}
std::string cell(const Jackknifed& x) { return cell(x.value, x.error()); }
std::string cell(const WithError& x) { return cell(x.value, x.error); }

void addRow(std::string& table, const std::string& name, const std::string& cells) {
  table += fmt::format("  {:<20}{}\n", name, cells.substr(0, cells.find_last_not_of(' ') + 1));
}

std::string runTable(const AnalysedRun& run, double chargeRatio) {
  const Susceptibilities& results = run.results;
  const ThermoParams& params = results.params;
  const auto [fewest, most] =
      std::ranges::minmax(results.configurations, {}, &ConfigurationTraces::vectors);
  std::string table = fmt::format(
      "{}: {}, {} quarks of mass {} and {}{}\n"
      "configurations: {}; vectors on each: {}{} ({}); jackknife over: {}\n\n",
      run.folder, fmt::join(results.lattice, "x"), params.hisq ? "HISQ" : "naive", params.masses[0],
      params.masses[1], run.temperature ? fmt::format(", T = {:.5g} MeV", *run.temperature) : "",
      results.configurations.size(), fewest.vectors,
      most.vectors > fewest.vectors ? fmt::format(" to {}", most.vectors) : "",
      nameOf(params.sources), errorSource(results));
  for (const auto& [name, value] : results.condensate)
    addRow(table, "condensate, " + name, cell(value));
  table += '\n';
  addRow(table, "derivatives", fmt::format("{:>14}{:>27}", "chi_uds", "chi_BQS"));
  for (const std::string& name : derivativesInOrder(results.chiUds))
    addRow(table, name, cell(results.chiUds.at(name)) + cell(results.chiBqs.at(name)));
  table += fmt::format("\n  powers of mu_B / T, at n_S = 0 and n_Q = {} n_B\n", chargeRatio);
  for (const auto& [name, value] : results.neutral) addRow(table, name, cell(value));
  return table;
}

Json asJson(const WithError& x) { return {{"value", x.value}, {"error", x.error}}; }

Json asJson(const Group& group) {
  Json json = Json::object();
  for (const auto& [name, x] : group) {
    json[name] = {{"value", x.value}, {"error", nullptr}};
    if (const std::optional<double> error = x.error()) json[name]["error"] = *error;
  }
  return json;
}

/// Each D_n as its real and imaginary part.
Json flavourJson(const std::vector<double>& means, const std::vector<double>& errors) {
  Json derivatives = Json::array();
  for (std::size_t n = 1; n < means.size(); ++n)
    derivatives.push_back(n % 2 == 0 ? std::array{means[n], 0.0} : std::array{0.0, means[n]});
  return {{"trace_inverse", means[0]},
          {"trace_inverse_error", errors[0]},
          {"dmu", derivatives},
          {"dmu_error", std::vector(errors.begin() + 1, errors.end())}};
}

Json asJson(const AnalysedRun& run) {
  const Susceptibilities& results = run.results;
  Json configurations = Json::array();
  for (const ConfigurationTraces& traces : results.configurations) {
    configurations.push_back({{"name", traces.name},
                              {"vectors", traces.vectors},
                              {"light", flavourJson(traces.means[0], traces.errors[0])},
                              {"strange", flavourJson(traces.means[1], traces.errors[1])}});
  }
  Json json{{"folder", run.folder},
            {"temperature", run.temperature ? Json(*run.temperature) : Json()}};
  json.update(detail::runJson(results.lattice, results.params));
  json.update({{"jackknife_over", errorSource(results)},
               {"condensate", asJson(results.condensate)},
               {"chi_uds", asJson(results.chiUds)},
               {"chi_BQS", asJson(results.chiBqs)},
               {"neutral", asJson(results.neutral)},
               {"configurations", configurations}});
  return json;
}

}  // namespace

std::string thermoTable(const ThermoReport& report) {
  std::string table;
  for (const AnalysedRun& run : report.runs)
    table += (table.empty() ? "" : "\n") + runTable(run, report.params.chargeRatio);
  if (const auto& found = report.freezeOut) {
    table +=
        fmt::format("\nfreeze-out at R12 = {} and R31 = {}\n", found->r12.value, found->r31.value);
    addRow(table, "T in MeV", cell(found->point.temperature));
    addRow(table, "mu_B / T", cell(found->point.muOverT));
    addRow(table, "mu_B in MeV", cell(found->point.mu));
  }
  return table;
}

std::string thermoJson(const ThermoReport& report) {
  Json json{{"format", "latjit thermo analysis"},
            {"version", 1},
            {"r", report.params.chargeRatio},
            {"bin", report.params.bin}};
  for (const AnalysedRun& run : report.runs) json["runs"].push_back(asJson(run));
  if (const auto& found = report.freezeOut) {
    json["freeze_out"] = {{"R12Q", asJson(found->r12)},
                          {"R31Q", asJson(found->r31)},
                          {"temperature", asJson(found->point.temperature)},
                          {"mu_B_over_T", asJson(found->point.muOverT)},
                          {"mu_B", asJson(found->point.mu)}};
  }
  return jsonLine(json);
}

}  // namespace latjit::cli
