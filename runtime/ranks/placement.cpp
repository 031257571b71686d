#include "runtime/ranks/placement.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>

#include "runtime/process/cores.h"

namespace latjit::detail {

int memoryNodeOfProcess() {
  unsigned cpu = 0;
  unsigned node = 0;
  if (::getcpu(&cpu, &node) != 0) return -1;
  for (int other = 0; other < CPU_SETSIZE; ++other) {
    if (!CPU_ISSET(other, &allowedCores())) continue;
    std::error_code ignored;
    const std::string link = fmt::format("/sys/devices/system/cpu/cpu{}/node{}", other, node);
    if (!std::filesystem::exists(link, ignored)) return -1;
  }
  return static_cast<int>(node);
}

int memoryNodeOfDevice(std::string busId) {
  for (char& letter : busId) letter = static_cast<char>(std::tolower(letter));
  std::ifstream in("/sys/bus/pci/devices/" + busId + "/numa_node");
  int node = 0;
  return in >> node ? node : -1;
}

int shareOfCores(const std::vector<cpu_set_t>& allowed, int self) {
  double share = 1e-6;  // against rounding down a whole number
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    const auto mayUse = [&](const cpu_set_t& cores) { return CPU_ISSET(core, &cores); };
    if (mayUse(allowed[self])) share += 1.0 / std::ranges::count_if(allowed, mayUse);
  }
  return std::max(1, static_cast<int>(share));
}

std::vector<int> assignGpus(const std::vector<int>& rankNodes, const std::vector<int>& gpuNodes) {
  const std::size_t mostEach = (rankNodes.size() + gpuNodes.size() - 1) / gpuNodes.size();
  std::vector<std::size_t> load(gpuNodes.size());
  std::vector<int> chosen(rankNodes.size(), -1);
  for (const bool nearOnly : {true, false}) {
    for (std::size_t rank = 0; rank < rankNodes.size(); ++rank) {
      if (chosen[rank] >= 0) continue;
      int& best = chosen[rank];
      for (int gpu = 0; gpu < std::ssize(gpuNodes); ++gpu) {
        const bool near = rankNodes[rank] >= 0 && gpuNodes[gpu] == rankNodes[rank];
        if (load[gpu] < mostEach && (near || !nearOnly) && (best < 0 || load[gpu] < load[best]))
          best = gpu;
      }
      if (best >= 0) ++load[best];
    }
  }
  return chosen;
}

}  // namespace latjit::detail
