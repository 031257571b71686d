#include <fmt/format.h>
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/observables.h>
#include <latjit/operation.h>

#include <cmath>
#include <memory>
#include <numbers>
#include <numeric>

#include "fast_forms.h"

namespace latjit {
namespace {

using detail::Diagonal;
using detail::WilsonStencil;

void checkEvenExtents(const Geometry& geometry) {
  for (const int extent : geometry.extents()) {
    if (extent % 2 == 0) continue;
    throw Error(
        fmt::format("even-odd preconditioning needs even extents, but the lattice is {}: use the "
                    "unpreconditioned action",
                    fmt::join(geometry.extents(), "x")));
  }
}

WilsonStencil<double> givenStencil(const GaugeField& u, const WilsonParams& params,
                                   Preconditioning form) {
  const bool whole = form == Preconditioning::None;
  const bool symmetric = form == Preconditioning::SymmetricEvenOdd;
  const Geometry geometry = geometryOf(u);
  if (!whole) checkEvenExtents(geometry);
  if (!std::isfinite(params.mass + params.cloverSpatial + params.cloverTemporal)) {
    throw Error(fmt::format("the mass and clover coefficients must be finite, not {}, {} and {}",
                            params.mass, params.cloverSpatial, params.cloverTemporal));
  }
  const std::array<double, Nd> scales = detail::hoppingWeights(params.anisotropy);
  const double diagonal = params.mass + std::accumulate(scales.begin(), scales.end(), 0.0);
  WilsonStencil<double> m{.preconditioning = form, .links = u};
  for (int mu = 0; mu < Nd; ++mu) {
    const double angle = std::numbers::pi * params.boundary.twistsByPi[mu] / geometry.extents()[mu];
    m.weights[mu] = {scales[mu], angle, params.boundary.factors[mu]};
  }
  if (params.cloverSpatial == 0 && params.cloverTemporal == 0) {
    if (!whole && diagonal == 0) {
      throw Error(fmt::format(
          "at the mass {} the diagonal term is singular: use the unpreconditioned action",
          params.mass));
    }
    m.diagonal = {diagonal};
    m.evenInverse = m.oddInverse = {1 / diagonal};
    return m;
  }
  const detail::CloverTerm clover(withBoundary(u, params.boundary), params, diagonal);
  m.diagonal = {0, clover.on(m.sites())};
  if (!whole) m.evenInverse = {0, clover.inverseOn(even)};
  if (symmetric) m.oddInverse = {0, clover.inverseOn(odd)};
  return m;
}

/// With the weights in the links, so that one kernel serves every boundary and anisotropy.
template <class W>
WilsonStencil<W> exactStencil(const WilsonStencil<double>& given, const FermionBoundary& boundary) {
  std::array<double, Nd> scales{};
  for (int mu = 0; mu < Nd; ++mu) scales[mu] = given.weights[mu].scale;
  const GaugeField weighted = withBoundary(given.links, boundary, scales);
  WilsonStencil<W> m{
      .preconditioning = given.preconditioning,
      .diagonal = storedDiagonal<W>(given.diagonal, given.sites(), {Packing::Clover}),
      .evenInverse = storedDiagonal<W>(given.evenInverse, even, {Packing::Hermitian}),
      .oddInverse = storedDiagonal<W>(given.oddInverse, odd, {Packing::Hermitian})};
  m.links.resize(Nd);
  for (int mu = 0; mu < Nd; ++mu) m.links[mu] = weighted[mu];
  return m;
}

/// b_o + H_oe A_ee^-1 b_e / 2, and in the symmetric form A_oo^-1 times that.
template <class Field, class W>
Field oddSource(const WilsonStencil<W>& m, const Field& b) {
  Field onEven(m.links[0].geometry(), even);
  onEven = m.evenInverse * b;
  Field onOdd(m.links[0].geometry(), odd);
  const auto source = b + 0.5 * m.hop(onEven, Dagger::No);
  onOdd = m.preconditioning == Preconditioning::EvenOdd ? source : m.oddInverse * source;
  return onOdd;
}

/// x_o = y and x_e = A_ee^-1 (b_e + H_eo y / 2)
template <class Field, class W>
Field wholeSolution(const WilsonStencil<W>& m, const Field& y, const Field& b) {
  Field x(m.links[0].geometry());
  x[even] = m.evenInverse * (b + 0.5 * m.hop(y, Dagger::No));
  x[odd] = y;
  return x;
}

}  // namespace

double massFromKappa(double kappa) {
  const double mass = 1 / (2 * kappa) - Nd;
  if (std::isfinite(kappa) && std::isfinite(mass)) return mass;
  throw Error(fmt::format("kappa must be finite and not 0, but it is {}", kappa));
}

template <class Field>
LinearSystem<Field> wilsonSystem(const GaugeField& u, const WilsonParams& params,
                                 Preconditioning preconditioning) {
  const Operation operation("Wilson operator");
  using W = detail::WordOf<detail::typeOf<Field>().word>;
  using Stencil = WilsonStencil<W>;
  const WilsonStencil<double> given = givenStencil(u, params, preconditioning);
  const auto m = std::make_shared<const Stencil>(exactStencil<W>(given, params.boundary));
  const LinearOperator<Field> op{
      .apply = std::bind_front(&Stencil::apply, m),
      .sites = m->sites(),
      .applyToBatch = std::bind_front(&Stencil::applyToBatch, m),
      .fastForm = detail::wilsonFastForms<Field>(given, params.anisotropy.timeDirection)};
  if (preconditioning == Preconditioning::None) {
    return {op, [](const Field& b) { return b; },
            [](const Field& y, const Field& /*b*/) { return y; }};
  }
  return {op, [m](const Field& b) { return oddSource(*m, b); },
          [m](const Field& y, const Field& b) { return wholeSolution(*m, y, b); }};
}

template LinearSystem<LatticeFermion> wilsonSystem(const GaugeField&, const WilsonParams&,
                                                   Preconditioning);
template LinearSystem<LatticeFermionF> wilsonSystem(const GaugeField&, const WilsonParams&,
                                                    Preconditioning);

}  // namespace latjit
