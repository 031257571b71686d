// Seeded programs of many statements against their plans. Values are hashes of how they came about,
// on a 4x4 lattice, so thousands of programs need no compiler. A plan's kernels run site by site in
// place, and memory that a plan says it does not need is spoilt.
#include <doctest/doctest.h>

#include <cstdlib>
#include <functional>
#include <map>
#include <random>

#include "codegen/plan/constants.h"
#include "codegen/plan/describe.h"
#include "tests/codegen/sketch.h"

namespace sketch {
namespace {

constexpr int kSide = 4;
constexpr int kVolume = kSide * kSide;
using Hash = std::uint64_t;
using Memory = std::array<Hash, kVolume>;

Hash mixed(Hash a, Hash b) {
  const Hash product = (a ^ (b + 0x632be59bd9b4e019) * 0xd1342543de82ef95) * 0x9e3779b97f4a7c15;
  return product ^ product >> 29;
}

bool among(Parities parities, int site) { return (parities >> (site + site / kSide) % 2 & 1) != 0; }

int moved(int site, const Offset& by) {
  const auto wrapped = [](int x) { return (x % kSide + kSide) % kSide; };
  return wrapped(site + by[0]) + kSide * wrapped(site / kSide + by[1]);
}

/// One statement at one site.
class Evaluation {
 public:
  using Load = std::function<Hash(int slot, const Offset& at)>;
  Evaluation(const std::vector<Node>& nodes, Load load, std::function<int(int)> scalarSlot)
      : nodes_(nodes), load_(std::move(load)), scalarSlot_(std::move(scalarSlot)) {}

  Hash of(int id, const Offset& at = {}) {
    if (id == kAbsent) return 0;
    const auto [entry, isNew] = known_.try_emplace({id, at});
    if (isNew) entry->second = compute(nodes_[id], at);
    return entry->second;
  }

  bool admits(const Statement& statement) {
    return statement.guard == kAbsent || of(statement.guard) % 2 == 0;
  }

 private:
  Hash compute(const Node& node, const Offset& at) {
    const Hash a = of(node.in[0], operandOffset(node, at));
    const Hash b = of(node.in[1], at);
    if (node.op == Op::Convert && node.imm == kAsLoaded) return a;
    switch (node.op) {
      case Op::Field: return load_(node.imm, at);
      case Op::Lookup: return load_(node.imm, {at[0] + 1 + static_cast<int>(a % 3), at[1]});
      case Op::Scalar: return mixed(1, scalarSlot_(node.imm));
      case Op::Zero: return 0;
      case Op::Shift: return a;
      case Op::Add: return a + b;
      case Op::Sub: return a - b;
      default: return mixed(mixed(static_cast<Hash>(node.op), a), b);
    }
  }

  const std::vector<Node>& nodes_;
  Load load_;
  std::function<int(int)> scalarSlot_;
  std::map<std::pair<int, Offset>, Hash> known_;
};

struct Machine {
  explicit Machine(std::size_t slots) : fields(slots) {
    for (std::size_t slot = 0; slot < slots; ++slot) {
      for (int site = 0; site < kVolume; ++site) fields[slot][site] = mixed(slot, site);
    }
  }

  void run(const Program& program) {
    for (const Statement& statement : program.statements) {
      const std::vector<Memory> before = fields;
      for (int site = 0; site < kVolume; ++site) {
        const auto load = [&](int slot, const Offset& at) { return before[slot][moved(site, at)]; };
        Evaluation values(program.nodes, load, std::identity());
        if (!among(paritiesOf(statement.sites), site) || !values.admits(statement)) continue;
        const Hash value = values.of(statement.root);
        if (statement.action == Action::Assign) fields[statement.target][site] = value;
        if (statement.action == Action::Sum) sums[statement.target] += mixed(value, site);
      }
    }
  }

  void run(const Plan& plan) {
    fields.resize(plan.firstTemporary + plan.temporaries.size());
    for (const Step& step : plan.steps) {
      for (const FieldUse& use : step.fields) spoil(use.slot, use.written & ~use.read);
      for (int site = 0; site < kVolume; ++site) {
        if (among(paritiesOf(step.sites), site)) runAt(step, site);
      }
      for (const FieldUse& use : step.fields) {
        if (use.lastUse) spoil(use.slot, kBothParities);
        if (use.slot < plan.firstTemporary) continue;
        const Parities held = paritiesOf(plan.temporaries[use.slot - plan.firstTemporary].sites);
        sound &= ((use.read | use.written) & ~held) == 0;
      }
    }
  }

  void runAt(const Step& step, int site) {
    std::map<int, Hash> registers;
    const auto load = [&](int slot, const Offset& at) {
      if (at == Offset{} && registers.contains(slot)) return registers[slot];
      sound &= among(step.fields[slot].read, moved(site, at));
      return fields[step.fields[slot].slot][moved(site, at)];
    };
    for (const Statement& statement : step.kernel.statements) {
      Evaluation values(step.kernel.nodes, load, [&](int slot) { return step.scalars[slot]; });
      if (!values.admits(statement)) return;
      const Hash value = values.of(statement.root);
      if (statement.action == Action::Sum) {
        sums[step.reductions[statement.target]] += mixed(value, site);
        continue;
      }
      registers[statement.target] = value;
      if (statement.transient) continue;
      sound &= among(step.fields[statement.target].written, site);
      fields[step.fields[statement.target].slot][site] = value;
    }
  }

  void spoil(int slot, Parities parities) {
    for (int site = 0; site < kVolume; ++site) {
      if (among(parities, site)) fields[slot][site] = 0xbad;
    }
  }

  std::vector<Memory> fields;
  std::map<int, Hash> sums;
  bool sound = true;  // the plan kept to the memory that it declared
};

class Inventor {
 public:
  explicit Inventor(unsigned seed) : random_(seed) {
    const std::array types{kComplex, kLink, kLink, kFermion, kPropagator};
    type_ = types[below(types.size())];
    link_ = s.field(type_.scalar() ? type_ : kLink);
    const Value guard =
        node(Op::Equal, {Word::Bool}, 0, {s.field({Word::I32}), s.scalar({Word::I32})});
    for (std::size_t n = 3 + below(8); n > 0; --n) fields_.push_back(s.field(type_));
    const std::size_t parities = below(3);
    const std::size_t masks = below(4) == 0 ? 1 : 0;
    if (type_.scalar() && parities == 0 && masks == 0) index_ = s.field({Word::I32});
    for (std::size_t n = 2 + below(30); n > 0; --n) {
      const Value value = formula(1 + below(3));
      const Sites sites = below(2) < parities ? static_cast<Sites>(1 + below(2)) : Sites::All;
      if (below(8) == 0) {
        s.reduce(Action::Sum, value, {}, sites);
      } else if (below(4) < masks) {
        s.assignWhere(guard, fields_[recent_ = below(fields_.size())], value);
      } else {
        s.assign(fields_[recent_ = below(fields_.size())], value, sites);
      }
    }
    for (const Value& field : fields_) (below(3) == 0 ? kept : dropped_).push_back(field);
    s.drop(dropped_);
  }

  Sketch s;
  std::vector<Value> kept;

 private:
  std::size_t below(std::size_t count) { return random_() % count; }

  Value formula(std::size_t depth) {
    if (depth == 0) {
      const Value& field = fields_[below(2) == 0 ? recent_ : below(fields_.size())];
      return index_ && below(4) == 0 ? node(Op::Lookup, type_, field->imm, {index_}) : field;
    }
    if (below(12) == 0) return node(Op::Zero, type_, 0);
    if (below(8) == 0 && !earlier_.empty()) return earlier_[below(earlier_.size())];
    Value a = formula(below(depth));
    switch (below(9)) {
      case 0: return a;
      case 1:
      case 2: return shift(a, below(2) == 0 ? 1 : -1, static_cast<int>(below(2)));
      case 3: return s.scalar(kReal) * a;
      case 4: return link_ * a;
      case 5: return earlier_.emplace_back(costly(a));
      case 6: return a - formula(below(depth));
      default: return a + formula(below(depth));
    }
  }

  Value costly(Value value) const {
    if (type_.looped()) return value * value;
    for (int n = 0; n < 8; ++n) value = link_ * value;
    return value;
  }

  std::mt19937 random_;
  SiteType type_;
  Value link_;
  Value index_;  // if the fields are tables
  std::vector<Value> fields_;
  std::vector<Value> dropped_;
  std::vector<Value> earlier_;
  std::size_t recent_ = 0;
};

TEST_CASE("a plan computes what its statements do, one by one") {
  const unsigned count = std::getenv("LATJIT_FULL_TESTS") != nullptr ? 20000 : 1000;
  std::size_t statements = 0;
  std::size_t kernels = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    const Inventor invented(seed);
    const Program& program = invented.s.program();
    const std::size_t slots = Signature(program).fields.size();
    Machine expected(slots);
    expected.run(program);
    for (const bool fused : {true, false}) {
      const Plan plan = makePlan(program, fused);
      Machine found(slots);
      found.run(plan);
      bool same = found.sound && found.sums == expected.sums;
      for (const Value& field : invented.kept) {
        const auto slot = static_cast<std::size_t>(field->imm);
        same &= slot >= slots || found.fields[slot] == expected.fields[slot];
      }
      REQUIRE_MESSAGE(same, "seed ", seed, ", fused ", fused, ": ", formula(program, 4000));
      (fused ? kernels : statements) += plan.steps.size();
    }
  }
  CHECK(2 * kernels < statements);
}

}  // namespace
}  // namespace sketch
