// The x with the least residual in the span of b, N b, N^2 b, ..., from its normal equations.
#include <fmt/format.h>
#include <latjit/solver/solve.h>

#include "workspace.h"

namespace latjit {
namespace detail {
namespace {

/// Higher powers cannot be told apart in single precision.
constexpr int kMostPowers = 10;
/// A power is left out if no more than this share of its squared length is new.
constexpr double kLeastPivot = 1e-10;

/// Row i holds the entries of a Hermitian matrix from column i on, and then the right side.
using Triangle = std::vector<std::vector<ComplexScalar>>;

/// By Gauss's elimination, which leaves the solution in place of the right side.
void eliminate(Triangle& rows, const Workspace& space) {
  const int size = static_cast<int>(rows.size());
  const auto at = [&](int row, int column) -> ComplexScalar& { return rows[row][column - row]; };
  std::vector<RealScalar> inversePivots;
  inversePivots.reserve(size);
  for (int i = 0; i < size; ++i) {
    const auto reduced = [&](int column) {
      AnyExpr rest = at(i, column);
      for (int k = 0; k < i; ++k) rest = rest - conj(at(k, i)) * at(k, column) * inversePivots[k];
      return rest;
    };
    const AnyExpr pivot = real(reduced(i));
    inversePivots.push_back(space.realScalar());
    inversePivots[i] = where(pivot > kLeastPivot * real(at(i, i)), 1 / pivot, zero);
    for (int column = i + 1; column <= size; ++column) at(i, column) = reduced(column);
  }
  for (int i = size - 1; i >= 0; --i) {
    AnyExpr rest = at(i, size);
    for (int k = i + 1; k < size; ++k) rest = rest - at(i, k) * at(k, size);
    at(i, size) = rest * inversePivots[i];
  }
}

std::vector<SolveResult> solveWithFewSums(const Operator& n, int steps, AnyField& x,
                                          const AnyField& b) {
  Workspace space({Equation::General, b.members()}, {.n = n, .deep = true});
  space.activate(activeInBoth(x, b));
  std::vector<AnyField> powers;
  powers.reserve(steps + 1);
  powers.emplace_back(space.scratch()) = b;
  for (int i = 0; i < steps; ++i)
    n.apply(powers.emplace_back(space.scratch()), powers[i], Dagger::No);

  Triangle rows(steps);
  fuse([&] {
    for (int i = 1; i <= steps; ++i) {
      rows[i - 1].reserve(steps + 1);
      for (int j = i; j <= steps + 1; ++j)
        rows[i - 1].push_back(space.dot(powers[i], powers[j % (steps + 1)]));
    }
  });
  fuse([&] { eliminate(rows, space); });
  AnyExpr sum = space.coefficient(rows[0].back()) * powers[0];
  for (int i = 1; i < steps; ++i) sum = sum + space.coefficient(rows[i].back()) * powers[i];
  x[space.sites()] = sum;

  std::vector<SolveResult> results(b.members());
  for (const int member : space.active()) results[member].iterations = steps;
  return results;
}

}  // namespace
}  // namespace detail

Inverse fewSumGcr(int steps) {
  if (steps < 1 || steps > detail::kMostPowers) {
    throw Error(
        fmt::format("GCR with few sums needs 1 to {} steps, not {}", detail::kMostPowers, steps));
  }
  return [steps](const Operator& n) {
    return detail::alwaysInBatches(std::bind_front(detail::solveWithFewSums, n, steps),
                                   n.domain.sites, false);
  };
}

}  // namespace latjit
