#include <fmt/format.h>
#include <latjit/error.h>

#include <memory>
#include <optional>

#include "codegen/emit/emit.h"
#include "runtime/compilers/compile.h"
#include "runtime/compilers/llvm_module.h"
#include "runtime/process/shared_library.h"

namespace latjit::detail {
namespace {

struct Module {
  Module() {
    const std::string folder = SharedLibrary::folderOf(reinterpret_cast<void*>(&llvmVersion));
    const SharedLibrary library({folder + "/liblatjit_llvm.so"},
                                "install LLVM 19 (Debian: llvm-19-dev) and build latjit again");
    library.bind(version, "latjitLlvmVersion");
    library.bind(compile, "latjitLlvmCompile");
  }

  decltype(latjitLlvmVersion)* version = nullptr;
  decltype(latjitLlvmCompile)* compile = nullptr;
};

const Module& llvmModule() {
  static const Module api;
  return api;
}

/// The part of nvJitLink.h that is used. Each function returns 0 on success.
struct JitLink {
  using Handle = void*;
  static constexpr int kPtxInput = 2;

  JitLink() {
    const SharedLibrary library(cudaLibraryCandidates("nvJitLink"), "");
    library.bind(create, "nvJitLinkCreate");
    library.bind(destroy, "nvJitLinkDestroy");
    library.bind(addData, "nvJitLinkAddData");
    library.bind(complete, "nvJitLinkComplete");
    library.bind(cubinSize, "nvJitLinkGetLinkedCubinSize");
    library.bind(cubin, "nvJitLinkGetLinkedCubin");
    library.bind(logSize, "nvJitLinkGetErrorLogSize");
    library.bind(log, "nvJitLinkGetErrorLog");
  }

  int (*create)(Handle*, std::uint32_t, const char**) = nullptr;
  int (*destroy)(Handle*) = nullptr;
  int (*addData)(Handle, int, const void*, std::size_t, const char*) = nullptr;
  int (*complete)(Handle) = nullptr;
  int (*cubinSize)(Handle, std::size_t*) = nullptr;
  int (*cubin)(Handle, void*) = nullptr;
  int (*logSize)(Handle, std::size_t*) = nullptr;
  int (*log)(Handle, char*) = nullptr;
};

std::optional<JitLink> openJitLink() {
  try {
    return JitLink();
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Without an nvJitLink that knows the GPU, the PTX stays, and the driver assembles it on loading.
std::string assemble(const std::string& ptx, const Target& target) {
  static const std::optional<JitLink> api = openJitLink();
  const std::string architecture = "-arch=" + target.processor;
  const char* option = architecture.c_str();
  JitLink::Handle handle = nullptr;
  if (!api || api->create(&handle, 1, &option) != 0) return ptx;
  const std::unique_ptr<JitLink::Handle, decltype(api->destroy)> owner(&handle, api->destroy);

  const bool linked =
      api->addData(handle, JitLink::kPtxInput, ptx.c_str(), ptx.size() + 1, "kernel") == 0 &&
      api->complete(handle) == 0;
  std::size_t size = 0;
  (linked ? api->cubinSize : api->logSize)(handle, &size);
  std::string output(size, '\0');
  if (linked && api->cubin(handle, output.data()) == 0) return output;
  api->log(handle, output.data());
  throw InternalError(fmt::format("nvJitLink refused a kernel: {}", output.c_str()));
}

}  // namespace

std::string llvmVersion() { return llvmModule().version(); }

std::string compileWithLlvm(const std::string& source, const Target& target) {
  std::string output;
  if (!llvmModule().compile(source, target.processor, kKernelName, output)) {
    throw InternalError(fmt::format("{} refused a kernel: {}", llvmVersion(), output));
  }
  return target.gpu() ? assemble(output, target) : output;
}

}  // namespace latjit::detail
