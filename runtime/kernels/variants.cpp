#include "runtime/kernels/variants.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <sstream>
#include <string_view>

#include "runtime/lattice/site_map.h"
#include "runtime/machine.h"

namespace latjit::detail {
namespace {

struct CpuLevel {
  std::string_view processor;
  std::vector<std::string_view> aliases;
};

const std::vector<CpuLevel>& cpuLevels() {
  static const std::vector<CpuLevel> levels{
      {"x86-64", {"sse2", "x86-64-v2", "nehalem", "westmere", "sandybridge", "ivybridge"}},
      {"x86-64-v3",
       {"avx2", "haswell", "broadwell", "skylake", "alderlake", "raptorlake", "sierraforest", "knl",
        "znver1", "znver2", "znver3"}},
      {"x86-64-v4",
       {"avx512", "skylake-avx512", "cascadelake", "cooperlake", "icelake-client", "icelake-server",
        "tigerlake", "sapphirerapids", "emeraldrapids", "graniterapids", "znver4", "znver5"}},
      {"aarch64",
       {"arm64", "neon", "grace", "neoverse-n1", "neoverse-n2", "neoverse-v1", "neoverse-v2",
        "a64fx"}}};
  return levels;
}

/// 0 for a GPU.
int vectorBytesOf(const std::string& processor) {
  return isGpu(processor) ? 0 : vectorRegistersOf(processor).bytes;
}

struct Request {
  int vectorBytes = 0;
  std::vector<int> extents;
  bool layered = false;
};

constexpr std::string_view kLayered = ".layers";

/// Skips names that `requestFor` did not make. A kernel with none left is taken to be
/// 4-dimensional.
std::vector<Request> parseRequests(const std::vector<std::string>& names) {
  std::vector<Request> requests;
  for (const std::string& name : names) {
    const std::size_t dot = name.find('.');
    Request request{vectorBytesOf(name.substr(0, dot)), {}, name.ends_with(kLayered)};
    std::istringstream in(name.substr(dot + 1));
    for (int extent = 0; in >> extent && extent > 0; in.ignore()) request.extents.push_back(extent);
    const bool sound = !request.extents.empty() && request.extents.size() <= kMaxDimensions;
    if (sound) requests.push_back(request);
  }
  if (requests.empty()) requests.push_back({0, {2, 2, 2, 2}});
  return requests;
}

}  // namespace

bool isGpu(const std::string& processor) { return processor.starts_with("sm_"); }

std::string processorNamed(const std::string& name) {
  constexpr int kLeastCapability = 70;
  if (isGpu(name) && (name.size() == 5 || name.size() == 6) && name[3] != '0' &&
      name.find_first_not_of("0123456789", 3) == std::string::npos &&
      std::stoi(name.substr(3)) >= kLeastCapability) {
    return name;
  }
  std::string choices;
  for (const auto& [processor, aliases] : cpuLevels()) {
    if (name == processor || std::ranges::count(aliases, name) != 0) return std::string(processor);
    choices += fmt::format(", {} ({})", processor, fmt::join(aliases, ", "));
  }
  if (name == "native") return machineOf(Backend::Cpu).device->info().processor;
  throw Error(fmt::format(
      "'{}' is not a target: give a GPU from sm_{} on, such as sm_90{}, or native for this CPU",
      name, kLeastCapability, choices));
}

std::string requestFor(const Target& target) {
  const SiteOrder& order = target.order;
  std::vector<int> extents(order.lanes.begin(), order.lanes.begin() + order.dimensions);
  for (int& extent : extents) extent *= extent > 1 || order.evenOdd ? 2 : 1;
  return fmt::format("{}.{}{}", target.processor, fmt::join(extents, "x"),
                     order.layered ? kLayered : "");
}

std::vector<SiteOrder> wantedOrders(const std::vector<std::string>& requests,
                                    const std::string& processor, const std::vector<int>& box) {
  const int vectorBytes = vectorBytesOf(processor);
  std::vector<SiteOrder> orders;
  for (const Request& request : parseRequests(requests)) {
    const auto addWith = [&](const std::vector<int>& extents, int bytes) {
      orders.emplace_back(chooseSiteOrder(extents, bytes)).layered = request.layered;
    };
    const auto add = [&](const std::vector<int>& extents) { addWith(extents, vectorBytes); };
    const std::size_t dimensions = request.extents.size();
    if (dimensions == box.size()) {
      add(box);
      continue;
    }
    const bool evenOdd = chooseSiteOrder(request.extents, 0).evenOdd;
    // Below four dimensions the lanes depend on whether 8 divides the extents too.
    if (evenOdd) add(std::vector(dimensions, kLargeExtent));
    if (evenOdd) add(std::vector(dimensions, 4));
    if (vectorBytes != 0 && dimensions == kFallbackDimensions) {
      addWith(request.extents, kOneLaneBytes);
    }
    if (!evenOdd || request.vectorBytes >= vectorBytes) add(request.extents);
  }
  return orders;
}

std::vector<Target> substitutesFor(const Target& target, bool eitherCompiler) {
  if (!target.gpu()) return {};
  const Compiler other = target.compiler == Compiler::Nvrtc ? Compiler::GpuLlvm : Compiler::Nvrtc;
  const int own = target.computeCapability();
  std::vector<Target> substitutes;
  for (int capability = own; capability / 10 == own / 10; --capability) {
    Target substitute = target;
    substitute.processor = fmt::format("sm_{}", capability);
    if (capability != own) substitutes.push_back(substitute);
    substitute.compiler = other;
    if (eitherCompiler) substitutes.push_back(substitute);
  }
  return substitutes;
}

}  // namespace latjit::detail
