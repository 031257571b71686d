// The symmetric even-odd operator with a twist added, as an action: its hop is A^-1 H, and its
// diagonal is 1 + i g5 W, where W is twist + cloverTwist A on the odd sites and 0 on the even ones.
#include <fmt/format.h>

#include <cmath>

#include "twist.h"

namespace latjit {
namespace {

using detail::ChiralBlock, detail::ChiralBlocks, detail::CloverTerm, detail::SiteFactor;

LinearFormula scaledHop(const LinearFormula& hop, const SiteFactor& inverse) {
  return [=](const AnyExpr& x, Dagger dagger) {
    return dagger == Dagger::No ? inverse(hop(x, dagger)) : hop(inverse(x), dagger);
  };
}

/// 1 + i g5 sign W
LinearFormula turnedBy(const SiteFactor& w, double sign) {
  return [=](const AnyExpr& x, Dagger dagger) {
    return x + (dagger == Dagger::No ? sign : -sign) * timesI(Gamma(15) * w(x));
  };
}

Stencil twistedSymmetric(const LinearFormula& hop, const std::function<CloverTerm()>& term,
                         const Geometry& geometry, double twist, double cloverTwist) {
  const auto twistOn = [=](const Subset& sites, const SiteFactor& a) -> SiteFactor {
    return [=, oddness = detail::oddnessOn(sites, geometry)](const AnyExpr& x) {
      return oddness * (twist * x + cloverTwist * a(x));
    };
  };
  const auto plainInverse = [term](const AnyExpr& x) {
    const ChiralBlocks a = term().on(all);
    return ChiralBlocks{inverseHermitian(a.upper), inverseHermitian(a.lower)}(x);
  };
  const auto plainTerm = [term](const AnyExpr& x) { return term().differentiable()(x); };
  Stencil m{scaledHop(hop, plainInverse), turnedBy(twistOn(all, plainTerm), 1)};
  m.store = [=](Stencil& stored, Preconditioning form) {
    const CloverTerm clover = term();
    const Subset sites = form == Preconditioning::EvenOdd ? odd : all;
    const ChiralBlocks a = clover.on(sites);
    stored.hop = scaledHop(hop, clover.inverseOn(all));
    stored.diagonal = turnedBy(twistOn(sites, a), 1);
    stored.inverseDiagonal = [](const AnyExpr& x, Dagger /*dagger*/) { return x; };
    if (form != Preconditioning::SymmetricEvenOdd) return;
    const auto denominator = [&](const ChiralBlock& block) {
      const ChiralBlock w = detail::oddnessOn(all, geometry) * (twist + cloverTwist * block);
      return 1 + w * w;
    };
    stored.inverseDiagonal = [over = a.inverseOf(denominator, all),
                              back = turnedBy(twistOn(all, a), -1)](
                                 const AnyExpr& x, Dagger dagger) { return over(back(x, dagger)); };
  };
  return m;
}

}  // namespace

FermionAction twistedSymmetricFermions(const WilsonParams& params, double twist,
                                       double cloverTwist) {
  if (params.twistedMass != 0 || params.oddTwist != 0 || params.splitting) {
    throw Error(
        "a twist was to be added to the symmetric even-odd operator of quarks that have a twisted "
        "mass: use the plain even-odd form");
  }
  if (!std::isfinite(twist + cloverTwist))
    throw Error(fmt::format("the twists must be finite, not {} and {}", twist, cloverTwist));
  FermionAction action = wilsonFermions(params);
  action.formulas = [=, plain = action.formulas](const QuarkLinks& u) {
    return twistedSymmetric(
        plain(u).hop, [=] { return CloverTerm(u, params); }, u.fields()[0].geometry(), twist,
        cloverTwist);
  };
  return action;
}

}  // namespace latjit
