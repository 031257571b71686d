#include "codegen/plan/rewriting.h"

#include <algorithm>

#include "codegen/plan/constants.h"

namespace latjit::detail {

Rewriting::Rewriting(const Program& program) : statements(program.statements) {
  for (const Slot& field : Signature(program).fields) fields_.push_back({field.type, false});
  std::vector<int> added;
  const auto renumber = [&](int& id) { id = id == kAbsent ? id : added[id]; };
  for (Node node : program.nodes) {
    std::ranges::for_each(node.in, renumber);
    added.push_back(add(node));
  }
  for (Statement& statement : statements) {
    for (int* id : {&statement.root, &statement.guard, &statement.groups}) renumber(*id);
    if (statement.transient) fields_[statement.target].dies = true;
  }
}

Program Rewriting::program() const {
  Program result;
  std::vector<int> placed(nodes_.size(), kAbsent);
  for (Statement statement : statements) {
    const auto isNew = [&, first = std::ssize(result.nodes)](int id) { return placed[id] < first; };
    for (int* top : {&statement.root, &statement.groups, &statement.guard}) {
      if (*top == kAbsent) continue;
      for (const int id : below(*top, isNew)) {
        placed[id] = static_cast<int>(result.nodes.size());
        for (int& operand : result.nodes.emplace_back(nodes_[id]).in) {
          if (operand != kAbsent) operand = placed[operand];
        }
      }
      *top = placed[*top];
    }
    result.statements.push_back(statement);
  }
  return result;
}

int Rewriting::add(const Node& node) {
  const auto [entry, isNew] = ids_.try_emplace(node, static_cast<int>(nodes_.size()));
  if (!isNew) return entry->second;
  int depth = 0;
  bool rigid = node.type.tiled() || joinsGeometries(node.op) || node.op == Op::Band ||
               node.op == Op::Total || node.op == Op::Rounded ||
               (node.op == Op::Where && node.imm == kRarely);
  for (const int operand : node.in) {
    if (operand == kAbsent) continue;
    depth = std::max(depth, shiftDepths_[operand]);
    rigid = rigid || rigid_[operand];
  }
  shiftDepths_.push_back(depth + (node.op == Op::Shift ? 1 : 0));
  rigid_.push_back(rigid);
  constants_.push_back(detail::holdsConstants(nodes_, node, constants_));
  nodes_.push_back(node);
  return entry->second;
}

std::vector<int> Rewriting::below(int root, const std::function<bool(int)>& enters) const {
  visits_.resize(nodes_.size());
  const int walk = ++walks_;
  const auto waits = [&](int id) {
    return id != kAbsent && visits_[id] != walk && (!enters || enters(id));
  };
  std::vector<int> order;
  std::vector<int> pending;
  if (waits(root)) pending.push_back(root);
  while (!pending.empty()) {
    const int id = pending.back();
    if (const auto* next = std::ranges::find_if(nodes_[id].in, waits);
        next != nodes_[id].in.end()) {
      pending.push_back(*next);
      continue;
    }
    pending.pop_back();
    visits_[id] = walk;
    order.push_back(id);
  }
  return order;
}

int Rewriting::rebuilt(int root, const std::function<int(int, const Node&)>& change,
                       const std::function<bool(int)>& enters) {
  if (root == kAbsent) return root;
  const std::vector<int> order = below(root, enters);
  substitutes_.resize(nodes_.size());
  const auto substitute = [&, walk = walks_](int id) {
    return id != kAbsent && visits_[id] == walk ? substitutes_[id] : id;
  };
  for (const int id : order) {
    Node node = nodes_[id];
    std::ranges::transform(node.in, node.in.begin(), substitute);
    substitutes_[id] = change(id, node);
  }
  return substitute(root);
}

int Rewriting::newTemporary(SiteType type) {
  fields_.push_back({type, true});
  return fieldCount() - 1;
}

const std::vector<Access>& Rewriting::accessesBelow(int id) {
  const auto [entry, isNew] = accesses_.try_emplace(id);
  if (isNew) entry->second = accessesOf(nodes_, {.root = id});
  return entry->second;
}

std::vector<FieldRead> Rewriting::readsOf(const Statement& statement) {
  std::vector<FieldRead> reads;
  const auto note = [&](int top, bool steers) {
    if (top == kAbsent) return;
    for (const Access& access : accessesBelow(top)) {
      auto read = std::ranges::lower_bound(reads, access.field, {}, &FieldRead::field);
      if (read == reads.end() || read->field != access.field)
        read = reads.insert(read, {access.field});
      read->parities |= access.parities(statement.sites);
      ++read->offsets;
      read->shifted |= access.shifted;
      read->elsewhere |= meetsOtherSite(statement.sites, access.offset);
      read->steers |= steers;
      read->lookedUp |= access.lookedUp;
    }
  };
  note(statement.root, false);
  note(statement.guard, true);
  note(statement.groups, true);
  return reads;
}

}  // namespace latjit::detail
