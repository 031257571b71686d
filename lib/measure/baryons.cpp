// The seventeen baryons. For a projector R, a diquark matrix S and quarks a, b and c:
//
//   Q = quarkContract13(b S, S c) = S^T quarkContract13(b, S c)
//   X(a; b, c) = tr_colour[tr_spin(R a) tr_spin Q]        Y(a; b, c) = tr[R a Q]
//
// Each diquark is made once and serves every baryon that needs it. Two temporary propagators are
// alive at a time, and all baryons share three kernels.
#include <latjit/measure/hadrons.h>

#include <cstdlib>
#include <optional>

namespace latjit {
namespace {

/// The doubled flavour and the other.
enum Flavour { kL, kH };

/// x X(a; b, c) + y Y(a; b, c)
struct Term {
  Flavour a, b, c;
  double x, y;
};

struct Baryon {
  int number;
  std::vector<Term> terms;
  SpinMatrix projector;
  double factor = 1;
};

/// The baryons that have one diquark matrix.
struct Family {
  SpinMatrix diquark;
  std::vector<Baryon> baryons;
};

constexpr int kBaryons = 17;

SpinMatrix gammaMatrix(int n) { return Gamma(n) * SpinMatrix(1); }

std::vector<Family> allFamilies() {
  const std::vector<Term> sigma{{kL, kH, kL, 1, 1}};
  const std::vector<Term> xi{{kH, kH, kL, 1, 1}};
  const std::vector<Term> lambda{{kH, kL, kL, 1, 1}, {kL, kL, kH, 0, 1}};
  const std::vector<Term> lambda0{{kH, kL, kL, 1, 0}};
  const std::vector<Term> sigmaStar{{kL, kH, kL, 2, 2}, {kL, kL, kH, 0, 2}, {kH, kL, kL, 1, 2}};

  const SpinMatrix g3 = gammaMatrix(8);
  const SpinMatrix c = gammaMatrix(10);
  const SpinMatrix cg5 = c * gammaMatrix(15);
  const SpinMatrix gm = 0.5 * (gammaMatrix(2) + timesI(gammaMatrix(1)));
  const SpinMatrix plus = 0.5 * (1 + g3);
  const SpinMatrix minus = 0.5 * (1 - g3);
  const SpinMatrix z = 1 - timesI(gammaMatrix(3));
  const SpinMatrix mixed = plus * z;
  return {
      {cg5,
       {{0, sigma, mixed},
        {1, lambda, mixed},
        {9, sigma, plus},
        {12, lambda0, plus},
        {13, xi, plus},
        {14, lambda0, plus},
        {15, xi, mixed}}},
      {c * gm, {{2, sigmaStar, mixed}}},
      {cg5 * g3, {{3, sigma, mixed}, {4, lambda, mixed}, {10, sigma, plus}}},
      {c * g3 * gm, {{5, sigmaStar, mixed}}},
      {cg5 * plus, {{6, sigma, mixed}, {7, lambda, mixed}, {11, sigma, plus}}},
      {c * gm * plus, {{8, sigmaStar, mixed, 4}}},
      {cg5 * minus, {{16, sigma, minus * z}}},
  };
}

/// Replacing each quark q by -G(7) q G(7) is the same as doing so to R and S.
std::vector<Family> timeReversed(std::vector<Family> families) {
  const auto reverse = [](SpinMatrix& m) { m = -(Gamma(7) * m * Gamma(7)); };
  for (Family& family : families) {
    reverse(family.diquark);
    for (Baryon& baryon : family.baryons) reverse(baryon.projector);
  }
  return families;
}

class Contractor {
 public:
  Contractor(const LatticePropagator& s1, const LatticePropagator& s2)
      : quarks_{&s1, &s2}, other_(&s1 == &s2 ? kL : kH) {}

  /// The site function of each of the family's baryons.
  std::vector<LatticeComplex> contract(const Family& family) const {
    std::vector<LatticeComplex> sums(family.baryons.size());
    for (const Flavour c : {kL, kH}) {
      std::optional<LatticePropagator> right;
      for (const Flavour b : {kL, kH}) {
        const std::vector<Use> uses = usesOf(family, b, c);
        if (uses.empty()) continue;
        if (!right) right.emplace(family.diquark * *quarks_[c]);
        const LatticePropagator diquark = quarkContract13(*quarks_[b], *right);
        const auto q = transposeSpin(family.diquark) * diquark;
        for (const auto& [index, a, x, y] : uses) {
          const auto ra = family.baryons[index].projector * *quarks_[a];
          sums[index] += x * trace(traceSpin(ra) * traceSpin(q)) + y * trace(ra * q);
        }
      }
    }
    return sums;
  }

 private:
  /// What one baryon of a family takes from a diquark.
  struct Use {
    std::size_t index;
    Flavour a;
    double x, y;
  };

  /// With one propagator for both flavours, all of a baryon's terms merge.
  Flavour actual(Flavour flavour) const { return flavour == kL ? kL : other_; }

  std::vector<Use> usesOf(const Family& family, Flavour b, Flavour c) const {
    std::vector<Use> uses;
    for (std::size_t index = 0; index < family.baryons.size(); ++index) {
      const Baryon& baryon = family.baryons[index];
      for (const Flavour a : {kL, kH}) {
        Use use{index, a, 0, 0};
        for (const Term& term : baryon.terms) {
          if (actual(term.a) != a || actual(term.b) != b || actual(term.c) != c) continue;
          use.x += baryon.factor * term.x;
          use.y += baryon.factor * term.y;
        }
        if (use.x != 0 || use.y != 0) uses.push_back(use);
      }
    }
    return uses;
  }

  std::array<const LatticePropagator*, 2> quarks_;
  Flavour other_;
};

std::vector<Correlator> correlatorsOf(const std::vector<Family>& families,
                                      const Contractor& contractor,
                                      const MomentumProjector& projector) {
  std::vector<Correlator> correlators(kBaryons);
  for (const Family& family : families) {
    const std::vector<LatticeComplex> sums = contractor.contract(family);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      correlators[family.baryons[i].number] = projector.project(sums[i]);
    }
  }
  return correlators;
}

}  // namespace

std::vector<Correlator> baryonCorrelators(const LatticePropagator& s1, const LatticePropagator& s2,
                                          const MomentumProjector& projector,
                                          const BaryonParams& params) {
  const Contractor contractor(s1, s2);
  std::vector<Correlator> baryons = correlatorsOf(allFamilies(), contractor, projector);
  const bool averages = params.timeReversal && std::abs(params.timeBoundary) == 1;
  std::vector<Correlator> reversed;
  if (averages) reversed = correlatorsOf(timeReversed(allFamilies()), contractor, projector);

  const int t0 = projector.params().origin[projector.params().decayDirection];
  const double across = params.timeBoundary < 0 ? -1 : 1;
  for (int n = 0; n < kBaryons; ++n) {
    for (std::size_t p = 0; p < baryons[n].size(); ++p) {
      const int extent = static_cast<int>(baryons[n][p].size());
      for (int t = 0; t < extent; ++t) {
        std::complex<double>& value = baryons[n][p][t];
        if (t0 + t >= extent) value *= across;
        if (!averages) continue;
        value = 0.5 * (value + (t > t0 ? across : 1) * reversed[n][p][(extent - t) % extent]);
      }
    }
  }
  return baryons;
}

}  // namespace latjit
