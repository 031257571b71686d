// The best R = P / Q of type (n, n) is the one whose error R / f - 1 takes its largest size, with
// alternating signs, at 2n + 2 points. Each round levels the error on such a reference, and then
// moves the reference to the error's extrema. The variable is t = y + the least shift.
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

Big logarithmicSlope(const Polynomial& p, const Big& t) {
  const auto [value, slope] = taylor<2>(p, t);
  return slope / value;
}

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

class Exchange {
 public:
  Exchange(std::vector<ShiftedPower> factors, double lower, double upper, int degree)
      : factors_(std::move(factors)),
        origin_(std::ranges::min(factors_, {}, &ShiftedPower::shift).shift),
        degree_(degree),
        lower_(lower),
        upper_(upper) {
    start();
  }

  RationalApproximation run() {
    for (int round = 0;; ++round) {
      if (round == kMaxRounds) giveUp("the error does not level out");
      level();
      if (moveReference() < kLevelled) break;
    }
    const std::vector<Big> zeros = realRoots(p_);
    const std::vector<Big> poles = realRoots(q_);
    const Big norm = p_.back() / q_.back();
    return {fractions(norm, zeros, poles), fractions(1 / norm, poles, zeros), lower_, upper_,
            static_cast<double>(abs(level_))};
  }

 private:
  struct Extremum {
    double y;
    Big error;
  };

  Big variable(double y) const { return Big(y) + origin_; }

  /// Roots are taken by Newton's method, which is much faster than exp and log.
  Big target(double y) const {
    Big product = 1;
    for (const auto& [numerator, denominator, shift] : factors_) {
      const Big base = Big(y) + shift;
      Big root = std::pow(y + shift, 1.0 / denominator);
      for (int doubling = 0; doubling < 5; ++doubling) {
        root += (base / pow(root, denominator - 1) - root) / denominator;
      }
      product *= pow(root, numerator);
    }
    return product;
  }

  Big error(double y) const {
    return valueOf(p_, variable(y)) / (valueOf(q_, variable(y)) * target(y)) - 1;
  }

  bool errorRises(double y) const {
    Big slope = logarithmicSlope(p_, variable(y)) - logarithmicSlope(q_, variable(y));
    for (const auto& [numerator, denominator, shift] : factors_) {
      slope -= numerator / (denominator * (Big(y) + shift));
    }
    return slope > 0;
  }

  /// Zolotarev's extrema, which are exact for the square root and close for any function with the
  /// same cut. If the powers add up to 0, the cut ends at t = -far, and z = t / (1 + t / far) moves
  /// that end to infinity. Q starts with its zeros at the mirror images of half of those points.
  void start() {
    double power = 0;
    for (const ShiftedPower& factor : factors_)
      power += 1.0 * factor.numerator / factor.denominator;
    const double far = std::ranges::max(factors_, {}, &ShiftedPower::shift).shift - origin_;
    const double bend = std::abs(power) < 1e-12 && far > 0 ? 1 / far : 0;
    const auto mapped = [&](double y) { return 1 / (1 / (y + origin_) + bend); };
    q_ = {1};
    reference_ = {lower_};
    for (int gaps = 2 * degree_ + 1, i = 1; i < gaps; ++i) {
      const double z =
          mapped(upper_) * squaredDn(1 - 1.0 * i / gaps, mapped(lower_) / mapped(upper_));
      reference_.push_back(1 / (1 / z - bend) - origin_);
      if (i % 2 != 0) continue;
      q_.emplace_back(0);
      for (int k = i / 2; k > 0; --k) q_[k] += q_[k - 1] * (1 / z + bend);
    }
    reference_.push_back(upper_);
  }

  /// One step of Newton's method for P = f Q (1 +- E) on the reference, with Q(0) = 1.
  void level() {
    std::vector<std::vector<Big>> rows;
    int sign = 1;
    for (const double y : reference_) {
      const Big t = variable(y);
      const Big f = target(y);
      const Big aim = f * (1 + sign * level_);
      std::vector<Big>& row = rows.emplace_back(1, Big(1));
      for (int k = 1; k <= degree_; ++k) row.push_back(row.back() * t);
      for (int k = 1; k <= degree_; ++k) row.push_back(-aim * row[k]);
      row.push_back(-sign * f * valueOf(q_, t));
      row.push_back(aim);
      sign = -sign;
    }
    const std::vector<Big> x = solveRows(std::move(rows));
    p_.assign(x.begin(), x.begin() + degree_ + 1);
    std::copy(x.begin() + degree_ + 1, x.end() - 1, q_.begin() + 1);
    level_ += x.back();
  }

  /// The ends of the range, and where the error turns between them.
  std::vector<double> turningPoints() const {
    constexpr int kSamples = 6;  // between two points of the reference
    std::vector<double> points{lower_};
    double last = lower_;
    bool rises = errorRises(last);
    for (std::size_t i = 1; i <= reference_.size(); ++i) {
      const double from = last + origin_;
      const double end = i < reference_.size() ? reference_[i] : upper_;
      for (int k = 1; k <= kSamples && last < end; ++k) {
        const double y =
            k == kSamples ? end
                          : from * std::pow((end + origin_) / from, 1.0 * k / kSamples) - origin_;
        if (errorRises(y) != rises) {
          points.push_back(bisect(last, y, rises));
          rises = !rises;
        }
        last = y;
      }
    }
    points.push_back(upper_);
    return points;
  }

  double bisect(double low, double high, bool risesAtLow) const {
    for (double y = (low + high) / 2; low < y && y < high; y = (low + high) / 2) {
      (errorRises(y) == risesAtLow ? low : high) = y;
    }
    return low;
  }

  /// Keeps the largest extrema of alternating sign. Returns how much their sizes differ,
  /// relatively.
  double moveReference() {
    std::vector<Extremum> kept;
    for (const double y : turningPoints()) {
      const Extremum next{y, error(y)};
      if (kept.empty() || (kept.back().error < 0) != (next.error < 0)) {
        kept.push_back(next);
      } else if (abs(next.error) > abs(kept.back().error)) {
        kept.back() = next;
      }
    }
    if (kept.size() < reference_.size()) giveUp("the error does not alternate");
    while (kept.size() > reference_.size()) {
      kept.erase(abs(kept.front().error) < abs(kept.back().error) ? kept.begin() : kept.end() - 1);
    }
    std::ranges::transform(kept, reference_.begin(), &Extremum::y);
    level_ = kept.front().error < 0 ? -abs(level_) : abs(level_);
    const auto [least, most] =
        std::ranges::minmax(kept, {}, [](const Extremum& at) { return abs(at.error); });
    return static_cast<double>(1 - abs(least.error / most.error));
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
  std::vector<double> reference_;  // values of y
  Polynomial p_;
  Polynomial q_;
  Big level_ = 0;  // the error at the first point of the reference
};

}  // namespace

RationalApproximation findMinimax(const std::vector<ShiftedPower>& factors, double lower,
                                  double upper, int degree) {
  return Exchange(factors, lower, upper, degree).run();
}

}  // namespace latjit::detail
