// Generated gauge fields. They equal Chroma's for the same random state, which they advance.
#pragma once

#include <latjit/dsl.h>

namespace latjit {

enum class GaugeStart {
  Unit,
  WeakField,   // nearly constant links far from 1, with a plaquette of about 0.995
  Disordered,  // reunitarised exponentials of Gaussian matrices
};

GaugeField startingField(GaugeStart start, const Geometry& geometry = defaultGeometry());

}  // namespace latjit
