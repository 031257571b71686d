// Draw 0 gives the beams, the colour order and one polarisation; draws 1 to m the jets; and the
// next the other polarisations.
#include "event.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace latjit::detail::gluons {
namespace {

using std::numbers::pi;

constexpr double kPicobarnsPerInverseSquareGev = 3.893793721e8;
constexpr int kOrderBits = 24;
/// RAMBO's boost by gamma multiplies rounding errors by gamma^2. Its momenta are independent of
/// that boost, so events with 1 / gamma^2 below this are dropped, and the others weigh more.
constexpr double kLeastInverseSquareBoost = 0.01;

double factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }

double power(double x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }

/// 1 / gamma^2 = z has the density z^(m - 2) sqrt(1 - z) / B(m - 1, 3/2).
double shareOfMildBoosts(int jets) {
  constexpr int kTerms = 10;
  double beta = 2.0 / 3;
  for (int a = 1; a < jets - 1; ++a) beta *= a / (a + 1.5);
  double dropped = 0;
  double binomial = 1;
  for (int k = 0; k < kTerms; ++k) {
    dropped += binomial * power(kLeastInverseSquareBoost, jets - 1 + k) / (jets - 1 + k);
    binomial *= (k - 0.5) / (k + 1);
  }
  return 1 - dropped / beta;
}

/// Jets pass the cuts well above their threshold and at small rapidities, the more so the more
/// there are. These two numbers put events there; 0 and 1 would be flat in 1 / s and in the
/// rapidity.
double hardeningFor(int jets) { return 3 + 10 * (jets - 2); }
double centralSlopeFor(int jets) { return 0.9 / std::sqrt(jets); }

}  // namespace

template <class W>
Event<W>::Event(const ScatteringParams& params, const Whole& low, const Whole& high)
    : params_(params),
      count_(params.gluons - 2),
      low_(low),
      high_(high),
      beams_(drawBeams()),
      mildBoost_(drawJets()) {}

template <class W>
std::array<Whole, 4> Event<W>::draw(int number) {
  const auto counter = joinColors(low_, high_, whole_(number), numberOf<int>(zero));
  const auto words = philoxWords(params_.seed, counter);
  return eachDirection([&](int k) { return peekColor(words, k); });
}

/// In (0, 1], from all bits but the sign.
template <class W>
Number<W> Event<W>::uniform(const Whole& bits) {
  return fma(bits & whole_(std::numeric_limits<int>::max()), real_(0x1p-31), real_(0x1p-32));
}

/// The sum of (-x)^k / (2 k + firstFactorial)!, to W's precision for x up to `reach`.
template <class W>
Number<W> Event<W>::series(const Number<W>& x, double reach, int firstFactorial) {
  const auto size = [&](int k) { return 1 / factorial(2 * k + firstFactorial); };
  int last = 0;
  while (power(reach, last + 1) * size(last + 1) > std::numeric_limits<W>::epsilon() / 4) ++last;
  const Number<W> negative = -x;
  Number<W> sum = real_(size(last));
  for (int k = last - 1; k >= 0; --k) sum = fma(sum, negative, real_(size(k)));
  return sum;
}

/// The angle is bounded, so this costs a tenth of `cos` and `sin`.
template <class W>
typename Event<W>::Pair Event<W>::onCircle(const Whole& bits) {
  const Number<W> angle = fma(uniform(bits), real_(pi), real_(-pi / 2));
  const Number<W> square = angle * angle;
  const Number<W> cosine = series(square, pi * pi / 4, 0);
  return {where(bits < whole_(0), -cosine, cosine), angle * series(square, pi * pi / 4, 1)};
}

template <class W>
typename Event<W>::Beams Event<W>::drawBeams() {
  const std::array<Whole, 4> bits = draw(0);
  const double threshold = power(count_ * params_.cuts.leastPt / params_.energy, 2);  // least x1 x2
  const double hardening = hardeningFor(count_);
  const Number<W> r = uniform(bits[0]);
  const Number<W> squeeze = 1 / fma(1 - r, hardening, 1);
  const Number<W> softness = fma(r * squeeze, 1 - threshold, threshold);
  const Number<W> logTau = log(threshold / softness);

  const double slope = centralSlopeFor(count_);
  const Number<W> reach = smaller(-0.5 * logTau, numberOf<W>(params_.cuts.mostEta));
  const Number<W> t = fma(uniform(bits[1]), 2, -1);
  const Number<W> jacobian = (2 * (1 - threshold) * (1 + hardening)) * squeeze * squeeze * reach *
                             fma(t * t, 3 * (1 - slope), slope);
  const auto kept = keep(softness, logTau, reach * t * fma(t * t, 1 - slope, slope), jacobian);
  return {kept[0], kept[1], kept[2], kept[3]};
}

template <class W>
Vector<W> Event<W>::drawIsotropic(int jet) {
  const std::array<Whole, 4> bits = draw(1 + jet);
  const Number<W> energy = -log(uniform(bits[0]) * uniform(bits[1]));
  const Number<W> cosine = fma(uniform(bits[2]), real_(2), real_(-1));
  const Number<W> transverse = energy * sqrt(fma(-cosine, cosine, real_(1)));
  const Pair azimuth = onCircle(bits[3]);
  return keep(energy, transverse * azimuth[0], transverse * azimuth[1], energy * cosine);
}

/// RAMBO: free massless momenta are boosted to their centre of mass, and scaled.
template <class W>
Truth Event<W>::drawJets() {
  const auto spatial = [](const Vector<W>& a, const Vector<W>& b) {
    return fma(a[3], b[3], fma(a[2], b[2], a[1] * b[1]));
  };
  std::vector<Vector<W>> free{drawIsotropic(0)};
  Vector<W> total = free[0];
  for (int jet = 1; jet < count_; ++jet)
    total = sumOf(total, free.emplace_back(drawIsotropic(jet)));

  const Number<W> inverseMass = 1 / sqrt(fma(total[0], total[0], -spatial(total, total)));
  const Vector<W> u = keep(eachDirection([&](int mu) { return total[mu] * inverseMass; }));
  const auto [scale, damping] = keep(count_ * inverseMass, 1 / (1 + total[0] * inverseMass));
  for (const Vector<W>& q : free) {
    const Number<W> along = spatial(u, q);
    const Number<W> push = fma(along, damping, -q[0]);
    jets_.push_back(jetOf(keep(eachDirection([&, &scale = scale](int mu) {
      return scale * (mu == 0 ? fma(u[0], q[0], -along) : fma(u[mu], push, q[mu]));
    }))));
  }
  return u[0] < 1 / std::sqrt(kLeastInverseSquareBoost);
}

template <class W>
typename Event<W>::Jet Event<W>::jetOf(const Vector<W>& k) const {
  const Number<W> pt = sqrt(fma(k[1], k[1], k[2] * k[2]));
  const Number<W> inverse = 1 / pt;
  const Number<W> size = log((k[0] + fabs(k[3])) * inverse);
  const Number<W> eta = where(k[3] < numberOf<W>(zero), -size, size) + beams_.rapidity;
  const auto kept = keep(pt, eta, k[1] * inverse, k[2] * inverse);
  return {k, kept[0], kept[1], {kept[2], kept[3]}};
}

template <class W>
Truth Event<W>::passes() {
  const Number<W> leastPt = sqrt(beams_.softness);
  const Number<W> mostEta = numberOf<W>(params_.cuts.mostEta);
  const double reach = power(params_.cuts.leastSeparation, 2);
  const Number<W> leastSquare = numberOf<W>(reach);
  Truth passed = mildBoost_;
  for (int i = 0; i < count_; ++i) {
    const Jet& a = jets_[i];
    Truth good = a.pt > leastPt && fabs(a.eta) < mostEta;
    for (int j = 0; j < i; ++j) {
      // d phi^2 > room, in terms of the chord^2 = 2 - 2 cos d phi, which needs no angles. A room
      // below zero gives a bound below zero.
      const Jet& b = jets_[j];
      const Number<W> apart = a.eta - b.eta;
      const Number<W> room = fma(-apart, apart, leastSquare);
      const Number<W> x = a.azimuth[0] - b.azimuth[0];
      const Number<W> y = a.azimuth[1] - b.azimuth[1];
      good = good && fma(x, x, y * y) > (room + room) * series(room, reach, 2);
    }
    passed = LatticeBoolean(passed && good);
  }
  return passed;
}

template <class W>
Number<W> Event<W>::ht() const {
  Number<W> sum = numberOf<W>(zero);
  for (const Jet& jet : jets_) sum = sum + jet.pt;
  return sum * (params_.cuts.leastPt / sqrt(beams_.softness));
}

template <class W>
Number<W> Event<W>::leastSeparation() const {
  const Number<W> turn = numberOf<W>(2 * pi);
  Number<W> least = numberOf<W>(std::numeric_limits<double>::infinity());
  std::vector<Number<W>> angles;
  for (const Jet& jet : jets_) {
    const Number<W> angle = keep(atan2(jet.azimuth[1], jet.azimuth[0]))[0];
    for (std::size_t j = 0; j < angles.size(); ++j) {
      const Number<W> around = fabs(angle - angles[j]);
      const Number<W> phi = smaller(around, turn - around);
      const Number<W> eta = jet.eta - jets_[j].eta;
      least = smaller(least, fma(eta, eta, phi * phi));
    }
    if (!angles.empty()) least = keep(least)[0];
    angles.push_back(angle);
  }
  return sqrt(least);
}

template <class W>
Number<W> Event<W>::logFraction(int sign) const {
  return fma(beams_.logTau, 0.5, sign > 0 ? beams_.rapidity : -beams_.rapidity);
}

/// A random direction across the jet. Twice the mean over it is the sum over helicities.
template <class W>
Vector<W> Event<W>::polarisationOf(const Jet& jet, const Whole& bits) {
  const Pair psi = onCircle(bits);
  const Number<W> polar = psi[0] / jet.momentum[0];
  const Number<W> outward = polar * jet.momentum[3];
  const auto& [cosine, sine] = jet.azimuth;
  return keep(numberOf<W>(zero), fma(outward, cosine, -(psi[1] * sine)),
              fma(outward, sine, psi[1] * cosine), -(polar * jet.pt));
}

template <class W>
Number<W> Event<W>::amplitude() {
  const Number<W> nothing = numberOf<W>(zero);
  const auto acrossBeam = [&](const Whole& bits) {
    const Pair psi = onCircle(bits);
    return keep(nothing, psi[0], psi[1], nothing);
  };
  std::vector<Whole> angles;
  for (int number = count_ + 1; std::ssize(angles) <= count_; ++number) {
    const std::array<Whole, 4> bits = draw(number);
    for (const Whole& word : keep(bits)) angles.push_back(word);
  }
  const Number<W> beamEnergy = numberOf<W>(count_ / 2.0);
  const Leg<W> beam{{-beamEnergy, nothing, nothing, beamEnergy}, acrossBeam(angles[count_])};
  std::vector<Leg<W>> jets;
  jets.reserve(count_);
  for (int i = 0; i < count_; ++i) {
    jets.push_back({jets_[i].momentum, polarisationOf(jets_[i], angles[i])});
  }

  // Jets are alike, so the colour orders differ only in how many lie between the two beams.
  const std::array<Whole, 4> bits = draw(0);
  const LatticeInteger before = ((bits[2] & ((1 << kOrderBits) - 1)) * (count_ + 1)) >> kOrderBits;
  const Vector<W> otherBeam = acrossBeam(bits[3]);
  std::vector<Leg<W>> legs;
  for (int place = 0; place <= count_; ++place) {
    const auto pick = [&](Vector<W> Leg<W>::* part) {
      const Truth early = whole_(place) < before;
      const Truth late = whole_(place) > before;
      return keep(eachDirection([&](int mu) {
        Number<W> word = (beam.*part)[mu];
        if (place < count_) word = where(early, (jets[place].*part)[mu], word);
        return place > 0 ? where(late, (jets[place - 1].*part)[mu], word) : word;
      }));
    };
    legs.push_back({pick(&Leg<W>::momentum), pick(&Leg<W>::polarisation)});
  }
  return amplitudeOf(legs, otherBeam);
}

/// The powers of s in the volume of phase space and in the amplitude cancel, and the softness in
/// the flux cancels that in d ln s.
template <class W>
Number<double> Event<W>::measure() const {
  const int m = count_;
  const double volume = power(pi / 2, m - 1) * power(m * m, m - 2) / power(2 * pi, 3 * m - 4) /
                        (factorial(m - 1) * factorial(m - 2) * factorial(m));
  const double colours = power(Nc / 2.0, m) * (Nc * Nc - 1) * factorial(m + 1);
  const double helicities = power(2, m + 2);
  const double beamStates = power(2 * (Nc * Nc - 1), 2);
  const double flux = 2 * power(m * params_.cuts.leastPt, 2);
  return beams_.jacobian *
         Double(kPicobarnsPerInverseSquareGev * power(4 * pi, m) * volume * colours * helicities /
                (beamStates * flux * shareOfMildBoosts(m)));
}

template class Event<float>;
template class Event<double>;

}  // namespace latjit::detail::gluons
