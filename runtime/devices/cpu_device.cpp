#include <fmt/format.h>
#include <latjit/detail/threads.h>
#include <latjit/error.h>
#include <sys/mman.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <fstream>

#include "codegen/emit/target.h"
#include "runtime/devices/device.h"
#include "runtime/devices/pages.h"
#include "runtime/process/settings.h"

namespace latjit::detail {
namespace {

constexpr std::size_t kPageBytes = 4096;

class CpuCode : public Code {
 public:
  explicit CpuCode(const std::string& image) : bytes_(image.size()), pages_(allocatePages(bytes_)) {
    if (pages_ != nullptr) std::memcpy(pages_, image.data(), bytes_);
    if (pages_ == nullptr || ::mprotect(pages_, bytes_, PROT_READ | PROT_EXEC) != 0) {
      throw Error(
          fmt::format("cannot map a kernel into executable memory ({}): check this "
                      "process's memory limit and security policy",
                      std::strerror(errno)));
    }
    char* const start = static_cast<char*>(pages_);
    __builtin___clear_cache(start, start + bytes_);
    entry_ = reinterpret_cast<Entry*>(start + *static_cast<const std::uint64_t*>(pages_));
  }
  CpuCode(const CpuCode&) = delete;
  CpuCode& operator=(const CpuCode&) = delete;
  ~CpuCode() override { releasePages(pages_, bytes_); }

  void launch(const void* arguments, const LaunchShape& shape) const override {
    shareOut(shape.groups, shape.workers, shape.chunks, [&](int begin, int end, int worker) {
      entry_(arguments, begin, end, worker);
#if defined(__x86_64__)
      __builtin_ia32_sfence();  // orders streaming stores before the threads meet
#endif
    });
  }

 private:
  using Entry = void(const void*, int, int, int);

  std::size_t bytes_;
  void* pages_;
  Entry* entry_ = nullptr;
};

std::string modelName() {
  std::ifstream in("/proc/cpuinfo");
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "CPU";
}

/// The widest instruction set that this processor runs. Images are stored under this name, so none
/// is ever run where its instructions are lacking.
std::string hostProcessor() {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2")) {
    throw Error("this processor lacks AVX2 and FMA, which CPU kernels need: use another machine");
  }
  const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl");
  const std::string asked = wide ? environmentChoice("LATJIT_CPU", {"x86-64-v3", "x86-64-v4"})
                                 : environmentChoice("LATJIT_CPU", {"x86-64-v3"});
  return wide && asked != "x86-64-v3" ? "x86-64-v4" : "x86-64-v3";
#else
  return "generic";
#endif
}

class CpuDevice : public Device {
 public:
  CpuDevice() {
    const std::string processor = hostProcessor();
    info_ = {false, modelName(), processor, vectorRegistersOf(processor).bytes};
  }

  int workers() const override { return hostThreads(); }

  /// Fields start at different places within a page, or their streams would share cache sets.
  void* allocate(std::size_t bytes) override {
    char* const pages = static_cast<char*>(slabs_.take(bytes + kPageBytes));
    stagger_ = (stagger_ + 11 * 64) % kPageBytes;
    return pages == nullptr ? nullptr : pages + stagger_;
  }
  void release(void* memory, std::size_t bytes) override {
    const std::size_t stagger = reinterpret_cast<std::uintptr_t>(memory) % kPageBytes;
    Slabs::release(static_cast<char*>(memory) - stagger, bytes + kPageBytes);
  }
  void* allocateHost(std::size_t bytes) override { return allocatePages(bytes); }
  void releaseHost(void* memory, std::size_t bytes) override { releasePages(memory, bytes); }

  void clear(void* memory, std::size_t bytes) override {
    shareOut(bytes, copyWorkers(bytes), 1, [&](std::size_t begin, std::size_t end, int /*worker*/) {
      std::memset(static_cast<char*>(memory) + begin, 0, end - begin);
    });
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    shareOut(bytes, copyWorkers(bytes), 1, [&](std::size_t begin, std::size_t end, int /*worker*/) {
      std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                  end - begin);
    });
  }
  void synchronize() override {}

  double time(const std::function<void()>& issue) override {
    const auto start = std::chrono::steady_clock::now();
    issue();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  std::unique_ptr<Code> load(const std::string& binary, const std::string& /*label*/) override {
    return std::make_unique<CpuCode>(binary);
  }

 private:
  int copyWorkers(std::size_t bytes) const {
    return workersFor(static_cast<double>(bytes), workers());
  }

  Slabs slabs_;
  std::size_t stagger_ = 0;
};

}  // namespace

std::unique_ptr<Device> openCpu() { return std::make_unique<CpuDevice>(); }

}  // namespace latjit::detail
