// Colour components and the antisymmetric contractions of three colours.
#pragma once

#include <latjit/dsl/spin.h>

namespace latjit {

template <Tensor X>
auto peekColor(const X& x, int row, int column = 0) {
  const int code = detail::checkedIndexCode("colour", detail::typeOfValue(x).colour, row, column);
  return detail::operate<detail::Op::PeekColour>(code, x);
}

/// Writes in place and returns the target, which may be `field[subset]`.
template <class Target, Tensor X>
Target&& pokeColor(Target&& target, const X& value, int row, int column = 0) {
  const auto& old = detail::whole(target);
  const int code = detail::checkedIndexCode("colour", detail::typeOfValue(old).colour, row, column);
  target = detail::operate<detail::Op::PokeColour>(code, old, value);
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

/// eps^{ijk} eps^{i'j'k'} a^{ii'} b^{jj'} c^{kk'} of matrices, which is 6 for unit matrices.
template <Tensor A, Tensor B, Tensor C>
auto colorContract(const A& a, const B& b, const C& c) {
  return detail::operate<detail::Op::ColourContract>(0, a, b, c);
}

/// eps^{ijk} a^i b^j c^k
template <Tensor A, Tensor B, Tensor C>
auto colorVectorContract(const A& a, const B& b, const C& c) {
  return colorContract(a, b, c);
}

/// a^i b^i, with no conjugate.
template <Tensor A, Tensor B>
auto colorVectorContract(const A& a, const B& b) {
  constexpr auto kVectors = detail::kResultOf<detail::Op::ColourCross, 0, A, B>;
  return detail::evaluate<kVectors.valid() ? kVectors.withSpin({}).withColour({}) : kVectors>(
      detail::Op::Convert, 0, localInnerProduct(conj(a), b));
}

/// eps^{ijk} a^i b^j
template <Tensor A, Tensor B>
auto colorCrossProduct(const A& a, const B& b) {
  return detail::operate<detail::Op::ColourCross>(0, a, b);
}

}  // namespace latjit
