// CG, BiCGStab and MR. Statements on fields come in runs, and so do those on scalars, since each
// run is a kernel.
#include <tuple>

#include "recurrence.h"

namespace latjit::detail {
namespace {

/// A sum is 0 for the members that were not active, and those keep their value.
template <class Scalar>
void replaceWhereSummed(Scalar& kept, const Scalar& fresh, const RealScalar& squared) {
  kept = where(squared != 0, fresh, kept);
}

/// CG with any preconditioner: each direction is made conjugate to the last (Y. Notay, SIAM J. Sci.
/// Comput. 22 (2000) 1444).
class FlexibleCg final : public Recurrence {
 public:
  explicit FlexibleCg(Workspace& space)
      : Recurrence(space, space.vector()),
        p_(space.plainVector()),
        q_(space.plainVector()),
        curvature_(space.realScalar()),
        factor_(space.complexScalar()) {}

  void start(const std::vector<int>& /*breakdowns*/) override { curvature_ = zero; }

  void iterate() override {
    const AnyField z = space_.preconditioned(r);
    fuse([&] {
      factor_ = quotientOrZero(space_.dot(q_, z), curvature_);
      p_ = z - times(factor_, p_);
      q_ = space_.leftSide(p_);
      const auto [curvature, overlap] = std::pair{space_.realDot(p_, q_), space_.dot(p_, r)};
      curvature_ = curvature;
      factor_ = quotientOrZero(overlap, curvature);
      x += times(factor_, p_);
      r -= times(factor_, q_);
      squared = where(curvature > 0, space_.squared(r), -1.0);
    });
  }

 private:
  AnyField p_, q_;
  RealScalar curvature_;
  ComplexScalar factor_;
};

/// A preconditioner acts from the right.
class BiCgStab final : public Recurrence {
 public:
  explicit BiCgStab(Workspace& space)
      : Recurrence(space, space.vector()),
        shadow_(space.vector()),
        p_(space.vector()),
        v_(space.vector()),
        t_(space.vector()),
        shadowSquared_(space.realScalar()),
        rho_(space.complexScalar()),
        alpha_(space.complexScalar()),
        omega_(space.complexScalar()),
        beta_(space.complexScalar()) {}

  /// After each breakdown the shadow is another random vector.
  void start(const std::vector<int>& breakdowns) override {
    p_ = 1 * r;
    shadow_ = 1 * r;
    for (const int member : space_.active()) {
      if (breakdowns[member] == 0) continue;
      const RandomAddress address{.stream = static_cast<std::uint64_t>(breakdowns[member])};
      shadow_[member] = AnyExpr(noise(Op::Gaussian, r.type(), address, r.geometry()));
    }
    const auto shadowSquared = space_.squared(shadow_);
    const auto rho = space_.dot(shadow_, r);
    squared = space_.squared(r);
    shadowSquared_ = shadowSquared;
    rho_ = rho;
  }

  void iterate() override {
    const AnyField first = space_.preconditioned(p_);
    fuse([&] { firstHalf(first); });
    const AnyField second = space_.preconditioned(r);
    fuse([&] { secondHalf(first, second); });
  }

  RealScalar replaceResidual(const AnyExpr& residual, const AnyExpr& factor) override {
    p_ = factor * (p_ - r) + residual;
    r = residual;
    RealScalar fresh = space_.squared(r);
    replaceWhereSummed(rho_, space_.dot(shadow_, r), fresh);
    replaceWhereSummed(squared, fresh, fresh);
    return fresh;
  }

 private:
  /// Below this, a product with the shadow is rounding noise.
  static constexpr double kLeastCosine = 1e-14;

  Expr<Boolean::Site> vanishes(const ComplexScalar& product, const RealScalar& otherSquared) const {
    // In this order nothing underflows before the residual's square does.
    return otherSquared < 0 || localNorm2(quotientOrZero(product, sqrt(otherSquared))) <=
                                   kLeastCosine * kLeastCosine * shadowSquared_;
  }

  void firstHalf(const AnyField& first) {
    const auto [pivot, vv] = [&] {
      const AnyExpr v = space_.image(first);
      v_ = v;
      return std::pair{space_.dot(shadow_, v), space_.squared(v)};
    }();
    squared = where(vanishes(pivot, vv) || vanishes(rho_, squared), -1.0, squared);
    alpha_ = where(squared < 0, zero, rho_ / pivot);
    r -= times(alpha_, v_);
  }

  void secondHalf(const AnyField& first, const AnyField& second) {
    const auto [ts, tt, ss, shadowS, shadowT] = [&] {
      const AnyExpr t = space_.image(second);
      t_ = t;
      return std::tuple{space_.dot(t, r), space_.squared(t), space_.squared(r),
                        space_.dot(shadow_, r), space_.dot(shadow_, t)};
    }();
    omega_ = where(squared < 0, zero, quotientOrZero(ts, tt));
    beta_ = quotientOrZero((shadowS - omega_ * shadowT) * alpha_, rho_ * omega_);
    rho_ = shadowS - omega_ * shadowT;
    squared = where(localNorm2(omega_) == 0, -1.0, fabs(ss - real(conj(omega_) * ts)));

    x += times(alpha_, first) + times(omega_, second);
    AnyField next = space_.scratch();
    next = r - times(omega_, t_);
    r = next;
    p_ = next + times(beta_, p_ - times(omega_, v_));
  }

  AnyField shadow_, p_, v_, t_;
  RealScalar shadowSquared_;
  ComplexScalar rho_, alpha_, omega_, beta_;
};

class MinimalResidual final : public Recurrence {
 public:
  MinimalResidual(Workspace& space, double relaxation)
      : Recurrence(space, space.vector()),
        relaxation_(relaxation),
        t_(space.vector()),
        alpha_(space.complexScalar()) {}

  void iterate() override {
    const AnyField z = space_.preconditioned(r);
    fuse([&] {
      const auto [tr, tt, rr] = [&] {
        const AnyExpr t = space_.image(z);
        t_ = t;
        return std::tuple{space_.dot(t, r), space_.squared(t), space_.squared(r)};
      }();
      alpha_ = relaxation_ * quotientOrZero(tr, tt);
      squared = fabs(rr - (2 - relaxation_) * real(conj(alpha_) * tr));
      x += times(alpha_, z);
      r -= times(alpha_, t_);
    });
  }

 private:
  double relaxation_;
  AnyField t_;
  ComplexScalar alpha_;
};

}  // namespace

RealScalar Recurrence::replaceResidual(const AnyExpr& residual, const AnyExpr& /*factor*/) {
  r = residual;
  return space_.squared(r);
}

Cg::Cg(Workspace& space)
    : Recurrence(space, space.vector()),
      alpha(space.realScalar()),
      beta(space.realScalar()),
      p_(space.vector()),
      q_(space.vector(space.n.image)),
      length_(space.realScalar()) {}

void Cg::start(const std::vector<int>& /*breakdowns*/) {
  p_ = 1 * r;
  squared = space_.squared(r);
  length_ = squared;
}

void Cg::iterate() {
  using Scalar = Expr<Double::Site>;
  const bool normal = space_.equation == Equation::Normal;
  // A shift has p at hand in the second stencil, behind whose arithmetic x can pass.
  const bool early = normal && space_.shiftTable;
  const auto advanceSolution = [&] {
    if (wantsSolution) x += times(alpha, p_);
  };
  const RealScalar curvature = [&] {
    const AnyExpr image = space_.image(p_);
    q_ = image;
    return space_.realDot(image, normal ? image : AnyExpr(p_), space_.n.image.sites);
  }();
  alpha = quotientOrZero(
      squared, space_.shiftTable ? curvature + *space_.shiftTable * length_ : Scalar(curvature));

  // With 16 bits, the numerator <r', r' - r> of Polak and Ribiere keeps the directions conjugate.
  std::optional<RealScalar> overlap;
  const RealScalar fresh = [&] {
    AnyField step = space_.scratch();
    AnyField next = space_.scratch();
    step = times(alpha, space_.shifted(normal ? space_.image(q_, Dagger::Yes) : AnyExpr(q_), p_));
    if (early) advanceSolution();
    next = r - step;
    r = next;
    if (r.codec().sixteenBits) overlap.emplace(space_.realDot(next, step));
    return space_.squared(next);
  }();
  beta = quotientOrZero(overlap ? where(*overlap < 0, -*overlap, fresh) : Scalar(fresh), squared);
  squared = fresh;
  if (space_.shiftTable) length_ = fresh + beta * beta * length_;  // r is orthogonal to the old p

  if (!early) advanceSolution();
  p_ = r + times(beta, p_);
}

/// The direction is kept, and made to fit the new residual: <r, p> = <r, r>.
RealScalar Cg::replaceResidual(const AnyExpr& residual, const AnyExpr& factor) {
  p_ = factor * (p_ - r) + residual;
  r = residual;
  RealScalar fresh = space_.squared(r);
  const auto overlap = space_.realDot(r, p_);
  replaceWhereSummed(squared, fresh, fresh);
  p_ += times(1 - quotientOrZero(overlap, fresh), r);
  if (space_.shiftTable) replaceWhereSummed(length_, space_.squared(p_), fresh);
  return fresh;
}

std::unique_ptr<Recurrence> makeRecurrence(Workspace& space, const SolverParams& params) {
  switch (space.equation == Equation::General ? params.method : SolverMethod::CG) {
    case SolverMethod::CG:
      if (space.preconditioner) return std::make_unique<FlexibleCg>(space);
      return std::make_unique<Cg>(space);
    case SolverMethod::BiCGStab: return std::make_unique<BiCgStab>(space);
    case SolverMethod::MR: return std::make_unique<MinimalResidual>(space, params.relaxation);
    case SolverMethod::GCR: return makeGcr(space, params);
    // In exact arithmetic GCR has the same iterates up to a restart, and it needs no host.
    default: return params.steps != 0 ? makeGcr(space, params) : makeFgmres(space, params);
  }
}

}  // namespace latjit::detail
