// The loops are taken in axial gauge, as Chroma takes them. That matters only for links that are
// not quite unitary, such as those from a 32-bit file.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <latjit/gauge/gauge_fixing.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/wilson_loops.h>
#include <latjit/progress.h>

#include <algorithm>

#include "../paths.h"

namespace latjit {
namespace {

using detail::LinkPath;
using detail::LinkStep;

/// Paths with the same ends. Their mean carries a loop over one step in space.
using Stride = std::vector<LinkPath>;

Stride straight(int mu) { return {{{FORWARD, mu}}}; }

/// The steps in every order.
Stride diagonal(LinkPath steps) {
  std::ranges::sort(steps, {}, &LinkStep::mu);
  Stride orders;
  do {
    orders.push_back(steps);
  } while (std::ranges::next_permutation(steps, {}, &LinkStep::mu).found);
  return orders;
}

Stride knightsMove(LinkStep twice, LinkStep once) {
  return {{twice, twice, once}, {once, twice, twice}};
}

/// A table that is the mean over several strides.
class LoopAverage {
 public:
  LoopAverage(int rows, int columns, std::size_t strides)
      : table_(rows, std::vector<double>(columns)),
        strides_(static_cast<double>(strides)),
        progress_("Wilson loops", static_cast<std::int64_t>(strides) * rows) {}

  /// The loops that go out by the stride, again and again, and up along `direction`.
  void add(const AnyGaugeField& u, const Stride& stride, int direction) {
    const Geometry geometry = u[0].geometry();
    const GaugeGroup group = u.group();
    AnyField hop(group.linkType(), geometry);
    for (const LinkPath& path : stride) hop += 1.0 / stride.size() * pathProduct(u, path);

    AnyField bottom = group.unitField(geometry);
    AnyField farLink = u[direction];
    for (std::vector<double>& row : table_) {
      for (const LinkStep step : stride[0]) {
        for (AnyField* f : {&bottom, &farLink}) *f = shift(*f, step.sign, step.mu);
      }
      bottom = hop * bottom;
      AnyField otherSides = bottom;
      for (double& loop : row) {
        AnyField taller(group.linkType(), geometry);
        taller = u[direction] * shift(otherSides, FORWARD, direction) * adj(farLink);
        loop += toDouble(innerProductReal(bottom, taller)) /
                (strides_ * group.colours() * geometry.volume());
        otherSides = taller;
      }
      progress_.advance();
    }
  }

  const LoopTable& table() const { return table_; }

 private:
  LoopTable table_;
  double strides_;
  Progress progress_;
};

struct LoopSpace {
  LoopSpace(const AnyGaugeField& u, const WilsonLoopParams& params, std::size_t fewestDirections) {
    const std::vector<int> extents = geometryOf(u).extents();
    directions = spaceDirections(extents, params);
    if (directions.size() < fewestDirections) {
      throw Error(
          fmt::format("spatial and off-axis Wilson loops need two space directions of equal "
                      "extent, which a {} lattice does not have",
                      fmt::join(extents, "x")));
    }
    length = extents[directions[0]];
    height = extents[params.decayDirection] / 2;
    for (const int nu : directions) {
      for (const int mu : directions) {
        if (mu < nu) planes.push_back({mu, nu});
      }
    }
  }

  std::vector<int> directions;
  std::vector<Plane> planes;
  int length;
  int height;
};

LoopTable temporalLoops(const AnyGaugeField& axial, const std::vector<Stride>& strides, int rows,
                        int columns, int direction) {
  LoopAverage average(rows, columns, strides.size());
  for (const Stride& stride : strides) average.add(axial, stride, direction);
  return average.table();
}

}  // namespace

std::vector<int> spaceDirections(const std::vector<int>& extents, const WilsonLoopParams& params) {
  const int dimensions = static_cast<int>(extents.size());
  detail::checkIndex("decay direction", params.decayDirection, dimensions);
  detail::checkIndex("time direction", params.timeDirection, dimensions);
  std::vector<int> largest;
  for (int first = 0; first < dimensions; ++first) {
    std::vector<int> group;
    for (int mu = first; mu < dimensions; ++mu) {
      const bool isSpace = mu != params.decayDirection && mu != params.timeDirection;
      if (isSpace && extents[mu] == extents[first]) group.push_back(mu);
    }
    if (group.size() > largest.size() && group[0] == first) largest = group;
  }
  return largest;
}

LoopTable spatialWilsonLoops(const AnyGaugeField& u, const WilsonLoopParams& params) {
  const LoopSpace space(u, params, 2);
  LoopAverage average(space.length, space.length, space.planes.size());
  for (const auto [mu, nu] : space.planes)
    average.add(fixAxialGauge(u, nu).links, straight(mu), nu);
  LoopTable table = average.table();
  for (int r = 0; r < space.length; ++r) {
    for (int t = 0; t < r; ++t) std::swap(table[r][t], table[t][r]);
  }
  return table;
}

LoopTable temporalWilsonLoops(const AnyGaugeField& u, const WilsonLoopParams& params) {
  const LoopSpace space(u, params, 1);
  std::vector<Stride> strides(space.directions.size());
  std::ranges::transform(space.directions, strides.begin(), straight);
  return temporalLoops(fixAxialGauge(u, params.decayDirection).links, strides, space.length,
                       space.height, params.decayDirection);
}

LoopTable offAxisWilsonLoops(const AnyGaugeField& u, const WilsonLoopParams& params) {
  const LoopSpace space(u, params, 2);
  std::vector<Stride> faceDiagonals;
  std::vector<Stride> knightsMoves;
  std::vector<Stride> bodyDiagonals;
  for (const int sign : {FORWARD, BACKWARD}) {
    for (const auto [mu, nu] : space.planes) {
      faceDiagonals.push_back(diagonal({{FORWARD, mu}, {sign, nu}}));
      knightsMoves.push_back(knightsMove({FORWARD, mu}, {sign, nu}));
      knightsMoves.push_back(knightsMove({FORWARD, nu}, {sign, mu}));
    }
    if (const std::vector<int>& axes = space.directions; axes.size() == 3) {
      for (const int lastSign : {FORWARD, BACKWARD}) {
        bodyDiagonals.push_back(
            diagonal({{FORWARD, axes[0]}, {sign, axes[1]}, {lastSign, axes[2]}}));
      }
    }
  }

  const AnyGaugeField axial = fixAxialGauge(u, params.decayDirection).links;
  LoopTable table;
  const auto append = [&](const std::vector<Stride>& strides, int rows) {
    const LoopTable block =
        temporalLoops(axial, strides, rows, space.height, params.decayDirection);
    table.insert(table.end(), block.begin(), block.end());
  };
  append(faceDiagonals, space.length);
  append(knightsMoves, space.length / 2);
  if (!bodyDiagonals.empty()) append(bodyDiagonals, space.length);
  return table;
}

}  // namespace latjit
