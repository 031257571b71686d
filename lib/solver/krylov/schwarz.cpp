// The Schwarz alternating procedure (M. Luescher, Comput. Phys. Commun. 156 (2004) 209), for any
// stencil. It gives roughly M^-1, or on the odd sites N^-1, which is the odd part of M^-1.
#include <latjit/dsl/blocks.h>
#include <latjit/dsl/recording.h>
#include <latjit/solver/solve.h>

#include <numeric>

#include "convergence.h"
#include "workspace.h"

namespace latjit {
namespace detail {
namespace {

std::vector<int> blockExtents(const SchwarzParams& params, const Geometry& geometry) {
  if (!params.block.empty()) return params.block;
  std::vector<int> block;
  for (int mu = 0; mu < geometry.dimensions(); ++mu) {
    const int extent = geometry.extents()[mu];
    int wanted = 16;
    while (wanted > 2 && extent % (2 * wanted) != 0) wanted /= 2;
    if (mu == 0 && extent <= 32) wanted = extent;  // so that a warp or a row lies in one block
    block.push_back(std::gcd(wanted, geometry.localExtents()[mu]));
  }
  return block;
}

/// The stencil with A on the odd sites and its inverse on the even ones.
Stencil stencilOfBlocks(const Operator& n, const SchwarzParams& params) {
  if (!n.stencil || n.positive) {
    throw Error(
        "a Schwarz preconditioner was asked of an operator that is positive or has no stencil: use "
        "it with one like the Wilson operator, or do without");
  }
  if (n.domain.geometry != n.domain.geometry.parent())
    throw Error("the Schwarz procedure does not serve domain-wall quarks or other layers: use CG");
  const Space whole{n.domain.geometry, all, n.domain.type.withWord(Word::F64)};
  Stencil m = *n.stencil;
  m.mass.reset();
  if (n.form != Preconditioning::EvenOdd)
    m = *stencilSystem(m, whole, Preconditioning::EvenOdd).op.stencil;
  m.hints = n.hints;
  return inStorage(m, whole, {std::max(params.precision, Precision::Single), params.linkReals});
}

class Schwarz {
 public:
  Schwarz(const Operator& n, const SchwarzParams& params)
      : m_(stencilOfBlocks(n, params)),
        params_(params),
        space_{n.domain.geometry, n.domain.sites, n.domain.type.withWord(Word::F32)},
        dagger_(n.dagger),
        symmetric_(n.form == Preconditioning::SymmetricEvenOdd),
        blocks_(space_.geometry, blockExtents(params, space_.geometry)) {}

  std::vector<SolveResult> solve(AnyField& x, const AnyField& b) {
    const std::vector<int> active = activeInBoth(x, b);
    if (active.empty()) return std::vector<SolveResult>(b.members());
    if (!work_ || work_->source.members() != b.members() || work_->source.active() != active)
      prepare(b.members(), active);
    // (A^-1 N)^-1 = N^-1 A
    const auto scaled = [&](const AnyExpr& v, Dagger side) {
      return symmetric_ && side == dagger_ ? diagonal(inPrecisionOf(space_.type, v)) : v;
    };
    work_->source = scaled(b, Dagger::No);
    if (recording()) {
      sweeps();
    } else {
      if (!work_->replayed) work_->replayed.emplace([&] { sweeps(); });
      work_->replayed->replay();
    }
    x[space_.sites] = scaled(work_->solution, Dagger::Yes);
    return std::vector<SolveResult>(b.members());
  }

 private:
  struct Work {
    AnyField source, solution, inflow;
    AnyField residual, correction, image, hopped;
    std::optional<Recording> replayed{};
  };
  struct Turn {
    const Subset& sites;
    const Subset& evens;
    const Subset& odds;
  };

  void prepare(int members, const std::vector<int>& active) {
    const auto vector = [&](const Subset& sites) {
      AnyField made(members, space_.type, space_.geometry, sites);
      made.storeAs(codecFor(space_.type, params_.precision));
      made.setActive(active);
      return made;
    };
    work_.emplace(Work{vector(space_.sites), vector(all), vector(all), vector(odd), vector(odd),
                       vector(odd), vector(even)});
  }

  AnyExpr diagonal(const AnyExpr& x) const { return m_.diagonal(x, dagger_); }
  AnyExpr inverse(const AnyExpr& x) const { return m_.inverseDiagonal(x, dagger_); }

  /// The hops that stay within a block.
  AnyExpr innerHop(const AnyExpr& x) const {
    const auto rule = [&](const Ref& node, const std::array<Ref, 3>& operands) {
      if (opOf(node) != Op::Shift) return withOperands(node, operands);
      const int direction = directionOfShiftCode(immOf(node));
      const int sign = immOf(node) == shiftCode(direction, FORWARD) ? FORWARD : BACKWARD;
      return blocks_.shift(AnyExpr(operands[0]), sign, direction).node();
    };
    return AnyExpr(rewritten(m_.hop(x, dagger_).node(), rule));
  }

  void sweeps() {
    work_->solution = zero;
    const int colours = params_.multiplicative ? 2 : 1;
    const int count = colours * params_.cycles;
    for (int k = 0; k < count; ++k) {
      const Turn turn = colours == 1 ? Turn{all, even, odd}
                                     : Turn{blocks_.sites(k % 2), blocks_.sites(k % 2, 0),
                                            blocks_.sites(k % 2, 1)};
      sweep(turn, k == 0, k + 1 == count);
    }
  }

  /// Improves the solution on the blocks of one colour, or on all.
  void sweep(const Turn& turn, bool first, bool last) {
    Work& w = *work_;
    const auto& [sites, evens, odds] = turn;
    const bool whole = space_.whole();
    if (first && !whole) {
      w.residual[odds] = 1 * w.source;
    } else {
      // The one exchange of a sweep. Then solve exactly on the even sites, and take the residual on
      // the odd ones.
      w.inflow[sites] = first ? 1 * w.source : -m_.hop(w.solution, dagger_);
      const AnyExpr onEven = whole && !first ? w.source + w.inflow : AnyExpr(w.inflow);
      const AnyExpr onOdd = first ? AnyExpr(w.inflow) : w.source + w.inflow - diagonal(w.solution);
      w.hopped[evens] = inverse(onEven) - w.solution;
      w.solution[evens] += w.hopped;
      w.residual[odds] = onOdd - innerHop(w.hopped);
    }
    solveBlocks(evens, odds);
    w.solution[odds] += w.correction;
    if (whole || !last) w.solution[evens] -= inverse(innerHop(w.correction));
  }

  /// The same as a correction, from the residual on the odd sites.
  void solveBlocks(const Subset& evens, const Subset& odds) {
    Work& w = *work_;
    const int members = w.source.members();
    for (int step = 0; step < params_.steps; ++step) {
      Table<ComplexF> alpha(blocks_.count() * members, space_.geometry);
      w.hopped[evens] = inverse(innerHop(w.residual));
      const auto [overlap, squared] = [&] {
        AnyField image = space_.on(odd).vectorLike(w.source);
        image[odds] = diagonal(w.residual) - innerHop(w.hopped);
        w.image[odds] = image;
        const auto product = operate<Op::Inner, kInnerComplex + kInOwnWord>(0, image, w.residual);
        const auto square = operate<Op::Inner, kInnerReal + kInOwnWord>(0, image, image);
        return std::pair{blocks_.sum(formulaOf<LatticeComplexF>(product), odds, members),
                         blocks_.sum(formulaOf<LatticeRealF>(square), odds, members)};
      }();
      alpha = quotientOrZero(overlap, squared);
      fuse([&] {
        const AnyExpr gain = blocks_.at(alpha) * w.residual;
        w.correction[odds] = step == 0 ? gain : w.correction + gain;
        if (step + 1 < params_.steps) w.residual[odds] -= blocks_.at(alpha) * w.image;
      });
    }
  }

  Stencil m_;
  SchwarzParams params_;
  Space space_;
  Dagger dagger_;
  bool symmetric_;
  Blocks blocks_;
  std::optional<Work> work_;
};

}  // namespace
}  // namespace detail

Inverse schwarzProcedure(const SchwarzParams& params) {
  detail::checkSchwarz(params);
  return [params](const Operator& n) {
    return detail::alwaysInBatches(
        std::bind_front(&detail::Schwarz::solve, std::make_shared<detail::Schwarz>(n, params)),
        n.domain.sites, false);
  };
}

}  // namespace latjit
