// With g_j the j-th derivative of M^-1 xi in mu, and C(n, k) the binomial coefficient,
//
//   g_0 = M^-1 xi                     g_n = -M^-1 sum_k C(n, k) M_k g_(n-k)
//   d_n = sum_k C(n-1, k-1) xi^dagger M_k g_(n-k)                              k = 1 ... n
//
// The mean of d_n over sources is D_n, so n solves give all orders through n.
#include <fmt/format.h>
#include <latjit/operation.h>

#include "../combinatorics.h"
#include "inverse.h"

namespace latjit {
namespace {

using detail::VectorBatch;

/// The terms of xi^dagger M^-1 xi and of d_1 ... d_order at each site, less the part that is noise.
std::vector<Batch<LatticeReal>> traceDensities(const StaggeredHopping<>& d,
                                               const detail::BatchInverse& inverse,
                                               const VectorBatch& xi, int order) {
  std::vector<VectorBatch> g{inverse(xi)};
  std::vector<Batch<LatticeReal>> densities;
  densities.reserve(order + 1);
  densities.emplace_back(xi.size()) = localInnerProductReal(xi, g[0]);
  for (int n = 1; n <= order; ++n) {
    Batch<LatticeReal>& density = densities.emplace_back(xi.size());
    VectorBatch source(xi.size());
    const Complex phase = n % 2 == 0 ? Complex(1) : timesMinusI(Complex(1));
    for (int k = 1; k <= n; ++k) {
      const Operation operation("derivative operator");
      VectorBatch hop(xi.size());
      hop = d.derivative(k, g[n - k]);
      source -= detail::binomial(n, k) * hop;
      density += real(detail::binomial(n - 1, k - 1) * phase * localInnerProduct(xi, hop));
    }
    if (n < order) g.push_back(inverse(source));
  }
  return densities;
}

}  // namespace

TraceEstimator traceEstimator(const GaugeField& u, const ThermoParams& params,
                              const ThermoSolving& solving) {
  checkParams(params);
  const StaggeredHopping<> d = staggeredHopping(
      u, {params.hisq ? StaggeredAction::Hisq : StaggeredAction::Naive, params.naikEpsilon});
  std::vector masses{params.masses[0]};
  if (params.masses[1] != params.masses[0]) masses.push_back(params.masses[1]);

  return [d, order = params.order,
          inverses = detail::staggeredInverses(d, masses, params.tolerance, solving)](
             const VectorBatch& xi) {
    std::vector<std::vector<Batch<LatticeReal>>> densities;
    densities.reserve(inverses.size());
    for (const detail::BatchInverse& inverse : inverses)
      densities.push_back(traceDensities(d, inverse, xi, order));

    std::vector<std::vector<Pending<multi1d<Double>>>> sums(densities.size());
    fuse([&] {  // one copy to the host for all orders, flavours and vectors
      for (std::size_t f = 0; f < densities.size(); ++f)
        for (const auto& density : densities[f]) sums[f].push_back(later::sumEach(density));
    });

    std::vector<TraceEstimate> estimates(xi.size());
    for (int f = 0; f < 2; ++f) {
      for (const auto& pending : f == 0 ? sums.front() : sums.back()) {
        const multi1d<Double> sum = pending.get();
        for (int i = 0; i < xi.size(); ++i) {
          if (!std::isfinite(toDouble(sum[i])))
            throw Error("a trace is not finite; check the links and the masses");
          estimates[i][f].push_back(toDouble(sum[i]));
        }
      }
    }
    return estimates;
  };
}

std::vector<double> goldstonePion(const StaggeredHopping<>& d, double mass,
                                  const std::array<int, 4>& source) {
  checkParams({.masses = {mass, mass}});
  const std::vector<int> extents = d.geometry().extents();
  multi1d<int> site(Nd);
  for (int mu = 0; mu < Nd; ++mu) {
    site[mu] = source[mu];
    if (source[mu] < 0 || source[mu] >= extents[mu]) {
      throw Error(fmt::format("the source {} is outside the lattice {}; count from 0",
                              fmt::join(source, " "), fmt::join(extents, "x")));
    }
  }
  VectorBatch points(Nc);
  for (int colour = 0; colour < Nc; ++colour) {
    ColorVector unit;
    pokeColor(unit, Complex(1), colour);
    points[colour] = LatticeColorVector(d.geometry());
    pokeSite(points[colour], unit, site);
  }
  constexpr double kTolerance = 1e-13;
  const VectorBatch g =
      detail::staggeredInverses(d, {mass}, kTolerance, {.mixedPrecision = false})[0](points);
  const multi1d<Double> slices = sumMulti(localNorm2(g[0]) + localNorm2(g[1]) + localNorm2(g[2]),
                                          slicesAlong(3, d.geometry()));
  std::vector<double> correlator(extents[3]);
  for (int t = 0; t < extents[3]; ++t)
    correlator[t] = toDouble(slices[(source[3] + t) % extents[3]]);
  return correlator;
}

}  // namespace latjit
