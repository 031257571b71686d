// Compressed storage. A codec is applied when a kernel loads or stores a field, so formulas do not
// change, and they compute in the field's own precision.
#pragma once

#include <cstdint>

namespace latjit {

/// Which reals are stored. Each but `Full` holds only some values, and others are refused.
enum class Packing : std::uint8_t {
  Full,
  Unitary,     // all of them, and none is larger than 1
  TwoRows,     // 12 of an SU(3) matrix; the third row is the conjugate of their cross product
  EightReals,  // coordinates of an SU(3) matrix, as accurate near the unit matrix as elsewhere
  Hermitian,   // the lower triangle, taking spin and colour as one index
  /// Hermitian with two spins, whose diagonal colour blocks add up to a multiple of the unit
  /// matrix: 28 reals for a chiral block of the clover term.
  Clover,
  TwoRowsAndPhase,   // 13 of a U(3) matrix: the last is the angle of its determinant
  TwoRowsAndFactor,  // 14 of a multiple of a U(3) matrix: the complex factor of its third row
};

struct Codec {
  Packing packing = Packing::Full;
  /// Each real is a 16-bit fraction: of 1 for Unitary, TwoRows and TwoRowsAndPhase, and otherwise
  /// of the largest of the site, or of its tile. For single-precision fields, and not with
  /// EightReals or TwoRowsAndFactor.
  bool sixteenBits = false;

  constexpr bool operator==(const Codec&) const = default;
};

}  // namespace latjit
