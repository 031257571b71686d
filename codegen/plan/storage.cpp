#include "codegen/plan/storage.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace latjit::detail {
namespace {

/// `live` has the parities of each slot that are read after the step, and gets those before it.
void settleStores(Step& step, std::vector<Parities>& live) {
  const std::vector<Node>& nodes = step.kernel.nodes;
  const bool loops = std::ranges::any_of(nodes, [](const Node& n) { return n.type.looped(); });
  const Parities here = paritiesOf(step.sites);
  std::set<int> replaced;
  for (Statement& statement : step.kernel.statements | std::views::reverse) {
    if (statement.action != Action::Assign) continue;
    FieldUse& target = step.fields[statement.target];
    const bool last = replaced.insert(statement.target).second;
    const bool outlives = last && (live[target.slot] & here) != 0;
    // A spin loop can index only memory.
    statement.transient = !outlives && (!loops || nodes[statement.root].type.spin.scalar());
    if (last && statement.transient) target.written = 0;
    if (statement.guard == kAbsent) live[target.slot] &= ~here;
  }
  const bool masked = step.kernel.statements[0].guard != kAbsent;
  for (FieldUse& use : step.fields) {
    if (masked) use.read |= use.written;  // other sites keep their values
    live[use.slot] |= use.read;
  }
}

struct Life {
  SiteType type{};
  bool batched = false;
  Parities stored = 0;
  bool shared = false;  // its memory may be another field's too, and must be let go
  const Step* last = nullptr;
  int slot = kAbsent;

  Temporary temporary() const {
    const Sites parity = stored == paritiesOf(Sites::Even) ? Sites::Even : Sites::Odd;
    return {type, batched, stored == 0 || stored == kBothParities ? Sites::All : parity};
  }
};

std::map<int, Life> livesOfTemporaries(const Plan& plan) {
  std::map<int, Life> lives;
  for (const Step& step : plan.steps) {
    const Signature signature(step.kernel);
    for (std::size_t i = 0; i < step.fields.size(); ++i) {
      if (step.fields[i].slot < plan.firstTemporary) continue;
      Life& life = lives[step.fields[i].slot];
      life.type = signature.fields[i].type;
      life.batched = signature.fields[i].batched;
      life.stored |= step.fields[i].written;
      life.shared |= step.plainCopy;
      life.last = &step;
    }
  }
  return lives;
}

void placeTemporaries(Plan& plan) {
  std::map<int, Life> lives = livesOfTemporaries(plan);
  std::vector<int> idle;
  const auto take = [&](const Life& life) {
    const auto fits = [&](int slot) {
      return life.stored != 0 && plan.temporaries[slot - plan.firstTemporary] == life.temporary();
    };
    if (const auto found = std::ranges::find_if(idle, fits); found != idle.end()) {
      const int slot = *found;
      idle.erase(found);
      return slot;
    }
    plan.temporaries.push_back(life.temporary());
    return plan.firstTemporary + static_cast<int>(plan.temporaries.size()) - 1;
  };
  for (Step& step : plan.steps) {
    std::vector<int> freed;
    for (FieldUse& use : step.fields) {
      if (use.slot < plan.firstTemporary) continue;
      Life& life = lives[use.slot];
      if (life.slot == kAbsent) life.slot = take(life);
      use.slot = life.slot;
      if (life.last == &step && life.stored != 0 && !life.shared) freed.push_back(life.slot);
    }
    idle.insert(idle.end(), freed.begin(), freed.end());
  }
}

}  // namespace

void settleStorage(Plan& plan, const std::vector<bool>& dies) {
  const auto isDead = [&](int slot) { return slot >= plan.firstTemporary || dies[slot]; };
  std::vector<Parities> live;
  for (Step& step : plan.steps | std::views::reverse) {
    for (const FieldUse& use : step.fields) {
      while (std::ssize(live) <= use.slot)
        live.push_back(isDead(static_cast<int>(live.size())) ? 0 : kBothParities);
    }
    settleStores(step, live);
  }
  placeTemporaries(plan);
  std::set<int> usedLater;
  for (Step& step : plan.steps | std::views::reverse) {
    for (FieldUse& use : step.fields)
      use.lastUse = usedLater.insert(use.slot).second && isDead(use.slot);
  }
}

}  // namespace latjit::detail
