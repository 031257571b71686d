// Parton densities in LHAPDF6's format `lhagrid1`.
#pragma once

#include <string>
#include <vector>

namespace latjit {

/// Scales are in GeV and rise. One that is given twice is a threshold, with a value on each side.
struct PartonGrid {
  std::string path;  ///< of the member's file
  std::vector<double> x;
  std::vector<double> scales;
  std::vector<double> values;  ///< x f(x, Q), with x fastest
  /// alpha_s at the set's knots or, if the set gives a formula, at knots close enough for a spline.
  std::vector<double> couplingScales;
  std::vector<double> couplings;
};

struct PartonRequest {
  /// A set's folder, its .info file, a member's .dat file, or the name of a set in one of the
  /// folders of LHAPDF_DATA_PATH.
  std::string set;
  int member = 0;    ///< unless a .dat file is named
  int flavour = 21;  ///< the code of the Particle Data Group
  bool withCoupling = true;
};

/// Collective: only the first rank opens the files, which may have up to 256 MB each.
PartonGrid readPartonGrid(const PartonRequest& request);

}  // namespace latjit
