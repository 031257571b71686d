// The type of an operation's result, or the reason why it has none. The templates of the front end
// ask at compile time; formulas whose types are known only at run time, and the tape, ask then.
#pragma once

#include <latjit/detail/op.h>
#include <latjit/detail/site_type.h>

#include <initializer_list>

namespace latjit::detail {

// The variants of Op::Trace.
inline constexpr int kTraceColour = 0;
inline constexpr int kTraceSpin = 1;
inline constexpr int kTraceBoth = 2;
// Those of Op::Inner. Its result is double, unless kInOwnWord is added.
inline constexpr int kInnerComplex = 0;
inline constexpr int kInnerReal = 1;
inline constexpr int kInnerOverColour = 2;
inline constexpr int kInOwnWord = 4;

struct Typing {
  SiteType type;  // kNoType if there is none
  const char* objection = nullptr;
};

constexpr Typing provided(bool condition, SiteType type, const char* needs) {
  return condition && type.valid() ? Typing{type} : Typing{kNoType, needs};
}

/// `common` is the operands' common type.
constexpr Typing scalarResultType(Op op, SiteType common) {
  const auto within = [&](Word least, Word most) {
    return common.realScalar() && common.word >= least && common.word <= most;
  };
  if (op <= Op::LessEqual) return provided(within(Word::I32, Word::F64), {Word::Bool}, "numbers");
  if (op <= Op::NotEqual) return provided(common.realScalar(), {Word::Bool}, "real scalars");
  if (op <= Op::Not) return provided(within(Word::Bool, Word::I32), common, "integers or Booleans");
  if (op <= Op::Shr) return provided(within(Word::I32, Word::I32), common, "integers");
  return provided(within(op == Op::Fabs ? Word::I32 : Word::F32, Word::F64), common,
                  "real scalars");
}

constexpr Typing innerResultType(int variant, SiteType a, SiteType b) {
  SiteType type = combine(a, b, innerLevel);
  if ((variant & kInOwnWord) == 0) type.word = Word::F64;
  if ((variant & kInnerReal) != 0) type.complex = false;
  if ((variant & kInnerOverColour) != 0) type.spin = outerLevel(a.spin, b.spin);
  return provided(true, type, "equal shapes");
}

/// A basis is a rectangular matrix from coarse vectors, which are tiled, to fine ones. A fine
/// vector has one piece for each spin. The colours of both are cut into `parts`, which the basis
/// does not mix. It has a block for each coarse tile and fine piece, the piece fastest, and in it a
/// row of fine colours for each colour of one part of the tile.
constexpr Typing basisResultType(Op op, int parts, SiteType basis, SiteType vector) {
  const auto level = [](int size) { return Level{Rank::Vector, static_cast<std::uint8_t>(size)}; };
  const int spins = basis.spin.size / vector.spin.size;
  const int colours = basis.colour.size * parts / vector.colour.size;
  const bool fits = spins * vector.spin.size == basis.spin.size &&
                    colours * vector.colour.size == basis.colour.size * parts;
  const SiteType type =
      vector.withSpin(spins == 1 ? Level{} : level(spins)).withColour(level(colours));
  return provided(fits && (op == Op::Project ? type : vector).tiled(), type,
                  "a basis and a vector of matching sizes");
}

/// For every operation with operands but Op::Reshape and Op::Convert, whose result is given: see
/// `assignable`.
constexpr Typing resultType(Op op, int variant, std::initializer_list<SiteType> operands) {
  const SiteType a = *operands.begin();
  const SiteType b = *(operands.end() - 1);
  if (op == Op::Where) {
    return provided(a == SiteType{Word::Bool}, combine(*(operands.begin() + 1), b, sumLevel),
                    "a Boolean mask and two values that could be added");
  }
  SiteType common = a;
  bool alike = true;
  for (const SiteType& type : operands) {
    common = combine(common, type, sumLevel);
    alike = alike && type.spin == a.spin && type.colour == a.colour;
  }
  if (op >= Op::Less) return scalarResultType(op, common);
  const bool numbers = common.word != Word::Bool;
  const bool threeColours = alike && a.colour.size == 3;
  switch (op) {
    case Op::Add:
    case Op::Sub: return provided(numbers, common, "equal shapes, or a matrix and a scalar");
    case Op::Mul:
      return provided(numbers, combine(a, b, productLevel),
                      "a scalar factor or a matrix on the left, in spin and in colour; for two "
                      "vectors, use localInnerProduct or outerProduct");
    case Op::Div:
      return provided(numbers && b.scalar() && (!b.complex || isFloat(a.word) || isFloat(b.word)),
                      combine(a, b, productLevel), "a scalar divisor, which for integers is real");
    case Op::Trace:
      return provided(true,
                      a.withSpin(variant == kTraceColour ? a.spin : traceLevel(a.spin))
                          .withColour(variant == kTraceSpin ? a.colour : traceLevel(a.colour)),
                      "a matrix");
    case Op::Inner: return innerResultType(variant, a, b);
    case Op::Outer: return provided(true, combine(a, b, outerLevel), "vectors of one size");
    case Op::RealPart:
    case Op::ImagPart: return {a.withComplex(false)};
    case Op::Cmplx:
      return provided(alike && !common.complex, common.withComplex(true), "reals of one shape");
    case Op::TimesI:
    case Op::TimesMinusI: return {a.withComplex(true)};
    case Op::GammaLeft: return provided(a.spin.size == 4, a.withComplex(true), "four spins");
    case Op::GammaRight:
      return provided(a.spin == Level{Rank::Matrix, 4}, a.withComplex(true), "a 4x4 spin matrix");
    case Op::PeekSpin: return {a.withSpin({})};
    case Op::PeekColour: return {a.withColour({})};
    case Op::PokeSpin:
      return provided(b.colour == a.colour && assignable(a.withSpin({}), b), a,
                      "a value with the target's colour and no spin");
    case Op::PokeColour:
      return provided(b.spin == a.spin && assignable(a.withColour({}), b), a,
                      "a value with the target's spin and no colour");
    case Op::QuarkContract:
      return provided(
          threeColours && a.complex == b.complex && a.spin.matrix() && a.colour.matrix(), common,
          "two propagators of three colours");
    case Op::ColourContract:
      return provided(threeColours && a.spin.scalar(), common.withColour({}),
                      "three colours and no spin");
    case Op::ColourCross:
      return provided(threeColours && a.spin.scalar() && a.colour.vector(), common,
                      "vectors of three colours with no spin");
    case Op::SpinHalf:
      return provided(a.spin.size == 4, a.withSpin({a.spin.rank, 2}), "four spins");
    case Op::JoinSpins:
      return provided(alike && a.spin == Level{Rank::Vector, 2}, common.withSpin({Rank::Vector, 4}),
                      "two vectors of two spins");
    case Op::Project:
    case Op::Expand: return basisResultType(op, variant, a, b);
    case Op::Hermitian:
    case Op::InverseHermitian:
      return provided(!a.spin.vector() && !a.colour.vector() && !a.looped() &&
                          (op == Op::Hermitian || isFloat(a.word)),
                      a,
                      "a matrix that is smaller than a propagator; not one of integers, to invert");
    default: return {a};
  }
}

}  // namespace latjit::detail
