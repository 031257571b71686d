// Solvers as values: for fields and batches, operators and systems.
#include <fmt/format.h>
#include <latjit/solver/solve.h>

#include <algorithm>

#include "batch_solve.h"
#include "fixed_steps.h"

namespace latjit {
namespace detail {

std::vector<int> activeInBoth(const AnyField& x, const AnyField& b) {
  if (x.members() != b.members()) {
    throw Error(fmt::format(
        "a solver was given {} sources and room for {} solutions: give batches of one size",
        b.members(), x.members()));
  }
  std::vector<int> active;
  std::ranges::set_intersection(x.active(), b.active(), std::back_inserter(active));
  return active;
}

AnySolver oneByOne(AnySolver solver) {
  return [solver = std::move(solver)](AnyField& x, const AnyField& b) {
    if (b.members() == 0) return solver(x, b);
    std::vector<SolveResult> results(b.members());
    for (const int member : activeInBoth(x, b)) {
      AnyField solution = x[member];
      results[member] = solver(solution, b[member])[0];
    }
    return results;
  };
}

AnySolver alwaysInBatches(AnySolver solver, const Subset& sites, bool useGuess) {
  return [solver = std::move(solver), sites, useGuess](AnyField& x, const AnyField& b) {
    if (b.members() != 0) return solver(x, b);
    const AnyField sources(1, b.type(), b.geometry(), sites);
    AnyField solutions(1, b.type(), b.geometry(), sites);
    sources[0] = b;
    if (useGuess) solutions[0] = x;
    std::vector<SolveResult> results = solver(solutions, sources);
    if (sites.selection().partition == Partition::Whole) {
      x = solutions[0];
    } else {
      x[sites] = solutions[0];
    }
    return results;
  };
}

AnySolver solverOfTyped(const Untyped& op, const SolverParams& params) {
  const Inverse inverse = krylov(params);
  if (op.own) return inverse(*op.own);
  return
      [op, inverse](AnyField& x, const AnyField& b) { return inverse(op.on(b.geometry()))(x, b); };
}

AnySolver solverOfTyped(const Untyped& op, const NodeFunction& prepare,
                        const NodeFunction& reconstruct, const SolverParams& params) {
  const auto solverOn = [=, inverse = krylov(params)](const Operator& n) {
    const System system{n, [=](const AnyField& b) { return AnyField(prepare({}, b.node())); },
                        [=](const AnyField& y, const AnyField& b) {
                          return AnyField(reconstruct(y.node(), b.node()));
                        }};
    return solverOf(system, inverse, params.useGuess);
  };
  if (op.own) return solverOn(*op.own);
  return [op, solverOn](AnyField& x, const AnyField& b) {
    return solverOn(op.on(b.geometry()))(x, b);
  };
}

}  // namespace detail

Inverse krylov(const SolverParams& params) {
  checkParams(params);
  return [params](const Operator& op) {
    using detail::KrylovSolver, detail::Start;
    const auto converging = [&]() -> AnySolver {
      return [solver = std::make_shared<KrylovSolver>(op, params),
              start = params.useGuess ? Start::Guess : Start::Zero](
                 AnyField& x, const AnyField& b) { return solver->solve(x, b, start, {}); };
    };
    return detail::alwaysInBatches(
        params.steps != 0 ? detail::fixedSteps(op, params) : converging(), op.domain.sites,
        params.useGuess);
  };
}

AnySolver solverOf(const System& system, const Inverse& inverse, bool useGuess) {
  const auto solve = [system, useGuess, solver = inverse(system.op)](AnyField& x,
                                                                     const AnyField& b) {
    AnyField sources = system.op.domain.vectorLike(b);
    AnyField y = system.op.domain.vectorLike(b);
    y.setActive(detail::activeInBoth(x, b));
    for (const int member : y.active()) {
      sources[member] = system.prepare(b[member]);
      if (useGuess && x.geometry() == y.geometry()) y[member] = x[member];
    }
    std::vector<SolveResult> results = solver(y, sources);
    for (const int member : y.active()) x[member] = system.reconstruct(y[member], b[member]);
    return results;
  };
  return detail::alwaysInBatches(solve, all, useGuess);
}

}  // namespace latjit
