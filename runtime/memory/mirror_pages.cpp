#include "runtime/memory/mirror_pages.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <utility>

namespace latjit::detail {
namespace {

constexpr std::size_t kMostSpareMirrorBytes = std::size_t{1} << 28;  // in each

std::mutex spareMirrorLock;
std::array<MirrorPages, 8> spareMirrors;  // the newest first

[[noreturn]] void refuseMirror(int error) {
  throw Error(
      fmt::format("the host copy behind elem cannot be mapped ({}): use elem on fewer fields",
                  std::strerror(error)));
}

void unmapMirror(const MirrorPages& pages) {
  for (char* const view : {pages.guarded, pages.open})
    if (view != nullptr) ::munmap(view, pages.bytes);
}

MirrorPages mapMirror(std::size_t bytes) {
  const int memory = ::memfd_create("latjit-elem", MFD_CLOEXEC);
  if (memory < 0) refuseMirror(errno);
  const auto view = [&](int access) {
    void* const start = ::mmap(nullptr, bytes, access, MAP_SHARED, memory, 0);
    return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
  };
  MirrorPages pages;
  if (::ftruncate(memory, static_cast<off_t>(bytes)) == 0)
    pages = {view(PROT_NONE), view(PROT_READ | PROT_WRITE), bytes};
  const int error = errno;
  ::close(memory);
  if (pages.guarded != nullptr && pages.open != nullptr) return pages;
  unmapMirror(pages);
  refuseMirror(error);
}

}  // namespace

MirrorPages takeMirrorPages(std::size_t bytes) {
  const std::scoped_lock lock(spareMirrorLock);
  auto* const spare = std::ranges::find(spareMirrors, bytes, &MirrorPages::bytes);
  if (spare == spareMirrors.end()) return mapMirror(bytes);
  std::rotate(spare, spare + 1, spareMirrors.end());
  return std::exchange(spareMirrors.back(), {});
}

void giveBack(const MirrorPages& pages) noexcept {
  if (pages.bytes > kMostSpareMirrorBytes || ::mprotect(pages.guarded, pages.bytes, PROT_NONE) != 0)
    return unmapMirror(pages);
  const std::scoped_lock lock(spareMirrorLock);
  unmapMirror(std::exchange(spareMirrors.back(), pages));
  std::ranges::rotate(spareMirrors, spareMirrors.end() - 1);
}

void allow(const MirrorPages& pages, int access) {
  if (::mprotect(pages.guarded, pages.bytes, access) != 0) refuseMirror(errno);
}

}  // namespace latjit::detail
