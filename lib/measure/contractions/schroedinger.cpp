#include <fmt/format.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/su3.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/schroedinger.h>
#include <latjit/measure/source.h>

namespace latjit {
namespace {

/// The symmetric derivative.
double centralDifference(const std::vector<double>& f, int t) { return (f[t + 1] - f[t - 1]) / 2; }

/// f(x, y) - f(y, x)
template <class Function>
AxialPair antisymmetrised(int x, int y, Function f) {
  const AxialPair there = f(x, y);
  const AxialPair back = f(y, x);
  return {there.aa - back.aa, there.ap - back.ap, there.pp - back.pp};
}

}  // namespace

int sliceOfBoundaryLink(const GaugeBoundary& ends, LatticeEnd end,
                        const std::vector<int>& extents) {
  if (ends.periodic())
    throw Error("boundary quarks need a lattice with ends, but the boundaries are periodic");
  checkBoundary(ends, extents);
  return end == LatticeEnd::Lower ? ends.depth - 1 : extents[ends.direction] - 1 - ends.depth;
}

LatticePropagator boundarySource(const LatticeComplex& profile, const GaugeField& u,
                                 const GaugeBoundary& ends, LatticeEnd end) {
  const Geometry geometry = geometryOf(u);
  const int t = ends.direction;
  const auto onSlice =
      latticeCoordinate(geometry, t) == sliceOfBoundaryLink(ends, end, geometry.extents());
  const bool lower = end == LatticeEnd::Lower;
  LatticeColorMatrix carried =
      where(onSlice, profile, zero) * (lower ? adj(u[t]) : ColorMatrixExpr(u[t]));
  if (lower) carried = shift(carried, BACKWARD, t);
  const SpinMatrix one = 1;
  const SpinMatrix projector = 0.5 * (one + (lower ? 1 : -1) * (Gamma(1 << t) * one));
  return projector * carried;
}

void checkCurrentSlices(int x, int y, const GaugeBoundary& ends, const std::vector<int>& extents) {
  const int first = sliceOfBoundaryLink(ends, LatticeEnd::Lower, extents) + 1;
  const int last = sliceOfBoundaryLink(ends, LatticeEnd::Upper, extents);
  if (first <= y && y < x && x <= last) return;
  throw Error(
      fmt::format("the currents need slices with {} <= y0 < x0 <= {}, not y0 = {} and x0 = {}",
                  first, last, y, x));
}

SchroedingerCorrelators::SchroedingerCorrelators(AnySolver solver, const GaugeField& u,
                                                 const GaugeBoundary& ends)
    : solver_(std::move(solver)), ends_(ends), forward_(geometryOf(u)), closing_(geometryOf(u)) {
  const Geometry geometry = geometryOf(u);
  const LatticeComplex wall = wallProfile({}, geometry);
  const Gamma alongTime(1 << ends.direction);
  for (const LatticeEnd end : {LatticeEnd::Lower, LatticeEnd::Upper}) {
    LatticePropagator& h = end == LatticeEnd::Lower ? forward_ : closing_;
    h = solved(boundarySource(wall, u, ends, end));
    ofEnds_[static_cast<int>(end)] = {sliceMeans(localNorm2(h)),
                                      sliceMeans(-localInnerProductReal(h, alongTime * h))};
  }
  const int last = sliceOfBoundaryLink(ends, LatticeEnd::Upper, geometry.extents());
  const Set slices = slicesAlong(ends.direction, geometry);
  const Propagator arriving = sum(adj(u[ends.direction]) * forward_, slices[last]);
  endToEnd_ = (arriving + alongTime * arriving) *
              (slices.numSubsets() / static_cast<double>(geometry.volume()));
  const Propagator turned = Gamma(15) * endToEnd_;
  closing_ = closing_ * turned;
}

double SchroedingerCorrelators::endToEnd() const { return toDouble(norm2(endToEnd_)) / 2; }

std::vector<double> SchroedingerCorrelators::vectorCurrent() const {
  return sliceMeans(
      localInnerProductReal(closing_, Gamma(15) * (Gamma(1 << ends_.direction) * forward_)));
}

AxialPair SchroedingerCorrelators::connectedPair(int x, int y) {
  const Geometry geometry = forward_.geometry();
  checkCurrentSlices(x, y, ends_, geometry.extents());
  const Gamma alongTime(1 << ends_.direction);
  const auto on = [&](int slice) { return wallProfile({{ends_.direction, slice}}, geometry); };
  // The second current, as an axial one and as a derivative, after the first has made the source.
  const auto closed = [&](const LatticePropagator& source, int slice) {
    const LatticePropagator s = solved(source);
    return std::pair{sliceMeans(localInnerProductReal(closing_, alongTime * s))[slice],
                     -centralDifference(sliceMeans(localInnerProductReal(closing_, s)), slice)};
  };
  return antisymmetrised(x, y, [&](int first, int second) -> AxialPair {
    const auto [aa, ap] = closed(-on(first) * (Gamma(15) * (alongTime * forward_)), second);
    const LatticeComplex derivative = (on(first + 1) - on(first - 1)) / 2;
    const auto [pa, pp] = closed(derivative * (Gamma(15) * forward_), second);
    return {aa, ap + pa, pp};
  });
}

AxialPair SchroedingerCorrelators::disconnectedPair(int x, int y) const {
  checkCurrentSlices(x, y, ends_, forward_.geometry().extents());
  return antisymmetrised(x, y, [&](int first, int second) -> AxialPair {
    const auto& [lower, upper] = ofEnds_;
    const double lowerSlope = centralDifference(lower.pseudoscalar, first);
    const double upperSlope = centralDifference(upper.pseudoscalar, second);
    return {lower.axial[first] * upper.axial[second],
            lower.axial[first] * upperSlope + lowerSlope * upper.axial[second],
            lowerSlope * upperSlope};
  });
}

LatticePropagator SchroedingerCorrelators::solved(const LatticePropagator& source) {
  const SolvedPropagator<AnyField> result = solvePropagator(solver_, source);
  for (const ColumnSolve& column : result.columns) iterations_ += column.result.iterations;
  return result.field.as<LatticePropagator>();
}

std::vector<double> SchroedingerCorrelators::sliceMeans(const LatticeReal& density) const {
  const Geometry geometry = density.geometry();
  const auto sums = sumMulti(density, slicesAlong(ends_.direction, geometry));
  std::vector<double> means;
  for (const Double& total : sums)
    means.push_back(toDouble(total) * sums.size() / static_cast<double>(geometry.volume()));
  return means;
}

}  // namespace latjit
