#include "twist.h"

#include <fmt/format.h>

namespace latjit {
namespace {

AnyExpr zerosWithColours(SiteType type, int colours) {
  return AnyExpr(detail::apply(
      detail::Op::Zero, type.withColour({detail::Rank::Vector, static_cast<std::uint8_t>(colours)}),
      0));
}

AnyExpr withColour(const AnyExpr& x, int colour, const AnyExpr& value) {
  return detail::operate<detail::Op::PokeColour>(detail::indexCode(colour, 0), x, value);
}

}  // namespace

AnyExpr doublet(const AnyExpr& first, const AnyExpr& second) {
  const SiteType type = typeOfNode(first.node());
  if (!type.colour.vector() || typeOfNode(second.node()) != type) {
    throw Error(fmt::format("a doublet is made of two fermions of one type, not of a {} and a {}",
                            nameOf(type), nameOf(typeOfNode(second.node()))));
  }
  const int colours = type.colour.size;
  AnyExpr both = zerosWithColours(type, 2 * colours);
  for (int c = 0; c < 2 * colours; ++c)
    both = withColour(both, c, peekColor(c < colours ? first : second, c % colours));
  return both;
}

AnyExpr flavourOf(const AnyExpr& doublet, int flavour) {
  detail::checkIndex("flavour", flavour, 2);
  const SiteType type = typeOfNode(doublet.node());
  if (!type.colour.vector() || type.colour.size % 2 != 0)
    throw Error("a flavour was asked of a " + nameOf(type) + ", which is no doublet");
  const int colours = type.colour.size / 2;
  AnyExpr one = zerosWithColours(type, colours);
  for (int c = 0; c < colours; ++c)
    one = withColour(one, c, peekColor(doublet, flavour * colours + c));
  return one;
}

namespace detail {

Expr<LatticeReal::Site> oddnessOn(const Subset& sites, const Geometry& geometry) {
  if (sites.selection().partition != Partition::Whole)
    return formulaOf<LatticeReal>(static_cast<double>(sites.color()));
  const auto x = [&](int mu) { return latticeCoordinate(geometry, mu); };
  return Real(1) * ((x(0) + x(1) + x(2) + x(3)) & 1);
}

Twist::Twist(const WilsonParams& params, const Geometry& geometry, const Subset& sites)
    : mu_(formulaOf<LatticeReal>(params.twistedMass)), splitting_(params.splitting) {
  const bool onlyEven = sites.selection().partition != Partition::Whole && sites.color() == 0;
  const bool seesOddTwist = params.oddTwist != 0 && !onlyEven;
  if (seesOddTwist) mu_ = mu_ + params.oddTwist * oddnessOn(sites, geometry);
  absent_ = params.twistedMass == 0 && !seesOddTwist && !splitting_;
}

Expr<LatticeReal::Site> Twist::negativeSquare() const {
  return mu_ * mu_ - splitting_.value_or(0) * splitting_.value_or(0);
}

BlockFunction Twist::denominator() const {
  return [shift = negativeSquare()](const ChiralBlock& a) { return a * a + shift; };
}

AnyExpr Twist::operator()(const AnyExpr& x, Dagger dagger) const {
  AnyExpr turned = (dagger == Dagger::No ? mu_ : -mu_) * timesI(Gamma(15) * x);
  if (!splitting_) return turned;
  return doublet(flavourOf(turned, 0), -flavourOf(turned, 1)) -
         *splitting_ * doublet(flavourOf(x, 1), flavourOf(x, 0));
}

AnyExpr Twist::onEachFlavour(const SiteFactor& factor, const AnyExpr& x) const {
  return splitting_ ? doublet(factor(flavourOf(x, 0)), factor(flavourOf(x, 1))) : factor(x);
}

LinearFormula Twist::addedTo(const SiteFactor& a) const {
  return [b = *this, a](const AnyExpr& x, Dagger dagger) {
    return b.absent_ ? a(x) : b.onEachFlavour(a, x) + b(x, dagger);
  };
}

LinearFormula Twist::inverse(const SiteFactor& a, const SiteFactor& overDenominator) const {
  return [b = *this, a, overDenominator](const AnyExpr& x, Dagger dagger) {
    return b.onEachFlavour(overDenominator, b.onEachFlavour(a, x) - b(x, dagger));
  };
}

}  // namespace detail
}  // namespace latjit
