// The best R = P / Q of type (n, n) is the one whose error R / f - 1 takes its largest size, with
// alternating signs, at 2n + 2 points. Remez's usual equations for that level are ill-conditioned
// on wide ranges, so here R interpolates f at 2n + 1 nodes, and the nodes move until the peaks
// between them are equal. The variable is t = y + the least shift.
#include "minimax.h"

#include <latjit/error.h>

#include <algorithm>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <cmath>
#include <numbers>
#include <tuple>

namespace latjit::detail {
namespace {

namespace mp = boost::multiprecision;
using Big = mp::number<mp::cpp_bin_float<160>, mp::et_off>;
using Polynomial = std::vector<Big>;  // the constant term first

constexpr int kMaxRounds = 60;
/// Extrema this equal fix the coefficients far beyond double precision.
constexpr double kLevelled = 1e-24;

[[noreturn]] void giveUp(const char* reason) {
  throw Error(std::string(reason) + "; try a lower degree or a wider range");
}

/// The value and the first kCount - 1 derivatives, each over its factorial.
template <int kCount>
std::array<Big, kCount> taylor(const Polynomial& p, const Big& t) {
  std::array<Big, kCount> terms{};
  for (auto c = p.rbegin(); c != p.rend(); ++c) {
    for (int k = kCount - 1; k >= 0; --k) terms[k] = terms[k] * t + (k == 0 ? *c : terms[k - 1]);
  }
  return terms;
}

Big valueOf(const Polynomial& p, const Big& t) { return taylor<1>(p, t)[0]; }

/// By Laguerre's method, which reaches a root from anywhere if all are real. Small ones come first,
/// so dividing them out is stable.
std::vector<Big> realRoots(Polynomial p) {
  std::vector<Big> roots;
  for (int m = static_cast<int>(p.size()) - 1; m > 0; --m) {
    Big t = 0;
    for (int round = 0;; ++round) {
      const auto [value, slope, halfCurve] = taylor<3>(p, t);
      const Big square = (m - 1) * ((m - 1) * slope * slope - 2 * m * value * halfCurve);
      if (square < 0 || round > 10 * kMaxRounds) giveUp("some poles or zeros are not real");
      const Big step = m * value / (slope < 0 ? slope - sqrt(square) : slope + sqrt(square));
      t -= step;
      if (abs(step) <= 1e-45 * abs(t)) break;
    }
    for (int k = m - 1; k > 0; --k) p[k] += t * p[k + 1];
    p.erase(p.begin());
    roots.push_back(t);
  }
  return roots;
}

/// Gaussian elimination with row pivoting. The last column is the right side.
std::vector<Big> solveRows(std::vector<std::vector<Big>> rows) {
  const int size = static_cast<int>(rows.size());
  for (int k = 0; k < size; ++k) {
    std::swap(rows[k], *std::max_element(rows.begin() + k, rows.end(),
                                         [&](auto& a, auto& b) { return abs(a[k]) < abs(b[k]); }));
    if (rows[k][k] == 0) giveUp("the equations are singular");
    for (int i = k + 1; i < size; ++i) {
      const Big factor = rows[i][k] / rows[k][k];
      for (int j = k + 1; j <= size; ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  std::vector<Big> x(size);
  for (int i = size - 1; i >= 0; --i) {
    x[i] = rows[i][size];
    for (int j = i + 1; j < size; ++j) x[i] -= rows[i][j] * x[j];
    x[i] /= rows[i][i];
  }
  return x;
}

/// dn(u)^2 at u = fraction K, for the complementary parameter `ratio`: it falls from 1 to `ratio`.
/// By the arithmetic-geometric mean.
double squaredDn(double fraction, double ratio) {
  std::vector<long double> moduli;
  long double angle = fraction * std::numbers::pi_v<long double> / 2;
  for (long double a = 1, b = std::sqrt(ratio); a - b > 1e-17 * a; angle *= 2) {
    moduli.push_back((a - b) / (a + b));
    std::tie(a, b) = std::pair((a + b) / 2, std::sqrt(a * b));
  }
  for (auto k = moduli.rbegin(); k != moduli.rend(); ++k) {
    angle = (angle + std::asin(*k * std::sin(angle))) / 2;
  }
  return static_cast<double>(std::pow(std::cos(angle), 2) + ratio * std::pow(std::sin(angle), 2));
}

class Leveller {
 public:
  Leveller(std::vector<ShiftedPower> factors, double lower, double upper, int degree)
      : factors_(std::move(factors)),
        origin_(std::ranges::min(factors_, {}, &ShiftedPower::shift).shift),
        degree_(degree),
        lower_(lower),
        upper_(upper) {
    placeNodes();
  }

  RationalApproximation run() {
    for (int round = 0; round < kMaxRounds; ++round) {
      interpolate();
      const std::vector<Extremum> peaks = extrema();
      const auto [least, most] =
          std::ranges::minmax(peaks, {}, [](const Extremum& peak) { return abs(peak.error); });
      if (1 - abs(least.error / most.error) > kLevelled) {
        moveNodes(peaks);
        continue;
      }
      const std::vector<Big> zeros = realRoots(p_);
      const std::vector<Big> poles = realRoots(q_);
      const Big norm = p_.back() / q_.back();
      return {fractions(norm, zeros, poles), fractions(1 / norm, poles, zeros), lower_, upper_,
              static_cast<double>(abs(most.error))};
    }
    giveUp("the error does not level out");
  }

 private:
  struct Extremum {
    Big t;
    Big error;
  };

  Big variable(double y) const { return Big(y) + origin_; }

  /// Roots are taken by Newton's method, which is much faster than exp and log.
  Big target(const Big& t) const {
    Big product = 1;
    for (const auto& [numerator, denominator, shift] : factors_) {
      const Big base = t - origin_ + shift;
      Big root = std::pow(static_cast<double>(base), 1.0 / denominator);
      for (int doubling = 0; doubling < 5; ++doubling) {
        root += (base / pow(root, denominator - 1) - root) / denominator;
      }
      product *= pow(root, numerator);
    }
    return product;
  }

  /// Of R / f. At a node it is the slope of the error.
  Big logarithmicSlope(const Big& t) const {
    const auto [p, pSlope] = taylor<2>(p_, t);
    const auto [q, qSlope] = taylor<2>(q_, t);
    Big slope = (pSlope * q - p * qSlope) / (p * q);
    for (const auto& [numerator, denominator, shift] : factors_) {
      slope -= numerator / (denominator * (t - origin_ + shift));
    }
    return slope;
  }

  /// Zolotarev's nodes, which are exact for the square root and close for any function with the
  /// same cut. If the powers add up to 0, the cut ends at t = -far, and z = t / (1 + t / far) moves
  /// that end to infinity.
  void placeNodes() {
    double power = 0;
    for (const ShiftedPower& factor : factors_)
      power += 1.0 * factor.numerator / factor.denominator;
    const double far = std::ranges::max(factors_, {}, &ShiftedPower::shift).shift - origin_;
    const double bend = std::abs(power) < 1e-12 && far > 0 ? 1 / far : 0;
    const auto mapped = [&](double y) { return 1 / (1 / (y + origin_) + bend); };
    for (int count = 2 * degree_ + 1, k = 0; k < count; ++k) {
      const double z =
          mapped(upper_) * squaredDn(1 - (k + 0.5) / count, mapped(lower_) / mapped(upper_));
      nodes_.emplace_back(1 / (1 / z - bend));
    }
  }

  /// P = f Q at the nodes, with Q(0) = 1.
  void interpolate() {
    std::vector<std::vector<Big>> rows;
    for (const Big& t : nodes_) {
      const Big f = target(t);
      std::vector<Big>& row = rows.emplace_back(1, Big(1));
      for (int k = 1; k <= degree_; ++k) row.push_back(row.back() * t);
      for (int k = 1; k <= degree_; ++k) row.push_back(-f * row[k]);
      row.push_back(f);
    }
    const std::vector<Big> x = solveRows(std::move(rows));
    p_.assign(x.begin(), x.begin() + degree_ + 1);
    q_.assign(x.begin() + degree_, x.end());
    q_[0] = 1;
  }

  /// Where the error turns between a node and `end`, or `end` if it does not. Half the digits of
  /// the place give all those of the value.
  Big turningPoint(Big node, Big end) const {
    const bool rises = logarithmicSlope(node) > 0;
    if ((logarithmicSlope(end) > 0) == rises) return end;
    for (int halving = 0; halving < 48; ++halving) {
      const Big middle = (node + end) / 2;
      ((logarithmicSlope(middle) > 0) == rises ? node : end) = middle;
    }
    return node;
  }

  /// One before each node, and one after the last.
  std::vector<Extremum> extrema() const {
    std::vector<Extremum> peaks;
    for (std::size_t i = 0; i <= nodes_.size(); ++i) {
      const Big t =
          i == 0 ? turningPoint(nodes_[0], variable(lower_))
                 : turningPoint(nodes_[i - 1], i < nodes_.size() ? nodes_[i] : variable(upper_));
      peaks.push_back({t, valueOf(p_, t) / (valueOf(q_, t) * target(t)) - 1});
      if (i > 0 && !(peaks[i].error * peaks[i - 1].error < 0)) {
        giveUp("the error does not alternate");
      }
    }
    return peaks;
  }

  /// One step of Newton's method for equal logarithms of the peaks. To first order the error can
  /// change by W / (f Q^2), for any polynomial W of degree 2n. Its values at the 2n + 2 peaks must
  /// therefore have a divided difference of 0, which fixes the level.
  void moveNodes(const std::vector<Extremum>& peaks) {
    const auto scale = [&](const Big& t) { return target(t) * pow(valueOf(q_, t), 2); };
    std::vector<Big> weights;
    std::vector<double> heights;
    Big weightedHeights = 0;
    Big total = 0;
    for (const Extremum& peak : peaks) {
      Big weight = peak.error * scale(peak.t);
      for (const Extremum& other : peaks) weight /= &other == &peak ? Big(1) : peak.t - other.t;
      const Big ratio = abs(peak.error / peaks[0].error);
      heights.push_back(ratio < 0.5 ? std::log(static_cast<double>(ratio))
                                    : std::log1p(static_cast<double>(ratio - 1)));
      weights.push_back(weight);
      weightedHeights += weight * heights.back();
      total += weight;
    }
    std::vector<double> steps;  // of the nodes' logarithms
    for (const Big& node : nodes_) {
      Big product = 1;
      Big sum = 0;
      for (std::size_t i = 0; i < peaks.size(); ++i) {
        product *= node - peaks[i].t;
        sum += weights[i] * (weightedHeights / total - heights[i]) / (node - peaks[i].t);
      }
      steps.push_back(
          static_cast<double>(-product * sum / (scale(node) * logarithmicSlope(node) * node)));
    }
    const double damping = dampingFor(steps);
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
      nodes_[k] += nodes_[k] * std::expm1(damping * steps[k]);
    }
  }

  /// No gap may shrink by more than half.
  double dampingFor(const std::vector<double>& steps) const {
    double damping = 1;
    for (std::size_t k = 0; k <= nodes_.size(); ++k) {
      const bool last = k == nodes_.size();
      const Big ratio =
          (last ? variable(upper_) : nodes_[k]) / (k == 0 ? variable(lower_) : nodes_[k - 1]);
      const double room = std::log1p(static_cast<double>(ratio - 1)) / 2;
      const double closing = (k == 0 ? 0 : steps[k - 1]) - (last ? 0 : steps[k]);
      if (closing * damping > room) damping = room / closing;
    }
    return damping;
  }

  /// norm prod (t - zero) / prod (t - pole)
  PartialFractions fractions(const Big& norm, const std::vector<Big>& zeros,
                             std::vector<Big> poles) const {
    std::ranges::sort(poles, std::greater());
    PartialFractions result{static_cast<double>(norm)};
    for (int j = 0; j < degree_; ++j) {
      if (poles[j] >= variable(lower_) && poles[j] <= variable(upper_)) {
        giveUp("a pole or zero lies inside the range");
      }
      Big residue = norm;
      for (int i = 0; i < degree_; ++i) {
        residue *= (poles[j] - zeros[i]) / (i == j ? Big(1) : poles[j] - poles[i]);
      }
      result.residues.push_back(static_cast<double>(residue));
      result.poles.push_back(static_cast<double>(origin_ - poles[j]));
    }
    return result;
  }

  std::vector<ShiftedPower> factors_;
  double origin_;
  int degree_;
  double lower_;
  double upper_;
  std::vector<Big> nodes_;
  Polynomial p_;
  Polynomial q_;
};

}  // namespace

RationalApproximation findMinimax(const std::vector<ShiftedPower>& factors, double lower,
                                  double upper, int degree) {
  return Leveller(factors, lower, upper, degree).run();
}

}  // namespace latjit::detail
