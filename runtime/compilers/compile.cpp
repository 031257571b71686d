#include "runtime/compilers/compile.h"

#include <fmt/format.h>

#include <array>

#include "runtime/process/settings.h"

namespace latjit::detail {

std::string compilerVersion(Compiler compiler) {
  return compiler == Compiler::Nvrtc ? nvrtcVersion() : llvmVersion();
}

bool compilerKnows(const Target& target) {
  return target.compiler != Compiler::Nvrtc || target.registerCap == 0 || nvrtcCapsRegisters();
}

std::string compile(const std::string& source, const Target& target) {
  return (target.compiler == Compiler::Nvrtc ? compileWithNvrtc : compileWithLlvm)(source, target);
}

std::vector<std::string> cudaLibraryCandidates(const std::string& name) {
#if defined(__aarch64__)
  constexpr std::array kPlatforms{"sbsa-linux", "aarch64-linux"};  // servers, and Jetson
#else
  constexpr std::array kPlatforms{"x86_64-linux"};
#endif
  std::string home = environmentText("CUDA_HOME");
  std::vector<std::string> folders;
  if (home.empty()) folders.emplace_back();  // the loader's path
  if (home.empty()) home = "/usr/local/cuda";
  for (const char* folder : {"/lib64/", "/lib/"}) folders.push_back(home + folder);
  for (const char* platform : kPlatforms)
    folders.push_back(fmt::format("{}/targets/{}/lib/", home, platform));
  std::vector<std::string> candidates;
  for (const std::string& folder : folders) {
    for (const int major : {13, 12}) {
      candidates.push_back(fmt::format("{}lib{}.so.{}", folder, name, major));
    }
  }
  return candidates;
}

}  // namespace latjit::detail
