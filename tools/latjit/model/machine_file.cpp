#include "machine_file.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/suggestion.h>

#include <algorithm>
#include <cmath>

#include "json_file.h"

namespace latjit::cli {
namespace {

constexpr std::size_t kMostMachineBytes = 1 << 20;

enum class Need : std::uint8_t { Always, WithCache, WhenStaged, Never };

struct NumberKey {
  const char* name;
  double* value;
  double unit;
  double least;
  double most;
  Need need;
};

std::vector<NumberKey> numberKeys(MachineFile& m) {
  const auto latency = [](const char* name, double& value, Need need = Need::Always) {
    return NumberKey{name, &value, 1e-6, 0, 1e9, need};
  };
  const auto rate = [](const char* name, double& value, Need need = Need::Always) {
    return NumberKey{name, &value, 1e9, 1e-6, 1e9, need};
  };
  const auto share = [](const char* name, double& value, double least) {
    return NumberKey{name, &value, 1, least, 1, Need::Never};
  };
  return {latency("launch_us", m.launchLatency),
          latency("sum_to_host_us", m.sumLatency),
          rate("memory_gbs", m.memoryRate),
          rate("stencil_gbs", m.stencilRate, Need::Never),
          {"memory_gb", &m.memoryBytes, 1e9, 0, 1e9, Need::Never},
          {"cache_mb", &m.cacheBytes, 1e6, 0, 1e9, Need::Never},
          rate("cache_gbs", m.cacheRate, Need::WithCache),
          {"cache_falloff", &m.cacheFalloff, 1, 1, 100, Need::Never},
          rate("reload_gbs", m.reloadRate, Need::Never),
          rate("conversions_per_ns", m.conversionRate, Need::Never),
          rate("peak_gflops_single", m.arithmetic[0].peak),
          rate("peak_gflops_double", m.arithmetic[1].peak),
          share("sustained_single", m.arithmetic[0].sustained, 1e-6),
          share("sustained_double", m.arithmetic[1].sustained, 1e-6),
          share("overlap_single", m.arithmetic[0].overlap, 0),
          share("overlap_double", m.arithmetic[1].overlap, 0),
          latency("pcie_latency_us", m.pcieLatency, Need::WhenStaged),
          rate("pcie_to_host_gbs", m.toHostRate, Need::WhenStaged),
          rate("pcie_to_device_gbs", m.toDeviceRate, Need::WhenStaged),
          latency("sum_over_ranks_us", m.rankSumLatency, Need::Never),
          latency("node_latency_us", m.node.latency),
          rate("node_gbs", m.node.rate),
          latency("network_latency_us", m.network.latency),
          rate("network_gbs", m.network.rate),
          {"devices_per_node", &m.devicesPerNode, 1, 1, 4096, Need::Always}};
}

std::vector<std::pair<const char*, bool*>> flagKeys(MachineFile& m) {
  return {{"messages_direct", &m.direct},
          {"messages_staged", &m.staged},
          {"messages_hidden", &m.hidesMessages}};
}

std::vector<std::pair<const char*, std::string*>> textKeys(MachineFile& m) {
  return {{"device", &m.device}, {"notes", &m.notes}};
}

void refuseUnknownKeys(const Json& json) {
  // What the benchmarks print besides, so that the output of --json serves as a file too.
  std::vector<std::string_view> known{"name",  "backend", "lattice", "precision",
                                      "ranks", "seconds", "error",   "efficiency"};
  MachineFile any;
  for (const NumberKey& key : numberKeys(any)) known.emplace_back(key.name);
  for (const auto& key : flagKeys(any)) known.emplace_back(key.first);
  for (const auto& key : textKeys(any)) known.emplace_back(key.first);
  for (const auto& member : json.items()) {
    const std::string& name = member.key();
    if (std::ranges::count(known, name) != 0 || name.ends_with("_seconds")) continue;
    throw Error(fmt::format("{} is no key of a machine file{}; `latjit bench machine` lists them",
                            excerpt(member.key()), suggestion(member.key(), known)));
  }
}

void readNumber(const Json& json, const NumberKey& key, const MachineFile& machine) {
  if (json.contains(key.name)) {
    *key.value = key.unit * numberBetween(json, key.name, key.least, key.most);
    return;
  }
  const auto missing = [&](const char* reason) {
    throw Error(fmt::format("\"{}\" is missing{}; add it, or start from `latjit bench machine`",
                            key.name, reason));
  };
  if (key.need == Need::Always) missing("");
  if (key.need == Need::WithCache && machine.cacheBytes > 0) missing(", and there is a cache");
  if (key.need == Need::WhenStaged && machine.staged) missing(", and messages are staged");
}

MachineFile machineOfJson(const Json& json) {
  refuseUnknownKeys(json);
  MachineFile machine;
  for (const auto& [name, text] : textKeys(machine)) *text = textOr(json, name, "");
  for (const auto& [name, flag] : flagKeys(machine)) {
    const Json value = json.value(name, Json(false));
    if (!value.is_boolean())
      throw Error(fmt::format("\"{}\": expected true or false, found {}", name, excerpt(value)));
    *flag = value;
  }
  for (const NumberKey& key : numberKeys(machine)) readNumber(json, key, machine);
  if (machine.devicesPerNode != std::floor(machine.devicesPerNode)) {
    throw Error(fmt::format("\"devices_per_node\": expected a whole number, found {}",
                            machine.devicesPerNode));
  }
  return machine;
}

}  // namespace

MachineFile readMachineFile(const std::string& path) {
  MachineFile machine;
  readJsonObject(path, kMostMachineBytes, [&](const Json& json) { machine = machineOfJson(json); });
  if (machine.device.empty()) machine.device = path;
  return machine;
}

std::vector<std::pair<std::string, double>> machineNumbers(const MachineFile& machine) {
  MachineFile copy = machine;
  std::vector<std::pair<std::string, double>> numbers;
  for (const NumberKey& key : numberKeys(copy)) {
    const bool unused = key.need == Need::WhenStaged && machine.toHostRate == 0;
    if (unused || *key.value < key.unit * key.least) continue;
    numbers.emplace_back(key.name, std::stod(fmt::format("{:.4g}", *key.value / key.unit)));
  }
  return numbers;
}

std::vector<std::pair<std::string, bool>> machineFlags(const MachineFile& machine) {
  MachineFile copy = machine;
  std::vector<std::pair<std::string, bool>> flags;
  for (const auto& [name, flag] : flagKeys(copy)) flags.emplace_back(name, *flag);
  return flags;
}

std::string machineFileText(const MachineFile& machine) {
  MachineFile copy = machine;
  Json json;
  for (const auto& [name, text] : textKeys(copy)) json[name] = *text;
  for (const auto& [name, number] : machineNumbers(machine)) json[name] = countOrNumber(number);
  for (const auto& [name, flag] : machineFlags(machine)) json[name] = flag;
  return jsonText(json);
}

}  // namespace latjit::cli
