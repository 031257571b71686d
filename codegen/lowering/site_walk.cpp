#include "codegen/lowering/site_walk.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

namespace latjit::detail {

using ir::Type;
using ir::Value;

WalkNeeds walkNeeds(const Program& kernel) {
  WalkNeeds needs;
  for (const Slot& field : Signature(kernel).fields) {
    needs.wideWords |= field.bySite && storedBytes(field.type.word) == 8;
  }
  for (const Node& node : kernel.nodes) {
    needs.shifts |= node.op == Op::Shift;
    needs.lockstep |= node.op == Op::Fmod;
    needs.sharesTiles |= sharesTiles(kernel.nodes, node);
  }
  for (const Statement& statement : kernel.statements) {
    needs.batched |= statement.batched;
    needs.lockstep |= statement.action != Action::Assign;
  }
  needs.team = layerTeamOf(kernel);
  needs.lockstep |= needs.team.layers != 0;
  const Statement& first = kernel.statements[0];
  const Node& root = kernel.nodes[first.root];
  needs.runs = kernel.statements.size() == 1 && first.action == Action::Sum &&
               first.groups != kAbsent && root.op == Op::Rounded && !root.type.looped() &&
               !needs.shifts && needs.team.layers == 0;
  const SiteType result = kernel.nodes[first.root].type;
  if (kernel.statements.size() == 1 && first.action == Action::Assign && !first.batched &&
      result.looped() && !result.tiled() && !Signature(kernel).fields[first.target].read) {
    needs.spinBlocks = result.spin.count();
  }
  if (first.action == Action::Assign && result.tiled() && pokedTile(kernel.nodes, first) == kAbsent)
    needs.tiles = result.spin.count();
  const auto stretched = [&](const Node& node) { return sumsInStretches(kernel.nodes, node); };
  if (needs.tiles != 1 && std::ranges::any_of(kernel.nodes, stretched)) {
    needs.stretches = kRowStretches;
    needs.lockstep = true;
  }
  return needs;
}

SiteWalk::SiteWalk(const SiteOrder& order, const WalkNeeds& needs, bool halves)
    : order_(halves ? order.half() : order),
      needs_(needs),
      builder_(order_.laneCount()),
      halvedDirection_(halves ? order.halvedDirection : kAbsent) {
  if (!order.layered) return;
  here_.layers = needs.team.layers != 0 ? ir::i32(needs.team.layers)
                                        : frame(offsetof(Frame, layers) + offsetof(Divisor, value));
}

Value SiteWalk::frame(std::size_t offset, Type type) {
  return builder_.argument(type, ir::i32(static_cast<int>(offset)));
}

Value SiteWalk::anyLane(Value condition) {
  if (condition.isConstant()) return condition;
  return builder_.acrossLanes(ir::Op::LaneMax, convert(condition, Type::I32)) != 0;
}

void SiteWalk::where(Value guard, const std::function<void()>& body) {
  const Value before = std::exchange(active_, active_ & guard);
  builder_.when(anyLane(active_), body);
  active_ = before;
}

SiteWalk::Division SiteWalk::divide(Value number, std::size_t divisorOffset) {
  const auto widen = [](Value x) { return convert(x, Type::I64) & 0xffffffff; };
  const Value multiplier = widen(frame(divisorOffset + offsetof(Divisor, multiplier)));
  const Value shift = widen(frame(divisorOffset + offsetof(Divisor, shift)));
  const Value quotient = convert(shiftRightUnsigned(widen(number) * multiplier, shift), Type::I32);
  return {quotient, number - quotient * frame(divisorOffset + offsetof(Divisor, value))};
}

Value SiteWalk::enterMember(Value group) {
  if (!needs_.batched) return group;
  const Value stretch = frame(offsetof(Frame, stretchShift));
  const Division split = divide(group >> stretch, offsetof(Frame, members));
  member_ = split.remainder;
  return (split.quotient << stretch) | (group & ((1 << stretch) - 1));
}

Value SiteWalk::enterTile(Value group) {
  if (needs_.tiles == 1) return group;
  const Value rest = group / needs_.tiles;
  tile_ = group - rest * needs_.tiles;
  return rest;
}

Value SiteWalk::enterParity(Value group) {
  if (!order_.evenOdd) return group;
  const Value both = frame(offsetof(Frame, bothParities));
  here_.parity = frame(offsetof(Frame, firstParity)) + (group & both);
  return group >> both;
}

Value SiteWalk::positionCount() {
  return frame(offsetof(Frame, paritySites)) * (halvedDirection_ != kAbsent ? 2 : 1);
}

void SiteWalk::forEachRun(const std::function<void(Value, Value)>& body) {
  forEachGroup([&](Value run) {
    const Value first = enterParity(takeLayer(enterMember(run))) * kRunGroups;
    const int perGroup = std::countr_zero(static_cast<unsigned>(messageBlock()));
    const Value groups = (positionCount() + (messageBlock() - 1)) >> perGroup;
    const Value end = select(first + kRunGroups < groups, first + kRunGroups, groups);
    builder_.when(first < end, [&] { body(first, end); });
  });
}

Value SiteWalk::enterGroup(Value group) {
  const Value exists = positionIn(group) < positionCount();
  coordinates_.clear();
  enterPosition(select(exists, positionIn(group), ir::i32(0)));
  return exists;
}

void SiteWalk::forEachSite(const std::function<void()>& body) {
  forEachGroup([&](Value group) {
    group = enterParity(enterTile(takeLayer(enterMember(group))));
    forEachPosition(group, frame(offsetof(Frame, paritySites)), [&](Value position) {
      enterPosition(position);
      body();
    });
  });
}

void SiteWalk::enterPosition(Value position) {
  if (needs_.shifts) {
    const Division tile = divide(position, offsetof(Frame, tileSites));
    const Division slice = divide(tile.quotient, offsetof(Frame, slices));
    position = slice.remainder * frame(offsetof(Frame, sliceSites)) +
               slice.quotient * frame(offsetof(Frame, tileSites)) + tile.remainder;
  }
  if (halvedDirection_ != kAbsent) {
    const Value paritySites = frame(offsetof(Frame, paritySites));
    here_.half = convert(position >= paritySites, Type::I32);
    position = position - here_.half * paritySites;
  }
  here_.position = position;

  for (int mu = 0; mu + 1 < order_.dimensions; ++mu) {
    const Division row = divide(position, offsetof(Frame, rows) + mu * sizeof(Divisor));
    coordinates_.push_back(row.remainder);
    position = row.quotient;
  }
  coordinates_.push_back(position);
  if (order_.evenOdd) {
    Value parity = here_.parity;
    for (int mu = 1; mu < order_.dimensions; ++mu) parity = parity + coordinates_[mu];
    coordinates_[0] = coordinates_[0] * 2 + (parity & 1);
  }
  if (halvedDirection_ != kAbsent) {
    Value& halved = coordinates_[halvedDirection_];
    halved = halved + here_.half * (extent(halvedDirection_) >> 1);
  }
}

Value SiteWalk::extent(int direction) {
  const Value stored = frame(offsetof(Frame, extent) + direction * sizeof(int));
  return direction == halvedDirection_ ? stored * 2 : stored;
}

Value SiteWalk::wraps(Value coordinate, int direction, int sign) {
  return sign > 0 ? coordinate == extent(direction) - 1 : coordinate == 0;
}

Value SiteWalk::localCoordinate(int direction, int steps) {
  const int sign = steps < 0 ? -1 : 1;
  const Value wrapped = sign > 0 ? ir::i32(0) : extent(direction) - 1;
  Value x = coordinates_[direction];
  for (int step = 0; step < std::abs(steps); ++step) {
    x = select(wraps(x, direction, sign), wrapped, x + sign);
  }
  return x;
}

Place SiteWalk::place(const Offset& at) {
  if (at == Offset{}) return here_;
  Place there = here_;
  there.layer = layerAt(at);
  if (order_.evenOdd && isOdd(at)) there.parity = here_.parity ^ 1;
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    if (at[mu] == 0) continue;
    Value from = coordinates_[mu];
    Value to = localCoordinate(mu, at[mu]);
    if (mu == halvedDirection_) {
      const Value halfExtent = extent(mu) >> 1;
      there.half = convert(to >= halfExtent, Type::I32);
      from = from - here_.half * halfExtent;
      to = to - there.half * halfExtent;
    }
    // Within a parity, a site's position is half its lexicographic rank.
    const int halve = order_.evenOdd ? 1 : 0;
    const Value stride = frame(offsetof(Frame, stride) + mu * sizeof(int));
    there.position = there.position +
                     (mu == 0 ? (to >> halve) - (from >> halve) : (to - from) * (stride >> halve));
  }
  return there;
}

SiteWalk::Words SiteWalk::load(const FieldAccess& field, const Offset& at, Value block) {
  return loadAt(field, place(at), ownParitySites(), block);
}

Value SiteWalk::coordinate(const Offset& at, int direction) {
  if (direction == order_.dimensions) return layerAt(at);
  std::vector<int> subLattice(order_.laneCount());
  for (int lane = 0; lane < std::ssize(subLattice); ++lane) {
    subLattice[lane] = order_.laneCoordinate(lane, direction);
  }
  const Value origin = builder_.laneTable(subLattice) * extent(direction);
  return frame(offsetof(Frame, origin) + direction * sizeof(int)) + origin +
         localCoordinate(direction, at[direction]);
}

Value SiteWalk::shifted(Value value, const Offset& at, int direction, int sign) {
  if (direction == kLayerDirection) return value;
  const int count = order_.laneCount();
  std::vector<int> from(count);
  for (int lane = 0; lane < count; ++lane) {
    for (int other = 0; other < count; ++other) {
      bool neighbour = true;
      for (int mu = 0; mu < order_.dimensions; ++mu) {
        const int step = mu == direction ? sign + order_.lanes[mu] : 0;
        neighbour &= order_.laneCoordinate(other, mu) ==
                     (order_.laneCoordinate(lane, mu) + step) % order_.lanes[mu];
      }
      if (neighbour) from[lane] = other;
    }
  }
  return builder_.shifted(value, wraps(localCoordinate(direction, at[direction]), direction, sign),
                          from);
}

}  // namespace latjit::detail
