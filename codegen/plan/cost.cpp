#include "codegen/plan/cost.h"

#include <algorithm>
#include <set>
#include <utility>

#include "codegen/lowering/arguments.h"

namespace latjit::detail {
namespace {

constexpr int kMaxOperations = 4800;
constexpr int kMaxDepth = 400;
constexpr int kMaxOperandBytes = kMaxArgumentBytes - 512;  // the rest is for frame and targets
constexpr int kFunctionOperations = 120;
constexpr int kSingleLogOperations = 30;
constexpr int kSumOperations = 40;
/// For each byte of its word: two operations in double precision take as long as moving a byte.
constexpr double kOperationPrice = 1.0 / 16;

int emittedWords(SiteType type) { return type.looped() ? type.blockWords() : type.words(); }

int ownOperations(const std::vector<Node>& nodes, const Node& node) {
  const int words = emittedWords(node.type);
  const SiteType first = node.in[0] == kAbsent ? node.type : nodes[node.in[0]].type;
  switch (node.op) {
    case Op::Mul: {
      const SiteType second = nodes[node.in[1]].type;
      const bool sumsSpin = !first.spin.scalar() && !second.spin.scalar();
      const bool loops = first.looped() || second.looped();
      return words * (first.complex && second.complex ? 2 : 1) *
             (first.colour.scalar() || second.colour.scalar() ? 1 : first.colour.size) *
             (sumsSpin && !loops ? first.spin.size : 1);
    }
    case Op::Inner: return 2 * emittedWords(first);
    case Op::Trace: return emittedWords(first);
    case Op::Outer: return 2 * words;
    case Op::Decode: return words + 2 * emittedWords(first);
    case Op::Reshape: return node.type.looped() ? first.words() : words;
    case Op::Project:
    case Op::Expand: return 2 * emittedWords(first);
    case Op::Lift:
    case Op::Fold: return kFunctionOperations + words;
    case Op::FoldLayers: return 2 * words;
    case Op::Band:
      return 2 * words + (sweeps(nodes, node) ? 6 * nodes[node.in[1]].type.colour.size : 0);
    case Op::Total: return kFunctionOperations * words;
    case Op::Div: return 4 * words;
    case Op::Encode: return 4 * emittedWords(first);
    case Op::QuarkContract:
    case Op::ColourContract:
    case Op::ColourCross: return 10 * emittedWords(first);
    case Op::InverseHermitian: return words * node.type.spin.size * node.type.colour.size;
    case Op::Uniform: return (node.imm == 0 || node.type.word == Word::I32 ? 20 : 40) * words;
    case Op::Log: return node.type.word == Word::F32 ? kSingleLogOperations : kFunctionOperations;
    case Op::PeekColour:
    case Op::PokeColour: return 0;
    case Op::Gaussian: return kFunctionOperations * words;
    // A block that is chosen at run time has loads of its own, which compile slowly.
    case Op::PeekSpin: return first.looped() ? 4 * words : words;
    case Op::GammaLeft:
    case Op::GammaRight: return node.type.looped() ? 4 * words : 1;
    case Op::Neg:
    case Op::Adj:
    case Op::Conj:
    case Op::LiftLayers:
    case Op::Shift: return 1;
    default: return node.op >= Op::Exp ? kFunctionOperations : words;
  }
}

/// How often the spin loops run a node's code.
int passesOf(const std::vector<Node>& nodes, const Node& node) {
  SiteType widest = node.type;
  int withSpin = 0;
  for (const int operand : node.in) {
    if (operand == kAbsent) continue;
    if (nodes[operand].type.looped() && !widest.looped()) widest = nodes[operand].type;
    withSpin += nodes[operand].type.spin.scalar() ? 0 : 1;
  }
  if (!widest.looped()) return 1;
  const bool contracts = (node.op == Op::Mul || node.op == Op::QuarkContract) && withSpin == 2;
  return widest.spin.count() * (contracts && node.type.spin.matrix() ? widest.spin.size : 1);
}

class Estimate {
 public:
  Estimate(const std::vector<Node>& nodes, const std::vector<bool>& stored, KnownOperands* known)
      : nodes_(nodes), stored_(stored), known_(known) {}

  /// A looped node is emitted anew for each use, and for each block of a user that is not looped.
  void visit(int id, const Offset& at, int copies, int depth) {
    const Node& node = nodes_[id];
    if (cost.operations > 16 * kMaxOperations) return;
    if (!node.type.looped()) {
      if (!emitted_.emplace(id, at).second) return;
      copies = 1;
    }
    cost.depth = std::max(cost.depth, depth);
    if (depth > kMaxDepth) return;  // it cannot fit, and the stack is finite
    const bool stored = depth > 0 && !stored_.empty() && stored_[id];
    const bool field = node.op == Op::Field || stored;
    if (field || node.op == Op::Scalar) {
      const bool shared = known_ != nullptr && !node.type.looped() && !stored;
      if (shared && !known_->emplace(node.op, node.imm, at).second) return;
      cost.operations += copies * (emittedWords(node.type) / 2 + 1);
      if (field) cost.loadedBytes += node.type.bytes();
      if (!passed_.insert(id).second) return;
      cost.argumentBytes +=
          field ? fieldArgumentBytes(node.batched) : scalarArgumentBytes(node.type, node.batched);
      return;
    }
    if (known_ != nullptr && !node.type.looped() && !known_->emplace(node.op, id, at).second)
      return;
    const int own = ownOperations(nodes_, node);
    cost.operations += copies * own;
    if (!onlyMoves(node.op))
      cost.workPrice +=
          kOperationPrice * storedBytes(node.type.word) * own * passesOf(nodes_, node);
    if (hasFieldSlot(node.op) && passed_.insert(id).second)
      cost.argumentBytes += fieldArgumentBytes(false);
    if (node.op == Op::Shift && passed_.insert(id).second)
      cost.argumentBytes += sizeof(HaloArgument);
    if (!node.type.looped()) copies = node.type.spin.count();
    for (const int operand : node.in) {
      if (operand == kAbsent) continue;
      const bool coefficients = node.op == Op::Band && operand != node.in[0];
      visit(operand, coefficients ? Offset{} : operandOffset(node, at), copies, depth + 1);
    }
  }

  Cost cost;

 private:
  const std::vector<Node>& nodes_;
  const std::vector<bool>& stored_;
  KnownOperands* known_;
  std::set<std::pair<int, Offset>> emitted_;
  std::set<int> passed_;
};

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  operations += other.operations;
  argumentBytes += other.argumentBytes;
  depth = std::max(depth, other.depth);
  loadedBytes += other.loadedBytes;
  workPrice += other.workPrice;
  return *this;
}

double Cost::load() const {
  return std::max({1.0 * operations / kMaxOperations, 1.0 * argumentBytes / kMaxOperandBytes,
                   1.0 * depth / kMaxDepth});
}

bool Cost::fitsKernel() const { return load() <= 1; }

double priceOfJoining(const Cost& a, const Cost& b) {
  return 0.5 * a.operations * b.operations / kMaxOperations;
}

bool onlyMoves(Op op) {
  constexpr std::array kMoves{Op::Field,     Op::Scalar,      Op::Zero,
                              Op::Shift,     Op::Convert,     Op::Neg,
                              Op::Adj,       Op::Conj,        Op::TransposeSpin,
                              Op::TimesI,    Op::TimesMinusI, Op::TransposeColour,
                              Op::GammaLeft, Op::GammaRight,  Op::RealPart,
                              Op::ImagPart,  Op::Coordinate,  Op::Lookup};
  return op == Op::LiftLayers || std::ranges::find(kMoves, op) != kMoves.end();
}

Cost costOf(const std::vector<Node>& nodes, int root, const std::vector<bool>& stored,
            KnownOperands* known) {
  Estimate estimate(nodes, stored, known);
  estimate.visit(root, {}, 1, 0);
  return estimate.cost;
}

Cost costOfAction(const Statement& statement, const Node& root) {
  const int words = emittedWords(root.type);
  if (statement.action != Action::Assign)
    return {kSumOperations * words, sizeof(ReductionArgument)};
  return {words / 2, fieldArgumentBytes(statement.batched)};
}

}  // namespace latjit::detail
