#include "codegen/rules/accumulator.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "codegen/rules/elementary.h"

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

using State = std::vector<Value>;

/// Calls `visit(copy, exists, state)` for each copy. A few at a time are unrolled, so that their
/// loads overlap; one that does not exist has the address of the first.
template <class Visit>
State forEachCopy(SiteWalk& walk, const AccumulatorCopies& copies, State state,
                  const Visit& visit) {
  const auto visitFew = [&](Value first, State& now) {
    for (int k = 0; k < kGpuTableCopies; ++k) {
      const Value exists = first + k < copies.count;
      const Value index = convert(select(exists, first + k, ir::i32(0)), Type::I64);
      visit(walk.builder().advance(copies.first, index * copies.stride), exists, now);
    }
  };
  if (!walk.manyCopies()) {
    visitFew(ir::i32(0), state);
    return state;
  }
  state.push_back(ir::i32(0));
  state = walk.builder().loop(state, static_cast<int>(state.size()), 1, [&](State& now) {
    visitFew(now.back(), now);
    now.back() = now.back() + kGpuTableCopies;
    return now.back() < copies.count;
  });
  state.pop_back();
  return state;
}

/// Adds the slices from the bin `top` downwards. None waits for another.
void addSlices(SiteWalk& walk, Value accumulator, Value term, Value top) {
  const Value scaleExponent = 2 * kBias - kSliceBits * select(top > kLastBin, top - 1, top);
  const Value scaled = term * bitcast(convert(scaleExponent, Type::I64) << 52, Type::F64);
  std::array<Value, kSlices> sums;
  Value above = ir::f64(0);
  for (int k = 0; k < kSlices; ++k) {
    const Value shifted = scaled * ir::f64(std::ldexp(1.0, k * kSliceBits));
    const Value slice = fma(above, ir::f64(-(1 << kSliceBits)), shifted);
    // A sign costs less on the sum than on its terms.
    const auto inOwnSign = [&](Value x) { return slice.negated ? -x : x; };
    sums[kSlices - 1 - k] =
        inOwnSign(walk.acrossLanes(ir::Op::LaneSum, convert(inOwnSign(slice), Type::I32)));
    above = trunc(shifted);
  }
  walk.update(ir::Op::Accumulate, walk.builder().advance(accumulator, (top + 1) * 8), sums);
}

/// The highest bin so far nearly always serves. A CPU that predicts this cuts the slices without
/// waiting for `own`, the terms' highest bin. If it does not serve, the loop goes round again.
void addToOwnCopy(SiteWalk& walk, Value accumulator, Value term, Value own) {
  ir::Builder& builder = walk.builder();
  // Always true, but no load moves out of a conditional.
  builder.when(own >= 0, [&] {
    const Value known = convert(builder.gather(Type::I64, {accumulator}, ir::i32(0)), Type::I32);
    builder.loop({known}, 1, 1, [&](State& top) {
      const Value higher = own > top[0];
      builder.when(higher, [&] { walk.update(ir::Op::RaiseTo, accumulator, {&own, 1}); });
      builder.when(!higher, [&] { addSlices(walk, accumulator, term, top[0]); });
      top[0] = own;
      return higher;
    });
  });
}

}  // namespace

void emitSum(SiteWalk& walk, Value accumulator, Value term, Value active) {
  ir::Builder& builder = walk.builder();
  builder.uncounted([&] {
    term = select(active, term, ir::f64(0));
    const Value exponent = convert(bitcast(term, Type::I64) >> 52, Type::I32) & kNotFiniteExponent;
    const Value finite = exponent != kNotFiniteExponent;
    const Value bin = (exponent * 2521) >> 16;  // exponent / 26
    const Value own =
        walk.acrossLanes(ir::Op::LaneMax, select(finite, bin, ir::i32(kNotFiniteBin)));
    term = select(finite, term, ir::f64(0));
    if (walk.manyCopies()) return addToOwnCopy(walk, accumulator, term, own);
    walk.update(ir::Op::RaiseTo, accumulator, {&own, 1});
    addSlices(walk, accumulator, term, own);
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

Value RoundedSum::offset(Value bound) {
  constexpr double kLeast = 0x1p-1000;
  const Value bits = bitcast(select(bound < kLeast, ir::f64(kLeast), bound) * 4, Type::I64);
  const Value exponent = bits & (std::int64_t{kNotFiniteExponent} << 52);
  return bitcast(exponent | (std::int64_t{1} << 51), Type::F64);  // 1.5 times a power of two
}

// With its last bit set a term is never a tie, whose rounding would depend on the sum so far.
Value RoundedSum::add(Value offsetSum, Value term) {
  return offsetSum + bitcast(bitcast(convert(term, Type::F64), Type::I64) | 1, Type::F64);
}

Value AccumulatorCopies::total(SiteWalk& walk) const {
  const auto word = [&](Value pointer, int index) {
    return walk.builder().load(Type::I64, {pointer, 8 * index}, 1, 0, false, ir::kNone);
  };
  const Value top = forEachCopy(walk, *this, {ir::i64(0)}, [&](Value copy, Value, State& most) {
    most[0] = select(word(copy, 0) > most[0], word(copy, 0), most[0]);
  })[0];
  State bins = forEachCopy(walk, *this, State(kSlices, ir::i64(0)),
                           [&](Value copy, Value exists, State& sums) {
                             const Value lowest = walk.builder().advance(copy, (top + 1) * 8);
                             for (int k = 0; k < kSlices; ++k)
                               sums[k] = sums[k] + select(exists, word(lowest, k), ir::i64(0));
                           });
  // With the carries made, terms that cancel do so exactly.
  for (int k = 0; k + 1 < kSlices; ++k) {
    bins[k + 1] = bins[k + 1] + (bins[k] >> kSliceBits);
    bins[k] = bins[k] & ((1 << kSliceBits) - 1);
  }
  const Value middle = convert((bins[2] << kSliceBits) + bins[1], Type::F64);
  const Value high = fma(convert(bins[3], Type::F64), ir::f64(0x1p52), middle);
  const Value sum = fma(high, ir::f64(1 << kSliceBits), convert(bins[0], Type::F64));
  const Value exponent = (convert(top, Type::I32) - (kSlices - 1)) * kSliceBits - kBias;
  return select(top == kNotFiniteBin, ir::f64(std::numeric_limits<double>::quiet_NaN()),
                ldexp(sum, exponent));
}

void AccumulatorCopies::clear(SiteWalk& walk) const {
  ir::Builder& builder = walk.builder();
  const State zeros(walk.manyCopies() ? 1 : 2, ir::i64(0));
  forEachCopy(walk, *this, {}, [&](Value copy, Value exists, State& /*state*/) {
    builder.when(exists, [&] {
      for (int word = 0; word < kAccumulatorWords; word += static_cast<int>(zeros.size())) {
        builder.store({copy, 8 * word}, zeros);
      }
    });
  });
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

void PartialResult::store(std::int64_t* accumulator) const {
  accumulator[0] = static_cast<std::int64_t>(top);
  std::ranges::copy(bins, accumulator + 1 + top);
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
