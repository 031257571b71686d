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

/// What `change` makes of the vectors, a batch at a time.
std::vector<AnyField> inBatches(std::vector<AnyField> vectors,
                                const std::function<AnyField(const AnyField&)>& change) {
  std::vector<AnyField> results;
  const int count = static_cast<int>(vectors.size());
  for (int first = 0; first < count; first += kSetupBatch) {
    AnyField batch(kSetupBatch, vectors[first].type(), vectors[first].geometry(), odd);
    std::vector<int> active(std::min(kSetupBatch, count - first));
    std::iota(active.begin(), active.end(), 0);
    batch.setActive(active);
    for (const int i : active) batch[i] = AnyField(std::move(vectors[first + i]));
    const AnyField changed = change(batch);
    for (const int i : active) results.push_back(changed[i]);
  }
  return results;
}

/// Each member with the length 1, and without a codec.
AnyField unitVectors(const GridLevel& level, const AnyField& x) {
  AnyField unit = level.space.on(odd).vectorLike(x);
  for (const int i : x.active()) unit[i] = 1 / std::sqrt(toDouble(norm2(x[i], odd))) * x[i];
  return unit;
}

/// Without this, each refresh would draw the vectors further towards the lowest mode.
std::vector<AnyField> orthonormal(std::vector<AnyField> vectors) {
  for (auto v = vectors.begin(); v != vectors.end(); ++v) {
    for (auto u = vectors.begin(); u != v; ++u)
      *v -= inPrecisionOf(v->type(), onDevice::innerProduct(*u, *v, odd)) * *u;
    *v = 1 / std::sqrt(toDouble(norm2(*v, odd))) * *v;
  }
  return vectors;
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

/// Makes a K-cycle.
AnySolver withinGcr(const AnySolver& cycle, const GridLevel& level, int steps) {
  const Inverse gcr = krylov({.method = SolverMethod::GCR,
                              .preconditioner = [cycle](const Operator&) { return cycle; },
                              .steps = steps});
  return
      [=, solve = gcr(level.schur()), space = level.space.on(odd)](AnyField& x, const AnyField& b) {
        if (rehearsing()) {  // in which a solver leaves out its preconditioner
          AnyField y = space.vectorLike(b);
          cycle(y, space.vectorLike(b));
        }
        return solve(x, b);
      };
}

}  // namespace

AnySolver Hierarchy::rebuild() {
  return cycleOn(finest_, 0, bases_.transfers.empty() ? presentVectors() : Vectors());
}

AnySolver Hierarchy::setUp(std::uint64_t seed, int rounds) {
  seed_ = seed;
  return improve(relaxed(finest_, 0, {}), rounds);
}

AnySolver Hierarchy::refresh(int rounds) {
  return improve(relaxed(finest_, 0, orthonormal(presentVectors())), rounds);
}

Hierarchy::Vectors Hierarchy::presentVectors() const {
  Vectors vectors;
  for (std::size_t i = 0; i < bases_.vectors.size(); ++i)
    vectors.emplace_back(finest_.space.on(odd).vector()) = bases_.fineVector(i);
  return vectors;
}

// Each round is a step of inverse iteration.
AnySolver Hierarchy::improve(Vectors vectors, int rounds) {
  lastRound_ = false;
  for (int round = 0; round < rounds; ++round) {
    const AnySolver cycle = cycleOn(finest_, 0, vectors);
    vectors = inBatches(std::move(vectors), [&](const AnyField& batch) {
      AnyField b = finest_.vectorLike(batch, odd);
      AnyField x = finest_.vectorLike(batch, odd);
      b = batch;
      cycle(x, b);
      return unitVectors(finest_, x);
    });
  }
  lastRound_ = true;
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
    vectors = inBatches(std::move(vectors), [&](const AnyField& batch) {
      AnyField x = level.vectorLike(batch, odd);
      x = batch;
      level.smooth(x, none, roots);
      return unitVectors(level, x);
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
  for (const AnyField& vector : vectors) transfer.append(continuedOn(level, vector), !lastRound_);
  const Vectors coarse = inBatches(vectors, [&](const AnyField& batch) {
    AnyField restricted = transfer.coarse().vectorLike(batch);
    restricted = transfer.restricted(continuedOn(level, batch));
    return restricted;
  });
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
    const AnyField undone = inverted(matrices.diagonal);
    const auto inSixteenBits = [&](const AnyExpr& matrix) {
      AnyField stored(undone.type(), undone.geometry());
      stored.storeAs({.sixteenBits = true});
      stored = matrix;
      return stored;
    };
    std::vector<AnyField> hops;
    hops.reserve(matrices.hops.size());
    for (AnyField& hop : matrices.hops)
      hops.push_back(inSixteenBits(undone * AnyField(std::move(hop))));
    return std::pair{gridLevel(transfer->coarse(), hopOf(hops)), AnyExpr(inSixteenBits(undone))};
  }();

  AnySolver solveCoarsely;
  if (depth + 1 == bases_.plan.size()) {
    solveCoarsely = coarsestSolver(coarse, plan.coarseSteps);
  } else {
    Vectors own;
    for (const AnyField& vector : restricted)
      own.emplace_back(coarse.space.on(odd).vector()) = vector;
    solveCoarsely = cycleOn(coarse, depth + 1, own.empty() ? own : relaxed(coarse, depth + 1, own));
    if (plan.coarseSteps > 1) solveCoarsely = withinGcr(solveCoarsely, coarse, plan.coarseSteps);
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
