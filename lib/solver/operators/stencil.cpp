// The forms of M = A + H.
#include <fmt/format.h>
#include <latjit/solver/stencil.h>

#include <algorithm>

namespace latjit {
namespace {

using SharedStencil = std::shared_ptr<const Stencil>;

void checkEvenOdd(const Stencil& m, const Geometry& geometry) {
  if (std::ranges::any_of(geometry.extents(), [](int extent) { return extent % 2 != 0; })) {
    throw Error(
        fmt::format("even-odd preconditioning needs even extents, but the lattice is {}: use the "
                    "unpreconditioned action",
                    fmt::join(geometry.extents(), "x")));
  }
  if (m.inverseDiagonal || m.store || m.mass) return;
  throw Error(
      "even-odd preconditioning needs the inverse of the diagonal term, which is singular or was "
      "not given: use the unpreconditioned action");
}

AnyField evaluatedOn(const Space& space, const AnyField& model, const AnyExpr& formula) {
  AnyField result = space.vectorLike(model);
  result = formula;
  return result;
}

AnyField joinedParities(const Space& whole, const Subset& own, const AnyField& y,
                        const AnyExpr& onOthers) {
  AnyField x = whole.vectorLike(y);
  x[rb[1 - own.color()]] = onOthers;
  x[own] = y;
  return x;
}

System wholeSystem(const SharedStencil& m, const Space& space) {
  const auto apply = [m](AnyField& out, const AnyExpr& in, Dagger dagger) {
    out[all] = m->diagonal(in, dagger) + m->hop(in, dagger);
  };
  return {{space, apply},
          [](const AnyField& b) { return b; },
          [](const AnyField& y, const AnyField& /*b*/) { return y; }};
}

System schurSystem(const SharedStencil& m, const Space& space, bool symmetric) {
  const Space evens = space.on(even);
  const Space odds = space.on(odd);
  const bool layered = space.geometry != space.geometry.parent();
  const auto apply = [=](AnyField& out, const AnyExpr& in, Dagger dagger) {
    const auto hopOnto = [&](const Space& parity, const AnyExpr& x) {
      return m->hopFillsKernel ? AnyExpr(evaluatedOn(parity, out, m->hop(x, dagger)))
                               : m->hop(x, dagger);
    };
    const auto there = [&](const AnyExpr& x) {
      const AnyExpr onEvens = m->inverseDiagonal(hopOnto(evens, x), dagger);
      // On layers a hop may begin with a matrix along them, and the planner stores only after that.
      return hopOnto(odds, layered ? onEvens : AnyExpr(evaluatedOn(evens, out, onEvens)));
    };
    if (!symmetric) {
      out[odd] = m->diagonal(in, dagger) - there(in);
    } else if (dagger == Dagger::No) {
      out[odd] = in - m->inverseDiagonal(there(in), dagger);
    } else {
      out[odd] = in - there(evaluatedOn(odds, out, m->inverseDiagonal(in, dagger)));
    }
  };
  const auto prepare = [=](const AnyField& b) {
    const AnyExpr source =
        b - m->hop(evaluatedOn(evens, b, m->inverseDiagonal(b, Dagger::No)), Dagger::No);
    return evaluatedOn(odds, b, symmetric ? m->inverseDiagonal(source, Dagger::No) : source);
  };
  const auto reconstruct = [=](const AnyField& y, const AnyField& b) {
    return joinedParities(space, odd, y, m->inverseDiagonal(b - m->hop(y, Dagger::No), Dagger::No));
  };
  return {{odds, apply}, prepare, reconstruct};
}

/// m^2 - H_eo H_oe is the normal operator of H_oe, with the shift m^2.
System positiveSystem(const SharedStencil& m, const Space& space) {
  const double mass = *m->mass;
  const auto across = [m](AnyField& out, const AnyExpr& in, Dagger dagger) {
    out[dagger == Dagger::No ? odd : even] = m->hop(in, dagger);
  };
  const Operator toOdd{.domain = space.on(even),
                       .apply = across,
                       .image = space.on(odd),
                       .onlyAssigns = true,
                       .hints = m->hints};
  const auto prepare = [=](const AnyField& b) {
    if (!(mass > 0))
      throw Error(fmt::format("the even-odd system needs a mass above 0, not {}", mass));
    return evaluatedOn(space.on(even), b, mass * b - m->hop(b, Dagger::No));
  };
  const auto reconstruct = [=](const AnyField& y, const AnyField& b) {
    return joinedParities(space, even, y, (b - m->hop(y, Dagger::No)) / mass);
  };
  return {normalOperator(toOdd, mass * mass), prepare, reconstruct};
}

}  // namespace

System stencilSystem(Stencil stencil, const Space& space, Preconditioning form) {
  if (!stencil.hop || !stencil.diagonal)
    throw Error("a stencil needs formulas for its hop and its diagonal, but one is empty");
  const bool whole = form == Preconditioning::None;
  if (!whole) checkEvenOdd(stencil, space.geometry.parent());
  if (stencil.store) stencil.store(stencil, form);
  const auto m = std::make_shared<const Stencil>(std::move(stencil));
  System system = whole     ? wholeSystem(m, space)
                  : m->mass ? positiveSystem(m, space)
                            : schurSystem(m, space, form == Preconditioning::SymmetricEvenOdd);
  system.op.onlyAssigns = true;
  system.op.hints = m->hints;
  system.op.stencil = m;
  system.op.form = form;
  return system;
}

// X continues x so that M X = 0 on the other parity, and Y continues y likewise for M^dagger. Then
// Re <Y, M X> is stationary in that parity of both. The symmetric form is A^-1 S, and its
// derivative is A^-1 (dS - dA N): so Y starts from A^-dagger y, and the diagonal acts on X - N x.
ContinuedVectors continued(const Operator& n, const AnyField& y, const AnyField& x) {
  const auto sameOnBoth = [](AnyField left, AnyField right) -> ContinuedVectors {
    AnyField again(right.node());
    return {std::move(left), std::move(right), std::move(again)};
  };
  if (n.form == Preconditioning::None) return sameOnBoth(y, x);
  const Stencil& m = *n.stencil;
  const Space whole = n.domain.on(all);
  if (m.mass) {
    // N is the Schur complement times m, and Y takes that factor.
    const AnyField left =
        joinedParities(whole, even, evaluatedOn(n.domain, y, *m.mass * y), -m.hop(y, Dagger::Yes));
    return sameOnBoth(left, joinedParities(whole, even, x, -m.hop(x, Dagger::No) / *m.mass));
  }
  const auto across = [&](const AnyField& v, Dagger dagger) {
    return m.inverseDiagonal(-m.hop(v, dagger), dagger);
  };
  const auto onAllSites = [&](const AnyField& v, Dagger dagger) {
    return joinedParities(whole, odd, v, across(v, dagger));
  };
  const AnyField right = onAllSites(x, Dagger::No);
  if (n.form == Preconditioning::EvenOdd) return sameOnBoth(onAllSites(y, Dagger::Yes), right);
  return {onAllSites(evaluatedOn(n.domain, y, m.inverseDiagonal(y, Dagger::Yes)), Dagger::Yes),
          right, joinedParities(whole, even, right, across(right, Dagger::No))};
}

}  // namespace latjit
