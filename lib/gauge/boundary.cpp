#include <fmt/format.h>
#include <fmt/ranges.h>
#include <latjit/gauge/boundary.h>

#include <cmath>
#include <numbers>
#include <numeric>

namespace latjit {
namespace {

using BoundaryKind = GaugeBoundary::Kind;

void checkAngles(const std::vector<double>& angles) {
  constexpr double kRounding = 1e-12;
  if (std::abs(std::accumulate(angles.begin(), angles.end(), 0.0)) <= kRounding) return;
  throw Error(
      fmt::format("the angles of a boundary must be finite and add up to 0, but they are {}",
                  fmt::join(angles, " ")));
}

double angleOfColour(const std::vector<double>& angles, int colour, int colours) {
  if (angles.empty()) return 0;
  if (std::ssize(angles) == colours) return angles[colour];
  throw Error(fmt::format("a boundary has {} angles, but the links have {} colours: give one each",
                          angles.size(), colours));
}

/// The link of `classicalField`, in the type of `model`.
AnyExpr classicalLink(const GaugeBoundary& boundary, const Geometry& geometry, int mu,
                      SiteType model) {
  AnyExpr link(converted(formulaOf<LatticeReal>(1).node(), model));
  if (mu == boundary.direction) return link;
  const std::vector<int>& extents = geometry.extents();
  const int x = boundary.direction == 0 ? 1 : 0;
  const int z = boundary.direction == Nd - 1 ? Nd - 2 : Nd - 1;
  const double length = extents[boundary.direction] - boundary.depth;
  const double flux = mu == x ? 2 * std::numbers::pi * boundary.flux / extents[z] : 0;
  const auto place = [&](int nu) {
    return formulaOf<LatticeReal>(latticeCoordinate(geometry, nu));
  };
  const int colours = model.colour.size;
  for (int i = 0; i < colours; ++i) {
    const double lower = angleOfColour(boundary.lowerAngles, i, colours) / extents[mu];
    const double upper = angleOfColour(boundary.upperAngles, i, colours) / extents[mu];
    const double charge = i < 2 ? 1 - 2 * i : 0;
    const auto angle =
        lower + (upper - lower) / length * place(boundary.direction) + charge * flux * place(z);
    pokeColor(link, cmplx(cos(angle), sin(angle)), i, i);
  }
  return link;
}

}  // namespace

GaugeBoundary openBoundary(double cG, int direction) {
  return {.kind = BoundaryKind::Open, .direction = direction, .cG = cG};
}

GaugeBoundary schroedingerBoundary(SchroedingerField field, double strength, int colours) {
  GaugeBoundary boundary{.kind = BoundaryKind::Schroedinger};
  if (field == SchroedingerField::Chromomagnetic) boundary.flux = strength;
  if (field == SchroedingerField::Chromomagnetic || field == SchroedingerField::Trivial)
    return boundary;
  const double pi = strength * std::numbers::pi;
  if (colours == 2) {
    boundary.lowerAngles = {-pi / 4, pi / 4};
    boundary.upperAngles = {-3 * pi / 4, 3 * pi / 4};
  } else if (colours != 3) {
    throw Error(fmt::format(
        "this background is defined for 2 and 3 colours, not {}: give its angles yourself",
        colours));
  } else if (field == SchroedingerField::Coupling) {
    boundary.lowerAngles = {-pi / 3, 0, pi / 3};
    boundary.upperAngles = {-pi, pi / 3, 2 * pi / 3};
  } else {
    boundary.lowerAngles = {-pi / 6, 0, pi / 6};
    boundary.upperAngles = {-5 * pi / 6, pi / 3, pi / 2};
  }
  return boundary;
}

std::string nameOf(const GaugeBoundary& boundary) {
  if (boundary.periodic()) return "periodic boundaries";
  if (boundary.open()) return fmt::format("open boundaries in direction {}", boundary.direction);
  std::string values = boundary.kind == BoundaryKind::Zero ? ", with links of 0" : "";
  if (!boundary.lowerAngles.empty() || !boundary.upperAngles.empty()) {
    values +=
        fmt::format(", with the angles ({:.4g}) and ({:.4g})", fmt::join(boundary.lowerAngles, " "),
                    fmt::join(boundary.upperAngles, " "));
  }
  if (boundary.flux != 0) values += fmt::format(", with the flux {}", boundary.flux);
  return fmt::format("Schroedinger functional boundaries of depth {} in direction {}{}",
                     boundary.depth, boundary.direction, values);
}

bool freezeAlike(GaugeBoundary a, GaugeBoundary b) {
  a.cG = b.cG = 1;
  return a == b || (a.periodic() && b.periodic());
}

void checkBoundary(const GaugeBoundary& boundary, const std::vector<int>& extents) {
  const bool hasBackground =
      !boundary.lowerAngles.empty() || !boundary.upperAngles.empty() || boundary.flux != 0;
  if (hasBackground && boundary.kind != BoundaryKind::Schroedinger)
    throw Error(nameOf(boundary) + " have no background field: leave out the angles and the flux");
  if (boundary.periodic()) {
    if (boundary.cG == 1) return;
    throw Error(fmt::format("periodic boundaries have no cG, but it is {}: leave it", boundary.cG));
  }
  detail::checkIndex("direction of the boundary", boundary.direction, Nd);
  if (boundary.depth != 1 && (boundary.depth != 2 || boundary.open())) {
    throw Error(fmt::format("a boundary needs a depth of 1, or of 2 unless it is open, not {}",
                            boundary.depth));
  }
  if (!std::isfinite(boundary.cG + boundary.flux)) {
    throw Error(fmt::format("a boundary needs a finite cG and flux, not {} and {}", boundary.cG,
                            boundary.flux));
  }
  checkAngles(boundary.lowerAngles);
  checkAngles(boundary.upperAngles);
  if (const int extent = extents.at(boundary.direction); extent <= 2 * boundary.depth) {
    throw Error(fmt::format("{} need an extent above {} there, not {}", nameOf(boundary),
                            2 * boundary.depth, extent));
  }
}

SiteMask interiorSites(const GaugeBoundary& boundary, const Geometry& geometry, int margin) {
  checkBoundary(boundary, geometry.extents());
  const int first = boundary.periodic() ? 0 : boundary.depth + margin;
  const auto t = latticeCoordinate(geometry, boundary.direction);
  return t >= first && t < geometry.extents()[boundary.direction] - first;
}

std::optional<SiteMask> frozenLinks(const GaugeBoundary& boundary, const Geometry& geometry,
                                    int mu) {
  checkBoundary(boundary, geometry.extents());
  if (boundary.periodic() || (boundary.open() && mu != boundary.direction)) return {};
  const auto t = latticeCoordinate(geometry, boundary.direction);
  return t < boundary.depth - (mu == boundary.direction ? 1 : 0) ||
         t >= geometry.extents()[boundary.direction] - boundary.depth;
}

std::optional<Expr<LatticeReal::Site>> loopWeight(const GaugeBoundary& boundary,
                                                  const Geometry& geometry, int steps,
                                                  bool isPlaquette) {
  if (boundary.periodic()) return {};
  const SiteMask inside = interiorSites(boundary, geometry);
  const auto weight = [](double number) { return formulaOf<LatticeReal>(number); };
  if (boundary.open()) {
    if (steps != 0) return {};
    return where(inside, weight(1), weight(boundary.cG / 2));
  }
  if (!isPlaquette || steps == 0 || boundary.cG == 1) return {};
  const auto t = latticeCoordinate(geometry, boundary.direction);
  const int lastFree = geometry.extents()[boundary.direction] - boundary.depth - 1;
  return where(t == boundary.depth - 1 || t == lastFree, weight(boundary.cG), weight(1));
}

void imposeBoundary(AnyField& link, int mu, const GaugeBoundary& boundary) {
  const Geometry geometry = link.geometry();
  const std::optional<SiteMask> frozen = frozenLinks(boundary, geometry, mu);
  if (!frozen) return;
  if (boundary.kind == BoundaryKind::Schroedinger) {
    link = where(*frozen, classicalLink(boundary, geometry, mu, link.type()), link);
  } else {
    link = where(*frozen, zero, link);
  }
}

AnyGaugeField withFrozenLinks(const AnyGaugeField& u, const GaugeBoundary& boundary) {
  if (boundary == GaugeBoundary()) return u;
  geometryOf(u);
  AnyGaugeField links = u;
  for (int mu = 0; mu < u.size(); ++mu) imposeBoundary(links[mu], mu, boundary);
  return links;
}

void reunitariseFreeLinks(AnyField& link, int mu, const GaugeBoundary& boundary) {
  if (const auto frozen = frozenLinks(boundary, link.geometry(), mu))
    link = where(*frozen, 1, link);
  reunitarise(link);
  imposeBoundary(link, mu, boundary);
}

AnyGaugeField classicalField(const GaugeBoundary& boundary, const GaugeGroup& group,
                             const Geometry& geometry) {
  AnyGaugeField u(group, Nd, geometry);
  checkBoundary(boundary, geometryOf(u).extents());
  for (int mu = 0; mu < Nd; ++mu) u[mu] = classicalLink(boundary, geometry, mu, group.linkType());
  return withFrozenLinks(u, boundary);
}

GaugeField classicalField(const GaugeBoundary& boundary, const Geometry& geometry) {
  return classicalField(boundary, GaugeGroup(), geometry);
}

AnyGaugeField withFactors(const AnyGaugeField& u,
                          const std::array<std::complex<double>, Nd>& factors) {
  const Geometry geometry = geometryOf(u);
  AnyGaugeField links = u;
  for (int mu = 0; mu < Nd; ++mu) {
    const std::complex<double> factor = factors[mu];
    if (!std::isfinite(std::abs(factor))) {
      throw Error(fmt::format("the boundary factor of direction {} must be finite, not ({}, {})",
                              mu, factor.real(), factor.imag()));
    }
    if (factor == 1.0) continue;
    const auto last = latticeCoordinate(geometry, mu) == geometry.extents()[mu] - 1;
    links[mu] = where(last, cmplx(factor.real(), factor.imag()) * u[mu], u[mu]);
  }
  return links;
}

}  // namespace latjit
