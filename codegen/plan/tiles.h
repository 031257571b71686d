// Colour matrices that are too large for straight-line code. Kernels hold and compute them as tiled
// types, so the rest of the generator does not know of them.
#pragma once

#include "codegen/plan/program.h"

namespace latjit::detail {

/// The type in which fields of this one lie in memory, and in which they are summed. Most are their
/// own.
SiteType inTiles(SiteType type);

/// Where a word of the type is among those of `inTiles(type)`.
int placeInTiles(SiteType type, int word);

/// Added to the imm of a random tiled matrix: it is drawn row by row, not tile by tile.
inline constexpr int kDrawnByRows = 2;

/// The same statements. Vectors that meet such a matrix are reshaped on the way in and out.
Program inTiles(const Program& program);

}  // namespace latjit::detail
