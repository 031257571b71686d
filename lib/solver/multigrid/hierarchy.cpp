// R. Babich et al., arXiv:1005.3043, and A. Frommer et al., arXiv:1303.1377.
#include "hierarchy.h"

#include <latjit/operation.h>
#include <latjit/solver/solve.h>

#include <numeric>

#include "coarsest.h"
#include "galerkin.h"

namespace latjit::detail {
namespace {

/// Of the polynomial by which vectors are relaxed, which is found anew each time.
constexpr int kRelaxationDegree = 16;
/// A smoother that does so well needs no more steps, and would find only rounding.
constexpr double kSmoothEnough = 1e-4;

/// Replaces the vectors, a batch at a time, by what `change` makes of them.
void inBatches(std::vector<AnyField>& vectors,
               const std::function<AnyField(const AnyField&)>& change) {
  const int count = static_cast<int>(vectors.size());
  for (int first = 0; first < count; first += kSetupBatch) {
    const AnyField& model = vectors[first];
    AnyField batch(kSetupBatch, model.type(), model.geometry(), Subset(heldSites(model.node())));
    std::vector<int> active(std::min(kSetupBatch, count - first));
    std::iota(active.begin(), active.end(), 0);
    batch.setActive(active);
    for (const int i : active) batch[i] = vectors[first + i];
    const AnyField changed = change(batch);
    for (const int i : active) {
      const double length = std::sqrt(toDouble(norm2(changed[i], odd)));
      vectors[first + i] = 1 / length * changed[i];
    }
  }
}

/// The vector on all sites on whose even ones the level's operator gives 0.
AnyField continuedOn(const GridLevel& level, const AnyField& x) {
  AnyField whole = level.space.vectorLike(x);
  whole[odd] = x;
  whole[even] = -level.hop(x);
  return whole;
}

/// Improves the x that it is given.
AnySolver smootherOn(const GridLevel& level, int steps, const AnySolver& given) {
  if (!given) {
    return solverBy([level, roots = level.roots(level.noise(0, 0), steps, kSmoothEnough)](
                        AnyField& x, const AnyField& b) { level.smooth(x, b, roots); });
  }
  return solverBy([n = level.schur(), given](AnyField& x, const AnyField& b) {
    AnyField residual = n.domain.vectorLike(b);
    AnyField correction = n.domain.vectorLike(b);
    residual = b - n(x);
    given(correction, residual);
    x[odd] += correction;
  });
}

}  // namespace

AnySolver Hierarchy::rebuild() { return cycleOn(finest_, 0, {}); }

AnySolver Hierarchy::setUp(std::uint64_t seed, int rounds) {
  seed_ = seed;
  return improve(relaxed(finest_, 0, {}), rounds);
}

AnySolver Hierarchy::refresh(int rounds) {
  Vectors vectors;
  for (const AnyField& coarse : bases_.vectors)
    vectors.emplace_back(finest_.space.on(odd).vector()) = bases_.transfers[0].prolonged(coarse);
  return improve(relaxed(finest_, 0, std::move(vectors)), rounds);
}

// Each round is a step of inverse iteration.
AnySolver Hierarchy::improve(Vectors vectors, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    inBatches(vectors, [&, cycle = cycleOn(finest_, 0, vectors)](const AnyField& batch) {
      AnyField b = finest_.vectorLike(batch, odd);
      AnyField x = finest_.vectorLike(batch, odd);
      b = batch;
      cycle(x, b);
      return x;
    });
  }
  return cycleOn(finest_, 0, vectors);
}

Hierarchy::Vectors Hierarchy::relaxed(const GridLevel& level, std::size_t depth,
                                      Vectors vectors) const {
  const Operation operation("multigrid relaxation", Operation::Counting::ByKernel);
  const MultigridLevel& plan = bases_.plan[depth];
  while (std::ssize(vectors) > plan.vectors) vectors.pop_back();
  while (std::ssize(vectors) < plan.vectors)
    vectors.push_back(level.noise(seed_, 1 + vectors.size()));
  const AnyExpr none(apply(Op::Zero, level.space.type, 0));
  for (int done = 0; done < plan.relaxationSteps; done += kRelaxationDegree) {
    const Coefficients roots = level.roots(
        vectors.back(), std::min(kRelaxationDegree, plan.relaxationSteps - done), kSmoothEnough);
    inBatches(vectors, [&](const AnyField& batch) {
      AnyField x = level.vectorLike(batch, odd);
      x = batch;
      level.smooth(x, none, roots);
      return x;
    });
  }
  return vectors;
}

Hierarchy::Vectors Hierarchy::makeBasis(const GridLevel& level, std::size_t depth,
                                        const Vectors& vectors) {
  const Operation operation("multigrid basis", Operation::Counting::ByKernel);
  const MultigridLevel& plan = bases_.plan[depth];
  while (bases_.transfers.size() > depth) bases_.transfers.pop_back();
  Transfer& transfer = bases_.transfers.emplace_back(level.space, plan.block, plan.vectors);
  for (const AnyField& vector : vectors) transfer.append(continuedOn(level, vector));
  Vectors coarse;
  for (const AnyField& vector : vectors)
    coarse.emplace_back(transfer.restricted(continuedOn(level, vector)));
  if (depth == 0) bases_.vectors = Vectors(coarse);
  return coarse;
}

AnySolver Hierarchy::cycleOn(const GridLevel& level, std::size_t depth, const Vectors& vectors) {
  const MultigridLevel& plan = bases_.plan[depth];
  const Vectors restricted = vectors.empty() ? Vectors() : makeBasis(level, depth, vectors);
  const auto transfer = std::make_shared<const Transfer>(bases_.transfers[depth]);

  // The coarse operator is D (1 + H).
  const auto [coarse, inverse] = [&] {
    const Operation operation("multigrid coarse operator", Operation::Counting::ByKernel);
    CoarseMatrices matrices = galerkin(level.stencil, *transfer, level.codec);
    AnyField undone = inverted(matrices.diagonal);
    for (AnyField& hop : matrices.hops) {
      hop = undone * hop;
      hop.storeAs({.sixteenBits = true});
    }
    undone.storeAs({.sixteenBits = true});
    return std::pair{gridLevel(transfer->coarse(), hopOf(matrices.hops)), AnyExpr(undone)};
  }();

  AnySolver solveCoarsely;
  if (depth + 1 == bases_.plan.size()) {
    solveCoarsely = coarsestSolver(coarse, plan.coarseSteps);
  } else {
    Vectors own;
    for (const AnyField& vector : restricted)
      own.emplace_back(coarse.space.on(odd).vector()) = vector;
    solveCoarsely = cycleOn(coarse, depth + 1, own.empty() ? own : relaxed(coarse, depth + 1, own));
    if (plan.coarseSteps > 1) {
      solveCoarsely =
          krylov({.method = SolverMethod::GCR,
                  .preconditioner = [solveCoarsely](const Operator&) { return solveCoarsely; },
                  .steps = plan.coarseSteps})(coarse.schur());
    }
  }

  const AnySolver smooth =
      smootherOn(level, plan.smoothingSteps, depth == 0 ? smoother_ : AnySolver());
  return solverBy([=, coarse = coarse, inverse = inverse](AnyField& x, const AnyField& b) {
    AnyField c = coarse.vectorLike(b, all);
    AnyField source = coarse.vectorLike(b, odd);
    c = inverse * transfer->restricted(b, odd);
    source = c - coarse.hop(c);
    solveCoarsely(c, source);
    c[even] -= coarse.hop(c);
    x[odd] = transfer->prolonged(c);
    smooth(x, b);
  });
}

}  // namespace latjit::detail
