#include <fmt/format.h>
#include <latjit/gluons/spline.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "numbers.h"

namespace latjit {
namespace {

constexpr int kCubicTerms = 4;

template <class W>
Table<OScalar<detail::RealSite<W>>> tableOf(const std::vector<double>& numbers,
                                            const Geometry& geometry) {
  multi1d<OScalar<detail::RealSite<W>>> values(static_cast<int>(numbers.size()));
  std::ranges::copy(numbers, values.begin());
  return Table(values, geometry);
}

bool startsCell(const std::vector<double>& knots, int knot) {
  return knot >= 0 && knot + 1 < std::ssize(knots) && knots[knot] < knots[knot + 1];
}

std::vector<double> checkedKnots(std::vector<double> knots) {
  bool sound = !knots.empty() && std::ranges::is_sorted(knots);
  for (int knot = 0; knot < std::ssize(knots); ++knot) {
    sound &= std::isfinite(knots[knot]) && (startsCell(knots, knot - 1) || startsCell(knots, knot));
  }
  if (sound) return knots;
  throw Error(
      "a spline's knots cannot be used: give finite ones in rising order, two or more to a "
      "stretch");
}

/// For a binary search, which never reaches the last knot.
std::vector<double> cellStarts(std::vector<double> knots) {
  knots.pop_back();
  knots.resize(std::bit_ceil(knots.size()), std::numeric_limits<double>::quiet_NaN());
  return knots;
}

std::vector<double> inverseWidths(const std::vector<double>& knots) {
  std::vector<double> inverses(knots.size());
  for (int knot = 0; knot < std::ssize(knots); ++knot) {
    if (startsCell(knots, knot)) inverses[knot] = 1 / (knots[knot + 1] - knots[knot]);
  }
  return inverses;
}

/// In each cell along one axis, the coefficient of this power of the fraction.
std::vector<double> coefficientsOf(const std::vector<double>& values,
                                   const std::vector<double>& knots, int stride, int power) {
  std::vector<double> result(values.size());
  for (int i = 0; i < std::ssize(values); ++i) {
    const int knot = i / stride % static_cast<int>(knots.size());
    if (!startsCell(knots, knot)) continue;
    const auto rise = [&](int step) {  // of a neighbouring secant, over this cell's width
      if (!startsCell(knots, knot + step)) step = 0;
      return (values[i + (step + 1) * stride] - values[i + step * stride]) *
             (knots[knot + 1] - knots[knot]) / (knots[knot + step + 1] - knots[knot + step]);
    };
    const double left = (rise(-1) + rise(0)) / 2;
    const double right = (rise(0) + rise(1)) / 2;
    result[i] = std::array{values[i], left, 3 * rise(0) - 2 * left - right,
                           left + right - 2 * rise(0)}[power];
  }
  return result;
}

}  // namespace

template <class W>
SplineAxis<W>::SplineAxis(std::vector<double> knots, const Geometry& geometry)
    : knots_(checkedKnots(std::move(knots))),
      geometry_(geometry),
      starts_(tableOf<W>(cellStarts(knots_), geometry)),
      inverseWidths_(tableOf<W>(inverseWidths(knots_), geometry)) {}

template <class W>
typename SplineAxis<W>::Place SplineAxis<W>::locate(const Expr<Site>& position) const {
  using detail::gluons::numberOf;
  auto cell = numberOf<int>(zero);
  for (int step = starts_.size() / 2; step > 0; step /= 2) {
    const auto further = cell + step;
    cell = where(starts_.unchecked(further) <= position, further, cell);
  }
  const auto fraction = (position - starts_.unchecked(cell)) * inverseWidths_.unchecked(cell);
  return {cell, where(fraction < 0, zero, detail::gluons::smaller(fraction, numberOf<W>(1)))};
}

template <class W>
Spline<W>::Spline(const std::vector<const Axis*>& axes, const std::vector<double>& values) {
  std::size_t knots = 1;
  for (const Axis* axis : axes) knots *= axis->knots().size();
  if (axes.empty() || knots != values.size()) {
    throw Error(fmt::format("a spline with {} knots on {} axes got {} values: give one a knot",
                            knots, axes.size(), values.size()));
  }
  std::vector<std::vector<double>> coefficients{values};
  int stride = 1;
  for (const Axis* axis : axes) {
    const auto lower = std::exchange(coefficients, {});
    for (int power = 0; power < kCubicTerms; ++power) {
      for (const std::vector<double>& numbers : lower) {
        coefficients.push_back(coefficientsOf(numbers, axis->knots(), stride, power));
      }
    }
    stride *= extents_.emplace_back(static_cast<int>(axis->knots().size()));
  }
  coefficients_.reserve(coefficients.size());
  for (const std::vector<double>& numbers : coefficients) {
    coefficients_.push_back(tableOf<W>(numbers, axes[0]->geometry()));
  }
}

template <class W>
Expr<typename Spline<W>::Site> Spline<W>::operator()(
    const std::vector<typename Axis::Place>& places) const {
  if (places.size() != extents_.size()) {
    throw Error(fmt::format("a spline with {} axes was given {} places: give one on each axis",
                            extents_.size(), places.size()));
  }
  auto cell = places.back().cell;
  for (int axis = static_cast<int>(places.size()) - 2; axis >= 0; --axis) {
    cell = cell * extents_[axis] + places[axis].cell;
  }
  cell = where(cell >= 0 && cell < coefficients_[0].size(), cell, zero);
  std::vector<Expr<Site>> terms;
  terms.reserve(coefficients_.size());
  for (const auto& table : coefficients_) terms.push_back(table.unchecked(cell));
  for (const auto& place : places) {
    const auto c = std::exchange(terms, {});
    const Expr<Site>& t = place.fraction;
    for (std::size_t i = 0; i < c.size(); i += kCubicTerms) {
      terms.push_back(fma(fma(fma(c[i + 3], t, c[i + 2]), t, c[i + 1]), t, c[i]));
    }
  }
  return terms[0];
}

template class SplineAxis<float>;
template class SplineAxis<double>;
template class Spline<float>;
template class Spline<double>;

}  // namespace latjit
