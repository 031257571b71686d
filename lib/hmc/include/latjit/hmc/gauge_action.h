// Actions of the links alone.
#pragma once

#include <latjit/hmc/action_term.h>

#include <array>
#include <concepts>

namespace latjit {

/// S = -(1/N) sum of c Re tr(loop). These are the c. A site has 6 plaquettes, 12
/// rectangles and 16 parallelograms.
struct GaugeAction {
  double spatialPlaquette = 0;
  double temporalPlaquette = 0;
  double spatialRectangle = 0;
  double rectangleLongInTime = 0;
  double rectangleShortInTime = 0;
  double parallelogram = 0;
  int timeDirection = Nd - 1;
  /// [mu][nu], with mu < nu, is added to the c of the plaquettes in that plane.
  std::array<std::array<double, Nd>, Nd> planes{};
  /// Adds -(c / 2) P(x) P(x + t) for each spatial plane, where P = Re tr(plaquette) / N and t is a
  /// step in time (Morningstar and Peardon).
  double plaquettePair = 0;
  double constant = 0;  // is added for each site
  /// It is imposed on the links that the loops see, and before any smearing.
  GaugeBoundary boundary{};
  /// Whether the coefficients were derived for SU(3). Other links are then refused.
  bool onlyForThreeColours = false;
};

GaugeAction wilsonAction(double beta);
/// Plaquettes have beta and rectangles beta c1.
GaugeAction rectangleAction(double beta, double c1);
/// Tree level: plaquettes have beta, with no factor 5/3, and rectangles -beta / (20 u0^2).
GaugeAction symanzikAction(double beta, double u0 = 1);
/// Tadpole-improved to one loop for SU(3), with parallelograms. Plaquettes have beta.
GaugeAction oneLoopSymanzikAction(double beta, double u0);
/// Plaquettes have beta (1 - 8 c1) and rectangles beta c1, with c1 = -0.331.
GaugeAction iwasakiAction(double beta);
/// The same with c1 = -1.4088.
GaugeAction dbw2Action(double beta);

/// Anisotropic Symanzik, before the factors of `anisotropic`: no rectangle is long in time. us and
/// ut are the mean links. With omega, pairs of plaquettes take over a part of the spatial ones.
GaugeAction spectrumAction(double beta, double us, double ut = 1, double omega = 0);

/// Multiplies the temporal plaquettes and rectangles by xi0, and divides the spatial terms by it.
/// Throws if there are parallelograms.
GaugeAction anisotropic(GaugeAction action, double xi0, int timeDirection = Nd - 1);

/// DSL code whose result, summed over the sites, is an action.
using ActionDensity = std::function<Expr<LatticeReal::Site>(const AnyGaugeField&)>;

/// The density sees the frozen links at their values. Any weights are its own affair.
std::unique_ptr<Monomial> gaugeMonomial(ActionDensity density, Smearing smearing = {},
                                        const GaugeBoundary& boundary = {});
std::unique_ptr<Monomial> gaugeMonomial(const GaugeAction& action, Smearing smearing = {});

/// For a density whose formula has its type only at run time, as that of a generic lambda does.
template <class Density>
  requires std::same_as<std::invoke_result_t<Density, const AnyGaugeField&>, AnyExpr>
std::unique_ptr<Monomial> gaugeMonomial(Density density, Smearing smearing = {},
                                        const GaugeBoundary& boundary = {}) {
  const ActionDensity real = [density = std::move(density)](const AnyGaugeField& u) {
    return formulaOf<LatticeReal>(density(u));
  };
  return gaugeMonomial(real, std::move(smearing), boundary);
}

}  // namespace latjit
