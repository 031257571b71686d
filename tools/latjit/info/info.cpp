#include "info.h"

#include <fmt/format.h>
#include <latjit/backend.h>
#include <latjit/error.h>
#include <latjit/geometry.h>
#include <latjit/ranks.h>
#include <unistd.h>

#include <iostream>

#include "../json_text.h"
#include "cache/upkeep.h"
#include "codegen/fingerprint.h"
#include "runtime/compilers/compile.h"
#include "runtime/kernels/kernel.h"
#include "runtime/machine.h"
#include "runtime/process/settings.h"
#include "runtime/ranks/communicator.h"
#include "runtime/ranks/modules.h"
#include "runtime/transports/choices.h"
#include "runtime/tuning/tuner.h"

namespace latjit::cli {
namespace {

namespace fs = std::filesystem;

template <class Look>
Json orWhyNot(const Look& look) {
  try {
    return look();
  } catch (const Error& error) {
    return {{"unavailable", error.what()}};
  }
}

Json device(Backend backend) {
  const detail::Device& found = *detail::machineOf(backend).device;
  const detail::DeviceInfo& info = found.info();
  Json json{{"name", info.name}, {"target", info.processor}};
  if (info.gpu) json["free_bytes"] = info.freeBytes;
  if (!info.gpu) json["threads"] = found.workers();
  return json;
}

Json compiler(detail::Compiler which) { return {{"version", detail::compilerVersion(which)}}; }

/// Without mpirun no MPI is loaded, so only the modules of this installation can be named.
Json mpi() {
  const detail::Communicator& job = detail::communicator();
  return {{"ranks", job.size},
          {"library", job.library},
          {"device_pointers", job.takesDevicePointers},
          {"modules", detail::installedMpiModules()}};
}

/// Round a ring of all ranks. They all take part.
Json transports() {
  const Geometry ring({2 * Ranks::count()}, defaultBackend(),
                      {.grid = {Ranks::count()}, .selfExchange = {0}});
  const detail::TransportChoices choices = detail::transportsFor(*ring.lattice());
  const auto described = [](const detail::TransportChoice& choice) {
    return Json{{"name", choice.name}, {"why", choice.why}};
  };
  Json json;
  if (choices.direct) json["direct"] = described(*choices.direct);
  if (choices.carried) json["carried"] = described(*choices.carried);
  json["sums"] = described(choices.sums);
  return json;
}

const char* stateOf(const fs::path& root) {
  std::error_code error;
  fs::path nearest = root;
  while (!fs::exists(nearest, error) && nearest.has_relative_path())
    nearest = nearest.parent_path();
  const bool isFolder = fs::is_directory(nearest, error);
  const bool writable = isFolder && ::access(nearest.c_str(), W_OK | X_OK) == 0;
  if (nearest != root) return writable ? "made at first use" : "cannot be made";
  if (!isFolder) return "not a folder";
  return writable ? "writable" : "read-only";
}

Json folder(const cache::Folder& found) {
  const cache::Usage usage = usageOf(found);
  return {{"folder", found.root().string()},
          {"state", stateOf(found.root())},
          {"files", usage.files},
          {"bytes", usage.bytes}};
}

std::string asText(const Json& value) {
  if (!value.is_object()) return value.is_string() ? value.get<std::string>() : value.dump();
  std::string text;
  for (const auto& [key, member] : value.items()) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", key, asText(member));
  }
  return text;
}

void print(const InfoOptions& options, const Json& chosenTransports) {
  const Json found{{"backend", nameOf(defaultBackend())},
                   {"cpu", orWhyNot([] { return device(Backend::Cpu); })},
                   {"gpu", orWhyNot([] { return device(Backend::CudaNvrtc); })},
                   {"llvm", orWhyNot([] { return compiler(detail::Compiler::HostLlvm); })},
                   {"nvrtc", orWhyNot([] { return compiler(detail::Compiler::Nvrtc); })},
                   {"mpi", mpi()},
                   {"transport", chosenTransports},
                   {"jit", detail::mayCompile() ? "on" : "off"},
                   {"tuner", detail::mayTune() ? "on" : "off"},
                   {"generator", detail::generatorFingerprint()},
                   {"cache", orWhyNot([] { return folder(detail::kernelStore().folder()); })},
                   {"tuning", orWhyNot([] { return folder(detail::tuningFolder()); })}};
  if (options.json) {
    std::cout << jsonText(found);
    return;
  }
  for (const auto& [key, value] : found.items()) {
    if (key != "transport" || value.contains("unavailable")) {
      std::cout << fmt::format("{:<11}{}\n", key, asText(value));
      continue;
    }
    for (const auto& [purpose, choice] : value.items()) {
      std::cout << fmt::format("{:<11}{}: {}; {}\n", key, purpose, asText(choice["name"]),
                               asText(choice["why"]));
    }
  }
}

}  // namespace

void info(const InfoOptions& options) {
  Ranks::together([] { defaultBackend(); });
  const Json chosenTransports = orWhyNot(transports);
  Ranks::onFirst([&] { print(options, chosenTransports); });
}

}  // namespace latjit::cli
