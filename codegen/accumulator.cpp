#include "codegen/accumulator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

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

PartialResult::PartialResult(Action action, const std::int64_t* accumulator)
    : top(static_cast<std::uint64_t>(accumulator[0])) {
  if (action == Action::Sum) std::copy_n(accumulator + 1 + top, kSlices, bins.begin());
}

void PartialResult::merge(const PartialResult& other) {
  const PartialResult lower = other.top > top ? std::exchange(*this, other) : other;
  const std::uint64_t gap = top - lower.top;
  for (std::uint64_t k = gap; k < kSlices; ++k) bins[k - gap] += lower.bins[k];
}

double PartialResult::value(Action action) const {
  if (action == Action::Max) {
    if (top == 0) return -std::numeric_limits<double>::infinity();
    const std::int64_t key = static_cast<std::int64_t>(top) ^ kSignBit;
    return std::bit_cast<double>(key < 0 ? key ^ ~kSignBit : key);
  }
  if (top == kNotFiniteBin) return std::numeric_limits<double>::quiet_NaN();
  __extension__ __int128 total = 0;
  for (int k = kSlices - 1; k >= 0; --k) total = total * (1 << kSliceBits) + bins[k];
  const int lowestBin = static_cast<int>(top) - (kSlices - 1);
  return std::ldexp(static_cast<double>(total), kSliceBits * lowestBin - kBias);
}

}  // namespace latjit::detail
