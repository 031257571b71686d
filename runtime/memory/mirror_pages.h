// Host memory at two addresses. The program's one can be locked while the runtime fills the other,
// so that no thread sees a part.
#pragma once

#include <cstddef>

namespace latjit::detail {

struct MirrorPages {
  char* guarded = nullptr;
  char* open = nullptr;
  std::size_t bytes = 0;
};

/// With any contents, and `guarded` locked.
MirrorPages takeMirrorPages(std::size_t bytes);
/// The last few are kept for temporaries, since new pages cost more than filling them does.
void giveBack(const MirrorPages& pages) noexcept;

/// `access` is that of `mprotect`.
void allow(const MirrorPages& pages, int access);

}  // namespace latjit::detail
