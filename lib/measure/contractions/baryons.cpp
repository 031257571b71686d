// Baryon two-point functions. They are computed in the Dirac basis, where the projectors of the
// seventeen are diagonal and have one or two entries.
#include <latjit/measure/hadrons.h>
#include <latjit/measure/spin_matrices.h>
#include <latjit/operation.h>

#include <cstdlib>

#include "baryon_terms.h"
#include "block_sums.h"

namespace latjit {

std::vector<detail::BaryonTerm> detail::termsOf(BaryonContraction contraction) {
  using enum BaryonContraction;
  constexpr BaryonFlavour kL = BaryonFlavour::Doubled;
  constexpr BaryonFlavour kH = BaryonFlavour::Single;
  if (contraction == Sigma) return {{kL, kH, kL, 1, 1}};
  if (contraction == Xi) return {{kH, kH, kL, 1, 1}};
  if (contraction == Lambda) return {{kH, kL, kL, 1, 1}, {kL, kL, kH, 0, 1}};
  if (contraction == Lambda0) return {{kH, kL, kL, 1, 0}};
  return {{kL, kH, kL, 2, 2}, {kL, kL, kH, 0, 2}, {kH, kL, kL, 1, 2}};
}

namespace {

struct Baryon {
  detail::BaryonContraction contraction;
  SpinMatrix projector;
  SpinMatrix diquark;
};

/// By baryon_num.
std::vector<Baryon> allBaryons() {
  using enum detail::BaryonContraction;
  const SpinMatrix g3 = spinMatrix(8);
  const SpinMatrix c = chargeConjugation();
  const SpinMatrix cg5 = c * spinMatrix(15);
  const SpinMatrix gm = gammaMinus();
  const SpinMatrix plus = parityProjector(1);
  const SpinMatrix minus = parityProjector(-1);
  const SpinMatrix z = 1 + spinAlongZ();
  const SpinMatrix mixed = plus * z;
  return {
      {Sigma, mixed, cg5},
      {Lambda, mixed, cg5},
      {SigmaStar, mixed, c * gm},
      {Sigma, mixed, cg5 * g3},
      {Lambda, mixed, cg5 * g3},
      {SigmaStar, mixed, c * g3 * gm},
      {Sigma, mixed, cg5 * plus},
      {Lambda, mixed, cg5 * plus},
      {SigmaStar, 4 * mixed, c * gm * plus},
      {Sigma, plus, cg5},
      {Sigma, plus, cg5 * g3},
      {Sigma, plus, cg5 * plus},
      {Lambda0, plus, cg5},
      {Xi, plus, cg5},
      {Lambda0, plus, cg5},
      {Xi, mixed, cg5},
      {Sigma, minus * z, cg5 * minus},
  };
}

/// Replacing each quark q by -G(7) q G(7) is the same as doing so to R and S.
Baryon timeReversed(const Baryon& baryon) {
  const auto reverse = [](const SpinMatrix& m) -> SpinMatrix { return -(Gamma(7) * m * Gamma(7)); };
  return {baryon.contraction, reverse(baryon.projector), reverse(baryon.diquark)};
}

/// V x V^T for the real orthogonal V = (1 + G(7)) / sqrt 2, so that quarks, R and S all change
/// alike.
template <class Matrix>
Matrix inDiracBasis(const Matrix& x) {
  const Gamma g(7);
  return 0.5 * (x + g * x - x * g - g * x * g);
}

std::vector<Correlator> contractBaryons(const std::vector<Baryon>& baryons,
                                        const LatticePropagator& s1, const LatticePropagator& s2,
                                        const MomentumProjector& projector) {
  const Operation operation("baryons");
  const bool equal = &s1 == &s2;
  const LatticePropagator l = inDiracBasis(s1);
  const LatticePropagator h = equal ? l : inDiracBasis(s2);
  const auto quark = [&](BaryonFlavour flavour) -> const LatticePropagator& {
    return equal || flavour == BaryonFlavour::Doubled ? l : h;
  };

  detail::BlockSums sums(static_cast<int>(baryons.size()));
  for (int n = 0; n < std::ssize(baryons); ++n) {
    const auto diquark = detail::entriesOf(inDiracBasis(baryons[n].diquark));
    for (const detail::SpinEntry& r : detail::entriesOf(inDiracBasis(baryons[n].projector))) {
      for (const auto& [a, b, c, x, y] : termsOf(baryons[n].contraction)) {
        for (const detail::SpinEntry& sink : diquark) {
          for (const detail::SpinEntry& source : diquark) {
            const detail::Coefficient weight = r.value * sink.value * source.value;
            // Y is X with the source spins of a and c exchanged.
            const auto add = [&](double factor, int ofA, int ofC) {
              sums.add(n, factor * weight, {quark(a), r.column, ofA},
                       {quark(b), sink.row, source.row}, {quark(c), sink.column, ofC});
            };
            add(x, r.row, source.column);
            add(y, source.column, r.row);
          }
        }
      }
    }
  }
  return sums.correlators(projector);
}

}  // namespace

Correlator baryonCorrelator(const LatticePropagator& l, const LatticePropagator& h,
                            const BaryonOperator& baryon, const MomentumProjector& projector) {
  const Baryon one{detail::contractionOf(baryon), baryon.projector, baryon.diquark};
  return contractBaryons({one}, l, h, projector)[0];
}

std::vector<Correlator> baryonCorrelators(const LatticePropagator& s1, const LatticePropagator& s2,
                                          const MomentumProjector& projector,
                                          const BaryonParams& params) {
  std::vector<Baryon> wanted = allBaryons();
  const std::size_t count = wanted.size();
  const bool averages = params.timeReversal && std::abs(params.timeBoundary) == 1;
  for (std::size_t n = 0; averages && n < count; ++n) wanted.push_back(timeReversed(wanted[n]));
  std::vector<Correlator> baryons = contractBaryons(wanted, s1, s2, projector);

  const int t0 = projector.params().origin[projector.params().decayDirection];
  const double across = params.timeBoundary < 0 ? -1 : 1;
  for (std::size_t n = 0; n < count; ++n) {
    for (std::size_t p = 0; p < baryons[n].size(); ++p) {
      const int extent = static_cast<int>(baryons[n][p].size());
      for (int t = 0; t < extent; ++t) {
        std::complex<double>& value = baryons[n][p][t];
        if (t0 + t >= extent) value *= across;
        if (!averages) continue;
        const std::complex<double> mirrored = baryons[count + n][p][(extent - t) % extent];
        value = 0.5 * (value + (t > t0 ? across : 1) * mirrored);
      }
    }
  }
  baryons.resize(count);
  return baryons;
}

}  // namespace latjit
