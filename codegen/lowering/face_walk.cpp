// The members of SiteWalk that deal with the faces of a rank.
#include "codegen/lowering/site_walk.h"

namespace latjit::detail {

using ir::Type;
using ir::Value;

void SiteWalk::forEachFaceSite(const Halo& halo, int haloFrame, int argument,
                               const std::function<void()>& body) {
  forEachGroup([&](Value group) {
    Value count = ir::i32(1);
    for (int mu = 0; mu < order_.dimensions; ++mu) {
      if (mu != halo.direction) count = count * extent(mu);
    }
    group = takeLayer(halo.batched ? enterMember(group) : group);
    forEachPosition(group, count, [&](Value position) {
      enterFacePosition(halo, haloFrame, position);
      const Value sent = (frame(argument + offsetof(HaloArgument, parities)) >> here_.parity) & 1;
      if (needs_.lockstep && order_.evenOdd) {
        // Lanes that send nothing still load, and a field may not hold their parity.
        coordinates_.clear();
        enterFacePosition(halo, haloFrame, select(sent != 0, position, position ^ 1));
      }
      where(sent != 0, body);
    });
  });
}

void SiteWalk::enterFacePosition(const Halo& halo, int haloFrame, Value position) {
  Value rank = ir::i32(0);
  Value parity = ir::i32(0);
  for (int mu = 0; mu < order_.dimensions; ++mu) {
    Value x = halo.sign > 0 ? ir::i32(0) : extent(mu) - 1;
    if (mu != halo.direction) {
      const Division row =
          divide(position, haloFrame + offsetof(HaloFrame, extents) + mu * sizeof(Divisor));
      x = row.remainder;
      position = row.quotient;
    }
    coordinates_.push_back(x);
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

ir::Address SiteWalk::messageAddress(const Halo& halo, int argument, Value base, const Offset& at,
                                     Value slot) {
  Value rank = ir::i32(0);
  for (int mu = order_.dimensions - 1; mu >= 0; --mu) {
    if (mu != halo.direction) rank = rank * extent(mu) + localCoordinate(mu, at[mu]);
  }
  const Value place = rank >> frame(argument + offsetof(HaloArgument, halved));
  const int siteBytes = halo.wordBytes * order_.laneCount() / order_.lanes[halo.direction];
  const Value inBlock = place & (messageBlock() - 1);
  Value bytes =
      (convert(place - inBlock, Type::I64) * halo.slots + convert(inBlock, Type::I64)) * siteBytes;
  const Value layer = (halo.batched ? member_ * here_.layers : ir::i32(0)) + layerAt(at);
  bytes = bytes + convert(layer, Type::I64) *
                      frame(argument + offsetof(HaloArgument, layerBytes), Type::I64);
  const Value pointer = builder_.advance(base, bytes);
  const Value offset = slot * (messageBlock() * siteBytes);
  if (offset.isConstant()) return {pointer, offset.bits};
  return {builder_.advance(pointer, offset)};
}

}  // namespace latjit::detail
