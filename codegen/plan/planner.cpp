#include "codegen/plan/planner.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "codegen/plan/cost.h"
#include "codegen/plan/tiles.h"

namespace latjit::detail {
namespace {

/// The place of `item` in `items`, where it is added if new.
template <class T>
int renumber(std::vector<T>& items, const T& item) {
  const auto place = std::ranges::find(items, item) - items.begin();
  if (place == std::ssize(items)) items.push_back(item);
  return static_cast<int>(place);
}

/// The reads from other sites that a kernel's statements have in common. Each is loaded once, and
/// then holds registers from its first statement to its last.
class SharedReads {
 public:
  /// Statements come in order.
  void add(const Access& access, SiteType type, int statement) {
    if (access.offset == Offset{} || type.looped()) return;
    spans_.try_emplace(access, Span{type.bytes(), statement}).first->second.last = statement;
  }

  /// Beyond five colour matrices in double precision a GPU spills them, which costs more than
  /// another kernel.
  bool fitRegisters(int statements) const {
    constexpr int kMostBytes = 720;
    std::vector<int> held(statements);
    for (const auto& [access, span] : spans_) {
      for (int after = span.first; after < span.last; ++after) held[after] += span.bytes;
    }
    return std::ranges::max(held) <= kMostBytes;
  }

 private:
  struct Span {
    int bytes;
    int first;
    int last = 0;
  };

  std::map<Access, Span> spans_;
};

/// Collects consecutive statements into one kernel.
class Group {
 public:
  explicit Group(const SplitProgram& split)
      : split_(split), nodes_(split.program.nodes), nothingStored_(nodes_.size()) {
    for (const Node& node : nodes_) {
      if (node.op == Op::Field) fieldTypes_[node.imm] = node.type;
    }
  }

  bool empty() const { return statements_.empty(); }

  /// Adds the statement, unless it cannot share this kernel.
  bool tryAdd(const Statement& statement) {
    Cost cost = cost_;
    KnownOperands known = known_;
    for (const int id : {statement.root, statement.guard, statement.groups}) {
      if (id != kAbsent) cost += costOf(nodes_, id, nothingStored_, &known);
    }
    cost += costOfAction(statement, nodes_[statement.root]);
    if (statement.action == Action::Assign) known.emplace(Op::Field, statement.target, Offset{});
    std::set<int> written = written_;
    if (statement.action == Action::Assign) written.insert(statement.target);
    std::set<int> readElsewhere = readElsewhere_;
    SharedReads shared = shared_;
    const int number = static_cast<int>(statements_.size());
    for (const Access& access : accessesOf(nodes_, statement)) {
      if (const auto type = fieldTypes_.find(access.field); type != fieldTypes_.end())
        shared.add(access, type->second, number);
      // Shifts that cancel may still pass through another rank, before the kernel starts.
      const bool roundTrip =
          access.shifted && access.offset == Offset{} && written_.contains(access.field);
      if (roundTrip || meetsOtherSite(statement.sites, access.offset))
        readElsewhere.insert(access.field);
    }
    if (!empty()) {
      const Statement& first = statements_[0];
      const bool races =
          std::ranges::any_of(written, [&](int field) { return readElsewhere.contains(field); });
      if (races || !cost.fitsKernel() || !shared.fitRegisters(number + 1) ||
          !sameSites(first, statement) || first.batched != statement.batched ||
          standsAlone(first) || standsAlone(statement)) {
        return false;
      }
    }
    statements_.push_back(statement);
    cost_ = cost;
    known_ = std::move(known);
    written_ = std::move(written);
    readElsewhere_ = std::move(readElsewhere);
    shared_ = std::move(shared);
    return true;
  }

  /// Returns the kernel and starts an empty one.
  Step take() {
    Step step;
    step.sites = statements_[0].sites;
    step.batched = statements_[0].batched;
    std::vector<int> fields;
    for (Statement statement : statements_) {
      std::map<int, int> copies;
      for (int* id : {&statement.root, &statement.guard, &statement.groups}) {
        *id = copy(*id, step, fields, copies);
      }
      auto& targets = statement.action == Action::Assign ? fields : step.reductions;
      statement.target = renumber(targets, statement.target);
      statement.sites = statement.guard != kAbsent ? Sites::Masked : Sites::All;
      step.kernel.statements.push_back(statement);
    }
    for (const int slot : fields) step.fields.push_back({slot});
    noteUses(step);
    const Node& only = step.kernel.nodes[0];
    step.plainCopy = statements_.size() == 1 && step.kernel.nodes.size() == 1 &&
                     only.op == Op::Field && fields.size() == 2 && only.batched == step.batched &&
                     statements_[0].action == Action::Assign;
    statements_.clear();
    cost_ = {};
    known_.clear();
    written_.clear();
    readElsewhere_.clear();
    shared_ = {};
    return step;
  }

 private:
  bool sameSites(const Statement& a, const Statement& b) const {
    if (a.sites != b.sites || (a.guard == kAbsent) != (b.guard == kAbsent)) return false;
    if (a.guard == kAbsent) return true;
    const auto slot = [&](const Statement& statement, int operand) {
      return nodes_[nodes_[statement.guard].in[operand]].imm;
    };
    return slot(a, 0) == slot(b, 0) && slot(a, 1) == slot(b, 1);
  }

  /// Copying a temporary then costs nothing, since the target can take its memory. And the tiles
  /// of a large result then need not wait for each other.
  bool standsAlone(const Statement& statement) const {
    const Node& root = nodes_[statement.root];
    return statement.action == Action::Assign &&
           (root.type.tiled() || (root.op == Op::Field && root.imm >= split_.firstTemporary));
  }

  int copy(int id, Step& step, std::vector<int>& fields, std::map<int, int>& copies) const {
    if (id == kAbsent) return id;
    if (const auto known = copies.find(id); known != copies.end()) return known->second;
    Node node = nodes_[id];
    for (int& operand : node.in) operand = copy(operand, step, fields, copies);
    if (hasFieldSlot(node.op)) node.imm = renumber(fields, node.imm);
    if (node.op == Op::Scalar) node.imm = renumber(step.scalars, node.imm);
    // Statements share equal nodes, so that a shift that two of them use is sent once.
    return copies[id] = renumber(step.kernel.nodes, node);
  }

  static void noteUses(Step& step) {
    const Parities here = paritiesOf(step.sites);
    const Parities other = here == kBothParities ? here : here ^ kBothParities;
    for (const Statement& statement : step.kernel.statements) {
      for (const Access& access : accessesOf(step.kernel.nodes, statement)) {
        FieldUse& use = step.fields[access.field];
        const Parities own = isOdd(access.offset) ? other : here;
        use.read |= (access.related != 0 ? access.related : own) & ~use.written;
      }
      if (statement.action != Action::Assign) continue;
      step.fields[statement.target].written = here;
    }
    for (const Node& node : step.kernel.nodes) {
      if (node.op == Op::Total) step.fields[node.imm].written = here;  // it clears them
    }
  }

  const SplitProgram& split_;
  const std::vector<Node>& nodes_;
  std::vector<bool> nothingStored_;
  std::vector<Statement> statements_;
  Cost cost_;
  KnownOperands known_;
  std::set<int> written_;
  std::set<int> readElsewhere_;
  SharedReads shared_;
  std::map<int, SiteType> fieldTypes_;
};

/// A field that dies in the kernel that makes it stays in registers.
void settleStores(Step& step, const std::set<int>& usedLater) {
  const bool loops =
      std::ranges::any_of(step.kernel.nodes, [](const Node& node) { return node.type.looped(); });
  for (Statement& statement : step.kernel.statements) {
    if (statement.action != Action::Assign) continue;
    const FieldUse& target = step.fields[statement.target];
    statement.transient &= !loops && target.read == 0 && !usedLater.contains(target.slot);
  }
  for (const Statement& statement : step.kernel.statements) {
    if (statement.action != Action::Assign) continue;
    FieldUse& target = step.fields[statement.target];
    if (statement.transient) target.written = 0;
    if (statement.guard != kAbsent) target.read |= target.written;  // other sites keep their values
  }
}

void markLastUses(Plan& plan) {
  std::set<int> usedLater;
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    settleStores(*step, usedLater);
    for (FieldUse& use : step->fields) {
      use.lastUse = usedLater.insert(use.slot).second && use.slot >= plan.firstTemporary;
    }
  }
}

}  // namespace

Plan makePlan(const Program& program, bool fused) {
  const SplitProgram split = introduceTemporaries(inTiles(program));
  Plan plan{{}, split.firstTemporary, split.temporaries};
  Group group(split);
  for (const Statement& statement : split.program.statements) {
    if ((fused || group.empty()) && group.tryAdd(statement)) continue;
    plan.steps.push_back(group.take());
    group.tryAdd(statement);
  }
  if (!group.empty()) plan.steps.push_back(group.take());
  markLastUses(plan);
  return plan;
}

}  // namespace latjit::detail
