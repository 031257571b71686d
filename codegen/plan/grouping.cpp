#include "codegen/plan/grouping.h"

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "codegen/plan/accesses.h"
#include "codegen/plan/cost.h"
#include "codegen/plan/rewriting.h"

namespace latjit::detail {
namespace {

/// How many statements another may pass, which keeps planning linear and values short-lived.
constexpr int kMostPassed = 24;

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

/// Parities of fields, by slot.
class Footprint {
 public:
  void add(int field, Parities parities) { fields_[field] |= parities; }
  void add(const Footprint& other) {
    for (const auto& [field, parities] : other.fields_) add(field, parities);
  }

  bool holds(int field, Parities parities) const {
    const auto found = fields_.find(field);
    return found != fields_.end() && (found->second & parities) != 0;
  }
  bool meets(const Footprint& other) const {
    return std::ranges::any_of(fields_,
                               [&](const auto& own) { return other.holds(own.first, own.second); });
  }

  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

 private:
  std::map<int, Parities> fields_;
};

/// A statement that has no kernel yet.
struct Waiting {
  Waiting(const std::vector<Node>& nodes, const Statement& given)
      : statement(given), accesses(accessesOf(nodes, given)) {
    for (const Access& access : accesses) read.add(access.field, access.parities(given.sites));
    if (given.action == Action::Assign) written.add(given.target, paritiesOf(given.sites));
  }

  Statement statement;
  std::vector<Access> accesses;
  Footprint read;
  Footprint written;
};

/// Collects statements into one kernel.
class Group {
 public:
  Group(const std::vector<Node>& nodes, const std::vector<Slot>& fields, int firstSplit)
      : nodes_(nodes), fields_(fields), firstSplit_(firstSplit) {}

  /// Adds the statement, unless it cannot or should not share this kernel. `passes` if it has to
  /// run ahead of others for that.
  bool tryAdd(const Waiting& waiting, bool passes) {
    const Statement& statement = waiting.statement;
    const bool first = statements_.empty();
    const int saved = bytesInCommon(waiting);
    if (!first && !mayJoin(waiting, saved, passes)) return false;

    KnownOperands known = known_;
    Cost cost = costOfAction(statement, nodes_[statement.root]);
    for (const int id : {statement.root, statement.guard, statement.groups}) {
      if (id != kAbsent) cost += costOf(nodes_, id, {}, &known);
    }
    if (priceOfJoining(cost_, cost) > saved + kLaunchPrice) return false;
    cost += cost_;

    SharedReads shared = shared_;
    const int number = static_cast<int>(statements_.size());
    for (const Access& access : waiting.accesses) {
      if (fields_[access.field].bySite) shared.add(access, fields_[access.field].type, number);
    }
    if (!first && !(cost.fitsKernel() && shared.fitRegisters(number + 1))) return false;

    statements_.push_back(statement);
    cost_ = cost;
    known_ = std::move(known);
    shared_ = std::move(shared);
    for (const Access& access : waiting.accesses) {
      if (meetsOtherSite(statement.sites, access.offset)) readElsewhere_.insert(access.field);
    }
    read_.add(waiting.read);
    written_.add(waiting.written);
    if (statement.action == Action::Assign) noteAssignment(statement.target);
    return true;
  }

  /// Whether the statement needs one of these fields, and the kernel does not have it.
  bool lacksAnyOf(const Waiting& waiting, const Footprint& fields) const {
    return std::ranges::any_of(waiting.read, [&](const auto& use) {
      return fields.holds(use.first, use.second) && !has(use.first, use.second);
    });
  }

  Step step() const {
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
      statement.transient = false;
      step.kernel.statements.push_back(statement);
    }
    for (const int slot : fields) step.fields.push_back({slot});
    noteUses(step);
    step.plainCopy = statements_.size() == 1 && copies(statements_[0]) && fields.size() == 2;
    return step;
  }

 private:
  bool has(int field, Parities parities) const {
    return read_.holds(field, parities) || written_.holds(field, parities);
  }

  void noteAssignment(int field) {
    known_.emplace(Op::Field, field, Offset{});
    if (!read_.holds(field, kBothParities)) return;
    std::erase_if(known_, [](const auto& value) {
      return std::get<Op>(value) != Op::Field && std::get<Op>(value) != Op::Scalar;
    });
  }

  /// The traffic that the statement saves by joining.
  int bytesInCommon(const Waiting& waiting) const {
    Footprint used = waiting.read;
    used.add(waiting.written);
    int bytes = 0;
    for (const auto& [field, parities] : used) {
      if (has(field, parities)) bytes += fields_[field].type.bytes();
    }
    return bytes;
  }

  bool mayJoin(const Waiting& waiting, int saved, bool passes) const {
    const Statement& statement = waiting.statement;
    const Statement& first = statements_[0];
    if (!sameSites(first, statement) || first.batched != statement.batched || standsAlone(first) ||
        standsAlone(statement) || races(waiting)) {
      return false;
    }
    // Alone, a copy may share memory and cost nothing.
    const auto shares = [&](const Statement& one) {
      return copies(one) && !nodes_[one.root].type.scalar();
    };
    if (shares(first)) return false;
    // A value that dies is best made in the kernel of its readers.
    if (shares(statement) || (passes && statement.transient)) return waiting.read.meets(written_);
    // Statements with nothing in common keep kernels that serve in any company. But the time of
    // those on mere numbers is all in the launch, and a solver's updates come in fixed runs.
    const Statement& last = statements_.back();
    const bool numbers = nodes_[statement.root].type.scalar() && nodes_[last.root].type.scalar();
    return saved > 0 || (!passes && (numbers || (isAxpy(statement) && isAxpy(last))));
  }

  /// x += a y or x -= a y, for a number a and a field y.
  bool isAxpy(const Statement& statement) const {
    const Node& sum = nodes_[statement.root];
    if (statement.action != Action::Assign || (sum.op != Op::Add && sum.op != Op::Sub))
      return false;
    const Node& old = nodes_[sum.in[0]];
    const Node& term = nodes_[sum.in[1]];
    return old.op == Op::Field && old.imm == statement.target && term.op == Op::Mul &&
           nodes_[term.in[0]].type.scalar() && nodes_[term.in[1]].op == Op::Field;
  }

  bool races(const Waiting& waiting) const {
    const Statement& statement = waiting.statement;
    if (statement.action == Action::Assign && readElsewhere_.contains(statement.target))
      return true;
    return std::ranges::any_of(waiting.accesses, [&](const Access& access) {
      // Shifts that cancel may still pass through another rank, before the kernel starts.
      const bool roundTrip = access.shifted && access.offset == Offset{};
      return (roundTrip || meetsOtherSite(statement.sites, access.offset)) &&
             written_.holds(access.field, kBothParities);
    });
  }

  bool sameSites(const Statement& a, const Statement& b) const {
    if (a.sites != b.sites || (a.guard == kAbsent) != (b.guard == kAbsent)) return false;
    if (a.guard == kAbsent) return true;
    const auto slot = [&](const Statement& statement, int operand) {
      return nodes_[nodes_[statement.guard].in[operand]].imm;
    };
    return slot(a, 0) == slot(b, 0) && slot(a, 1) == slot(b, 1);
  }

  bool copies(const Statement& statement) const {
    const Node& root = nodes_[statement.root];
    return statement.action == Action::Assign && statement.guard == kAbsent &&
           root.op == Op::Field && root.batched == statement.batched;
  }

  /// The target of a split statement can then take the temporary's memory, the tiles of a large
  /// result need not wait for each other, and rounded terms add up in registers.
  bool standsAlone(const Statement& statement) const {
    const Node& root = nodes_[statement.root];
    if (statement.action != Action::Assign)
      return root.op == Op::Rounded && statement.groups != kAbsent && !root.type.looped();
    return root.type.tiled() || (root.op == Op::Field && root.imm >= firstSplit_);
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
    for (const Statement& statement : step.kernel.statements) {
      for (const Access& access : accessesOf(step.kernel.nodes, statement)) {
        FieldUse& use = step.fields[access.field];
        use.read |= access.parities(step.sites) & ~use.written;
      }
      if (statement.action == Action::Assign) step.fields[statement.target].written = here;
    }
    for (const Node& node : step.kernel.nodes) {
      if (node.op == Op::Total) step.fields[node.imm].written = here;  // it clears them
    }
  }

  const std::vector<Node>& nodes_;
  const std::vector<Slot>& fields_;
  int firstSplit_;
  std::vector<Statement> statements_;
  Cost cost_;
  KnownOperands known_;
  Footprint read_;
  Footprint written_;
  std::set<int> readElsewhere_;
  SharedReads shared_;
};

}  // namespace

std::vector<Step> groupIntoKernels(const Program& split, int firstSplit, bool fused) {
  // With equal nodes as one, what statements have in common is counted once.
  const Rewriting merged(split);
  const Program program{merged.nodes(), merged.statements};
  const Signature signature(program);
  std::list<Waiting> waiting;
  for (Statement statement : program.statements) {
    statement.transient |= statement.action == Action::Assign && statement.target >= firstSplit;
    waiting.emplace_back(program.nodes, statement);
  }
  for (const Node& node : program.nodes) {
    if (node.op != Op::Total) continue;
    // Reading accumulators clears them.
    for (Waiting& reader : waiting) {
      if (reader.read.holds(node.imm, kBothParities)) reader.written.add(node.imm, kBothParities);
    }
  }

  std::vector<Step> steps;
  while (!waiting.empty()) {
    Group group(program.nodes, signature.fields, firstSplit);
    Footprint read;  // by the statements that were passed
    Footprint written;
    int passed = 0;
    for (auto next = waiting.begin(); next != waiting.end() && passed <= kMostPassed;) {
      const bool free =
          !next->read.meets(written) && !next->written.meets(written) && !next->written.meets(read);
      // One that reads what a passed statement does is better off in that one's kernel.
      if (free && !group.lacksAnyOf(*next, read) && group.tryAdd(*next, passed > 0)) {
        next = waiting.erase(next);
        if (fused) continue;
        break;
      }
      read.add(next->read);
      written.add(next->written);
      ++passed;
      ++next;
    }
    steps.push_back(group.step());
  }
  return steps;
}

}  // namespace latjit::detail
