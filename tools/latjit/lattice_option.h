// The value of --lattice.
#pragma once

#include <array>
#include <string>

namespace latjit::cli {

/// Reads four positive extents, written as 4x4x4x8.
std::array<int, 4> parseLattice(const std::string& text);

}  // namespace latjit::cli
