// What must hold for every `FermionAction`. A new action needs only a case that calls
// `checkAction`.
#pragma once

#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/trajectory.h>
#include <latjit/ranks.h>

#include <cstdlib>

#include "tests/hmc/actions/forces.h"

namespace latjit::test {

/// True, with a report of the skip, unless LATJIT_FULL_TESTS is set.
inline bool skipsSlowPart() {
  if (std::getenv("LATJIT_FULL_TESTS") != nullptr) return false;
  MESSAGE("skipped: the rest needs LATJIT_FULL_TESTS");
  return true;
}

/// Large kernels have many halo variants, which take long to compile.
inline bool onlyQuickCases() { return Ranks::count() > 1 && skipsSlowPart(); }

inline AnyField noiseIn(const Space& space) {
  AnyField x = space.vector();
  gaussian(x, space.sites);
  return x;
}

inline double distanceIn(const Space& space, const AnyExpr& a, const AnyExpr& b) {
  return std::sqrt(toDouble(norm2(a - b, space.sites) / norm2(b, space.sites)));
}

/// <y, N x> = <N^dagger y, x>
inline void checkAdjoint(const Operator& n) {
  const AnyField x = noiseIn(n.domain);
  const AnyField y = noiseIn(n.image);
  const auto there = innerProduct(y, n(x), n.image.sites);
  const auto back = innerProduct(n(y, Dagger::Yes), x, n.domain.sites);
  CHECK(toDouble(norm2(there - back) / norm2(there)) < 1e-24);
}

/// Gauge covariance, the adjoint of each form, and that each restates M x = b.
inline void checkOperators(FermionAction action, const GaugeField& u,
                           const std::vector<Preconditioning>& forms) {
  action.sourceIn = action.solutionOut = nullptr;
  action.sourceOnLayers = nullptr;
  const Operator m = fermionSystem(u, action, Preconditioning::None, action.type).op;
  AnyField x = noiseIn(m.domain);
  if (m.stencil->support) x = m.stencil->support(x);
  const AnyField b = m(x);

  Rotation rotation;
  if (const GaugeBoundary& ends = action.boundary.ends; !ends.periodic() && !ends.open())
    rotation.g = where(interiorSites(ends, rotation.g.geometry()), rotation.g, 1);
  const auto turned = [&](const AnyExpr& v) -> AnyExpr {
    if (action.layers != 0) return lift(rotation.g, m.domain.geometry) * v;
    if (action.type != siteTypeOf<LatticeDoublet>) return rotation.g * v;
    return doublet(rotation.g * flavourOf(v, 0), rotation.g * flavourOf(v, 1));
  };
  AnyField rotated = m.domain.vector();
  rotated = turned(x);
  rotated = fermionSystem(rotation(u), action, Preconditioning::None, action.type).op(rotated);
  CHECK(distanceIn(m.domain, rotated, turned(b)) < 1e-14);

  for (const Preconditioning form : forms) {
    INFO("form ", static_cast<int>(form));
    const System system = fermionSystem(u, action, form, action.type);
    checkAdjoint(system.op);
    AnyField y = system.op.domain.vector();
    y = x;
    CHECK(distanceIn(system.op.image, system.op(y), system.prepare(b)) < 1e-14);
    CHECK(distanceIn(m.domain, system.reconstruct(y, b), x) < 1e-14);
  }
}

/// The force of two flavours against finite differences, and a trajectory there and back.
inline void checkDynamics(const FermionAction& action, GaugeField u, Preconditioning form) {
  INFO("form ", static_cast<int>(form));
  const TwoFlavourParams params{{.tolerance = 1e-13}};
  const std::shared_ptr<Monomial> quarks =
      makeMonomial({twoFlavours(dynamicalQuarks(action, form), params)});
  checkForce(*quarks, u);
  const HybridMonteCarlo hmc{{quarks}, {0.1, {{leapfrog(), 2, {quarks}}}}};
  const Reversibility back = *runTrajectory(u, hmc, {.checkReversibility = true}).reversibility;
  CHECK(back.total < 1e-9);
  CHECK(back.links < 1e-13);
}

inline const std::vector kEveryForm{Preconditioning::EvenOdd, Preconditioning::None,
                                    Preconditioning::SymmetricEvenOdd};

/// All of the above, on disordered links and on each back end.
inline void checkAction(const FermionAction& action,
                        const std::vector<Preconditioning>& forms = {Preconditioning::EvenOdd,
                                                                     Preconditioning::None}) {
  onEachBackend(kSmallLattice, [&] {
    const GaugeField u = startingField(GaugeStart::Disordered);
    checkOperators(action, u, forms);
    for (const Preconditioning form : forms) checkDynamics(action, u, form);
  });
}

}  // namespace latjit::test
