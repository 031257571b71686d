#include "tridiagonalisation.h"

#include <fmt/format.h>
#include <latjit/operation.h>

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <limits>

namespace latjit {
namespace detail {

Tridiagonalisation::Tridiagonalisation(SliceSpace& space, const Ref& start, double tolerance)
    : space_(space),
      tolerance_(std::max(tolerance, 1000 * space.epsilon())),
      diagonal_(space.slices()),
      offDiagonal_(space.slices()),
      minusBeta_(space.constant(0)) {
  PerSlice scale = space.norms(start);
  for (double& length : scale) length = 1 / length;
  last_ = beforeLast_ = space.combine({start}, {scale});
}

Quadrature Tridiagonalisation::quadrature(int slice, bool withWeights) const {
  const auto size = std::ssize(diagonal_[slice]);
  const Eigen::Map<const Eigen::VectorXd> diagonal(diagonal_[slice].data(), size);
  const Eigen::Map<const Eigen::VectorXd> beside(offDiagonal_[slice].data(), size - 1);
  // Eigen's test of convergence expects entries of order one.
  const double scale =
      std::max(diagonal.cwiseAbs().maxCoeff() + beside.norm(), std::numeric_limits<double>::min());
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(diagonal / scale, beside / scale,
                                withWeights ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  Quadrature rule;
  for (int j = 0; j < size; ++j) {
    rule.nodes.push_back(scale * solver.eigenvalues()[j]);
    if (withWeights) rule.weights.push_back(std::pow(solver.eigenvectors()(0, j), 2));
  }
  return rule;
}

void Tridiagonalisation::step() {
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

void Tridiagonalisation::checkHermitian(std::complex<double> expectation, double size) const {
  if (std::abs(expectation.imag()) <= tolerance_ * size) return;
  throw Error(
      fmt::format("the eigensolver needs a Hermitian operator, but found <v, A v> = {:.6g} {:+.6g} "
                  "i: give it N^dagger N, and name a direction only if no term couples its slices",
                  expectation.real(), expectation.imag()));
}

}  // namespace detail

std::pair<double, double> spectralRange(const Operator& op, const AnyField& start, int steps) {
  const Operation operation("solver", Operation::Counting::ByKernel);
  if (steps < 1) throw Error(fmt::format("Lanczos needs one step or more, not {}", steps));
  const EigenParams params;
  detail::SliceSpace space(op, params);
  AnyField first = op.domain.vector();
  first = start;
  detail::Tridiagonalisation matrix(space, first.node(), params.tolerance);
  matrix.extendTo(steps);
  const std::vector<double> nodes = matrix.quadrature(0, false).nodes;
  return {nodes.front(), nodes.back()};
}

}  // namespace latjit
