#include "runtime/devices/shared_pages.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>

#include "runtime/devices/pages.h"

namespace latjit::detail {
namespace {

/// In a container the same number may mean another process, so the file must have the right name.
struct SharedFileHandle {
  pid_t process;
  int descriptor;
  std::uint64_t token;

  std::string name() const { return fmt::format("latjit-{:016x}", token); }
};

void* mapShared(int descriptor, std::size_t bytes) {
  void* const pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

}  // namespace

void* allocateSharedPages(std::size_t bytes, SharedHandle& handle) {
  std::random_device random;
  SharedFileHandle file{::getpid(), -1, std::uniform_int_distribution<std::uint64_t>()(random)};
  file.descriptor = ::memfd_create(file.name().c_str(), MFD_CLOEXEC);
  std::memcpy(handle.data(), &file, sizeof file);
  if (file.descriptor >= 0 && ::ftruncate(file.descriptor, static_cast<off_t>(bytes)) == 0)
    return mapShared(file.descriptor, bytes);
  // Others then fail to open it, and take another way.
  handle = {};
  if (file.descriptor >= 0) ::close(file.descriptor);
  return allocatePages(bytes);
}

void* openSharedPages(const SharedHandle& handle, std::size_t bytes) {
  SharedFileHandle file{};
  std::memcpy(&file, handle.data(), sizeof file);
  const std::string path = fmt::format("/proc/{}/fd/{}", file.process, file.descriptor);
  std::error_code unreadable;
  if (std::filesystem::read_symlink(path, unreadable).string().find(file.name()) ==
      std::string::npos) {
    throw Error("its memory cannot be seen from this process");
  }
  const int descriptor = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  void* const pages = descriptor >= 0 ? mapShared(descriptor, bytes) : nullptr;
  const int cause = errno;
  if (descriptor >= 0) ::close(descriptor);
  if (pages != nullptr) return pages;
  throw Error(fmt::format("its memory cannot be mapped ({})", std::strerror(cause)));
}

}  // namespace latjit::detail
