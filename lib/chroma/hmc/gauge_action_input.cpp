#include "hmc/gauge_action_input.h"

#include <fmt/format.h>

#include "glue/gauge_input.h"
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

GaugeAction readPlaquettes(const XmlElement& action, const char* coupling) {
  const GaugeAnisotropy anisotropy = readGaugeAnisotropy(action);
  return anisotropic(wilsonAction(action.get<double>(coupling)), anisotropy.xi,
                     anisotropy.timeDirection);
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

std::optional<StoutParams> readLinksOfAction(const XmlElement& action) {
  if (const auto state = action.optionalChild("GaugeState")) return readGaugeState(*state);
  action.child("GaugeBC/Name").choiceIndex({"PERIODIC_GAUGEBC"});
  return {};
}

}  // namespace

std::unique_ptr<Monomial> readGaugeMonomial(const XmlElement& action) {
  const auto read = action.child("Name").choice<GaugeAction (*)(const XmlElement&)>({
      {"WILSON_GAUGEACT", readWilsonAction},
      {"PLAQ_GAUGEACT", readPlaquetteAction},
      {"RECT_GAUGEACT", readRectangleAction},
      {"LW_TREE_GAUGEACT", readTreeLevelAction},
      {"LW_1LOOP_GAUGEACT", readOneLoopAction},
      {"RG_GAUGEACT", readRgAction},
      {"RBC_GAUGEACT", readRbcAction},
  });
  const GaugeAction couplings = read(action);
  const auto stout = readLinksOfAction(action);
  return gaugeMonomial(couplings, stout ? stoutSmearing(*stout) : Smearing());
}

HeatBathParams readHeatBathAction(const XmlElement& action) {
  const auto coupling = action.child("Name").choice<std::string_view>(
      {{"WILSON_GAUGEACT", "beta"}, {"PLAQ_GAUGEACT", "coeff"}});
  if (readLinksOfAction(action)) {
    action.child("GaugeState").fail("the heat bath cannot update smeared links; use `latjit hmc`");
  }
  if (coupling == "coeff" && action.has("coeffs"))
    return {.beta = 0, .planes = readPlaquetteAction(action).planes};
  const GaugeAnisotropy anisotropy = readGaugeAnisotropy(action);
  return {.beta = action.get<double>(coupling),
          .xi = anisotropy.xi,
          .timeDirection = anisotropy.timeDirection};
}

Smearing stoutSmearing(const StoutParams& stout) {
  if (stout.steps == 0) return {};
  return [stout](const GaugeField& u) { return stoutSmear(u, stout); };
}

}  // namespace latjit::detail::chroma
