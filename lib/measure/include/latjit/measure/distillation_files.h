// The HDF5 files of distillation. Each has the attributes `format` and `version` and a checksum, is
// written whole or not at all, and never replaces one that was made from other inputs. All calls
// but the last two are collective.
#pragma once

#include <latjit/io/checked_hdf5.h>
#include <latjit/measure/distillation.h>

#include <functional>
#include <map>
#include <optional>

namespace latjit {

/// What a perambulator's numbers depend on. The marks are products with fixed noise, so any change
/// of the links, the action or an eigenvector's phase changes them.
struct PerambulatorOrigin {
  std::string basisMark;
  std::string actionMark;
  double tolerance = 0;
  std::optional<double> sliceTolerance{};  // as the solver was given it
};

std::string markOf(const DistillationBasis& basis);
/// Of M on all sites.
std::string markOf(const LinearOperator<LatticeFermion>& m, const Geometry& geometry);

/// PREFIX.tN.h5
std::string perambulatorPath(const std::string& prefix, int sourceTime);
/// A file that exists by then is left as it is, and checked as by hasPerambulator.
void savePerambulator(const std::string& path, const Perambulator& perambulator,
                      const PerambulatorOrigin& origin);
/// Only the first rank gets `tau`. Throws if the file is damaged.
Perambulator loadPerambulator(const std::string& path);
/// Also throws if it holds anything but this perambulator, at these tolerances or tighter ones.
Perambulator loadPerambulator(const std::string& path, int sourceTime,
                              const PerambulatorOrigin& origin);

/// Whether the file exists, so that a job may skip that time. Throws as loadPerambulator does.
bool hasPerambulator(const std::string& path, int sourceTime, const PerambulatorOrigin& origin);

/// Throws if a perambulator's, elementals' or mesons' file is damaged. Version 1 has no checksum.
void verifyDistillationFile(const std::string& path);

/// Writes a file of results, with the marks as attributes and whatever `fill` adds. It replaces
/// only a file of the same format and marks, and throws if there is any other.
void saveDistillationResults(const std::string& path, const std::string& format,
                             const std::map<std::string, std::string>& marks,
                             const std::function<void(CheckedHdf5Writer&)>& fill);

}  // namespace latjit
