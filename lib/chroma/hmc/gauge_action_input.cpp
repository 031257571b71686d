#include "hmc/gauge_action_input.h"

#include <fmt/format.h>
#include <latjit/gauge/observables.h>

#include <algorithm>
#include <variant>

#include "colours.h"
#include "glue/gauge_input.h"
#include "hmc/plaquette_functions.h"
#include "values.h"

namespace latjit::detail::chroma {
namespace {

struct GaugeAnisotropy {
  double xi = 1;
  int timeDirection = Nd - 1;
  bool stated = false;
};

GaugeAnisotropy readGaugeAnisotropy(const XmlElement& action) {
  const auto group = action.optionalChild("AnisoParam");
  if (!group) return {};
  for (const char* name : {"t_dir", "xi_0", "nu"})
    group->getOr(name, 0.0);  // Chroma wants them all
  if (!group->get<bool>("anisoP")) return {};
  return {group->child("xi_0").positive<double>(), readDirection(group->child("t_dir")), true};
}

GaugeAction withAnisotropyOf(const XmlElement& action, const GaugeAction& couplings) {
  const GaugeAnisotropy anisotropy = readGaugeAnisotropy(action);
  return anisotropic(couplings, anisotropy.xi, anisotropy.timeDirection);
}

GaugeAction readPlaquettes(const XmlElement& action, const char* coupling) {
  return withAnisotropyOf(action, wilsonAction(action.get<double>(coupling)));
}

GaugeAction readWilsonAction(const XmlElement& action) { return readPlaquettes(action, "beta"); }

GaugeAction readPlaquetteAction(const XmlElement& action) {
  if (action.has("coeff")) {
    if (action.has("coeffs")) action.fail("found both <coeff> and <coeffs>; remove one");
    return readPlaquettes(action, "coeff");
  }
  const XmlElement matrix = action.child("coeffs");
  if (readGaugeAnisotropy(action).stated) {
    matrix.fail("this states each plane's coupling, so <AnisoParam> cannot apply; remove that");
  }
  const std::vector<XmlElement> rows = matrix.elems();
  if (rows.size() != Nd) {
    matrix.fail(fmt::format("expected 4 rows, found {}; give each in an <elem>", rows.size()));
  }
  GaugeAction result;
  for (int mu = 0; mu < Nd; ++mu) {
    std::ranges::copy(rows[mu].list<double>(Nd), result.planes[mu].begin());
    for (int nu = 0; nu < mu; ++nu) {
      if (result.planes[mu][nu] == result.planes[nu][mu]) continue;
      rows[mu].fail(fmt::format("the plane {} {} has both {} and {}; make the matrix symmetric", nu,
                                mu, result.planes[nu][mu], result.planes[mu][nu]));
    }
  }
  return result;
}

/// As in Chroma, only its plaquettes can be anisotropic.
GaugeAction readTreeLevelAction(const XmlElement& action) {
  const GaugeAction plaquettes = readWilsonAction(action);
  GaugeAction result =
      symanzikAction(action.get<double>("beta"), action.child("u0").positive<double>());
  result.spatialPlaquette = plaquettes.spatialPlaquette;
  result.temporalPlaquette = plaquettes.temporalPlaquette;
  result.timeDirection = plaquettes.timeDirection;
  return result;
}

GaugeAction readOneLoopAction(const XmlElement& action) {
  requireThreeColours(action.child("Name"), "LW_1LOOP_GAUGEACT");
  return oneLoopSymanzikAction(action.get<double>("beta"), action.child("u0").positive<double>());
}

GaugeAction readRgAction(const XmlElement& action) {
  return rectangleAction(action.get<double>("beta"), action.get<double>("c1"));
}

GaugeAction readRbcAction(const XmlElement& action) {
  GaugeAction result = readRgAction(action);
  result.temporalPlaquette = result.spatialPlaquette *= 1 - 8 * action.get<double>("c1");
  return result;
}

GaugeAction readRectangleAction(const XmlElement& action) {
  const GaugeAnisotropy anisotropy = readGaugeAnisotropy(action);
  const auto coupling = [&](const char* name) {
    return action.get<double>(anisotropy.stated ? name : "coeff");
  };
  GaugeAction result{.spatialRectangle = coupling("coeff_s"),
                     .rectangleLongInTime = coupling("coeff_t1"),
                     .rectangleShortInTime = coupling("coeff_t2")};
  if (action.getOr("no_temporal_2link", false)) result.rectangleLongInTime = 0;
  return anisotropic(result, anisotropy.xi, anisotropy.timeDirection);
}

GaugeAction readParallelogramAction(const XmlElement& action) {
  return {.parallelogram = action.get<double>("coeff")};
}

GaugeAction readSpatialWilsonAction(const XmlElement& action) {
  return withAnisotropyOf(action, {.spatialPlaquette = action.get<double>("beta")});
}

GaugeAction readTemporalWilsonAction(const XmlElement& action) {
  return withAnisotropyOf(action, {.temporalPlaquette = action.get<double>("beta")});
}

GaugeAction readPairAction(const XmlElement& action) {
  return withAnisotropyOf(action, {.plaquettePair = action.get<double>("coeff")});
}

GaugeAction readPlaquetteAndPairAction(const XmlElement& action) {
  return withAnisotropyOf(action, {.spatialPlaquette = action.get<double>("coeff_plaq_s"),
                                   .temporalPlaquette = action.get<double>("coeff_plaq_t"),
                                   .plaquettePair = action.get<double>("coeff_two_plaq")});
}

GaugeAction readSpectrumCouplings(const XmlElement& action, double ut, double omega) {
  action.child("AnisoParam");
  return withAnisotropyOf(
      action, spectrumAction(action.get<double>("beta"), action.child("u_s").positive<double>(), ut,
                             omega));
}

GaugeAction readSpectrumAction(const XmlElement& action) {
  return readSpectrumCouplings(action, action.child("u_t").positive<double>(),
                               action.get<double>("omega"));
}

GaugeAction readSpatialSymanzikAction(const XmlElement& action) {
  action.getOr("u_t", 1.0);  // no spatial loop has a link in time
  GaugeAction result = readSpectrumCouplings(action, 1, 0);
  result.temporalPlaquette = result.rectangleShortInTime = 0;
  result.constant = action.getOr("ZeroEnergy", 0.0) / groupOf(action).colours();
  return result;
}

GaugeAction readTemporalSymanzikAction(const XmlElement& action) {
  GaugeAction result = readSpectrumCouplings(action, action.child("u_t").positive<double>(), 0);
  result.spatialPlaquette = result.spatialRectangle = 0;
  result.constant = action.getOr("ZeroEnergy", 0.0) / groupOf(action).colours();
  return result;
}

/// Two directions are coarse and two fine. A plane's coupling goes by how many of its own are
/// coarse.
GaugeAction withCoarseDirectionsOf(const XmlElement& action,
                                   const std::array<double, 3>& couplings) {
  const Directions coarse = readDirectionFlags(action.child("coarse_dirs"));
  if (const auto count = std::ranges::count(coarse, true); count != 2)
    action.child("coarse_dirs").fail(fmt::format("expected 2 coarse directions, found {}", count));
  GaugeAction result;
  for (const auto [mu, nu] : kPlanes)
    result.planes[mu][nu] = couplings[(coarse[mu] ? 1 : 0) + (coarse[nu] ? 1 : 0)];
  return result;
}

GaugeAction readCoarseFineAction(const XmlElement& action) {
  return withCoarseDirectionsOf(action,
                                {action.get<double>("coeff_ff"), action.get<double>("coeff_cf"),
                                 action.get<double>("coeff_cc")});
}

/// The coefficients are those of g^2 = 2 N / beta.
GaugeAction readOneLoopCoarseFineAction(const XmlElement& action) {
  const auto beta = action.get<double>("beta");
  const auto xi = action.child("xi").positive<double>();
  const auto corrected = [&](const char* name) {
    return beta + 2 * groupOf(action).colours() * action.get<double>(name);
  };
  return withCoarseDirectionsOf(
      action, {corrected("coeff_ff") * xi * xi, beta, corrected("coeff_cc") / (xi * xi)});
}

using GaugeTerms = std::variant<GaugeAction, PlaquetteFunction>;

GaugeTerms readGaugeTerms(const XmlElement& action) {
  return action.child("Name").choice<std::function<GaugeTerms(const XmlElement&)>>({
      {"WILSON_GAUGEACT", readWilsonAction},
      {"PLAQ_GAUGEACT", readPlaquetteAction},
      {"RECT_GAUGEACT", readRectangleAction},
      {"PG_GAUGEACT", readParallelogramAction},
      {"LW_TREE_GAUGEACT", readTreeLevelAction},
      {"LW_1LOOP_GAUGEACT", readOneLoopAction},
      {"RG_GAUGEACT", readRgAction},
      {"RBC_GAUGEACT", readRbcAction},
      {"SPATIAL_WILSON_GAUGEACT", readSpatialWilsonAction},
      {"TEMPORAL_WILSON_GAUGEACT", readTemporalWilsonAction},
      {"WILSON_COARSE_FINE_GAUGEACT", readCoarseFineAction},
      {"WILSON_COARSE_FINE_1LOOP_GAUGEACT", readOneLoopCoarseFineAction},
      {"ANISO_SPECTRUM_GAUGEACT", readSpectrumAction},
      {"ANISO_SYM_SPATIAL_GAUGEACT", readSpatialSymanzikAction},
      {"ANISO_SYM_TEMPORAL_GAUGEACT", readTemporalSymanzikAction},
      {"SPATIAL_TWO_PLAQ_GAUGEACT", readPairAction},
      {"PLAQ_PLUS_SPATIAL_TWO_PLAQ_GAUGEACT", readPlaquetteAndPairAction},
      {"PLAQ_PLUS_ADJOINT_GAUGEACT", readAdjointAction},
      {"PLAQ_PLUS_ADJ_POWER_GAUGEACT", readAdjointPowerAction},
      {"PLAQ_PLUS_PLAQ_POWER_GAUGEACT", readPlaquettePowerAction},
      {"PLAQ_PLUS_TWO_PLAQ_GAUGEACT", readSquaredPlaquetteAction},
      {"CONSTRAINED_PLAQ_GAUGEACT", readConstrainedAction},
  })(action);
}

GaugeState readLinksOfAction(const XmlElement& action) {
  if (const auto state = action.optionalChild("GaugeState")) return readGaugeState(*state);
  return {readGaugeBC(action.child("GaugeBC"))};
}

}  // namespace

std::unique_ptr<Monomial> readGaugeMonomial(const XmlElement& action) {
  GaugeTerms terms = readGaugeTerms(action);
  const GaugeState state = readLinksOfAction(action);
  const GaugeBoundary& ends = state.boundary.ends;
  const Smearing smearing = state.changesFreeLinks() ? Smearing(state) : Smearing();
  if (const auto* function = std::get_if<PlaquetteFunction>(&terms))
    return gaugeMonomial(densityOf(*function, ends), smearing, ends);
  auto& couplings = std::get<GaugeAction>(terms);
  couplings.boundary = ends;
  return blaming(action, [&] { return gaugeMonomial(couplings, smearing); });
}

HeatBathParams readHeatBathAction(const XmlElement& action) {
  const GaugeTerms terms = readGaugeTerms(action);
  if (!std::holds_alternative<GaugeAction>(terms))
    action.child("Name").fail(
        "the heat bath needs an action that is linear in a link; use `latjit hmc`");
  const auto& c = std::get<GaugeAction>(terms);
  if (std::ranges::count(std::array{c.spatialRectangle, c.rectangleLongInTime,
                                    c.rectangleShortInTime, c.parallelogram, c.plaquettePair},
                         0) != 5) {
    action.child("Name").fail(
        "the heat bath takes only plaquettes, as in WILSON_GAUGEACT and PLAQ_GAUGEACT; use `latjit "
        "hmc`");
  }
  const GaugeState state = readLinksOfAction(action);
  if (state.stout.steps != 0)
    action.child("GaugeState").fail("the heat bath cannot update smeared links; use `latjit hmc`");
  for (const std::complex<double> factor : state.boundary.factors) {
    constexpr double kDigitsGiven = 1e-6;  // a phase drops out of every plaquette
    if (std::abs(std::abs(factor) - 1) < kDigitsGiven) continue;
    action.fail("the heat bath takes only phases as boundary factors; cut links with OPEN_GAUGEBC");
  }
  HeatBathParams params{.beta = 0, .planes = c.planes, .boundary = state.boundary.ends};
  for (const auto [mu, nu] : kPlanes) {
    const bool temporal = mu == c.timeDirection || nu == c.timeDirection;
    params.planes[mu][nu] += temporal ? c.temporalPlaquette : c.spatialPlaquette;
  }
  return params;
}

}  // namespace latjit::detail::chroma
