// Fields that any program can reproduce, from r(n) = (z >> 11) 2^-52 - 1, where z is output n of
// SplitMix64 seeded with 0. Sites are numbered s = x + L (y + L (z + L t)).
#pragma once

#include <latjit/dsl.h>

namespace latjit::cli {

/// Rows i = 0, 1 of link (s, mu) start as delta_ij + 0.375 (r(k) + i r(k + 1)), with
/// k = 12 (4 s + mu) + 6 i + 2 j, and are then made orthonormal in that order.
GaugeField reproducibleLinks();

/// Word w of site s is r(2^40 + words s + w).
template <class Field>
Field reproducibleSource();

}  // namespace latjit::cli
