// A run's folder, and the JSON file of each configuration in it.
#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/output_file.h>
#include <latjit/thermo/estimates.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "../digest.h"
#include "run_json.h"

namespace latjit {
namespace {

constexpr std::string_view kEnding = ".traces.json";
constexpr std::string_view kFormat = "latjit thermo estimates";
constexpr int kVersion = 2;
constexpr std::uintmax_t kMaxFileBytes = std::uintmax_t{1} << 30;
constexpr int kMaxDepth = 16;

std::string pathOf(const std::string& folder, const std::string& name) {
  return std::filesystem::path(folder) / (name + std::string(kEnding));
}

/// Each run of digits is padded, so that the order of the texts is that of the numbers.
std::string sortingKey(const std::string& name) {
  constexpr std::size_t kDigits = 20;
  std::string key;
  for (std::size_t i = 0; i < name.size();) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789", i), name.size()) - i;
    if (digits > 0) key.append(kDigits - std::min(digits, kDigits), '0');
    const std::size_t length = std::max<std::size_t>(digits, 1);
    key.append(name, i, length);
    i += length;
  }
  return key + '\0' + name;
}

/// That of version 1 leaves out some of the header.
std::string digestOf(const Estimates& estimates, int version) {
  const ThermoParams& params = estimates.params;
  detail::Digest digest;
  const auto add = [&](double x) { digest.add(std::bit_cast<std::uint64_t>(x + 0.0)); };  // -0 is 0
  for (const int extent : estimates.lattice) add(extent);
  for (const double x : {params.masses[0], params.masses[1], params.naikEpsilon}) add(x);
  for (const TraceEstimate& estimate : estimates.vectors)
    for (const std::vector<double>& flavour : estimate) std::ranges::for_each(flavour, add);
  if (version > 1) {
    for (const double x : {params.tolerance, estimates.plaquette, estimates.linkTrace.value_or(0)})
      add(x);
    digest.add(params.seed)
        .add(params.hisq ? "hisq" : "naive")
        .add(nameOf(params.sources))
        .add(estimates.checksum);
  }
  return fmt::format("{:016x}", digest.value());
}

Estimates fromJson(const nlohmann::json& file) {
  if (file.at("format").get<std::string>() != kFormat) throw Error("its format is another");
  const int version = file.at("version").get<int>();
  if (version < 1 || version > kVersion) {
    throw Error(fmt::format("it has version {}, and this latjit reads 1 to {}", version, kVersion));
  }
  Estimates estimates;
  ThermoParams& params = estimates.params;
  file.at("lattice").get_to(estimates.lattice);
  const auto action = file.at("action").get<std::string>();
  if (action != "hisq" && action != "naive") throw Error("its action is not hisq or naive");
  params.hisq = action == "hisq";
  file.at("mass_light").get_to(params.masses[0]);
  file.at("mass_strange").get_to(params.masses[1]);
  file.at("naik_epsilon").get_to(params.naikEpsilon);
  file.at("order").get_to(params.order);
  params.sources = sourcesNamed(file.at("noise").get<std::string>());
  file.at("seed").get_to(params.seed);
  file.at("tolerance").get_to(params.tolerance);
  checkParams(params);
  file.at("plaquette").get_to(estimates.plaquette);
  if (file.contains("link_trace")) estimates.linkTrace = file.at("link_trace").get<double>();
  file.at("gauge_checksum").get_to(estimates.checksum);
  file.at("vectors").get_to(estimates.vectors);
  for (const TraceEstimate& estimate : estimates.vectors) {
    if (std::ssize(estimate[0]) != params.order + 1 || estimate[1].size() != estimate[0].size())
      throw Error("the length of a row does not fit its order");
  }
  if (file.at("digest").get<std::string>() != digestOf(estimates, version))
    throw Error("its numbers do not match its digest");
  return estimates;
}

}  // namespace

std::vector<std::string> savedConfigurations(const std::string& folder) {
  std::error_code fault;
  const std::filesystem::directory_iterator entries(folder, fault);
  if (fault) {
    throw Error(fmt::format("{}: expected the folder of a run of `latjit thermo measure`: {}",
                            folder, fault.message()));
  }
  std::vector<std::string> names;
  for (const auto& entry : entries) {
    const std::string file = entry.path().filename();
    if (file.ends_with(kEnding)) names.push_back(file.substr(0, file.size() - kEnding.size()));
  }
  std::ranges::sort(names, {}, sortingKey);
  return names;
}

Estimates loadEstimates(const std::string& folder, const std::string& name) {
  const std::string path = pathOf(folder, name);
  std::error_code fault;
  const std::uintmax_t bytes = std::filesystem::file_size(path, fault);
  std::ifstream in;
  if (!fault) in.open(path, std::ios::binary);
  if (!in.is_open()) throw Error(path + ": cannot read the file; check it and its permissions");
  const auto shallow = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > kMaxDepth) throw Error("it is nested too deeply");
    return true;
  };
  try {
    if (bytes > kMaxFileBytes) throw Error("it is larger than 1 GiB");
    Estimates estimates = fromJson(nlohmann::json::parse(in, shallow));
    estimates.name = name;
    return estimates;
  } catch (const std::exception& error) {
    throw Error(
        fmt::format("{}: cannot use these estimates: {}; restore the file, or remove it "
                    "and measure again",
                    path, error.what()));
  }
}

void saveEstimates(const std::string& folder, const Estimates& estimates) {
  const ThermoParams& params = estimates.params;
  nlohmann::ordered_json file{{"format", kFormat}, {"version", kVersion}};
  file.update(detail::runJson(estimates.lattice, params));
  file.update(
      {{"seed", params.seed}, {"tolerance", params.tolerance}, {"plaquette", estimates.plaquette}});
  if (estimates.linkTrace) file["link_trace"] = *estimates.linkTrace;
  file.update({{"gauge_checksum", estimates.checksum}, {"digest", digestOf(estimates, kVersion)}});
  // A line for each key and for each source.
  std::string text = "{\n";
  for (const auto& [key, value] : file.items())
    text += fmt::format("\"{}\": {},\n", key, value.dump());
  text += "\"vectors\": [";
  const char* separator = "\n";
  for (const TraceEstimate& estimate : estimates.vectors)
    text += std::exchange(separator, ",\n") + nlohmann::json(estimate).dump();
  text += "\n]}\n";
  keepFile(
      pathOf(folder, estimates.name),
      [&](const std::string& temporary) { writeWholeFile(temporary, text); },
      [&] {
        const Estimates old = loadEstimates(folder, estimates.name);
        checkSameField(old, estimates);
        return old.vectors.size() < estimates.vectors.size();
      });
}

}  // namespace latjit
