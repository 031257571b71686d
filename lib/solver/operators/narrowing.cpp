#include "narrowing.h"

#include <latjit/detail/known_to_fit.h>

#include <algorithm>
#include <cmath>

namespace latjit::detail {
namespace {

bool isLinkField(const Ref& node) {
  return opOf(node) == Op::Field &&
         typeOfNode(node).withWord(Word::F64) == siteTypeOf<LatticeColorMatrix>;
}

/// They are never packed. Larger matrices are no links.
bool isLinkOfOtherGroup(const Ref& field) {
  constexpr int kMostColours = 12;
  const SiteType type = typeOfNode(field);
  return type.complex && type.spin.scalar() && type.colour.matrix() && type.colour.size != Nc &&
         type.colour.size <= kMostColours;
}

/// Finds the best packing, and tests the claim of unit matrices.
void inspectLinks(LinkHint& hint) {
  const AnyExpr u = inPrecisionOf({Word::F64}, AnyExpr(hint.field));
  const bool packable = isLinkField(hint.field);
  const Subset sites(heldSites(hint.field));
  const auto outsideU3 = localNorm2(adj(u) * u - 1);
  std::array<Pending<Double>, 3> squares;
  fuse([&] {
    if (packable) {
      squares[0] = later::globalMax(outsideU3 + localNorm2(colorContract(u, u, u) / 6 - 1), sites);
      squares[1] = later::globalMax(outsideU3, sites);
    }
    if (hint.notUnit.get() == nullptr) return;
    squares[2] =
        later::globalMax(where(Expr<Boolean::Site>(hint.notUnit), zero, localNorm2(u - 1)), sites);
  });
  const auto holds = [&](int claim) {
    if (claim < 2 && !packable) return false;
    const double distance = std::sqrt(toDouble(squares[claim].get()));
    if (distance <= kMostCompressionError) hint.error = std::max(hint.error, distance);
    return distance <= kMostCompressionError;
  };
  hint.packing = holds(0) ? Packing::TwoRows : holds(1) ? Packing::TwoRowsAndPhase : Packing::Full;
  if (hint.notUnit.get() != nullptr && !holds(2)) hint.notUnit = {};
}

}  // namespace

SiteType Narrowing::typeFor(SiteType type) const {
  const bool narrows = type.word == Word::F64 && storage_.precision != Precision::Double;
  return narrows ? type.withWord(Word::F32) : type;
}

Space Narrowing::spaceFor(Space space) const {
  space.type = typeFor(space.type);
  return space;
}

Ref Narrowing::variable(const Ref& field, bool compressed) {
  const auto [entry, fresh] = images_.try_emplace(field.get());
  if (!fresh) return entry->second;
  const SiteType type = typeFor(typeOfNode(field));
  entry->second = newField(type, geometryOf(field), heldSites(field));
  if (compressed)
    setCodec(entry->second,
             codecFor(type, codecOf(field).sixteenBits ? Precision::Half : storage_.precision));
  return entry->second;
}

Ref Narrowing::operator()(const Ref& formula) {
  return rewritten(formula, std::bind_front(&Narrowing::imageOf, this));
}

Ref Narrowing::imageOf(const Ref& node, const std::array<Ref, 3>& operands) {
  const Op op = opOf(node);
  const SiteType type = typeFor(typeOfNode(node));
  if (op == Op::Field) {
    const auto known = images_.find(node.get());
    return known != images_.end() ? known->second : images_[node.get()] = constant(node);
  }
  if (operands[0].get() == nullptr)
    return type == typeOfNode(node) ? node : leafInWord(node, type.word);
  if (op == Op::Convert && type == typeOfNode(operands[0])) return operands[0];
  Ref image = apply(op, type, immOf(node), operands[0], operands[1], operands[2]);
  if (op != Op::Mul || type != typeOfNode(operands[1])) return image;

  // Unit links need not be loaded.
  const Ref factor = operandOf(node, 0);
  const LinkHint* const hint = hintFor(opOf(factor) == Op::Adj ? operandOf(factor, 0) : factor);
  if (hint == nullptr || hint->notUnit.get() == nullptr) return image;
  return whereRarely(AnyExpr(hint->notUnit), AnyExpr(image), AnyExpr(operands[1])).node();
}

LinkHint* Narrowing::hintFor(const Ref& field) {
  const auto hint =
      std::ranges::find(hints_, field.get(), [](const LinkHint& one) { return one.field.get(); });
  return hint != hints_.end() ? &*hint : nullptr;
}

Codec Narrowing::codecOfConstant(const Ref& field) {
  Codec codec = codecOf(field);
  codec.sixteenBits |= codecFor(typeFor(typeOfNode(field)), storage_.precision).sixteenBits;
  const bool whole = storage_.linkReals == 18;
  if (isLinkOfOtherGroup(field)) {
    if (storage_.linkReals == 8) {
      throw Error("8-real links are only for three colours, but the operator reads a " +
                  nameOf(typeOfNode(field)) + ": leave the solver's linkReals as it is");
    }
    if (LinkHint* const hint = hintFor(field); hint != nullptr && !hint->packing)
      inspectLinks(*hint);
  } else if (codec.packing == Packing::Full && isLinkField(field)) {
    LinkHint* hint = hintFor(field);
    if (hint == nullptr) hint = &hints_.emplace_back(LinkHint{field});
    if (!hint->packing) inspectLinks(*hint);
    codec.packing = *hint->packing;
    if (whole && codec.packing != Packing::Full)
      codec.packing = codec.sixteenBits ? Packing::Unitary : Packing::Full;
    if (storage_.linkReals == 8 && codec.packing == Packing::TwoRows)
      codec.packing = Packing::EightReals;
  }
  if (codec.sixteenBits && codec.packing == Packing::EightReals) codec.packing = Packing::TwoRows;
  if (codec.sixteenBits && codec.packing == Packing::TwoRowsAndFactor)
    codec.packing = Packing::Full;
  return codec;
}

Ref Narrowing::constant(const Ref& field) {
  const SiteType type = typeFor(typeOfNode(field));
  if (isBatch(field) || !isFloat(type.word)) return field;
  const Codec codec = codecOfConstant(field);
  if (type == typeOfNode(field) && codec == codecOf(field)) return field;
  AnyField copy(type, geometryOf(field), Subset(heldSites(field)));
  copy.storeAs(codec);
  const KnownToFit inspected;
  copy = AnyExpr(field);
  if (isLinkField(field) && codec.packing == Packing::Full)
    hints_.push_back({copy.node(), Packing::Full});
  return copy.node();
}

}  // namespace latjit::detail
