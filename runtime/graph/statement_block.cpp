#include "runtime/graph/statement_block.h"

#include <latjit/error.h>

#include <algorithm>

#include "codegen/rules/codec_rules.h"
#include "runtime/graph/recorder.h"
#include "runtime/graph/relations.h"
#include "runtime/graph/selections.h"
#include "runtime/lattice/lattice.h"
#include "runtime/memory/field_memory.h"

namespace latjit::detail {
namespace {

bool meet(const std::vector<std::uint64_t>& a, const std::vector<std::uint64_t>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

void addNew(std::vector<std::uint64_t>& known, const std::vector<std::uint64_t>& serials) {
  for (const std::uint64_t serial : serials) {
    if (std::ranges::count(known, serial) == 0) known.push_back(serial);
  }
}

/// A statement that reads its target works in place, and so needs no more memory than at once.
bool needsOldValues(const Statement& statement, const Survey& survey, const FieldTerm& target) {
  return statement.guard != kAbsent ||
         (storedParities(target) & ~paritiesOf(statement.sites)) != 0 ||
         std::ranges::count(survey.terms, &target) != 0;
}

std::shared_ptr<Buffer>& bufferOf(Term* field) { return static_cast<FieldTerm*>(field)->buffer; }

}  // namespace

std::uint64_t StatementBlock::newNumber() {
  static std::uint64_t last = 0;
  return ++last;
}

bool StatementBlock::usesBatch(std::uint64_t serial) const {
  return std::ranges::count(batches_, serial) != 0;
}

bool StatementBlock::canJoin(const Survey& survey) const {
  if (!lattice) return true;
  if (lattice != *survey.lattice || survey.awaitsSums || meet(batches_, survey.batchesOfMembers) ||
      meet(batchesOfMembers_, survey.batches)) {
    return false;
  }
  return survey.batchSize == 0 || bound.batchSize == 0 ||
         (bound.batchSize == survey.batchSize && bound.active == survey.active);
}

StatementBlock::Name& StatementBlock::nameOf(Term& field) {
  if (!knows(field)) {
    field.block = number_;
    field.slot = static_cast<int>(names_.size());
    names_.push_back({Ref(&field), static_cast<int>(values_.size())});
    values_.push_back({&field});
  }
  return names_[field.slot];
}

void StatementBlock::rename(Name& name, int value) {
  --values_[name.value].names;
  ++values_[value].names;
  name.value = value;
  name.changed = renames_ = true;
}

void StatementBlock::copy(const Ref& target, const Ref& source) {
  const int value = nameOf(*source.get()).value;
  rename(nameOf(*target.get()), value);
}

void StatementBlock::swap(const Ref& a, const Ref& b) {
  const int first = nameOf(*a.get()).value;
  const int second = nameOf(*b.get()).value;
  rename(nameOf(*a.get()), second);
  rename(nameOf(*b.get()), first);
}

int StatementBlock::slotOfValue(int value) {
  if (values_[value].slot == kAbsent) values_[value].slot = slots_++;
  return values_[value].slot;
}

int StatementBlock::slotAmong(Term& term, std::vector<Ref>& slots) const {
  if (!knows(term)) {
    term.block = number_;
    term.slot = static_cast<int>(slots.size());
    slots.emplace_back(&term);
  }
  return term.slot;
}

/// In `batch = batch[0] * x`, the operand is the member as it was before the statement.
int StatementBlock::operandSlot(Term& field, const Ref& result) {
  const bool toBatch = result.get()->op == Op::Field && isBatch(result);
  if (field.batched || !toBatch || static_cast<FieldTerm&>(field).batch != asBatch(result).serial)
    return slotOf(field);
  if (recording()) {
    throw Error(
        "a recording assigns to a batch from one of its own members: copy the member to a field "
        "first");
  }
  return slotOf(*snapshot(static_cast<FieldTerm&>(field)).get());
}

int StatementBlock::makeOwn(Term& field) {
  Name& name = nameOf(field);
  const int old = name.value;
  const auto shares = [&](const Name& other) {
    return other.value == old && &other != &name &&
           (other.field.get()->owners() > 1 || isCaptured(asField(other.field)));
  };
  if (values_[old].names == 1 || std::ranges::none_of(names_, shares)) return kAbsent;
  const Ref holder = fieldLike(static_cast<FieldTerm&>(field));
  values_.push_back({.holder = holder.get(), .unnamed = holder, .names = 0});
  rename(name, static_cast<int>(values_.size()) - 1);
  return old;
}

void StatementBlock::copyIfShared(FieldTerm& field) {
  const int old = makeOwn(field);
  if (old == kAbsent) return;
  Program& program = bound.program;
  program.nodes.push_back({Op::Field, field.stored, false, slotOfValue(old)});
  program.statements.push_back({.root = static_cast<int>(program.nodes.size()) - 1,
                                .target = slotOf(field),
                                .sites = sitesOf(selectionOf(storedParities(field)), *lattice)});
}

void StatementBlock::append(Statement statement, const Survey& survey, const Ref& result) {
  if (!lattice) lattice = *survey.lattice;
  addNew(batches_, survey.batches);
  addNew(batchesOfMembers_, survey.batchesOfMembers);
  if (statement.batched) {
    bound.batchSize = survey.batchSize;
    bound.active = survey.active;
  }
  const bool assigns = statement.action == Action::Assign;
  const bool mayShare = assigns && renames_ && !isBatch(result);
  if (mayShare && needsOldValues(statement, survey, asField(result))) copyIfShared(asField(result));

  std::vector<Node>& nodes = bound.program.nodes;
  const auto add = [&](const Node& node) {
    nodes.push_back(node);
    return static_cast<int>(nodes.size()) - 1;
  };
  const auto addCodec = [&](Op op, SiteType type, Codec codec, int operand) {
    return add({op, type, nodes[operand].batched, codecCode(codec), {operand, kAbsent, kAbsent}});
  };
  // From here on a term's index is that of its node.
  for (Term* term : survey.terms) {
    Node node{term->op, term->type, term->batched, term->imm};
    for (int k = 0; k < 3 && term->in[k] != nullptr; ++k) node.in[k] = term->in[k]->index;
    if (term->op == Op::Shift) node.imm = shiftCodeOn(*lattice, term->imm);
    if (term->op == Op::Scalar) node.imm = slotAmong(*term, bound.scalars);
    if (term->op == Op::Lookup || term->op == Op::Total)
      node.imm = slotOf(*static_cast<TableTerm*>(term)->table.get());
    const FieldTerm* const field = term->op == Op::Field ? &firstMember(*term) : nullptr;
    if (field != nullptr) node.imm = operandSlot(*term, result);
    if (field != nullptr) node.type = field->stored;
    term->index = add(node);
    if (node.type != term->type)
      term->index = addCodec(Op::Decode, term->type, field->codec, term->index);
  }
  for (int* id : {&statement.root, &statement.guard, &statement.groups}) {
    if (*id != kAbsent) *id = survey.terms[*id]->index;
  }
  if (assigns && memberOf(result, 0).encoded()) {
    const FieldTerm& target = memberOf(result, 0);
    statement.root = addCodec(Op::Encode, target.stored, target.codec, statement.root);
  }
  if (mayShare) makeOwn(*result.get());
  if (assigns) nameOf(*result.get()).changed = true;
  statement.target = assigns ? slotOf(*result.get()) : slotAmong(*result.get(), bound.reductions);
  bound.program.statements.push_back(statement);
}

void StatementBlock::markLive(const std::function<bool(const Ref& field)>& isLive) {
  for (Name& name : names_) name.live = isLive(name.field);
}

void StatementBlock::settle() {
  for (const Name& name : names_) {
    Value& value = values_[name.value];
    value.live |= name.live;
    value.staysWithHolder |= name.live && value.holder == name.field.get();
  }
  bound.fields.resize(slots_);
  bound.dead.resize(slots_);
  for (const Value& value : values_) {
    if (value.slot == kAbsent) continue;
    bound.fields[value.slot] = Ref(value.holder);
    bound.dead[value.slot] = !value.live;
  }
  for (Statement& statement : bound.program.statements)
    statement.transient = statement.action == Action::Assign && bound.dead[statement.target];
}

void StatementBlock::handOver() {
  if (!renames_) return;
  std::vector<std::pair<Term*, std::shared_ptr<Buffer>>> heirs;
  for (const Name& name : names_) {
    Term* const holder = values_[name.value].holder;
    if (name.live && holder != name.field.get())
      heirs.emplace_back(name.field.get(), bufferOf(holder));
  }
  for (const Value& value : values_) {
    if (!value.staysWithHolder && !value.holder->batched) bufferOf(value.holder).reset();
  }
  for (auto& [field, buffer] : heirs) bufferOf(field) = std::move(buffer);
}

void StatementBlock::clear() {
  number_ = newNumber();
  bound.clear();
  values_.clear();
  names_.clear();
  slots_ = 0;
  renames_ = false;
  batches_.clear();
  batchesOfMembers_.clear();
  lattice.reset();
}

}  // namespace latjit::detail
