// One rank's work on a chunk of consecutive events. It needs no communication.
#pragma once

#include <functional>

#include "tally.h"

namespace latjit::detail::gluons {

/// Gives the sums over the chunk with this number.
using Sampler = std::function<Tally(std::int64_t chunk)>;

/// The parameters have been checked, and say how large a chunk is.
Sampler makeSampler(const ScatteringParams& params, const GluonDensity& density,
                    const Edges& edges);

}  // namespace latjit::detail::gluons
