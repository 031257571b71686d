// Cubic interpolation between knots, as formulas that look up tables on the device. The slope at a
// knot is the mean of the secants on its two sides, or the one secant at an end. In the logarithms
// of x and Q, that is LHAPDF's default for parton densities and the coupling.
#pragma once

#include <latjit/dsl.h>
#include <latjit/dsl/table.h>

#include <vector>

namespace latjit {

/// Knots in rising order. One that is given twice ends a stretch and starts the next, so that the
/// function may jump or bend there. W is float or double.
template <class W>
class SplineAxis {
 public:
  using Site = detail::RealSite<W>;
  /// Between the knots `cell` and `cell` + 1.
  struct Place {
    Expr<Integer::Site> cell;
    Expr<Site> fraction;
  };

  SplineAxis(std::vector<double> knots, const Geometry& geometry);

  /// Outside the knots, the place of the nearest.
  Place locate(const Expr<Site>& position) const;

  const std::vector<double>& knots() const { return knots_; }
  const Geometry& geometry() const { return geometry_; }

 private:
  std::vector<double> knots_;
  Geometry geometry_;
  Table<OScalar<Site>> starts_;
  Table<OScalar<Site>> inverseWidths_;
};

/// A function of one or more variables.
template <class W>
class Spline {
 public:
  using Axis = SplineAxis<W>;
  using Site = typename Axis::Site;

  /// From its values at all knots, with the first axis fastest.
  Spline(const std::vector<const Axis*>& axes, const std::vector<double>& values);

  /// At one place on each axis.
  Expr<Site> operator()(const std::vector<typename Axis::Place>& places) const;

 private:
  std::vector<int> extents_;
  std::vector<Table<OScalar<Site>>> coefficients_;  // by powers, those of the first axis fastest
};

}  // namespace latjit
