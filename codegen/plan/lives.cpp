#include "codegen/plan/lives.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace latjit::detail {
namespace {

/// Goes backwards through the statements.
class Liveness {
 public:
  explicit Liveness(Rewriting& program) : program_(program) {
    for (int field = 0; field < program.fieldCount(); ++field)
      live_.push_back(program.dies(field) ? 0 : kBothParities);
  }

  Parities of(int field) const { return live_[field]; }

  void passWrite(const Statement& statement) {
    if (statement.action == Action::Assign && statement.guard == kAbsent)
      live_[statement.target] &= ~paritiesOf(statement.sites);
  }

  void passReads(const Statement& statement) {
    for (const FieldRead& read : program_.readsOf(statement)) live_[read.field] |= read.parities;
  }

 private:
  Rewriting& program_;
  std::vector<Parities> live_;
};

bool clearsAccumulators(const Rewriting& program, int root) {
  return program.isRigid(root) && std::ranges::any_of(program.below(root), [&](int id) {
           return program.nodes()[id].op == Op::Total;
         });
}

/// Where an assignment puts its value.
enum class Home : std::uint8_t { AsBefore, Own, Fresh };

std::vector<Home> chooseHomes(Rewriting& program) {
  std::vector<Home> homes(program.statements.size(), Home::AsBefore);
  std::vector<bool> replacedLater(program.fieldCount());
  Liveness live(program);
  for (std::size_t i = homes.size(); i-- > 0;) {
    const Statement& statement = program.statements[i];
    live.passWrite(statement);
    if (statement.action == Action::Assign && live.of(statement.target) == 0) {
      const std::vector<FieldRead> reads = program.readsOf(statement);
      const auto own = std::ranges::find(reads, statement.target, &FieldRead::field);
      const bool dies = program.dies(statement.target);
      if (!dies && (own == reads.end() || !replacedLater[statement.target])) {
        homes[i] = Home::Own;
      } else if (own == reads.end() || own->elsewhere) {
        homes[i] = Home::Fresh;
      }
      replacedLater[statement.target] = true;
    }
    live.passReads(statement);
  }
  return homes;
}

}  // namespace

void dropDeadStores(Rewriting& program) {
  Liveness live(program);
  std::vector<Statement> kept;
  for (Statement statement : program.statements | std::views::reverse) {
    if (statement.action == Action::Assign) {
      const Parities wanted = live.of(statement.target) & paritiesOf(statement.sites);
      if (wanted == 0 && !clearsAccumulators(program, statement.root)) continue;
      // A whole copy shares memory, and a whole constant saves clearing a new field.
      const bool computes = program.nodes()[statement.root].in[0] != kAbsent;
      if (statement.sites == Sites::All && wanted != kBothParities && computes &&
          !program.isRigid(statement.root)) {
        statement.sites = wanted == paritiesOf(Sites::Even) ? Sites::Even : Sites::Odd;
      }
    }
    live.passWrite(statement);
    live.passReads(statement);
    kept.push_back(statement);
  }
  program.statements.assign(kept.rbegin(), kept.rend());
}

void separateLives(Rewriting& program) {
  const std::vector<Home> homes = chooseHomes(program);
  std::vector<int> slots(program.fieldCount());  // where each field's values are now
  std::iota(slots.begin(), slots.end(), 0);
  const auto moved = [&](int /*id*/, Node node) {
    if (hasFieldSlot(node.op)) node.imm = slots[node.imm];
    return program.add(node);
  };
  for (std::size_t i = 0; i < homes.size(); ++i) {
    Statement& statement = program.statements[i];
    for (int* id : {&statement.root, &statement.guard, &statement.groups})
      *id = program.rebuilt(*id, moved);
    if (statement.action != Action::Assign) continue;
    int& slot = slots[statement.target];
    if (homes[i] == Home::Own) slot = statement.target;
    if (homes[i] == Home::Fresh) slot = program.newTemporary(program.nodes()[statement.root].type);
    statement.target = slot;
  }
}

}  // namespace latjit::detail
