#include <fmt/format.h>
#include <latjit/fermion/hopping.h>
#include <latjit/fermion/wilson.h>
#include <latjit/gauge/observables.h>

#include <cmath>
#include <memory>
#include <numeric>

#include "clover.h"

namespace latjit {
namespace {

// Below, a `Diagonal` is A or its inverse: a number for Wilson quarks and ChiralBlocks for clover.

template <class Field, class Links, class Diagonal>
LinearSystem<Field> unpreconditioned(const Links& u, const Diagonal& a) {
  const auto apply = [u, a](Field& out, const Field& in, Dagger dagger) {
    out = a * in - 0.5 * wilsonHopping(u, in, dagger);
  };
  return {{apply, all},
          [](const Field& b) { return b; },
          [](const Field& y, const Field& /*b*/) { return y; }};
}

template <class Field, class Links, class Diagonal>
struct SchurComplement {
  /// A_ee^-1 H_eo x
  Field hopToEven(const Field& x, Dagger dagger) const {
    Field result(u[0].geometry(), even);
    result = evenInverse * wilsonHopping(u, x, dagger);
    return result;
  }

  void apply(Field& out, const Field& in, Dagger dagger) const {
    out[odd] = oddDiagonal * in - 0.25 * wilsonHopping(u, hopToEven(in, dagger), dagger);
  }

  /// b_o + H_oe A_ee^-1 b_e / 2
  Field prepare(const Field& b) const {
    Field onEven(u[0].geometry(), even);
    onEven = evenInverse * b;
    Field onOdd(u[0].geometry(), odd);
    onOdd = b + 0.5 * wilsonHopping(u, onEven);
    return onOdd;
  }

  /// x_o = y and x_e = A_ee^-1 (b_e + H_eo y / 2)
  Field reconstruct(const Field& y, const Field& b) const {
    Field x(u[0].geometry());
    x[even] = evenInverse * b + 0.5 * hopToEven(y, Dagger::No);
    x[odd] = y;
    return x;
  }

  Links u;
  Diagonal oddDiagonal;
  Diagonal evenInverse;
};

template <class Field, class Links, class Diagonal>
LinearSystem<Field> evenOdd(const Links& u, const Diagonal& oddDiagonal,
                            const Diagonal& evenInverse) {
  using Schur = SchurComplement<Field, Links, Diagonal>;
  const auto schur = std::make_shared<const Schur>(Schur{u, oddDiagonal, evenInverse});
  return {{std::bind_front(&Schur::apply, schur), odd},
          std::bind_front(&Schur::prepare, schur),
          std::bind_front(&Schur::reconstruct, schur)};
}

void checkEvenExtents(const Geometry& geometry) {
  for (const int extent : geometry.extents()) {
    if (extent % 2 == 0) continue;
    throw Error(
        fmt::format("even-odd preconditioning needs even extents, but the lattice is {}: use the "
                    "unpreconditioned action",
                    fmt::join(geometry.extents(), "x")));
  }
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
  using W = detail::WordOf<detail::typeOf<Field>().word>;
  const bool whole = preconditioning == Preconditioning::None;
  if (!whole) checkEvenExtents(geometryOf(u));
  if (!std::isfinite(params.mass + params.cloverSpatial + params.cloverTemporal)) {
    throw Error(fmt::format("the mass and clover coefficients must be finite, not {}, {} and {}",
                            params.mass, params.cloverSpatial, params.cloverTemporal));
  }
  const std::array<double, Nd> weights = detail::hoppingWeights(params.anisotropy);
  const double diagonal = params.mass + std::accumulate(weights.begin(), weights.end(), 0.0);
  const GaugeField weighted = withBoundary(u, params.boundary, weights);
  multi1d<OLattice<detail::ColorMatrixSite<W>>> links(Nd);
  for (int mu = 0; mu < Nd; ++mu) links[mu] = weighted[mu];

  if (params.cloverSpatial == 0 && params.cloverTemporal == 0) {
    if (whole) return unpreconditioned<Field>(links, diagonal);
    if (diagonal != 0) return evenOdd<Field>(links, diagonal, 1 / diagonal);
    throw Error(
        fmt::format("at the mass {} the diagonal term is singular: use the unpreconditioned action",
                    params.mass));
  }
  using Blocks = detail::ChiralBlocks<W>;
  const detail::CloverTerm clover(withBoundary(u, params.boundary), params, diagonal);
  if (whole) return unpreconditioned<Field>(links, Blocks(clover.on(all), all));
  return evenOdd<Field>(links, Blocks(clover.on(odd), odd), Blocks(clover.inverseOn(even), even));
}

template LinearSystem<LatticeFermion> wilsonSystem(const GaugeField&, const WilsonParams&,
                                                   Preconditioning);
template LinearSystem<LatticeFermionF> wilsonSystem(const GaugeField&, const WilsonParams&,
                                                    Preconditioning);

}  // namespace latjit
