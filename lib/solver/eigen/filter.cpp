#include "filter.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "tridiagonalisation.h"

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

/// With about `count` eigenvalues below the cut.
SpectrumEstimate estimateFrom(const Quadrature& rule, const SliceSpace& space, double count) {
  const std::vector<double>& nodes = rule.nodes;
  const auto size = std::ssize(nodes);
  SpectrumEstimate found{nodes[0], nodes[size - 1], std::numeric_limits<double>::infinity(),
                         kNodesBelowCut};
  // The weight below a node is at least that of the nodes before it.
  const double wanted = count / static_cast<double>(space.dimension());
  const double distinct = 100 * space.epsilon() * (found.highest - found.lowest);
  double weight = 0;
  for (int j = 1; j + 1 < size && weight < 0.5; ++j) {
    weight += rule.weights[j - 1];
    if (weight < wanted ||
        nodes[j] - nodes[j - 1] <= std::sqrt(space.epsilon()) * (nodes[j] - nodes[0]) + distinct)
      continue;
    found.cut = nodes[j] + kCutMargin * std::min(nodes[j] - found.lowest, found.highest - nodes[j]);
    found.nodesBelowCut = j;
    break;
  }
  return found;
}

std::vector<SpectrumEstimate> estimateSpectra(SliceSpace& space, int wanted, double tolerance) {
  // A random vector's weight on n eigenvectors varies by sqrt(n).
  const double count = 1.25 * wanted + 6 * std::sqrt(wanted) + 10;
  Tridiagonalisation probe(space, space.noise(), tolerance);
  std::vector<SpectrumEstimate> estimates(space.slices());
  for (int steps = kFirstProbeSteps;; steps *= 2) {
    probe.extendTo(static_cast<int>(std::min<std::int64_t>(steps, space.dimension())));
    bool settled = true;
    for (int t = 0; t < space.slices(); ++t) {
      const SpectrumEstimate before =
          std::exchange(estimates[t], estimateFrom(probe.quadrature(t), space, count));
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
