// <ActionApprox> and <ForceApprox> of a rational monomial.
#pragma once

#include <latjit/hmc/rational.h>

#include "job.h"

namespace latjit::detail::chroma {

/// A <RationalApprox>. This runs Remez's algorithm, if the cache has no answer.
RationalApproximation readRationalApprox(const XmlElement& group, Warnings& warnings);

}  // namespace latjit::detail::chroma
