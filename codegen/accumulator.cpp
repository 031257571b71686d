#include "codegen/accumulator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace latjit::detail {
namespace {

using ir::Type;
using ir::Value;

// Bin b starts at the biased exponent 26 b, and lies in word 1 + kSlices - 1 + b.
constexpr int kSliceBits = 26;
constexpr int kSlices = 4;
constexpr int kBias = 1023;
constexpr int kNotFiniteExponent = 2047;
constexpr int kLastBin = (kNotFiniteExponent - 1) / kSliceBits;
constexpr int kNotFiniteBin = kLastBin + 1;
constexpr std::int64_t kSignBit = std::numeric_limits<std::int64_t>::min();
static_assert(1 + kSlices + kNotFiniteBin <= kAccumulatorWords);

double readSum(const std::int64_t* first, int copies, std::size_t pitch, int top) {
  if (top == kNotFiniteBin) return std::numeric_limits<double>::quiet_NaN();
  std::array<std::int64_t, kSlices> bins{};
  for (int copy = 0; copy < copies; ++copy) {
    for (int k = 0; k < kSlices; ++k) bins[k] += first[copy * pitch + 1 + top + k];
  }
  __extension__ __int128 total = 0;
  for (int k = kSlices - 1; k >= 0; --k) total = total * (1 << kSliceBits) + bins[k];
  return std::ldexp(static_cast<double>(total), kSliceBits * (top - (kSlices - 1)) - kBias);
}

}  // namespace

void emitSum(SiteWalk& walk, Value accumulator, Value term, Value active) {
  ir::Builder& builder = walk.builder();
  builder.uncounted([&] {
    term = select(active, term, ir::f64(0));
    const Value exponent = convert(bitcast(term, Type::I64) >> 52, Type::I32) & kNotFiniteExponent;
    const Value finite = exponent != kNotFiniteExponent;
    const Value bin = (exponent * 2521) >> 16;  // exponent / 26
    const Value top =
        walk.acrossLanes(ir::Op::LaneMax, select(finite, bin, ir::i32(kNotFiniteBin)));

    const Value scaleExponent = 2 * kBias - kSliceBits * select(top > kLastBin, top - 1, top);
    const Value scale = bitcast(convert(scaleExponent, Type::I64) << 52, Type::F64);
    Value rest = select(finite, term, ir::f64(0)) * scale;
    std::array<Value, kSlices> sums;
    for (int k = kSlices - 1; k >= 0; --k) {
      sums[k] = walk.acrossLanes(ir::Op::LaneSum, convert(rest, Type::I32));
      rest = (rest - trunc(rest)) * (1 << kSliceBits);
    }
    walk.update(ir::Op::RaiseTo, accumulator, {&top, 1});
    walk.update(ir::Op::Accumulate, builder.advance(accumulator, (top + 1) * 8), sums);
  });
}

void emitMax(SiteWalk& walk, Value accumulator, Value term, Value active) {
  // As signed integers, these keys are in the order of the values. Both zeros count as +0.
  const Value bits = bitcast(select(term == 0, ir::f64(0), term), Type::I64);
  const Value ordered = select(bits < 0, bits ^ ~kSignBit, bits);
  const Value number = select(term == term, ordered, ir::i64(~kSignBit));
  const Value key = select(active, number, ir::i64(kSignBit));

  const int lowest = std::numeric_limits<int>::min();
  const Value high = convert(key >> 32, Type::I32);
  const Value topHigh = walk.acrossLanes(ir::Op::LaneMax, high);
  const Value low = select(high == topHigh, convert(key, Type::I32) ^ lowest, ir::i32(lowest));
  const Value topLow = walk.acrossLanes(ir::Op::LaneMax, low) ^ lowest;
  const Value top = (convert(topHigh, Type::I64) << 32) | (convert(topLow, Type::I64) & 0xffffffff);
  const Value unsignedKey = top ^ kSignBit;
  walk.update(ir::Op::RaiseTo, accumulator, {&unsignedKey, 1});
}

double readAccumulator(Action action, const std::int64_t* first, int copies, std::size_t pitch) {
  std::uint64_t top = 0;
  for (int copy = 0; copy < copies; ++copy) {
    top = std::max(top, static_cast<std::uint64_t>(first[copy * pitch]));
  }
  if (action == Action::Sum) return readSum(first, copies, pitch, static_cast<int>(top));
  if (top == 0) return -std::numeric_limits<double>::infinity();
  const std::int64_t key = static_cast<std::int64_t>(top) ^ kSignBit;
  return std::bit_cast<double>(key < 0 ? key ^ ~kSignBit : key);
}

}  // namespace latjit::detail
