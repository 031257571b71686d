// Colour components and the antisymmetric contractions of three colours.
#pragma once

#include <latjit/dsl/spin.h>

namespace latjit {
namespace detail {

/// The common type of operands that all have three colours of this rank and no spin.
template <Rank kRank, class... X>
constexpr SiteType threeColours() {
  SiteType type{Word::I32, (typeOf<X>().complex || ...), {}, {kRank, 3}};
  ((type.word = promote(type.word, typeOf<X>().word)), ...);
  return onlyIf(((typeOf<X>().spin.scalar() && typeOf<X>().colour == type.colour) && ...), type);
}

}  // namespace detail

template <Tensor X>
auto peekColor(const X& x, int row, int column = 0) {
  constexpr auto kType = detail::typeOf<X>();
  const int code = detail::checkedIndexCode("colour", kType.colour, row, column);
  return detail::evaluate<kType.withColour({})>(detail::Op::PeekColour, code, x);
}

/// Writes in place and returns the target, which may be `field[subset]`.
template <class Target, Tensor X>
Target&& pokeColor(Target&& target, const X& value, int row, int column = 0) {
  constexpr auto kType = detail::typeOf<std::remove_cvref_t<Target>>();
  const int code = detail::checkedIndexCode("colour", kType.colour, row, column);
  constexpr auto kValue = detail::typeOf<X>();
  constexpr bool kFits = kValue.spin == kType.spin && assignable(kType.withColour({}), kValue);
  target = detail::evaluate<onlyIf(kFits, kType)>(detail::Op::PokeColour, code,
                                                  detail::whole(target), value);
  return std::forward<Target>(target);
}

/// The colour vector of these scalars, which have one type.
template <LatticeValue X, LatticeValue... Others>
auto joinColors(const X& first, const Others&... others) {
  constexpr auto kPart = detail::typeOf<X>();
  static_assert(kPart.scalar() && ((detail::typeOf<Others>() == kPart) && ...),
                "joinColors needs scalars of one type");
  constexpr auto kType = kPart.withColour({detail::Rank::Vector, 1 + sizeof...(Others)});
  detail::Ref joined = detail::nodeAs<detail::SiteOf<kType>>(zero);
  int row = 0;
  for (const detail::Ref& part : {first.node(), others.node()...}) {
    const int code = detail::checkedIndexCode("colour", kType.colour, row++, 0);
    joined = apply(detail::Op::PokeColour, kType, code, joined, part);
  }
  return Expr<detail::SiteOf<kType>>(joined);
}

/// eps^{ijk} eps^{i'j'k'} a^{ii'} b^{jj'} c^{kk'}, which is 6 for unit matrices.
template <Tensor A, Tensor B, Tensor C>
auto colorContract(const A& a, const B& b, const C& c) {
  constexpr auto kResult = detail::threeColours<detail::Rank::Matrix, A, B, C>().withColour({});
  return detail::evaluate<kResult>(detail::Op::ColourContract, 0, a, b, c);
}

/// eps^{ijk} a^i b^j c^k
template <Tensor A, Tensor B, Tensor C>
auto colorVectorContract(const A& a, const B& b, const C& c) {
  constexpr auto kResult = detail::threeColours<detail::Rank::Vector, A, B, C>().withColour({});
  return detail::evaluate<kResult>(detail::Op::ColourContract, 0, a, b, c);
}

/// a^i b^i, with no conjugate.
template <Tensor A, Tensor B>
auto colorVectorContract(const A& a, const B& b) {
  constexpr auto kResult = detail::threeColours<detail::Rank::Vector, A, B>().withColour({});
  return detail::evaluate<kResult>(detail::Op::Convert, 0, localInnerProduct(conj(a), b));
}

/// eps^{ijk} a^i b^j
template <Tensor A, Tensor B>
auto colorCrossProduct(const A& a, const B& b) {
  constexpr auto kResult = detail::threeColours<detail::Rank::Vector, A, B>();
  return detail::evaluate<kResult>(detail::Op::ColourCross, 0, a, b);
}

}  // namespace latjit
