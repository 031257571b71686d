// M^-1 on batches of vectors, through the even sites.
#pragma once

#include <latjit/thermo/measure.h>

namespace latjit::detail {

using VectorBatch = Batch<LatticeColorVector>;
using BatchInverse = std::function<VectorBatch(const VectorBatch& b)>;

/// One for each mass. They reach |b - M x| <= tolerance |b|, or what rounding allows, or throw.
std::vector<BatchInverse> staggeredInverses(const StaggeredHopping<>& d,
                                            const std::vector<double>& masses, double tolerance,
                                            const ThermoSolving& solving);

}  // namespace latjit::detail
