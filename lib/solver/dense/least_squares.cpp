#include "least_squares.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <algorithm>
#include <numeric>

namespace latjit::detail {
namespace {

Eigen::VectorXcd padded(Coefficients numbers, int size) {
  numbers.resize(size);
  return Eigen::Map<Eigen::VectorXcd>(numbers.data(), size);
}

Coefficients coefficientsOf(const Eigen::VectorXcd& vector) {
  return {vector.begin(), vector.end()};
}

Eigen::MatrixXcd matrixOf(const std::vector<Coefficients>& columns) {
  const int m = static_cast<int>(columns.size());
  Eigen::MatrixXcd h(m + 1, m);
  for (int j = 0; j < m; ++j) h.col(j) = padded(columns[j], m + 1);
  return h;
}

/// The harmonic Ritz pairs are the eigenpairs of H_m + H_m^-dagger h^dagger h, with h the last row.
Eigen::MatrixXcd harmonicMatrix(const Eigen::MatrixXcd& h) {
  const Eigen::Index m = h.cols();
  Eigen::MatrixXcd square = h.topRows(m);
  const Eigen::MatrixXcd adjoint = square.adjoint();
  const Eigen::VectorXcd last = h.row(m).adjoint();
  square += adjoint.partialPivLu().solve(last) * h.row(m);
  return square;
}

/// Appends the part of the vector that is orthogonal to the basis, unless that is rounding noise.
bool extendBasis(Eigen::MatrixXcd& basis, Eigen::VectorXcd vector) {
  const double before = vector.norm();
  for (int pass = 0; pass < 2; ++pass) vector -= basis * (basis.adjoint() * vector);
  if (!(vector.norm() > 1e-8 * before)) return false;
  basis.conservativeResize(Eigen::NoChange, basis.cols() + 1);
  basis.rightCols(1) = vector.normalized();
  return true;
}

}  // namespace

LeastSquares::LeastSquares(Coefficients c) : c_(std::move(c)), rotatedC_(c_) {}

void LeastSquares::Rotation::apply(Coefficients& column) const {
  if (std::ssize(column) < row + 2) column.resize(row + 2);
  const std::complex<double> upper = column[row];
  column[row] = std::conj(cosine) * upper + std::conj(sine) * column[row + 1];
  column[row + 1] = cosine * column[row + 1] - sine * upper;
}

void LeastSquares::addColumn(Coefficients column) {
  const int diagonal = columns();
  columns_.push_back(column);
  for (const Rotation& rotation : rotations_) rotation.apply(column);
  for (int row = static_cast<int>(column.size()) - 2; row >= diagonal; --row) {
    const double length = std::hypot(std::abs(column[row]), std::abs(column[row + 1]));
    if (length == 0) continue;
    rotations_.push_back({row, column[row] / length, column[row + 1] / length});
    rotations_.back().apply(column);
    rotations_.back().apply(rotatedC_);
  }
  triangle_.push_back(std::move(column));
}

double LeastSquares::residual() const {
  double squared = 0;
  for (std::size_t row = columns_.size(); row < rotatedC_.size(); ++row)
    squared += std::norm(rotatedC_[row]);
  return std::sqrt(squared);
}

Coefficients LeastSquares::solution() const {
  Coefficients y = rotatedC_;
  y.resize(columns_.size());
  for (int j = columns() - 1; j >= 0; --j) {
    y[j] = triangle_[j][j] == 0.0 ? 0 : y[j] / triangle_[j][j];
    for (int i = 0; i < j; ++i) y[i] -= triangle_[j][i] * y[j];
  }
  return y;
}

Coefficients LeastSquares::harmonicRitzValues() const {
  return coefficientsOf(
      Eigen::ComplexEigenSolver<Eigen::MatrixXcd>(harmonicMatrix(matrixOf(columns_)), false)
          .eigenvalues());
}

std::vector<Coefficients> LeastSquares::deflate(int count) {
  const int m = columns();
  const Eigen::MatrixXcd h = matrixOf(columns_);
  const Eigen::VectorXcd residual = padded(c_, m + 1) - h * padded(solution(), m);
  const Eigen::MatrixXcd square = harmonicMatrix(h);
  const Eigen::ComplexEigenSolver<Eigen::MatrixXcd> pairs(square);
  std::vector<int> order(square.allFinite() && pairs.info() == Eigen::Success ? m : 0);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](int i) { return std::pair(std::abs(pairs.eigenvalues()[i]), i); });

  Eigen::MatrixXcd basis(m + 1, 0);
  for (int i = 0; i < std::min<int>(count, order.size()); ++i) {
    extendBasis(basis, padded(coefficientsOf(pairs.eigenvectors().col(order[i])), m + 1));
  }
  if (!extendBasis(basis, residual)) basis = residual.normalized();

  *this = LeastSquares(coefficientsOf(basis.adjoint() * residual));
  std::vector<Coefficients> combinations;
  for (int j = 0; j < basis.cols(); ++j) {
    const Eigen::VectorXcd column = basis.col(j);
    combinations.push_back(coefficientsOf(column));
    if (j + 1 < basis.cols()) addColumn(coefficientsOf(basis.adjoint() * (h * column.head(m))));
  }
  return combinations;
}

}  // namespace latjit::detail
