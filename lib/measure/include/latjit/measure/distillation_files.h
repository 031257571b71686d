// The HDF5 files of distillation. Each has the attributes `format` and `version`, and is written
// whole or not at all. All calls are collective.
#pragma once

#include <latjit/measure/distillation.h>

namespace latjit {

/// What a perambulator's numbers depend on. The marks are products with fixed noise, so any change
/// of the links, the action or an eigenvector's phase changes them.
struct PerambulatorOrigin {
  std::string basisMark;
  std::string actionMark;
  double tolerance = 0;
};

std::string markOf(const DistillationBasis& basis);
/// Of M on all sites.
std::string markOf(const LinearOperator<LatticeFermion>& m, const Geometry& geometry);

/// PREFIX.tN.h5
std::string perambulatorPath(const std::string& prefix, int sourceTime);
void savePerambulator(const std::string& path, const Perambulator& perambulator,
                      const PerambulatorOrigin& origin);
/// Only the first rank gets `tau`.
Perambulator loadPerambulator(const std::string& path);

/// Whether the file exists, so that a job may skip that time. Throws if it holds anything but this
/// perambulator, at this tolerance or a tighter one.
bool hasPerambulator(const std::string& path, int sourceTime, const PerambulatorOrigin& origin);

}  // namespace latjit
