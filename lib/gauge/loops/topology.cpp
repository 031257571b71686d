#include <latjit/gauge/observables.h>
#include <latjit/gauge/topology.h>

#include <numbers>

#include "../paths.h"

namespace latjit {
namespace {

/// Two planes that have no direction in common, by their places in kPlanes.
struct DualPlanes {
  int first;
  int second;
  int sign;  // of the permutation that their four directions make
};

constexpr std::array<DualPlanes, 3> kDualPlanes{{{0, 5, 1}, {1, 4, -1}, {2, 3, 1}}};

auto chargeTrace(const AnyField& f, const AnyField& g) {
  return formulaOf<LatticeReal>(realTrace(tracelessAntiHermitian(f) * tracelessAntiHermitian(g)));
}

double chargeOf(const DualPlanes& pair, const Double& trace) {
  return -pair.sign * toDouble(trace) / (4 * std::numbers::pi * std::numbers::pi);
}

CloverObservables cloverObservablesBySlice(const AnyGaugeField& u, const GaugeBoundary& boundary) {
  const Geometry geometry = geometryOf(u);
  checkBoundary(boundary, geometry.extents());
  const Set slices = slicesAlong(boundary.direction, geometry);
  const int extent = slices.numSubsets();
  const double sliceVolume = static_cast<double>(geometry.volume()) / extent;
  CloverObservables result{.energyOfSlices = std::vector<double>(extent),
                           .chargeOfSlices = std::vector<double>(extent)};
  const auto measure = [&](int plane) {
    AnyField f = fieldStrength(u, kPlanes[plane].mu, kPlanes[plane].nu);
    const auto squares = sumMulti(localNorm2(f), slices);
    for (int t = boundary.depth; t < extent - boundary.depth; ++t) {
      const double mean = toDouble(squares[t]) / sliceVolume;
      result.energyOfSlices[t] += mean;
      result.planes[plane] += mean / (extent - 2 * boundary.depth);
    }
    result.energy += result.planes[plane];
    return f;
  };
  for (const DualPlanes& pair : kDualPlanes) {
    const AnyField first = measure(pair.first);
    const auto traces = sumMulti(chargeTrace(first, measure(pair.second)), slices);
    for (int t = boundary.depth; t < extent - boundary.depth; ++t) {
      result.chargeOfSlices[t] += chargeOf(pair, traces[t]);
      result.charge += chargeOf(pair, traces[t]);
    }
  }
  return result;
}

struct Side {
  detail::LinkStep step;
  int length;

  Side operator-() const { return {-step, length}; }
};

/// The rectangle that leaves x along a and then turns to b.
AnyField rectangle(const AnyGaugeField& u, Side a, Side b) {
  detail::LinkPath path;
  for (const Side side : {a, b, -a, -b}) path.insert(path.end(), side.length, side.step);
  return pathProduct(u, path);
}

/// K is its traceless anti-Hermitian part.
AnyField improvedClover(const AnyGaugeField& u, Plane plane, double k5) {
  struct Term {
    int m;
    int n;
    double weight;
  };
  const double oneByTwo = 32 * k5 - 16.0 / 45;
  const double oneByThree = 1.0 / 30 - 3 * k5;
  AnyField total(u[0].type(), u[0].geometry());
  for (const Term& term : {Term{1, 1, 19.0 / 9 - 55 * k5},
                           {2, 2, 1.0 / 36 - 16 * k5},
                           {1, 2, oneByTwo},
                           {2, 1, oneByTwo},
                           {1, 3, oneByThree},
                           {3, 1, oneByThree},
                           {3, 3, k5}}) {
    if (term.weight == 0) continue;
    const Side a{{FORWARD, plane.mu}, term.m};
    const Side b{{FORWARD, plane.nu}, term.n};
    for (const auto& [out, turn] : {std::pair{a, b}, {b, -a}, {-a, -b}, {-b, a}}) {
      total += term.weight / 4 * rectangle(u, out, turn);
    }
  }
  return total;
}

}  // namespace

CloverObservables cloverObservables(const AnyGaugeField& u, const GaugeBoundary& boundary) {
  if (!boundary.periodic()) return cloverObservablesBySlice(u, boundary);
  const auto volume = static_cast<double>(geometryOf(u).volume());
  CloverObservables result;
  const auto measure = [&](int plane) {
    AnyField f = fieldStrength(u, kPlanes[plane].mu, kPlanes[plane].nu);
    result.planes[plane] = toDouble(norm2(f)) / volume;
    result.energy += result.planes[plane];
    return f;
  };
  for (const DualPlanes& pair : kDualPlanes) {
    const AnyField first = measure(pair.first);
    result.charge += chargeOf(pair, sum(chargeTrace(first, measure(pair.second))));
  }
  return result;
}

double improvedTopologicalCharge(const AnyGaugeField& u, double k5) {
  geometryOf(u);
  double charge = 0;
  for (const DualPlanes& pair : kDualPlanes) {
    charge += chargeOf(pair, sum(chargeTrace(improvedClover(u, kPlanes[pair.first], k5),
                                             improvedClover(u, kPlanes[pair.second], k5))));
  }
  return charge;
}

}  // namespace latjit
