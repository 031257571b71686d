// The flags that job scripts give to QDP++ and QDP-JIT programs. They have one dash and a long
// name, so that CLI11 would read -iogeom as -i ogeom.
#pragma once

#include <string>
#include <vector>

namespace latjit::detail {

/// The command line without those flags and their values. After one of Chroma's programs, any
/// other unknown flag with one dash is dropped too, with a warning.
std::vector<std::string> takeJobFlags(const std::vector<std::string>& words);

}  // namespace latjit::detail
