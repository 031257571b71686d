// Multigrid as an `Inverse` of any form of a stencil, and as a solver's method.
#include "method.h"

#include <fmt/format.h>
#include <latjit/dsl/recording.h>
#include <latjit/solver/multigrid.h>

#include <set>

#include "hierarchy.h"
#include "plan.h"

namespace latjit {

using detail::GridLevel;

namespace {

/// With so good a preconditioner, more save no iteration.
constexpr int kKrylovVectors = 4;
/// A light quark's residual drifts by some 1e-5 of itself in single precision.
constexpr double kReliableDelta = 1e-3;

/// M, or M^dagger if N is an adjoint, with the inverse of its diagonal on all sites.
Stencil stencilOf(const Operator& n, const Space& whole) {
  if (!n.stencil || n.positive) {
    throw Error(
        "multigrid was asked of an operator that is positive or has no stencil: use it with one "
        "like the Wilson operator, or use another method");
  }
  if (whole.geometry != whole.geometry.parent())
    throw Error("multigrid does not serve domain-wall quarks or other layers: use CG");
  Stencil m = *n.stencil;
  m.mass.reset();
  if (n.form != Preconditioning::SymmetricEvenOdd)
    m = *stencilSystem(m, whole, Preconditioning::SymmetricEvenOdd).op.stencil;
  m.store = nullptr;
  m.hints = n.hints;
  if (n.dagger == Dagger::No) return m;
  for (LinearFormula* part : {&m.hop, &m.diagonal, &m.inverseDiagonal}) {
    *part = [plain = *part](const AnyExpr& x, Dagger dagger) {
      return plain(x, dagger == Dagger::No ? Dagger::Yes : Dagger::No);
    };
  }
  return m;
}

}  // namespace

class MultigridCycle {
 public:
  MultigridCycle(const Operator& n, const MultigridParams& params, std::uint64_t seed)
      : space_{n.domain.geometry, n.domain.sites, n.domain.type.withWord(detail::Word::F32)},
        source_(n.stencil),
        form_(n.form),
        dagger_(n.dagger),
        needsDiagonal_(symmetric() && n.dagger == Dagger::Yes) {
    const Space whole{space_.geometry, all, space_.type.withWord(detail::Word::F64)};
    AnySolver smoother;
    {
      Stencil m = stencilOf(n, whole);
      if (params.smoother) {
        const Operator schur = stencilSystem(m, whole, Preconditioning::SymmetricEvenOdd).op;
        smoother = params.smoother(StoredForms(schur).in({Precision::Half}));
      }
      if (!needsDiagonal_) m.diagonal = m.inverseDiagonal;  // which spares making it
      m_ = inStorage(m, whole, {Precision::Half});
    }
    level_.emplace(detail::gridLevel(space_.on(all), [m = m_](const AnyExpr& x, Dagger dagger) {
      return dagger == Dagger::No ? m.inverseDiagonal(m.hop(x, dagger), dagger)
                                  : m.hop(m.inverseDiagonal(x, dagger), dagger);
    }));
    MultigridSetup own;
    build(params.setup ? *params.setup : own, params, smoother, seed);
  }

  bool invertsAdjointOf(const Operator& n) const {
    return n.stencil == source_.lock() && n.form == form_ && n.dagger != dagger_;
  }

  std::vector<SolveResult> solve(AnyField& x, const AnyField& b) {
    const std::vector<int> active = detail::activeInBoth(x, b);
    if (active.empty()) return std::vector<SolveResult>(b.members());
    // What a user's recording makes belongs to it.
    std::optional<Work> own;
    std::optional<Work>& work = detail::recording() ? own : kept_;
    if (!work || work->source.members() != b.members() || work->source.active() != active) {
      AnyField model = space_.vectorLike(b);
      model.setActive(active);
      work.emplace(Work{level_->vectorLike(model, odd), level_->vectorLike(model, odd)});
    }
    AnyField& y = work->solution;

    // The cycle inverts A^-1 N. The adjoint of that is N^dagger A^-dagger.
    const AnyExpr given = inPrecisionOf(space_.type, b);
    const AnyExpr scaled =
        symmetric() && !needsDiagonal_ ? given : m_.inverseDiagonal(given, Dagger::No);
    std::optional<AnyField> evens;
    if (space_.whole()) evens.emplace(level_->vectorLike(y, even)) = scaled;
    work->source = evens ? scaled - level_->hop(*evens) : scaled;
    if (detail::recording()) {
      cycle_(y, work->source);
    } else {
      if (!work->replayed) work->replayed.emplace([&] { cycle_(y, work->source); });
      work->replayed->replay();
    }
    x[odd] = needsDiagonal_ ? m_.diagonal(y, Dagger::No) : AnyExpr(y);
    if (evens) x[even] = *evens - level_->hop(y);
    return std::vector<SolveResult>(b.members());
  }

 private:
  struct Work {
    AnyField source, solution;
    std::optional<Recording> replayed{};
  };

  bool symmetric() const { return form_ == Preconditioning::SymmetricEvenOdd; }

  /// The set-up changes only if all goes well.
  void build(MultigridSetup& setup, const MultigridParams& params, const AnySolver& smoother,
             std::uint64_t seed) {
    const detail::Undeferred undeferred;
    const bool fresh = setup.empty() || seed != 0;
    detail::Bases bases = fresh ? detail::Bases{params.levels} : *setup.bases_;
    const std::optional<Space> own = fresh ? std::nullopt : std::optional(setup.space());
    if (own && (own->geometry != space_.geometry || own->type != space_.type)) {
      throw Error(
          "a multigrid set-up was given to an operator on another geometry or type of field than "
          "it was made for: give that operator a set-up of its own");
    }
    if (bases.transfers.empty())
      bases.plan =
          detail::plannedLevels({.levels = bases.plan, .fewSolves = params.fewSolves}, space_);
    detail::Hierarchy hierarchy(*level_, smoother, bases);
    cycle_ = fresh          ? hierarchy.setUp(seed, params.rounds)
             : setup.stale_ ? hierarchy.refresh(params.rounds)
                            : hierarchy.rebuild();
    rehearseOtherLattices(bases, params.levels.empty());
    setup.bases_ = std::make_shared<const detail::Bases>(std::move(bases));
    setup.stale_ = false;
  }

  /// Tells the cache of the kernels for refreshing, deflating and, if they are latjit's choice,
  /// other numbers of levels. Beyond three coarse ones they repeat.
  void rehearseOtherLattices(const detail::Bases& bases, bool chosen) const {
    std::vector key{space_.type.words(), static_cast<int>(space_.geometry.backend()),
                    chosen ? 1 : 0};
    for (const MultigridLevel& level : bases.plan) key.push_back(level.vectors);
    static std::set<std::vector<int>> done;  // under the turn that a rehearsal holds
    detail::rehearse([&] {
      if (!done.insert(key).second) return;
      for (const int depth : chosen ? std::vector{1, 3} : std::vector{0}) {
        detail::Bases other = bases;
        if (chosen) other.plan = detail::levelsLike(bases.plan[0], depth);
        const AnySolver cycle = detail::Hierarchy(*level_, {}, other).refresh(0);
        for (const int members : {1, 2}) {
          const AnyField b =
              level_->vectorLike(AnyField(members, space_.type, space_.geometry), odd);
          AnyField x = b;
          cycle(x, b);
          // As a solve runs it, where the planner sees which results nothing reads.
          Recording([&] { cycle(x, b); }).replay();
        }
      }
    });
  }

  Space space_;
  std::weak_ptr<const Stencil> source_;
  Preconditioning form_;
  Dagger dagger_;
  bool needsDiagonal_;
  Stencil m_;
  std::optional<GridLevel> level_;
  AnySolver cycle_;
  std::optional<Work> kept_;
};

namespace {

AnyField timesGamma5(const Space& space, const AnyField& x) {
  AnyField result = space.vectorLike(x);
  result = 2 * detail::upperChirality(x) - x;
  return result;
}

/// Whether N^dagger = gamma_5 N gamma_5, as for Wilson quarks without a twist.
bool isGamma5Hermitian(const Operator& n) {
  const Space& space = n.domain;
  AnyField x = space.vector();
  x = AnyExpr(detail::noise(detail::Op::Gaussian, space.type, {0, 0}, space.geometry));
  const AnyField image = n(x, Dagger::Yes);
  const AnyField mirrored = timesGamma5(space, n(timesGamma5(space, x)));
  return toDouble(norm2(image - mirrored, space.sites) / norm2(image, space.sites)) < 1e-12;
}

/// With a seed other than 0, N gets a new set-up; its adjoint comes second, and takes that.
Inverse cycleFrom(const MultigridParams& params, std::uint64_t seed) {
  detail::checkMultigrid(params);
  return [=, latest = std::make_shared<std::weak_ptr<MultigridCycle>>()](const Operator& n) {
    auto cycle = latest->lock();
    AnySolver solve;
    if (cycle && cycle->invertsAdjointOf(n) && isGamma5Hermitian(n)) {
      solve = [cycle, space = n.domain](AnyField& x, const AnyField& b) {
        AnyField y = space.vectorLike(b);
        const std::vector<SolveResult> results = cycle->solve(y, timesGamma5(space, b));
        x[space.sites] = timesGamma5(space, y);
        return results;
      };
    } else {
      *latest = cycle =
          std::make_shared<MultigridCycle>(n, params, n.dagger == Dagger::No ? seed : 0);
      solve = std::bind_front(&MultigridCycle::solve, cycle);
    }
    return detail::alwaysInBatches(solve, n.domain.sites, false);
  };
}

}  // namespace

Inverse multigrid(const MultigridParams& params) { return cycleFrom(params, 0); }

SolverParams detail::withMultigridSpeltOut(SolverParams params) {
  if (params.method != SolverMethod::Multigrid) return params;
  if (!params.multigrid.setup) params.multigrid.setup = std::make_shared<MultigridSetup>();
  params.method = SolverMethod::GCR;
  params.precision = Precision::Single;
  params.krylovVectors = std::min(params.krylovVectors, kKrylovVectors);
  if (params.reliableDelta == 0) params.reliableDelta = kReliableDelta;
  params.temporalGauge = false;  // in which a shared set-up would be of no use
  SolverParams again = params;
  again.preconditioner = cycleFrom(params.multigrid, 1);
  params.preconditioner = multigrid(params.multigrid);
  params.backup = std::make_shared<const SolverParams>(std::move(again));
  return params;
}

}  // namespace latjit
