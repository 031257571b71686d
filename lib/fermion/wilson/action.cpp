#include <fmt/format.h>
#include <latjit/fermion/hopping.h>
#include <latjit/fermion/wilson.h>

#include <cmath>

#include "clover.h"

namespace latjit {
namespace {

/// For an operator that is its own adjoint.
template <class Factor>
LinearFormula hermitianFactor(const Factor& factor) {
  return [factor](const AnyExpr& x, Dagger /*dagger*/) -> AnyExpr { return factor * x; };
}

void addCloverTerm(Stencil& m, const QuarkLinks& u, const WilsonParams& params) {
  const auto term = [=] { return detail::CloverTerm(u.fieldsWithPhases(), params); };
  m.diagonal = [term](const AnyExpr& x, Dagger /*dagger*/) { return term() * x; };
  m.store = [term](Stencil& stored, Preconditioning form) {
    const detail::CloverTerm a = term();
    if (form != Preconditioning::SymmetricEvenOdd)
      stored.diagonal = hermitianFactor(a.on(form == Preconditioning::None ? all : odd));
    if (form != Preconditioning::None) {
      stored.inverseDiagonal =
          hermitianFactor(a.inverseOn(form == Preconditioning::EvenOdd ? even : all));
    }
  };
}

}  // namespace

double massFromKappa(double kappa) {
  const double mass = 1 / (2 * kappa) - Nd;
  if (std::isfinite(kappa) && std::isfinite(mass)) return mass;
  throw Error(fmt::format("kappa must be finite and not 0, but it is {}", kappa));
}

FermionAction wilsonFermions(const WilsonParams& params) {
  if (!std::isfinite(params.mass + params.cloverSpatial + params.cloverTemporal)) {
    throw Error(fmt::format("the mass and clover coefficients must be finite, not {}, {} and {}",
                            params.mass, params.cloverSpatial, params.cloverTemporal));
  }
  const auto formulas = [params, weights = detail::hoppingWeights(params.anisotropy),
                         diagonal = detail::diagonalOf(params)](const QuarkLinks& u) {
    Stencil m{.hop = [links = u.weighted(weights)](
                         const AnyExpr& x,
                         Dagger dagger) { return -0.5 * wilsonHopping(links, x, dagger); },
              .diagonal = hermitianFactor(diagonal)};
    if (params.cloverSpatial != 0 || params.cloverTemporal != 0) {
      addCloverTerm(m, u, params);
    } else if (diagonal != 0) {
      m.inverseDiagonal = hermitianFactor(1 / diagonal);
    }
    return m;
  };
  return {formulas, params.boundary};
}

}  // namespace latjit
