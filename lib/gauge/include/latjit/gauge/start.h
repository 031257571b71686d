// Generated gauge fields. They equal Chroma's of SU(3) for the same random state, which they
// advance.
#pragma once

#include <latjit/gauge/links.h>

namespace latjit {

enum class GaugeStart {
  Unit,
  WeakField,   // nearly constant links far from 1, with a plaquette of about 0.995
  Disordered,  // reunitarised exponentials of Gaussian matrices
};

AnyGaugeField startingField(GaugeStart start, const GaugeGroup& group,
                            const Geometry& geometry = defaultGeometry());
/// Of SU(3).
GaugeField startingField(GaugeStart start, const Geometry& geometry = defaultGeometry());

}  // namespace latjit
