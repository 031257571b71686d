#include "galerkin.h"

#include <latjit/detail/rewriting.h>

#include <numeric>
#include <unordered_set>

namespace latjit::detail {
namespace {

/// Columns that one statement writes into a matrix.
constexpr int kColumnsAtOnce = 4;

SiteType matrixOn(SiteType vector) { return combine(vector, vector, outerLevel); }
SiteType vectorOn(SiteType matrix) {
  return matrix.withSpin({Rank::Vector, matrix.spin.size})
      .withColour({Rank::Vector, matrix.colour.size});
}
int sizeOf(SiteType type) { return type.spin.size * type.colour.size; }

/// The terms of a formula, which is linear in x, that shift x with this code.
AnyExpr termsWithShift(const AnyExpr& formula, const Ref& x, int code) {
  using Terms = std::unordered_set<const Term*>;
  Terms varying{x.get()};
  Terms shifting;
  Terms kept;
  const auto rule = [&](const Ref& node, const std::array<Ref, 3>& operands) {
    const auto anyOperandIn = [&](const Terms& terms) {
      for (int k = 0; k < 3; ++k) {
        if (terms.contains(operandOf(node, k).get())) return true;
      }
      return false;
    };
    if (!anyOperandIn(varying)) return node;
    varying.insert(node.get());
    const bool shifts = opOf(node) == Op::Shift;
    if (!shifts && !anyOperandIn(shifting)) return node;
    if (shifts && anyOperandIn(shifting)) {
      throw Error(
          "multigrid was given an operator that reaches beyond nearest neighbours: use another "
          "method");
    }
    shifting.insert(node.get());
    if (shifts ? immOf(node) != code : !anyOperandIn(kept))
      return apply(Op::Zero, typeOfNode(node), 0);
    kept.insert(node.get());
    return withOperands(node, operands);
  };
  return AnyExpr(rewritten(formula.node(), rule));
}

/// The active members are the columns from `first` on.
void addColumns(AnyField& matrix, const AnyField& columns, int first) {
  const auto term = [&](int i) {
    return outerProduct(columns[i], unitVector(columns.type(), first + i));
  };
  const int count = static_cast<int>(columns.active().size());
  for (int i = 0; i < count; i += kColumnsAtOnce) {
    AnyExpr sum = matrix;
    for (int k = i; k < std::min(count, i + kColumnsAtOnce); ++k) sum = sum + term(k);
    matrix = sum;
  }
}

}  // namespace

CoarseMatrices galerkin(const Stencil& m, const Transfer& transfer, Codec codec) {
  const Space& coarse = transfer.coarse();
  const AnyField zeros(matrixOn(coarse.type), coarse.geometry);
  CoarseMatrices result{
      zeros, std::vector(2 * static_cast<std::size_t>(coarse.geometry.dimensions()), zeros)};
  for (int first = 0; first < sizeOf(coarse.type); first += kSetupBatch) {
    std::vector<int> active(std::min(kSetupBatch, sizeOf(coarse.type) - first));
    std::iota(active.begin(), active.end(), 0);
    AnyField columns(kSetupBatch, coarse.type, coarse.geometry);
    columns.setActive(active);
    for (const int i : active) columns[i] = unitVector(coarse.type, first + i);
    AnyField v = transfer.fine().vectorLike(columns);
    v.storeAs(codec);
    AnyField image = v;
    v = transfer.prolonged(columns);

    // What does not leave a block is in the diagonal.
    const AnyExpr hopped = m.hop(v, Dagger::No);
    AnyField within = coarse.vectorLike(columns);
    image = m.diagonal(v, Dagger::No) + hopped;
    within = transfer.restricted(image);
    for (int code = 0; code < std::ssize(result.hops); ++code) {
      image = termsWithShift(hopped, v.node(), code);
      columns = transfer.restrictedFromFace(image, code);
      addColumns(result.hops[code], columns, first);
      within -= columns;
    }
    addColumns(result.diagonal, within, first);
  }
  return result;
}

LinearFormula hopOf(const std::vector<AnyField>& hops) {
  return [hops = std::make_shared<const std::vector<AnyField>>(hops)](const AnyExpr& x,
                                                                      Dagger dagger) {
    const auto term = [&](int code) {
      const int mu = directionOfShiftCode(code);
      const int sign = code == shiftCode(mu, FORWARD) ? FORWARD : BACKWARD;
      const AnyField& y = (*hops)[code];
      return dagger == Dagger::No ? y * shift(x, sign, mu) : shift(adj(y) * x, -sign, mu);
    };
    AnyExpr sum = term(0);
    for (int code = 1; code < std::ssize(*hops); ++code) sum = sum + term(code);
    return sum;
  };
}

// Each step of Gauss and Jordan's elimination in place is a change of rank one.
AnyField inverted(AnyField matrix) {
  const SiteType type = vectorOn(matrix.type());
  for (int j = 0; j < sizeOf(type); ++j) {
    const AnyExpr e = unitVector(type, j);
    const AnyField column = matrix * e - e;
    const AnyField row = adj(matrix) * e + e;
    const AnyField factor = 1 / (1 + inPrecisionOf(type, localInnerProduct(e, column)));
    matrix -= outerProduct(factor * column, row);
  }
  return matrix;
}

}  // namespace latjit::detail
