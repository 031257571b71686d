// Rational HMC for staggered quarks. With K(m) = m^2 - D_eo D_oe, one flavour has the weight
// det K(m)^(1/4).
#pragma once

#include <latjit/fermion/staggered.h>
#include <latjit/hmc/action_term.h>
#include <latjit/solver/params.h>

#include <memory>
#include <optional>

namespace latjit {

/// The weight [det K(mass) / det K(heavierMass)]^(flavours / 4), from one pseudofermion. Two light
/// flavours and a strange one are {light, 2, strange} and {strange, 3}.
struct StaggeredDeterminant {
  double mass = 0;
  int flavours = 1;                     // 1 to 4
  std::optional<double> heavierMass{};  // without it, nothing divides
};

struct RationalAccuracy {
  double error = 0;  // relative; the approximation has the lowest degree that reaches it
  SolverParams solver{};
};

struct StaggeredMonomialParams {
  StaggeredParams quarks{};
  std::vector<StaggeredDeterminant> determinants{};
  RationalAccuracy action{1e-10, {.tolerance = 1e-11}};  // also for the heat bath
  RationalAccuracy force{1e-6, {.tolerance = 1e-7}};     // affects only the acceptance
  /// The approximations hold up to this eigenvalue of -D^2: by default 9 for HISQ, 9 / u0^6 for
  /// asqtad and 16 for naive quarks. An action throws if it finds a larger one.
  std::optional<double> largestEigenvalue{};
  ForceFilter filter{};
};

/// The determinants share the smearing and its derivative. For each, with f the function of K whose
/// determinant is the inverse of the weight, phi = f^(-1/2) eta and S = |f^(1/2) phi|^2, where eta
/// is a Gaussian field on the even sites divided by sqrt 2. Monomials with equal `quarks` and
/// thresholds share them too, where they kick at the same links, if all filters count or none.
std::unique_ptr<Monomial> staggeredMonomial(const StaggeredMonomialParams& params);

}  // namespace latjit
