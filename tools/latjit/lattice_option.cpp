#include "lattice_option.h"

#include <latjit/error.h>

#include <charconv>

namespace latjit::cli {

std::array<int, 4> parseLattice(const std::string& text) {
  std::array<int, 4> extents{};
  const char* next = text.data();
  const char* const end = next + text.size();
  for (int& extent : extents) {
    const char* const stop = std::from_chars(next, end, extent).ptr;
    const bool last = &extent == &extents.back();
    if (extent < 1 || (last ? stop != end : *stop != 'x')) {
      throw Error("--lattice: expected four positive extents such as 4x4x4x8, found '" + text +
                  "'");
    }
    next = stop + 1;
  }
  return extents;
}

}  // namespace latjit::cli
