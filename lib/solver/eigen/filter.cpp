#include "filter.h"

#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace latjit::detail {
namespace {

constexpr int kFirstProbeSteps = 64;
constexpr int kMostProbeSteps = 1024;
/// The probe grows until so many of its nodes lie below the cut, or that hardly moves.
constexpr int kNodesBelowCut = 8;
constexpr double kSettledCut = 0.8;
/// Of the width of the spectrum: more than the first steps can be wrong by.
constexpr double kTopMargin = 0.03;
constexpr double kCutMargin = 0.1;
/// acosh of p at the lowest eigenvalue. Rounding errors grow with p, and so single precision has
/// less.
constexpr double kGainInDouble = 8;
constexpr double kGainInSingle = 4;
constexpr int kHighestDegree = 501;

struct SpectrumEstimate {
  double lowest;
  double highest;
  double cut;  // infinite if the wanted part is most of the spectrum
  int nodesBelowCut;
};

/// Plain Lanczos from a random vector. Its Ritz values and their weights are a Gauss quadrature of
/// the density of eigenvalues, even after the vectors have lost their orthogonality.
class DensityProbe {
 public:
  DensityProbe(SliceSpace& space, double tolerance)
      : space_(space),
        tolerance_(std::max(tolerance, 1000 * space.epsilon())),
        diagonal_(space.slices()),
        offDiagonal_(space.slices()),
        minusBeta_(space.constant(0)) {
    const Ref start = space.noise();
    PerSlice scale = space.norms(start);
    for (double& length : scale) length = 1 / length;
    last_ = beforeLast_ = space.combine({start}, {scale});
  }

  void extendTo(int steps) {
    for (; steps_ < steps; ++steps_) step();
  }

  /// With about `count` eigenvalues below the cut.
  SpectrumEstimate estimate(int slice, double count) const {
    const auto size = std::ssize(diagonal_[slice]);
    const Eigen::Map<const Eigen::VectorXd> diagonal(diagonal_[slice].data(), size);
    const Eigen::Map<const Eigen::VectorXd> beside(offDiagonal_[slice].data(), size - 1);
    // Eigen's test of convergence expects entries of order one.
    const double scale = std::max(diagonal.cwiseAbs().maxCoeff() + beside.norm(),
                                  std::numeric_limits<double>::min());
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(diagonal / scale, beside / scale);
    const Eigen::VectorXd nodes = scale * solver.eigenvalues();
    SpectrumEstimate found{nodes[0], nodes[size - 1], std::numeric_limits<double>::infinity(),
                           kNodesBelowCut};
    // The weight below a node is at least that of the nodes before it.
    const double wanted = count / static_cast<double>(space_.dimension());
    const double distinct = 100 * space_.epsilon() * (found.highest - found.lowest);
    double weight = 0;
    for (int j = 1; j + 1 < size && weight < 0.5; ++j) {
      weight += std::pow(solver.eigenvectors()(0, j - 1), 2);
      if (weight < wanted ||
          nodes[j] - nodes[j - 1] <= std::sqrt(space_.epsilon()) * (nodes[j] - nodes[0]) + distinct)
        continue;
      found.cut =
          nodes[j] + kCutMargin * std::min(nodes[j] - found.lowest, found.highest - nodes[j]);
      found.nodesBelowCut = j;
      break;
    }
    return found;
  }

 private:
  void step() {
    const PerSlice ones = space_.constant(1);
    Ref next =
        space_.step(space_.recurrence(ones, space_.constant(0), minusBeta_), last_, beforeLast_);
    const SliceMatrices overlaps = space_.overlaps({last_, next}, next);
    PerSlice factor(space_.slices());
    for (int t = 0; t < space_.slices(); ++t) factor[t] = -overlaps(t, 0, 0).real();
    next = space_.combine({next, last_}, {ones, factor});

    const PerSlice beta = space_.norms(next);
    for (int t = 0; t < space_.slices(); ++t) {
      const double size = std::sqrt(overlaps(t, 1, 0).real()) - minusBeta_[t];
      if (steps_ == 0) checkHermitian(overlaps(t, 0, 0), size);
      if (steps_ == 0 || minusBeta_[t] != 0) {
        diagonal_[t].push_back(overlaps(t, 0, 0).real());
        offDiagonal_[t].push_back(beta[t]);
      }
      const bool exhausted = beta[t] <= 100 * space_.epsilon() * size;
      minusBeta_[t] = exhausted ? 0 : -beta[t];
      factor[t] = exhausted ? 0 : 1 / beta[t];
    }
    beforeLast_ = std::exchange(last_, space_.combine({next}, {factor}));
  }

  void checkHermitian(std::complex<double> expectation, double size) const {
    if (std::abs(expectation.imag()) <= tolerance_ * size) return;
    throw Error(fmt::format(
        "the eigensolver needs a Hermitian operator, but found <v, A v> = {:.6g} {:+.6g} "
        "i: give it N^dagger N, and name a direction only if no term couples its slices",
        expectation.real(), expectation.imag()));
  }

  SliceSpace& space_;
  double tolerance_;
  int steps_ = 0;
  std::vector<std::vector<double>> diagonal_;  // by slice
  std::vector<std::vector<double>> offDiagonal_;
  PerSlice minusBeta_;
  Ref last_;
  Ref beforeLast_;
};

std::vector<SpectrumEstimate> estimateSpectra(SliceSpace& space, int wanted, double tolerance) {
  // A random vector's weight on n eigenvectors varies by sqrt(n).
  const double count = 1.25 * wanted + 6 * std::sqrt(wanted) + 10;
  DensityProbe probe(space, tolerance);
  std::vector<SpectrumEstimate> estimates(space.slices());
  for (int steps = kFirstProbeSteps;; steps *= 2) {
    probe.extendTo(static_cast<int>(std::min<std::int64_t>(steps, space.dimension())));
    bool settled = true;
    for (int t = 0; t < space.slices(); ++t) {
      const SpectrumEstimate before = std::exchange(estimates[t], probe.estimate(t, count));
      const SpectrumEstimate& now = estimates[t];
      settled &= now.nodesBelowCut >= kNodesBelowCut ||
                 (steps > kFirstProbeSteps &&
                  now.cut - now.lowest > kSettledCut * (before.cut - now.lowest));
    }
    if (settled || steps >= std::min<std::int64_t>(kMostProbeSteps, space.dimension())) {
      return estimates;
    }
  }
}

}  // namespace

ChebyshevFilter::ChebyshevFilter(SliceSpace& space, int wanted, double tolerance) : space_(space) {
  const double gain =
      space.epsilon() > std::numeric_limits<double>::epsilon() ? kGainInSingle : kGainInDouble;
  double degree = kHighestDegree;
  for (const SpectrumEstimate& spectrum : estimateSpectra(space, wanted, tolerance)) {
    const double top = spectrum.highest + kTopMargin * (spectrum.highest - spectrum.lowest);
    const double radius = std::max(std::abs(spectrum.lowest), std::abs(spectrum.highest));
    radius_.push_back(radius > 0 ? radius : 1);
    centre_.push_back((top + spectrum.cut) / 2);
    halfWidth_.push_back((top - spectrum.cut) / 2);
    const double lowest = (centre_.back() - spectrum.lowest) / halfWidth_.back();
    degree = std::min(degree, spectrum.cut < top ? gain / std::acosh(lowest) : 1);
  }
  degree_ = static_cast<int>(degree) | 1;
  if (degree_ == 1) {
    centre_ = space.constant(0);
    halfWidth_ = radius_;
  }
  const auto recurrence = [&](double scale, double ofEarlier) {
    PerSlice a, b;
    for (int t = 0; t < space.slices(); ++t) {
      a.push_back(-scale / halfWidth_[t]);
      b.push_back(scale * centre_[t] / halfWidth_[t]);
    }
    return space.recurrence(a, b, space.constant(ofEarlier));
  };
  first_ = recurrence(1, 0);
  later_ = recurrence(2, -1);
}

Ref ChebyshevFilter::apply(const Ref& x) const {
  Ref earlier = x;
  Ref last = space_.step(*first_, x, x);
  for (int n = 1; n < degree_; ++n)
    earlier = std::exchange(last, space_.step(*later_, last, earlier));
  return last;
}

double ChebyshevFilter::cut(int slice) const {
  return degree_ == 1 ? std::numeric_limits<double>::infinity()
                      : centre_[slice] - halfWidth_[slice];
}

}  // namespace latjit::detail
