// Which cached binary a GPU gets, shown with a device that only notes what it is given.
#include <doctest/doctest.h>
#include <latjit/error.h>
#include <unistd.h>

#include <cstdlib>

#include "codegen/plan/describe.h"
#include "runtime/kernels/kernel.h"
#include "tests/runtime/devices/paper_device.h"

namespace {

using namespace latjit;
using namespace latjit::detail;

/// A cache of this process's own, with one kernel's description.
struct Shelf {
  Shelf() {
    ::setenv("QDP_TEMP", base.c_str(), 1);
    ::unsetenv("LATJIT_COMPILER");
    ::unsetenv("LATJIT_JIT");
    id = cache::KernelStore::idOf(description);
  }
  ~Shelf() { std::filesystem::remove_all(base); }

  void put(const Target& target, const std::string& code) const {
    REQUIRE(kernelStore().store(id, target.name(), {code, "by hand"}, "", "cu"));
  }
  /// What a new process would load.
  std::string get(const Target& target) const {
    std::vector<std::string> notes;
    PatientDevice device(std::make_unique<PaperDevice>(notes));
    Kernel kernel(parseDescription(description), description);
    const std::array<char, kMaxArgumentBytes> arguments{};
    kernel.variant(target, device).launch(arguments.data(), {});
    device.synchronize();
    return notes.at(0);
  }

  std::filesystem::path base =
      std::filesystem::temp_directory_path() / ("latjit-lookup-" + std::to_string(::getpid()));
  std::string description =
      "node Field 0 -1 -1 -1 f64 real scalar 1 scalar 1 single\n"
      "statement sum 0 0 -1 -1 single kept\n";
  std::string id;
};

Target nvrtc(const char* processor) { return {Compiler::Nvrtc, processor, {}}; }
Target llvm(const char* processor) { return {Compiler::GpuLlvm, processor, {}}; }

TEST_CASE_FIXTURE(Shelf, "without a compiler, the nearest cubin that runs is taken") {
  ::setenv("LATJIT_JIT", "off", 1);
  put(nvrtc("sm_80"), "nvrtc 80");
  put(llvm("sm_86"), "llvm 86");
  CHECK(get(nvrtc("sm_89")) == "llvm 86");
  CHECK(get(llvm("sm_80")) == "nvrtc 80");
  CHECK_THROWS_WITH(get(nvrtc("sm_90")), doctest::Contains("--target sm_90"));
  CHECK_THROWS_WITH(get(nvrtc("sm_75")), doctest::Contains("--target sm_75"));
  ::setenv("LATJIT_COMPILER", "nvrtc", 1);
  CHECK(get(nvrtc("sm_89")) == "nvrtc 80");
  ::setenv("LATJIT_COMPILER", "llvm", 1);
  CHECK_THROWS_WITH(get(llvm("sm_80")), doctest::Contains("--target sm_80 --compiler llvm"));
}

TEST_CASE_FIXTURE(Shelf, "a binary that the driver refuses is compiled again") {
  put(llvm("sm_90"), "refused");
  ::setenv("LATJIT_JIT", "off", 1);
  CHECK_THROWS_WITH(get(llvm("sm_90")), doctest::Contains("the driver refuses it"));
  ::unsetenv("LATJIT_JIT");
  const std::string fresh = get(llvm("sm_90"));
  ::setenv("LATJIT_JIT", "off", 1);
  CHECK(get(llvm("sm_90")) == fresh);
}

}  // namespace
