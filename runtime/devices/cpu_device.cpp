#include <fmt/format.h>
#include <latjit/detail/threads.h>
#include <latjit/error.h>
#include <sys/mman.h>

#include <cerrno>
#include <chrono>
#include <cstring>

#include "codegen/emit/target.h"
#include "runtime/devices/device.h"
#include "runtime/devices/host_processor.h"
#include "runtime/devices/pages.h"
#include "runtime/devices/shared_pages.h"
#include "runtime/devices/soft_arithmetic.h"

namespace latjit::detail {
namespace {

/// The period of a cache's sets. It divides the size of any page.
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
    const Teams& teams = shape.teams;
    const int chunks = shape.workers * shape.chunks;
    const int teamChunks = chunks / teams.count;
    shareOut(chunks, shape.workers, shape.chunks, [&](int first, int last, int worker) {
#if defined(__aarch64__)
      __asm__ volatile("isb" ::: "memory");  // another core may have just written this code
#endif
      for (int chunk = first; chunk < last; ++chunk) {
        const std::size_t team = chunk / teamChunks;
        const std::int64_t groups = teams.count == 1 ? shape.groups : teams.groups[team];
        const auto begin = static_cast<int>(groups * (chunk % teamChunks) / teamChunks);
        const auto end = static_cast<int>(groups * (chunk % teamChunks + 1) / teamChunks);
        const char* const own = static_cast<const char*>(arguments) + team * teams.argumentBytes;
        if (begin < end) entry_(own, begin, end, worker, &kSoftArithmetic);
      }
#if defined(__x86_64__)
      __builtin_ia32_sfence();  // orders streaming stores before the threads meet
#endif
    });
  }

 private:
  using Entry = void(const void*, int, int, int, const SoftArithmetic*);

  std::size_t bytes_;
  void* pages_;
  Entry* entry_ = nullptr;
};

class CpuDevice : public Device {
 public:
  CpuDevice() {
    const std::string processor = hostProcessor();
    info_ = {false, hostModelName(), processor, vectorRegistersOf(processor).bytes};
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

  void* allocateShared(std::size_t bytes, SharedHandle& handle) override {
    return allocateSharedPages(bytes, handle);
  }
  void* openShared(const SharedHandle& handle, std::size_t bytes) override {
    return openSharedPages(handle, bytes);
  }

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
