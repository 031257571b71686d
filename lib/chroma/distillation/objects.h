// The objects that the measurements of distillation hand to one another.
#pragma once

#include <latjit/measure/distillation_files.h>

#include "measurements.h"

namespace latjit::detail::chroma {

struct BasisObject {
  static constexpr const char* kDescription = "eigenvectors of the Laplacian";

  int count;
  int timeDirection;
  XmlElement linkSmearing;
  DistillationBasis basis{};
  GaugeField links{};  // smeared; displacements use them too

  void release() {
    basis = {};
    links = GaugeField();
  }
};

/// The numbers stay in their files, since those of all source times may not fit into memory.
struct PerambulatorObject {
  static constexpr const char* kDescription = "perambulators";

  std::shared_ptr<const BasisObject> basis;
  std::vector<int> sourceTimes;
  XmlElement action;
  std::string prefix{};  // at the present update
  PerambulatorOrigin origin{};

  Perambulator load(int t) const {
    return loadPerambulator(perambulatorPath(prefix, t), t, origin);
  }

  void release() {}
};

struct ElementalObject {
  static constexpr const char* kDescription = "meson elementals";

  std::shared_ptr<const BasisObject> basis;
  std::vector<Momentum> momenta;
  std::vector<HopPath> paths;
  int length;
  std::string basisMark{};
  std::vector<std::vector<SliceMatrices>> matrices{};  // by momentum and path, on the first rank

  void release() { matrices.clear(); }
};

}  // namespace latjit::detail::chroma
