// Boundary conditions of quarks, as phases on the links.
#pragma once

#include <latjit/dsl.h>

#include <array>

namespace latjit {

/// Periodic as it stands.
struct FermionBoundary {
  /// Multiplies U_mu where x_mu = L_mu - 1: -1 is antiperiodic, and 0 cuts the link.
  std::array<int, Nd> factors{1, 1, 1, 1};
  /// Every U_mu is multiplied by exp(i pi twistsByPi[mu] / L_mu).
  std::array<double, Nd> twistsByPi{};
};

/// A copy of the links with the phases, and with U_mu multiplied by scales[mu].
GaugeField withBoundary(const GaugeField& u, const FermionBoundary& boundary,
                        const std::array<double, Nd>& scales = {1, 1, 1, 1});

}  // namespace latjit
