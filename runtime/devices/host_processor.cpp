#include "runtime/devices/host_processor.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <fstream>
#include <string_view>

#include "runtime/process/settings.h"

namespace latjit::detail {
namespace {

/// The first core's, or "".
std::string cpuProperty(std::string_view name) {
  std::ifstream in("/proc/cpuinfo");
  for (std::string line; std::getline(in, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with(name) && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "";
}

/// The last is the widest.
[[maybe_unused]] std::string chooseAmong(std::initializer_list<const char*> levels) {
  const std::string asked = environmentChoice("LATJIT_CPU", levels);
  return asked.empty() ? *std::rbegin(levels) : asked;
}

}  // namespace

std::string hostProcessor() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("x86-64-v3")) return chooseAmong({"x86-64"});
  if (!__builtin_cpu_supports("x86-64-v4")) return chooseAmong({"x86-64", "x86-64-v3"});
  return chooseAmong({"x86-64", "x86-64-v3", "x86-64-v4"});
#elif defined(__aarch64__)
  return chooseAmong({"aarch64"});
#else
  throw Error("CPU kernels need an x86-64 or aarch64 processor: use a GPU, or another machine");
#endif
}

std::string hostModelName() {
  // Linux has only numbers for Arm's cores.
  const std::string part = cpuProperty("CPU part");
  if (!part.empty()) return fmt::format("Arm {} part {}", cpuProperty("CPU implementer"), part);
  const std::string model = cpuProperty("model name");
  return model.empty() ? "CPU" : model;
}

}  // namespace latjit::detail
