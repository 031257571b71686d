#include <fmt/format.h>
#include <latjit/gauge/observables.h>

#include <algorithm>
#include <optional>
#include <span>

#include "density_term.h"

namespace latjit {
namespace {

/// Steps are 1 + mu forwards, and the negative of that backwards.
struct WeightedLoop {
  double coefficient;
  std::vector<int> steps;
  bool paired = false;  // whether it is multiplied by the same loop one step later in time

  int extentAlong(int mu) const { return static_cast<int>(std::ranges::count(steps, 1 + mu)); }
};

std::vector<WeightedLoop> loopsOf(const GaugeAction& action) {
  const int time = 1 + action.timeDirection;
  std::vector<WeightedLoop> loops;
  const auto add = [&](double coefficient, std::vector<int> steps) {
    if (coefficient != 0) loops.push_back({coefficient, std::move(steps)});
  };
  const auto addRectangle = [&](int along, int across) {
    const double shortOrSpatial =
        across == time ? action.rectangleShortInTime : action.spatialRectangle;
    add(along == time ? action.rectangleLongInTime : shortOrSpatial,
        {along, along, across, -along, -along, -across});
  };
  const auto addParallelogram = [&](int a, int b, int c) {
    add(action.parallelogram, {a, b, c, -a, -b, -c});
  };
  for (int a = 1; a <= Nd; ++a) {
    for (int b = a + 1; b <= Nd; ++b) {
      const double common =
          a == time || b == time ? action.temporalPlaquette : action.spatialPlaquette;
      add(common + action.planes[a - 1][b - 1], {a, b, -a, -b});
      if (a != time && b != time && action.plaquettePair != 0)
        loops.push_back({action.plaquettePair, {a, b, -a, -b}, true});
      addRectangle(a, b);
      addRectangle(b, a);
      for (int c = b + 1; c <= Nd; ++c) {  // one loop round each diagonal of the cube
        addParallelogram(a, b, c);
        addParallelogram(a, c, b);
        addParallelogram(b, a, c);
        addParallelogram(a, -b, c);
      }
    }
  }
  if (loops.empty()) loops.push_back({0, {1, 2, -1, -2}});  // infinite coupling
  return loops;
}

/// The links, and the straight paths of two. Many rectangles share each of those, and so does a
/// tape their derivative.
class Segments {
 public:
  explicit Segments(const AnyGaugeField& u) : u_(u) {}

  const AnyGaugeField& links() const { return u_; }

  /// From x, along one step or more.
  AnyExpr path(std::span<const int> steps) {
    const int mu = std::abs(steps[0]) - 1;
    const int length = steps.size() > 1 && steps[1] == steps[0] ? 2 : 1;
    const auto moved = [&](AnyExpr x, int sign) {
      for (int i = 0; i < length; ++i) x = shift(x, sign, mu);
      return x;
    };
    const AnyExpr first = length == 1 ? AnyExpr(u_[mu]) : doubled(mu);
    const std::span<const int> rest = steps.subspan(length);
    if (steps[0] > 0) return rest.empty() ? first : first * moved(path(rest), FORWARD);
    return moved(rest.empty() ? adj(first) : adj(first) * path(rest), BACKWARD);
  }

 private:
  AnyExpr doubled(int mu) {
    if (!doubled_[mu]) doubled_[mu].emplace(u_[mu] * shift(u_[mu], FORWARD, mu));
    return *doubled_[mu];
  }

  const AnyGaugeField& u_;
  std::array<std::optional<AnyField>, Nd> doubled_;
};

/// Re tr of the loop, as the overlap of its two halves, which both start at x.
Expr<LatticeReal::Site> realTraceOfLoop(Segments& segments, const std::vector<int>& steps) {
  const std::size_t half = steps.size() / 2;
  std::vector<int> back(half);
  std::transform(steps.rbegin(), steps.rbegin() + std::ssize(back), back.begin(), std::negate());
  const AnyExpr out = segments.path(std::span(steps).first(half));
  return localInnerProductReal(segments.path(back), out);
}

/// The loop's part of the action's density.
Expr<LatticeReal::Site> densityOfLoop(Segments& segments, const WeightedLoop& loop,
                                      const GaugeAction& action) {
  const AnyGaugeField& u = segments.links();
  const GaugeBoundary& boundary = action.boundary;
  const Geometry geometry = geometryOf(u);
  Expr<LatticeReal::Site> trace = realTraceOfLoop(segments, loop.steps);
  int extent = loop.extentAlong(boundary.direction);
  if (loop.paired) {
    const LatticeReal here = trace;
    trace = here * shift(here, FORWARD, action.timeDirection);
    if (action.timeDirection == boundary.direction) {
      extent = 1;
      if (boundary.open())
        trace = where(*frozenLinks(boundary, geometry, boundary.direction), zero, trace);
    }
  }
  const auto weight =
      loopWeight(boundary, geometry, extent, loop.steps.size() == 4 && !loop.paired);
  const int colours = u.group().colours();
  const double factor = -loop.coefficient / (loop.paired ? 2 * colours : 1) / colours;
  return weight ? factor * *weight * trace : factor * trace;
}

void checkLoop(const WeightedLoop& loop, const GaugeBoundary& boundary) {
  if (!std::isfinite(loop.coefficient))
    throw Error(fmt::format("a gauge action needs finite coefficients, not {}", loop.coefficient));
  if (boundary.kind == GaugeBoundary::Kind::Schroedinger &&
      loop.extentAlong(boundary.direction) > std::max(boundary.depth, 1)) {
    throw Error(
        "a gauge action's rectangles would reach through a Schroedinger functional boundary to the "
        "other end of the lattice: give the boundary a depth (loop_extent) of 2");
  }
}

void checkTimeDirection(int direction) {
  if (direction >= 0 && direction < Nd) return;
  throw Error(fmt::format("a gauge action needs a time direction from 0 to 3, not {}", direction));
}

void checkPositive(const char* name, double value) {
  if (value > 0 && std::isfinite(value)) return;
  throw Error(fmt::format("a gauge action needs a finite {} above 0, not {}", name, value));
}

GaugeAction isotropicAction(double plaquette, double rectangle, double parallelogram = 0) {
  return {plaquette, plaquette, rectangle, rectangle, rectangle, parallelogram};
}

/// With the weights that keep the continuum limit's beta.
GaugeAction renormalisationGroupAction(double beta, double c1) {
  return isotropicAction(beta * (1 - 8 * c1), beta * c1);
}

}  // namespace

GaugeAction wilsonAction(double beta) { return isotropicAction(beta, 0); }
GaugeAction rectangleAction(double beta, double c1) { return isotropicAction(beta, beta * c1); }
GaugeAction iwasakiAction(double beta) { return renormalisationGroupAction(beta, -0.331); }
GaugeAction dbw2Action(double beta) { return renormalisationGroupAction(beta, -1.4088); }

GaugeAction symanzikAction(double beta, double u0) {
  checkPositive("u0", u0);
  return isotropicAction(beta, -beta / (20 * u0 * u0));
}

GaugeAction oneLoopSymanzikAction(double beta, double u0) {
  checkPositive("u0", u0);
  const double alpha = -4 * std::log(u0) / 3.06839;
  const double scale = -beta / (u0 * u0);
  GaugeAction action =
      isotropicAction(beta, scale * (1 + 0.4805 * alpha) / 20, scale * 0.03325 * alpha);
  action.onlyForThreeColours = true;
  return action;
}

GaugeAction spectrumAction(double beta, double us, double ut, double omega) {
  checkPositive("us", us);
  checkPositive("ut", ut);
  const auto over = [&](int spatialLinks, int temporalLinks) {
    return beta / (std::pow(us, spatialLinks) * std::pow(ut, temporalLinks));
  };
  return {.spatialPlaquette = 5 * (1 + omega) / 3 * over(4, 0),
          .temporalPlaquette = 4 * over(2, 2) / 3,
          .spatialRectangle = -over(6, 0) / 12,
          .rectangleShortInTime = -over(4, 2) / 12,
          .plaquettePair = -5 * omega / 3 * over(8, 0)};
}

GaugeAction anisotropic(GaugeAction action, double xi0, int timeDirection) {
  checkPositive("xi0", xi0);
  checkTimeDirection(timeDirection);
  if (action.parallelogram != 0) {
    throw Error("a gauge action with parallelograms has no anisotropic form: leave out either");
  }
  for (int mu = 0; mu < Nd; ++mu) {
    for (int nu = mu + 1; nu < Nd; ++nu)
      action.planes[mu][nu] *= mu == timeDirection || nu == timeDirection ? xi0 : 1 / xi0;
  }
  for (double* c : {&action.spatialPlaquette, &action.spatialRectangle, &action.plaquettePair})
    *c /= xi0;
  for (double* c :
       {&action.temporalPlaquette, &action.rectangleLongInTime, &action.rectangleShortInTime})
    *c *= xi0;
  action.timeDirection = timeDirection;
  return action;
}

std::unique_ptr<Monomial> gaugeMonomial(ActionDensity density, Smearing smearing,
                                        const GaugeBoundary& boundary) {
  if (!density) throw Error("a gauge monomial was given an empty function as its action");
  if (!boundary.periodic()) {
    smearing = [smearing, boundary](const AnyGaugeField& u) {
      const AnyGaugeField links = withFrozenLinks(u, boundary);
      return smearing ? withFrozenLinks(smearing(links), boundary) : links;
    };
  }
  return makeMonomial(
      {std::make_shared<detail::DensityTerm>(
          std::move(density), all,
          "a gauge action is not finite: check the links, and take shorter steps", boundary)},
      std::move(smearing));
}

std::unique_ptr<Monomial> gaugeMonomial(const GaugeAction& action, Smearing smearing) {
  checkTimeDirection(action.timeDirection);
  const std::vector<WeightedLoop> loops = loopsOf(action);
  for (const WeightedLoop& loop : loops) checkLoop(loop, action.boundary);
  const auto density = [loops, action](const AnyGaugeField& u) {
    checkBoundary(action.boundary, geometryOf(u).extents());
    if (action.onlyForThreeColours) u.group().requireThreeColours("the one-loop Symanzik action");
    Segments segments(u);
    auto total = densityOfLoop(segments, loops[0], action);
    for (std::size_t i = 1; i < loops.size(); ++i)
      total = total + densityOfLoop(segments, loops[i], action);
    return action.constant == 0 ? total : total + action.constant;
  };
  return gaugeMonomial(density, std::move(smearing), action.boundary);
}

}  // namespace latjit
