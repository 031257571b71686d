#include "codegen/plan/constants.h"

#include <algorithm>

namespace latjit::detail {

bool holdsConstants(const std::vector<Node>& nodes, const Node& node,
                    const std::vector<bool>& below) {
  const auto holds = [&](int operand) { return operand != kAbsent && below[operand]; };
  const auto fills = [&](int operand) {
    return !below[operand] && nodes[operand].type.withWord(node.type.word) == node.type;
  };
  switch (node.op) {
    case Op::Field:
    case Op::Scalar:
    case Op::Lookup:
    case Op::Coordinate:
    case Op::Uniform:
    case Op::Gaussian: return false;
    case Op::Convert: return node.imm != kAsLoaded && !fills(node.in[0]);
    case Op::TimesI:
    case Op::TimesMinusI:
    case Op::GammaLeft:
    case Op::GammaRight: return !fills(node.in[0]);
    case Op::ImagPart: return holds(node.in[0]) || !nodes[node.in[0]].type.complex;
    case Op::Add:
    case Op::Sub: return !fills(node.in[0]) && !fills(node.in[1]);
    case Op::Where: return holds(node.in[0]) || (!fills(node.in[1]) && !fills(node.in[2]));
    case Op::Shift:
    case Op::Neg:
    case Op::Mul:
    case Op::Div:
    case Op::Adj:
    case Op::Conj:
    case Op::TransposeSpin:
    case Op::TransposeColour:
    case Op::Trace:
    case Op::Inner:
    case Op::Outer:
    case Op::RealPart:
    case Op::Cmplx:
    case Op::PeekSpin:
    case Op::PeekColour:
    case Op::QuarkContract:
    case Op::ColourContract:
    case Op::ColourCross:
    case Op::SpinHalf: break;
    default:
      if (node.op < Op::Less || node.op >= Op::Decode) return true;
  }
  return std::ranges::any_of(node.in, holds);
}

}  // namespace latjit::detail
