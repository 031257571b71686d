#include "typing.h"

#include <latjit/detail/result_type.h>

#include <algorithm>
#include <array>

namespace fuzz {

using namespace latjit::detail;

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
  const auto isBoolean = [](SiteType type) { return type.word == Word::Bool; };
  if (op < Op::Less && op != Op::Shift && std::ranges::all_of(operands, isBoolean)) return kNoType;
  if ((op == Op::Hermitian || op == Op::InverseHermitian) && !isFloat(a.word)) return kNoType;
  return latjit::detail::resultType(op, variant,
                                    {a, operands[operands.size() / 2], operands.back()})
      .type;
}

}  // namespace fuzz
