// The members of SiteWalk that deal with the faces of a rank.
#include <numeric>

#include "codegen/lowering/site_walk.h"

namespace latjit::detail {

using ir::Type;
using ir::Value;

void SiteWalk::forEachFaceSite(std::span<const Halo> halos, int phase,
                               const ArgumentLayout& arguments,
                               const std::function<void(int)>& body) {
  forEachGroup([&](Value group) {
    Value first = ir::i32(0);
    for (int index = 0; index < std::ssize(halos); ++index) {
      if (halos[index].phase != phase || halos[index].slots == 0) continue;
      const int argument = arguments.halo(index);
      const Value end = frame(argument + offsetof(HaloArgument, endGroup));
      builder_.when((group >= first) & (group < end), [&] {
        onFace(halos[index], arguments.bytes, argument, group - first, [&] { body(index); });
      });
      first = end;
    }
  });
}

void SiteWalk::onFace(const Halo& halo, int haloFrame, int argument, Value group,
                      const std::function<void()>& body) {
  const Value halved = frame(argument + offsetof(HaloArgument, halved));
  Value count = ir::i32(1);
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    if (mu != halo.direction) count = count * extent(mu);
  }
  const auto isSent = [&] {
    const Value parity = std::accumulate(coordinates_.begin(), coordinates_.end(), ir::i32(0)) & 1;
    return (frame(argument + offsetof(HaloArgument, parities)) >> parity) & 1;
  };
  group = takeLayer(halo.batched ? enterMember(group) : group);
  forEachPosition(group, (count + halved) >> halved, [&](Value place) {
    Value position = place << halved;
    coordinates_.assign(order_.dimensions, halo.sign > 0 ? ir::i32(0) : extent(halo.direction) - 1);
    for (int mu = 0; mu < order_.dimensions; ++mu) {
      if (mu == halo.direction) continue;
      const Division row =
          divide(position, haloFrame + offsetof(HaloFrame, extents) + mu * sizeof(Divisor));
      coordinates_[mu] = row.remainder;
      position = row.quotient;
    }
    // Of two sites that share a place one is sent, but a line's face has just one site.
    const bool hasPairs = order_.evenOdd && order_.dimensions > 1;
    if (hasPairs) {
      Value& fastest = coordinates_[halo.direction == 0 ? 1 : 0];
      fastest = fastest + (isSent() ^ 1);
    }
    enterCoordinates();
    where(order_.evenOdd && !hasPairs ? isSent() != 0 : ir::boolean(true), body);
  });
}

void SiteWalk::enterCoordinates() {
  Value rank = ir::i32(0);
  Value parity = ir::i32(0);
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    Value x = coordinates_[mu];
    parity = parity + x;
    if (mu == halvedDirection_) {
      here_.half = convert(x >= (extent(mu) >> 1), Type::I32);
      x = x - here_.half * (extent(mu) >> 1);
    }
    rank = rank + x * frame(offsetof(Frame, stride) + mu * sizeof(int));
  }
  if (order_.evenOdd) here_.parity = parity & 1;
  here_.position = order_.evenOdd ? rank >> 1 : rank;
}

Value SiteWalk::inInterior(int haloFrame) {
  Value inside = ir::boolean(true);
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    const auto bound = [&](std::size_t which) {
      return frame(haloFrame + which + mu * sizeof(int));
    };
    inside = inside & (coordinates_[mu] >= bound(offsetof(HaloFrame, interiorBegin))) &
             (coordinates_[mu] < bound(offsetof(HaloFrame, interiorEnd)));
  }
  return inside;
}

Value SiteWalk::leavesRank(const Halo& halo, int haloFrame, const Offset& at) {
  const int mu = halo.direction;
  const Value split = frame(haloFrame + offsetof(HaloFrame, split) + mu * sizeof(int)) != 0;
  return split & wraps(localCoordinate(mu, at[mu]), mu, halo.sign);
}

std::vector<int> SiteWalk::edgeLanes(int direction, int sign) const {
  std::vector<int> lanes;
  for (int lane = 0; lane < order_.laneCount(); ++lane) {
    const int edge = sign > 0 ? order_.lanes[direction] - 1 : 0;
    if (order_.laneCoordinate(lane, direction) == edge) lanes.push_back(lane);
  }
  return lanes;
}

Value SiteWalk::placeInMessage(const Halo& halo, int argument, Value member, const Offset& at,
                               Value wanted) {
  Value rank = ir::i32(0);
  for (int mu = order_.dimensions - 1; mu >= 0; --mu) {
    if (mu != halo.direction) rank = rank * extent(mu) + localCoordinate(mu, at[mu]);
  }
  const Value place = rank >> frame(argument + offsetof(HaloArgument, halved));
  const Value layer = (halo.batched ? member * here_.layers : ir::i32(0)) + layerAt(at);
  const Value chunk = place + (place & -messageBlock()) * (halo.slots / chunkWords(halo) - 1) +
                      layer * frame(argument + offsetof(HaloArgument, layerChunks));
  return convert(select(wanted, chunk, ir::i32(0)), Type::I64) *
         (chunkWords(halo) * slotBytes(halo));
}

int SiteWalk::slotBytes(const Halo& halo) const {
  return halo.wordBytes * order_.laneCount() / order_.lanes[halo.direction];
}

ir::Address SiteWalk::slotAddress(const Halo& halo, Value first, Value slot) {
  return addressOf(first, slot * (messageBlock() * slotBytes(halo)), ir::i32(0));
}

}  // namespace latjit::detail
