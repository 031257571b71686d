#include <fmt/format.h>
#include <latjit/fermion/hopping.h>
#include <latjit/fermion/wilson.h>
#include <latjit/tape.h>

#include <cmath>

#include "twist.h"

namespace latjit {
namespace {

using detail::ChiralBlocks, detail::CloverTerm, detail::SiteFactor, detail::Twist;

template <class Number>
SiteFactor timesNumber(const Number& number) {
  return [number](const AnyExpr& x) -> AnyExpr { return number * x; };
}

void checkWilsonParams(const WilsonParams& params) {
  if (!std::isfinite(params.mass + params.cloverSpatial + params.cloverTemporal)) {
    throw Error(fmt::format("the mass and clover coefficients must be finite, not {}, {} and {}",
                            params.mass, params.cloverSpatial, params.cloverTemporal));
  }
  if (!std::isfinite(params.twistedMass + params.oddTwist + params.splitting.value_or(0))) {
    throw Error(
        fmt::format("the twisted mass, the odd sites' twist and the splitting must be finite, not "
                    "{}, {} and {}",
                    params.twistedMass, params.oddTwist, params.splitting.value_or(0)));
  }
  const double number = detail::diagonalOf(params);
  if (params.cloverForm == CloverForm::Exponential && !(number > 0)) {
    throw Error(fmt::format("the exponential clover term needs a mass above {}, not {}",
                            params.mass - number, params.mass));
  }
}

/// A is a number.
void setWilsonDiagonal(Stencil& m, const Twist& twist, const WilsonParams& params) {
  const double a = detail::diagonalOf(params);
  m.diagonal = twist.addedTo(timesNumber(a));
  for (const double mu : {params.twistedMass, params.twistedMass + params.oddTwist}) {
    if (std::hypot(a, mu) == std::abs(params.splitting.value_or(0))) return;  // singular
  }
  m.inverseDiagonal =
      twist.absent()
          ? twist.addedTo(timesNumber(1 / a))
          : twist.inverse(timesNumber(a), timesNumber(1 / (a * a + twist.negativeSquare())));
}

LinearFormula storedInverse(const CloverTerm& term, const Twist& twist, const Subset& sites) {
  if (twist.absent()) return twist.addedTo(term.inverseOn(sites));
  const ChiralBlocks a = term.on(sites);
  return twist.inverse(a, a.inverseOf(twist.denominator(), sites));
}

void setCloverDiagonal(Stencil& m, const QuarkLinks& u, const WilsonParams& params) {
  const auto term = [=] { return CloverTerm(u, params); };
  const auto twistOn = [params, geometry = u.fields()[0].geometry()](const Subset& sites) {
    return Twist(params, geometry, sites);
  };
  // A tape merges the repeated statements of the linear term by itself, but not the exponential's
  // rule.
  m.diagonal = [=, taped = std::make_shared<SiteFactor>()](const AnyExpr& x, Dagger dagger) {
    const bool keeps = params.cloverForm == CloverForm::Exponential && Tape::recording();
    if (keeps && !*taped) *taped = term().differentiable();
    return twistOn(all).addedTo(keeps ? *taped : term().differentiable())(x, dagger);
  };
  m.store = [=](Stencil& stored, Preconditioning form) {
    const CloverTerm a = term();
    if (form != Preconditioning::SymmetricEvenOdd) {
      const Subset sites = form == Preconditioning::None ? all : odd;
      stored.diagonal = twistOn(sites).addedTo(a.on(sites));
    }
    if (form != Preconditioning::None) {
      const Subset sites = form == Preconditioning::EvenOdd ? even : all;
      stored.inverseDiagonal = storedInverse(a, twistOn(sites), sites);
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
  checkWilsonParams(params);
  const auto formulas = [params](const QuarkLinks& u) {
    const Twist twist(params, u.fields()[0].geometry(), all);
    Stencil m;
    m.hopFillsKernel = params.splitting.has_value();
    m.hop = [twist, links = u.weighted(detail::hoppingWeights(params.anisotropy))](const AnyExpr& x,
                                                                                   Dagger dagger) {
      return twist.onEachFlavour(
          [&](const AnyExpr& one) { return -0.5 * wilsonHopping(links, one, dagger); }, x);
    };
    if (params.cloverSpatial != 0 || params.cloverTemporal != 0 || u.boundaryTerm()) {
      setCloverDiagonal(m, u, params);
    } else {
      setWilsonDiagonal(m, twist, params);
    }
    return m;
  };
  return {.formulas = formulas,
          .boundary = params.boundary,
          .type = params.splitting ? siteTypeOf<LatticeDoublet> : siteTypeOf<LatticeFermion>,
          .addsBoundaryTerm = true};
}

}  // namespace latjit
