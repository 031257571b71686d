#include "slice_space.h"

#include <fmt/format.h>
#include <latjit/dsl/table.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace latjit::detail {
namespace {

/// Far from the streams that count draws, so that equal seeds do not give a user's own noise.
constexpr std::uint64_t kFirstLanczosStream = std::uint64_t{0x1a2c} << 48;

}  // namespace

SliceSpace::SliceSpace(const Operator& op, const EigenParams& params)
    : op_(op),
      direction_(params.direction),
      slices_(sliceCount(op.domain.geometry, params.direction)),
      nextNoise_{params.seed, kFirstLanczosStream} {
  if (!op.domain.type.complex || !isFloat(op.domain.type.word))
    throw Error("the eigensolver needs complex fields, not a " + nameOf(op.domain.type));
  LatticeReal one(op.domain.geometry);
  one = 1;
  const multi1d<Real> sites = onDevice::sumByEntry(one, sliceNumber(op.domain.geometry, direction_),
                                                   slices_, op.domain.sites)
                                  .read()
                                  .get();
  for (const Real& count : sites) {
    if (toBool(count == sites[0])) continue;
    throw Error(
        fmt::format("the operator acts on {} sites of one slice and on {} of another: the "
                    "eigensolver needs slices of one size",
                    toDouble(sites[0]), toDouble(count)));
  }
  dimension_ = std::llround(toDouble(sites[0])) * op.domain.type.words() / 2;
  epsilon_ = op.domain.type.word == Word::F32 ? std::numeric_limits<float>::epsilon()
                                              : std::numeric_limits<double>::epsilon();
}

StepFactors SliceSpace::recurrence(const PerSlice& a, const PerSlice& b, const PerSlice& c) const {
  multi1d<Real> values(3 * slices_);
  int next = 0;
  for (const PerSlice* factor : {&a, &b, &c}) {
    for (const double value : *factor) values[next++] = value;
  }
  const Table<Real> table(values, op_.domain.geometry);
  const auto slice = sliceNumber(op_.domain.geometry, direction_);
  return {table[slice], table[slice + slices_], table[slice + 2 * slices_]};
}

// A copy shares its memory, and lets one kernel serve whether or not x is y.
Ref SliceSpace::step(const StepFactors& by, const Ref& x, const Ref& y) {
  ++applications_;
  const AnyExpr last(x);
  const AnyExpr earlier(copyField(y));
  const auto times = [&](const AnyExpr& factor, const AnyExpr& v) {
    return inPrecisionOf(op_.domain.type, factor) * v;
  };
  AnyField result = op_.domain.vector();
  fuse([&] { result = times(by.a, op_(AnyField(x))) + times(by.b, last) + times(by.c, earlier); });
  return result.node();
}

Ref SliceSpace::noise() {
  ++nextNoise_.stream;
  AnyField result = op_.domain.vector();
  result = AnyExpr(detail::noise(Op::Gaussian, result.type(), nextNoise_, result.geometry()));
  return result.node();
}

SliceMatrices SliceSpace::overlaps(const std::vector<Ref>& vectors, const Ref& x) const {
  SliceMatrices column = productsOfMany(vectors, {x}, direction_, op_.domain.sites);
  const auto finite = [](std::complex<double> z) { return std::isfinite(z.real() + z.imag()); };
  if (std::ranges::all_of(column.entries, finite)) return column;
  throw Error(
      fmt::format("the eigensolver met a number that is not finite after {} applications of the "
                  "operator: check the operator's fields and parameters",
                  applications_));
}

PerSlice SliceSpace::norms(const Ref& x) const {
  PerSlice lengths;
  for (const auto& square : overlaps({x}, x).entries) lengths.push_back(std::sqrt(square.real()));
  return lengths;
}

std::vector<Ref> SliceSpace::combine(const std::vector<Ref>& vectors,
                                     const SliceMatrices& columns) const {
  return combineMany(vectors, columns, direction_);
}

Ref SliceSpace::combine(const std::vector<Ref>& vectors,
                        const std::vector<PerSlice>& factors) const {
  SliceMatrices column(slices_, static_cast<int>(vectors.size()), 1);
  for (int t = 0; t < slices_; ++t) {
    for (int i = 0; i < column.rows; ++i) column(t, i, 0) = factors[i][t];
  }
  return combine(vectors, column)[0];
}

}  // namespace latjit::detail
