// Thick-restart Lanczos for the highest eigenvalues of p(A), with full reorthogonalisation. All
// slices take the same steps, each with coefficients of its own.
//
// A Krylov space holds only one vector of a degenerate eigenspace. So whenever the wanted pairs
// have converged, the search starts afresh from a random vector orthogonal to them. It ends when
// such a search has settled on a value that would not displace any.
#include <fmt/format.h>
#include <latjit/detail/device_graph.h>
#include <latjit/detail/threads.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "filter.h"

namespace latjit::detail {
namespace {

constexpr int kLeastSpareVectors = 32;
constexpr int kFewestSpareVectors = 4;
constexpr int kLargestBasis = 8192;
constexpr int kMostPasses = 10;
/// The first unwanted Ritz vector holds at most this much of any wanted eigenvector that was
/// missed, although the search favours those. The chance of a miss is its square.
constexpr double kMissedShare = 1e-4;
/// Smaller dense problems are not worth waking threads for.
constexpr int kLeastThreadedBasis = 64;

void checkEigenParams(const EigenParams& params, std::int64_t dimension) {
  if (params.count < 1 || params.count > std::min<std::int64_t>(dimension, kLargestBasis / 2)) {
    throw Error(
        fmt::format("{} eigenvectors were asked for in a space of dimension {}: ask for 1 to {}",
                    params.count, dimension, std::min<std::int64_t>(dimension, kLargestBasis / 2)));
  }
  if (!(params.tolerance > 0 && params.tolerance < 1) || params.maxRestarts < 0) {
    throw Error(
        fmt::format("the eigensolver was given the tolerance {} and {} restarts: give a tolerance "
                    "between 0 and 1, and no negative count",
                    params.tolerance, params.maxRestarts));
  }
  const auto least = std::min<std::int64_t>(params.count + kFewestSpareVectors, dimension);
  if (params.basisSize != 0 && (params.basisSize < least || params.basisSize > kLargestBasis)) {
    throw Error(fmt::format("a basis of {} was given for {} eigenvectors: give {} to {}",
                            params.basisSize, params.count, least, kLargestBasis));
  }
}

int basisSizeFor(const EigenParams& params, std::int64_t dimension) {
  const int usual = params.count + std::max(params.count, kLeastSpareVectors);
  return static_cast<int>(
      std::min<std::int64_t>(params.basisSize != 0 ? params.basisSize : usual, dimension));
}

/// The dense side of one slice.
struct Projection {
  Eigen::MatrixXd matrix;  // p(A) in the basis, lower triangle; a last row for the next vector
  Eigen::VectorXd values;  // Ritz values, falling
  Eigen::MatrixXd vectors;
  Eigen::VectorXd couplings;  // of the Ritz vectors to the next vector: their residuals
  Eigen::VectorXd accepted;   // the values at the last fresh start

  void diagonalise() {
    const auto size = matrix.cols();
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix.topRows(size));
    values = solver.eigenvalues().reverse();
    vectors = solver.eigenvectors().rowwise().reverse();
    couplings = matrix(size, size - 1) * vectors.row(size - 1).transpose();
  }
};

class Lanczos {
 public:
  Lanczos(SliceSpace& space, const ChebyshevFilter& filter, const EigenParams& params)
      : space_(space),
        filter_(filter),
        params_(params),
        size_(basisSizeFor(params, space.dimension())),
        slices_(space.slices()) {
    for (Projection& slice : slices_) slice.matrix.setZero(size_ + 1, size_);
  }

  std::vector<Ref> run() {
    const int count = params_.count;
    append(space_.noise(), 0);
    for (;; ++restarts) {
      extend();
      forEachInThreads(slices_.size(), size_ >= kLeastThreadedBasis,
                       [&](std::size_t t) { slices_[t].diagonalise(); });

      if (size_ == space_.dimension()) return ritzVectors(count);
      const bool converged =
          onAllSlices([&](const Projection& p) { return convergedIn(p) == count; });
      const bool same = converged && onAllSlices([&](const Projection& p) { return unchanged(p); });
      if (same && onAllSlices([&](const Projection& p) { return nothingMissed(p); })) {
        return ritzVectors(count);
      }
      if (restarts == params_.maxRestarts) failToConverge();
      if (converged && !same) {
        startAfresh();
      } else {
        restartThickly(count + 1 + (size_ - count - 1) / 3);
      }
    }
  }

  int restarts = 0;

 private:
  struct Coefficients {
    PerSlice alongLast;  // of the old basis
    PerSlice alongNew;   // 0 where nothing was left, and a random vector took its place
  };

  template <class Test>
  bool onAllSlices(const Test& test) const {
    return std::ranges::all_of(slices_, test);
  }

  /// With room for the residuals of all the accepted vectors to add up in a later one.
  double allowedResidual(const Projection& slice, int i) const {
    const double share = 0.2 / std::sqrt(params_.count);
    return std::max(share * params_.tolerance * filter_.residualScale(slice.values[i]),
                    std::numeric_limits<double>::epsilon() * slice.values.cwiseAbs().maxCoeff());
  }

  int convergedIn(const Projection& slice) const {
    int i = 0;
    while (i < params_.count && std::abs(slice.couplings[i]) <= allowedResidual(slice, i)) ++i;
    return i;
  }

  bool unchanged(const Projection& slice) const {
    if (slice.accepted.size() == 0) return false;
    const double rounding = 100 * space_.epsilon() * slice.values.cwiseAbs().maxCoeff();
    for (int i = 0; i < params_.count; ++i) {
      if (slice.values[i] - slice.accepted[i] > allowedResidual(slice, i) + rounding) return false;
    }
    return true;
  }

  bool nothingMissed(const Projection& slice) const {
    const int next = params_.count;
    const double gap = slice.values[next - 1] - slice.values[next];
    return std::abs(slice.couplings[next]) <=
           std::max(kMissedShare * gap, allowedResidual(slice, next));
  }

  [[noreturn]] void failToConverge() const {
    int fewest = params_.count;
    for (const Projection& slice : slices_) fewest = std::min(fewest, convergedIn(slice));
    throw Error(fmt::format(
        "the eigensolver did not finish in {} restarts and {} applications of the operator: {} of "
        "{} vectors have converged{}; allow more restarts, a larger basis or a larger tolerance",
        restarts, space_.applications(), fewest, params_.count,
        fewest == params_.count ? ", but lower ones may be missing" : ""));
  }

  void extend() {
    const int first = static_cast<int>(basis_.size()) - 1;
    for (int j = first; j < size_; ++j) {
      const Coefficients found = append(filter_.apply(basis_[j]), j == first ? 0 : j - 1);
      for (int t = 0; t < space_.slices(); ++t) {
        slices_[t].matrix(j, j) = found.alongLast[t];
        slices_[t].matrix(j + 1, j) = found.alongNew[t];
      }
    }
  }

  /// Orthonormalises x, first against the vectors from `nearest` on, which hold nearly all of its
  /// overlap, and then against all until a pass takes away less than half.
  Coefficients append(Ref x, int nearest) {
    const int slices = space_.slices();
    Coefficients found{space_.constant(0), space_.constant(1)};
    PerSlice negligible(slices);
    for (int pass = 0; pass < kMostPasses; ++pass, nearest = 0) {
      std::vector<Ref> parts(basis_.begin() + nearest, basis_.end());
      const int others = static_cast<int>(parts.size());
      parts.push_back(x);
      SliceMatrices column = space_.overlaps(parts, x);
      PerSlice lost(slices);
      bool finished = nearest == 0;
      for (int t = 0; t < slices; ++t) {
        const double before = column(t, others, 0).real();
        double after = before;
        for (int i = 0; i < others; ++i) after -= std::norm(column(t, i, 0));
        if (others > 0) found.alongLast[t] += found.alongNew[t] * column(t, others - 1, 0).real();
        if (pass == 0) negligible[t] = 8 * space_.epsilon() * std::sqrt(before);

        const bool settled = after > before / 2;
        lost[t] = before == 0 || (found.alongNew[t] != 0 &&
                                  found.alongNew[t] * std::sqrt(before) <= negligible[t])
                      ? 1
                      : 0;
        const double length = settled ? std::sqrt(after) : 1;
        const double scale = lost[t] != 0 ? 0 : 1 / length;
        found.alongNew[t] *= lost[t] != 0 ? 0 : length;
        for (int i = 0; i < others; ++i) column(t, i, 0) *= -scale;
        column(t, others, 0) = scale;
        finished &= settled && lost[t] == 0;
      }
      if (std::ssize(basis_) == space_.dimension()) return {found.alongLast, space_.constant(0)};
      x = space_.combine(parts, column)[0];
      if (std::ranges::max(lost) != 0) {
        x = space_.combine({x, space_.noise()}, {space_.constant(1), lost});
      }
      if (!finished) continue;
      basis_.push_back(x);
      return found;
    }
    throw Error(
        "the eigensolver found no vector orthogonal to its basis: check that the operator's "
        "entries are far from overflow and underflow");
  }

  std::vector<Ref> ritzVectors(int count) const {
    SliceMatrices columns(space_.slices(), size_, count);
    for (int t = 0; t < columns.slices; ++t) {
      for (int i = 0; i < size_; ++i) {
        for (int j = 0; j < count; ++j) columns(t, i, j) = slices_[t].vectors(i, j);
      }
    }
    return space_.combine({basis_.begin(), basis_.begin() + size_}, columns);
  }

  void keepRitzVectors(int count) {
    basis_ = ritzVectors(count);
    for (Projection& slice : slices_) {
      slice.matrix.setZero();
      slice.matrix.diagonal().head(count) = slice.values.head(count);
    }
  }

  void restartThickly(int kept) {
    const Ref next = basis_.back();
    keepRitzVectors(kept);
    basis_.push_back(next);
    for (Projection& slice : slices_) {
      slice.matrix.row(kept).head(kept) = slice.couplings.head(kept).transpose();
    }
  }

  void startAfresh() {
    keepRitzVectors(params_.count);
    for (Projection& slice : slices_) slice.accepted = slice.values;
    append(space_.noise(), 0);
  }

  SliceSpace& space_;
  const ChebyshevFilter& filter_;
  const EigenParams& params_;
  int size_;
  std::vector<Projection> slices_;
  std::vector<Ref> basis_;
};

/// Takes the values and residuals from A itself.
void verifyEigenvectors(SliceSpace& space, const ChebyshevFilter& filter,
                        const std::vector<Ref>& vectors, double tolerance, Spectrum& spectrum) {
  const StepFactors plain =
      space.recurrence(space.constant(1), space.constant(0), space.constant(0));
  spectrum.values.assign(space.slices(), {});
  for (const Ref& vector : vectors) {
    const Ref image = space.step(plain, vector, vector);
    const SliceMatrices overlaps = space.overlaps({image, vector}, vector);
    PerSlice minusValue(space.slices());
    for (int t = 0; t < space.slices(); ++t) {
      minusValue[t] = -overlaps(t, 0, 0).real() / overlaps(t, 1, 0).real();
      spectrum.values[t].push_back(-minusValue[t]);
      if (-minusValue[t] < filter.cut(t)) continue;
      throw Error(
          fmt::format("the eigensolver found the value {} above its filter's bound {}: check that "
                      "the operator is linear and Hermitian, or try another seed",
                      -minusValue[t], filter.cut(t)));
    }
    const PerSlice residuals =
        space.norms(space.combine({image, vector}, {space.constant(1), minusValue}));
    for (int t = 0; t < space.slices(); ++t) {
      spectrum.residual = std::max(spectrum.residual, residuals[t] / filter.radius(t));
    }
  }
  if (spectrum.residual > tolerance) {
    throw Error(fmt::format(
        "an eigenvector has the residual {:.2e}, and the tolerance is {:.2e}: raise that if it is "
        "near the precision of the fields, or else check that the operator is Hermitian",
        spectrum.residual, tolerance));
  }
  // The vectors are in order already; only values that are equal but for rounding move.
  for (std::vector<double>& values : spectrum.values) std::ranges::sort(values);
}

}  // namespace

}  // namespace latjit::detail

latjit::Eigenpairs<latjit::AnyField> latjit::lowestEigenpairs(const Operator& op,
                                                              const EigenParams& params) {
  using namespace detail;
  const Undeferred undeferred;
  SliceSpace space(op, params);
  checkEigenParams(params, space.dimension());
  const ChebyshevFilter filter(space, params.count + 1, params.tolerance);
  Lanczos lanczos(space, filter, params);
  Eigenpairs<AnyField> spectrum;
  const std::vector<Ref> vectors = lanczos.run();
  verifyEigenvectors(space, filter, vectors, params.tolerance, spectrum);
  spectrum.direction = params.direction;
  spectrum.degree = filter.degree();
  spectrum.restarts = lanczos.restarts;
  spectrum.applications = space.applications();
  for (const Ref& vector : vectors) spectrum.vectors.emplace_back(vector);
  return spectrum;
}
