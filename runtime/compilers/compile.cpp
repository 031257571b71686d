#include "runtime/compilers/compile.h"

#include <fmt/format.h>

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
  const std::string home = environmentText("CUDA_HOME");
  const std::vector<std::string> folders =
      home.empty() ? std::vector<std::string>{"", "/usr/local/cuda/lib64/"}
                   : std::vector<std::string>{home + "/lib64/", home + "/lib/"};
  std::vector<std::string> candidates;
  for (const std::string& folder : folders) {
    for (const int major : {13, 12}) {
      candidates.push_back(fmt::format("{}lib{}.so.{}", folder, name, major));
    }
  }
  return candidates;
}

}  // namespace latjit::detail
