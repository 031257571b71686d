#include "typing.h"

#include <latjit/dsl/operand.h>

#include <algorithm>
#include <array>

namespace fuzz {
namespace {

using namespace latjit::detail;

constexpr Level kThreeVector{Rank::Vector, 3};
constexpr Level kThreeMatrix{Rank::Matrix, 3};

SiteType scalarResult(Op op, SiteType both) {
  const auto within = [&](Word least, Word most) {
    return both.realScalar() && both.word >= least && both.word <= most;
  };
  if (op <= Op::LessEqual) return onlyIf(within(Word::I32, Word::F64), {Word::Bool});
  if (op <= Op::NotEqual) return onlyIf(both.realScalar(), {Word::Bool});
  if (op <= Op::Not) return onlyIf(within(Word::Bool, Word::I32), both);
  if (op <= Op::Shr) return onlyIf(within(Word::I32, Word::I32), both);
  return onlyIf(within(op == Op::Fabs ? Word::I32 : Word::F32, Word::F64), both);
}

SiteType traceResult(int variant, SiteType a) {
  if (variant != 0) a.spin = traceLevel(a.spin);
  if (variant != 1) a.colour = traceLevel(a.colour);
  return a;
}

SiteType innerResult(int variant, SiteType a, SiteType b) {
  const SiteType full = combine(a, b, innerLevel).withWord(Word::F64);
  return std::array{full, full.withComplex(false), full.withSpin(outerLevel(a.spin, b.spin))}.at(
      variant);
}

}  // namespace

int operandCount(Op op) {
  constexpr std::array kBinary{
      Op::Add,        Op::Sub,           Op::Mul,         Op::Div,       Op::Inner, Op::Outer,
      Op::Cmplx,      Op::PokeSpin,      Op::Less,        Op::LessEqual, Op::Equal, Op::NotEqual,
      Op::PokeColour, Op::QuarkContract, Op::ColourCross, Op::JoinSpins, Op::And,   Op::Or,
      Op::Xor,        Op::Rem,           Op::Shl,         Op::Shr};
  if (op == Op::Where || op == Op::ColourContract) return 3;
  return op >= Op::Pow || std::ranges::find(kBinary, op) != kBinary.end() ? 2 : 1;
}

SiteType resultType(Op op, int variant, const std::vector<SiteType>& operands) {
  const SiteType a = operands.front();
  const SiteType b = operands.back();
  SiteType all = a;
  for (const SiteType& type : operands) all = combine(all, type, sumLevel);
  const bool sameShape = std::ranges::all_of(
      operands, [&](SiteType type) { return type.spin == a.spin && type.colour == a.colour; });

  if (op >= Op::Less) return scalarResult(op, all);
  if (op == Op::Shift) return a;
  if (op == Op::Where) return onlyIf(a == SiteType{Word::Bool} && operands[1] == b, b);
  if (all.word == Word::Bool) return kNoType;
  switch (op) {
    case Op::Add:
    case Op::Sub: return all;
    case Op::Mul: return combine(a, b, productLevel);
    case Op::Div: return onlyIf(b.scalar(), combine(a, b, productLevel));
    case Op::Trace: return traceResult(variant, a);
    case Op::Inner: return innerResult(variant, a, b);
    case Op::Outer: return combine(a, b, outerLevel);
    case Op::RealPart:
    case Op::ImagPart: return a.withComplex(false);
    case Op::Cmplx: return onlyIf(sameShape && !all.complex, all.withComplex(true));
    case Op::TimesI:
    case Op::TimesMinusI: return a.withComplex(true);
    case Op::GammaLeft: return onlyIf(a.spin.size == 4, a.withComplex(true));
    case Op::GammaRight: return onlyIf(a.spin == Level{Rank::Matrix, 4}, a.withComplex(true));
    case Op::PeekSpin: return a.withSpin({});
    case Op::PeekColour: return a.withColour({});
    case Op::PokeSpin: return onlyIf(b.colour == a.colour && assignable(a.withSpin({}), b), a);
    case Op::PokeColour: return onlyIf(b.spin == a.spin && assignable(a.withColour({}), b), a);
    case Op::QuarkContract:
      return onlyIf(
          sameShape && a.complex == b.complex && a.spin.matrix() && a.colour == kThreeMatrix, all);
    case Op::ColourContract:
      return onlyIf(sameShape && a.spin.scalar() && !a.colour.scalar(), all.withColour({}));
    case Op::ColourCross:
      return onlyIf(sameShape && a.spin.scalar() && a.colour == kThreeVector, all);
    case Op::SpinHalf: return onlyIf(a.spin.size == 4, a.withSpin({a.spin.rank, 2}));
    case Op::JoinSpins:
      return onlyIf(sameShape && a.spin == Level{Rank::Vector, 2}, all.withSpin({Rank::Vector, 4}));
    case Op::Hermitian:
    case Op::InverseHermitian:
      return onlyIf(isFloat(a.word) && !a.spin.vector() && !a.colour.vector() && !a.looped(), a);
    default: return a;
  }
}

}  // namespace fuzz
