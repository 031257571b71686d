#include <dlfcn.h>
#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/compilers/compile.h"
#include "runtime/process/shared_library.h"

namespace latjit::detail {
namespace {

/// The part of nvrtc.h that is used. Each function returns 0 on success.
struct Nvrtc {
  using Program = void*;
  using GetSize = int(Program, std::size_t*);
  using GetText = int(Program, char*);

  Nvrtc() {
    const SharedLibrary library(cudaLibraryCandidates("nvrtc"),
                                "install NVRTC from CUDA 12 or 13 and set CUDA_HOME to it");
    int (*getVersion)(int*, int*) = nullptr;
    int (*countArchitectures)(int*) = nullptr;
    int (*getArchitectures)(int*) = nullptr;
    library.bind(getVersion, "nvrtcVersion");
    library.bind(countArchitectures, "nvrtcGetNumSupportedArchs");
    library.bind(getArchitectures, "nvrtcGetSupportedArchs");
    library.bind(create, "nvrtcCreateProgram");
    library.bind(destroy, "nvrtcDestroyProgram");
    library.bind(compile, "nvrtcCompileProgram");
    library.bind(logSize, "nvrtcGetProgramLogSize");
    library.bind(log, "nvrtcGetProgramLog");
    library.bind(cubinSize, "nvrtcGetCUBINSize");
    library.bind(cubin, "nvrtcGetCUBIN");
    library.bind(ptxSize, "nvrtcGetPTXSize");
    library.bind(ptx, "nvrtcGetPTX");

    getVersion(&major, &minor);
    int count = 0;
    countArchitectures(&count);
    architectures.resize(count);
    getArchitectures(architectures.data());
    // NVRTC opens this by its bare name, which works only if it is loaded or on the loader's path.
    const std::string folder = SharedLibrary::folderOf(reinterpret_cast<void*>(create));
    ::dlopen(fmt::format("{}/libnvrtc-builtins.so.{}.{}", folder, major, minor).c_str(), RTLD_NOW);
  }

  int major = 0;
  int minor = 0;
  std::vector<int> architectures;  // rising
  int (*create)(Program*, const char*, const char*, int, const char**, const char**) = nullptr;
  int (*destroy)(Program*) = nullptr;
  int (*compile)(Program, int, const char* const*) = nullptr;
  GetSize* logSize = nullptr;
  GetText* log = nullptr;
  GetSize* cubinSize = nullptr;
  GetText* cubin = nullptr;
  GetSize* ptxSize = nullptr;
  GetText* ptx = nullptr;
};

const Nvrtc& nvrtc() {
  static const Nvrtc api;
  return api;
}

std::string fetch(Nvrtc::Program program, Nvrtc::GetSize* getSize, Nvrtc::GetText* getText) {
  std::size_t size = 0;
  getSize(program, &size);
  std::string text(size, '\0');
  getText(program, text.data());
  return text;
}

}  // namespace

std::string nvrtcVersion() { return fmt::format("NVRTC {}.{}", nvrtc().major, nvrtc().minor); }

/// By `__maxnreg__`.
bool nvrtcCapsRegisters() { return std::pair(nvrtc().major, nvrtc().minor) >= std::pair(12, 4); }

std::string compileWithNvrtc(const std::string& source, const Target& target) {
  const Nvrtc& api = nvrtc();
  const int wanted = target.computeCapability();
  const bool newer = wanted > api.architectures.back();
  if (!newer && std::ranges::find(api.architectures, wanted) == api.architectures.end()) {
    throw Error(
        fmt::format("{} cannot compile for {}; it knows sm_{}. Set CUDA_HOME to a toolkit "
                    "that can",
                    nvrtcVersion(), target.processor, fmt::join(api.architectures, ", sm_")));
  }
  const std::string architecture = newer ? fmt::format("-arch=compute_{}", api.architectures.back())
                                         : "-arch=" + target.processor;
  const std::array options{architecture.c_str(), "--fmad=false", "--modify-stack-limit=false"};

  Nvrtc::Program program = nullptr;
  api.create(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const std::unique_ptr<Nvrtc::Program, decltype(api.destroy)> owner(&program, api.destroy);
  if (api.compile(program, options.size(), options.data()) != 0) {
    throw InternalError(fmt::format("{} refused a kernel: {}", nvrtcVersion(),
                                    fetch(program, api.logSize, api.log).c_str()));
  }
  return newer ? fetch(program, api.ptxSize, api.ptx) : fetch(program, api.cubinSize, api.cubin);
}

}  // namespace latjit::detail
