// The amplitude of <latjit/gluons/amplitude.h>, as stages of a longer calculation.
#pragma once

#include <vector>

#include "numbers.h"

namespace latjit::detail::gluons {

template <class W>
struct Leg {
  Vector<W> momentum;
  Vector<W> polarisation;
};

/// The last gluon's momentum is not needed, so `legs` are the others.
template <class W>
Number<W> amplitudeOf(const std::vector<Leg<W>>& legs, const Vector<W>& lastPolarisation);

}  // namespace latjit::detail::gluons
