// Lanczos' estimates of the ends of the spectrum of N^dagger N. They lie inside the true spectrum.
#pragma once

#include <latjit/fermion/linear_operator.h>
#include <latjit/operation.h>

#include <vector>

namespace latjit::detail {

struct Tridiagonal {
  /// The eigenvalue that has `rank` others below it.
  double eigenvalue(int rank) const;

  std::vector<double> diagonal;
  std::vector<double> beside;  // of each row, the entry on the left of the diagonal
};

/// The lowest and the highest.
template <class Field>
std::pair<double, double> ritzValues(const LinearOperator<Field>& op, const Field& start,
                                     int steps) {
  const Operation operation("solver", Operation::Counting::ByKernel);
  constexpr double kExhausted = 1e-8;  // the new direction is then mostly rounding noise
  const auto vector = [&] { return Field(start.geometry(), op.sites); };
  Field v = start;
  Field previous = vector();
  Field image = vector();
  Field next = vector();
  Tridiagonal matrix;
  double beta = std::sqrt(toDouble(norm2(v, op.sites)));
  for (int step = 0; step < steps; ++step) {
    v *= 1 / beta;
    op.apply(image, v, Dagger::No);
    op.apply(next, image, Dagger::Yes);
    const double alpha = toDouble(norm2(image, op.sites));
    matrix.diagonal.push_back(alpha);
    matrix.beside.push_back(step == 0 ? 0 : beta);
    previous = next - alpha * v - beta * previous;
    swap(previous, v);
    beta = std::sqrt(toDouble(norm2(v, op.sites)));
    if (!(beta > kExhausted * alpha)) break;
  }
  return {matrix.eigenvalue(0), matrix.eigenvalue(static_cast<int>(matrix.diagonal.size()) - 1)};
}

}  // namespace latjit::detail
