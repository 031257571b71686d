// Deflation. The low modes of an equation are solved exactly from eigenpairs, and any solver is
// left with a source that lacks them, on which CG converges as if they did not exist.
#pragma once

#include <latjit/solver/eigen.h>
#include <latjit/solver/params.h>

#include <cmath>

namespace latjit {

/// Whose eigenpairs are given, to solve N x = b.
enum class Deflated {
  Operator,         // of N, which is Hermitian
  NormalEquations,  // of N^dagger N
};

namespace detail {

/// Divides each row by its eigenvalue.
void divideByEigenvalues(SliceMatrices& overlaps, const Spectrum& spectrum);
void checkDeflation(const Spectrum& spectrum, std::size_t vectors);

template <class Field>
struct Deflation {
  struct Split {
    Field guess;
    Field rest;    // of the source
    double share;  // |rest| / |b|
  };

  std::vector<Split> split(const std::vector<Field>& sources) const {
    std::vector<Field> projected;
    projected.reserve(sources.size());
    for (const Field& b : sources) {
      projected.push_back(kind == Deflated::Operator ? b : image(b, Dagger::Yes));
    }
    SliceMatrices weights = innerProducts(modes.vectors, projected, modes.direction, op.sites);
    divideByEigenvalues(weights, modes);
    const std::vector<Field> guesses = linearCombinations(modes.vectors, weights, modes.direction);

    std::vector<Split> splits;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      Field rest = image(guesses[i], Dagger::No);
      rest = sources[i] - rest;
      const double share = std::sqrt(toDouble(norm2(rest, op.sites) / norm2(sources[i], op.sites)));
      // A larger source would loosen the solver's tolerance, so poor eigenpairs are not used.
      splits.push_back(share <= 1 ? Split{guesses[i], rest, share}
                                  : Split{Field(rest.geometry(), op.sites), sources[i], 1});
    }
    return splits;
  }

  std::vector<SolveResult> operator()(Batch<Field>& x, const Batch<Field>& b) const {
    const std::vector<int> active = activeInBoth(x.node(), b.node());
    if (active.empty()) return solver(x, b);
    std::vector<Field> sources;
    sources.reserve(active.size());
    for (const int member : active) sources.push_back(b[member]);
    const std::vector<Split> parts = split(sources);

    Batch<Field> rest(b.size(), op.sites), y(b.size(), op.sites);
    for (std::size_t i = 0; i < active.size(); ++i) rest[active[i]] = parts[i].rest;
    y.setActive(active);
    std::vector<SolveResult> results = solver(y, rest);
    for (std::size_t i = 0; i < active.size(); ++i) {
      x[active[i]][op.sites] = parts[i].guess + y[active[i]];
      results[active[i]].residual *= parts[i].share;
    }
    return results;
  }

  Field image(const Field& x, Dagger dagger) const {
    Field result(x.geometry(), op.sites);
    op.apply(result, x, dagger);
    return result;
  }

  BatchSolver<Field> solver;
  LinearOperator<Field> op;
  Eigenpairs<Field> modes;
  Deflated kind;
};

}  // namespace detail

/// `solver` solves N x = b for N = `op`, from a zero guess. For N + sigma, as with another
/// staggered mass, add sigma to the `values` of a copy of the modes; copies share their fields.
/// Inexact modes cost speed, and never accuracy.
template <class Field>
BatchSolver<Field> deflate(const BatchSolver<Field>& solver, const LinearOperator<Field>& op,
                           const Eigenpairs<Field>& modes, Deflated kind = Deflated::Operator) {
  detail::checkDeflation(modes, modes.vectors.size());
  return detail::Deflation<Field>{solver, op, modes, kind};
}

template <class Field>
Solver<Field> deflate(const Solver<Field>& solver, const LinearOperator<Field>& op,
                      const Eigenpairs<Field>& modes, Deflated kind = Deflated::Operator) {
  return detail::OneOfBatch<Field>{deflate(batchSolverOf(solver), op, modes, kind), op.sites,
                                   false};
}

}  // namespace latjit
