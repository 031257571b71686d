// The measurements of distillation.
#include "measurements.h"

namespace latjit::detail::chroma {

Reader readDistilledMesons;
Reader readLaplaceEigenvectors;
Reader readMesonElementals;
Reader readPerambulators;

std::vector<Kind> distillationKinds() {
  return {
      {"DISTILLED_MESONS", "DistilledMesons", readDistilledMesons},
      {"LAPLACE_EIGENVECTORS", "LaplaceEigenvectors", readLaplaceEigenvectors},
      {"MESON_ELEMENTALS", "MesonElementals", readMesonElementals},
      {"PERAMBULATORS", "Perambulators", readPerambulators},
  };
}

}  // namespace latjit::detail::chroma
