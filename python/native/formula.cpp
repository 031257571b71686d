#include "formula.h"

#include <fmt/format.h>
#include <latjit/detail/relations.h>
#include <latjit/detail/rewriting.h>
#include <latjit/error.h>

#include <algorithm>
#include <unordered_map>

namespace latjit::python {
namespace {

using detail::Op;

/// Up to this size a formula costs less to repeat than to store.
constexpr int kLargestRepeated = 16;
constexpr int kLargestCounted = 1 << 20;
constexpr int kDeepestLazy = 256;
constexpr int kDeepest = 4096;

thread_local int libraryCalls = 0;

bool holdsMember(const Ref& batch, const Ref& field) {
  return isBatch(batch) && std::ranges::count(membersOf(batch), field.get(), &Ref::get) != 0;
}

bool reads(const Ref& formula, const Ref& field) {
  bool found = false;
  rewritten(formula, [&](const Ref& node, const std::array<Ref, 3>& /*operands*/) {
    found |= opOf(node) == Op::Field &&
             (node.get() == field.get() || holdsMember(node, field) || holdsMember(field, node));
    return node;
  });
  return found;
}

/// Where a formula can be evaluated, and for which members.
struct Extent {
  explicit Extent(const Ref& formula) : geometry(geometryOfOperands(formula)) {
    constexpr int kBoth = 3;
    std::unordered_map<const detail::Term*, int> parities;  // a bit for each
    rewritten(formula, [&](const Ref& node, const std::array<Ref, 3>& operands) {
      const Op op = opOf(node);
      int own = kBoth;
      for (const Ref& operand : operands) {
        if (operand.get() != nullptr && !joinsGeometries(op)) own &= parities[operand.get()];
      }
      if (op == Op::Field && heldSites(node).partition == detail::Partition::Parity)
        own = 1 << heldSites(node).index;
      if (op == Op::Field && isBatch(node)) batch = node;
      if (op == Op::Shift &&
          detail::directionOfShiftCode(immOf(node)) < geometry.parent().dimensions())
        own = (own << 1 | own >> 1) & kBoth;
      parities[node.get()] = own;
      return node;
    });
    const int readable = parities[formula.get()];
    if (readable == 1 || readable == 2) sites = rb[readable - 1];
    evaluable = readable != 0;
  }

  Geometry geometry;
  Subset sites;
  bool evaluable = true;
  Ref batch;
};

}  // namespace

Ref storedCopy(const Ref& formula, const std::optional<Subset>& sites) {
  Formula::noteStatement();
  if (opOf(formula) == Op::Field && !sites) return copyField(formula);
  const Extent extent(formula);
  const Subset& where = sites ? *sites : extent.sites;
  const bool isHalf = where.selection().partition == detail::Partition::Parity;
  const bool batched = extent.batch.get() != nullptr;
  AnyField field(batched ? static_cast<int>(membersOf(extent.batch).size()) : 0,
                 typeOfNode(formula), extent.geometry, isHalf ? where : all);
  if (batched) field.setActive(activeMembers(extent.batch));
  field[where] = AnyExpr(formula);
  return field.node();
}

InLibrary::InLibrary() {
  ++libraryCalls;
  Formula::noteStatement();
}
InLibrary::~InLibrary() { --libraryCalls; }

Formula::Formula(Ref node) : node_(std::move(node)) {
  if (operandOf(node_, 0).get() != nullptr) size_ = kLargestRepeated;
  enlist();
}

Formula::Formula(Ref node, std::initializer_list<const Formula*> operands)
    : node_(std::move(node)) {
  for (const Formula* operand : operands) {
    if (operand == nullptr) continue;
    size_ = std::min(size_ + operand->size_, kLargestCounted);
    depth_ = std::max(depth_, operand->depth_ + 1);
  }
  if (depth_ > kDeepest) {
    throw Error(fmt::format("a formula is nested more than {} deep: store its parts with field()",
                            kDeepest));
  }
  enlist();
}

void Formula::enlist() {
  listed_ = true;
  older_ = std::exchange(youngest, this);
  if (older_ != nullptr) older_->younger_ = this;
}

Formula::~Formula() {
  if (!listed_) return;
  if (older_ != nullptr) older_->younger_ = younger_;
  (younger_ != nullptr ? younger_->older_ : youngest) = older_;
}

const Ref& Formula::node() {
  if (writtenMeanwhile_.get() != nullptr)
    lost_ |= reads(node_, std::exchange(writtenMeanwhile_, {}));
  if (!lost_) return node_;
  throw Error(
      "a formula was used after a field that it reads had changed, where it could not be stored "
      "first: store it yourself, with field()");
}

const Ref& Formula::operand() {
  node();
  const bool isReused = birth_ != statements && size_ > kLargestRepeated;
  if ((isReused || depth_ > kDeepestLazy) && libraryCalls == 0) store();
  return node_;
}

void Formula::store() {
  node_ = storedCopy(node_);
  size_ = depth_ = 1;
}

void Formula::beforeWriting(const Ref& field, Formula* fleeting) {
  for (Formula* each = youngest; each != nullptr; each = each->older_) {
    if (each->writtenMeanwhile_.get() != nullptr)
      each->lost_ |= reads(each->node_, std::exchange(each->writtenMeanwhile_, {}));
    if (each == fleeting) each->writtenMeanwhile_ = field;
    if (each == fleeting || each->lost_ || !reads(each->node_, field)) continue;
    each->lost_ = true;
    if (libraryCalls != 0 || !Extent(each->node_).evaluable) continue;
    try {
      each->store();
      each->lost_ = false;
    } catch (const Error&) {
      continue;  // it has no meaning, which is for its user to hear, and not this writer
    }
  }
  noteStatement();
}

}  // namespace latjit::python
