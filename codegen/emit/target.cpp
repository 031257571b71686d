#include "codegen/emit/target.h"

#include <fmt/format.h>

namespace latjit::detail {

int SiteOrder::laneCount() const {
  int count = 1;
  for (const int lanesAlong : lanes) count *= lanesAlong;
  return count;
}

SiteOrder SiteOrder::half() const {
  SiteOrder result = *this;
  result.lanes[halvedDirection] /= 2;
  result.halvedDirection = kAbsent;
  return result;
}

int SiteOrder::laneCoordinate(int lane, int direction) const {
  if (halvedDirection != kAbsent) {
    const int halfLanes = laneCount() / 2;
    const int coordinate = half().laneCoordinate(lane % halfLanes, direction);
    return direction == halvedDirection ? 2 * coordinate + lane / halfLanes : coordinate;
  }
  for (int mu = 0; mu < direction; ++mu) lane /= lanes[mu];
  return lane % lanes[direction];
}

VectorRegisters vectorRegistersOf(std::string_view processor) {
  if (processor == "x86-64") return {16, 16};
  if (processor == "x86-64-v3") return {16, 32};
  if (processor == "x86-64-v4") return {32, 64};
  return {32, 16};  // aarch64
}

int Target::computeCapability() const { return std::stoi(processor.substr(3)); }

std::string Target::name() const {
  std::string text =
      fmt::format("{}.{}.{}d-{}", processor, compiler == Compiler::Nvrtc ? "nvrtc" : "llvm",
                  order.dimensions, order.evenOdd ? "evenodd" : "lexical");
  if (order.layered) text += "-layers";
  if (!gpu()) {
    const auto first = order.lanes.begin();
    text += fmt::format(".lanes{}", fmt::join(first, first + order.dimensions, "x"));
    if (order.halvedDirection != kAbsent) text += "-halves";
  }
  if (part == Part::Faces) text += fmt::format(".faces{}", phase);
  if (part == Part::Interior) text += ".interior";
  if (part == Part::Boundary) text += ".boundary";
  if (membersPerThread != 1) text += fmt::format(".members{}", membersPerThread);
  if (membersInTurn) text += ".turns";
  if (spinsApart) text += ".spins";
  if (registerCap != 0) text += fmt::format(".regs{}", registerCap);
  return text;
}

}  // namespace latjit::detail
