// CG, BiCGStab and MR. Their coefficients stay on the device, so an iteration is statements alone.
// Each has the correction `x`, its residual `r`, and `squared`, which is |r|^2 or, after a
// breakdown, negative.
//
//   start(earlier breakdowns)     once r is set
//   iterate()
//   replaceResidual(true residual, factor)    all that is kept is rescaled; returns the new |r|^2
//
// Statements on fields come in runs, and so do those on scalars, since each run is a kernel.
#pragma once

#include <latjit/solver/detail/space.h>
#include <latjit/solver/params.h>

namespace latjit::detail {

template <class V>
class ShortRecurrence {
 public:
  using Vector = Batch<V>;
  using Value = Space<V>::Value;
  using Factor = Expr<RealSite<typename Space<V>::Word>>;
  static constexpr bool kWaitsForHost = false;

  Vector x;
  Vector r;
  DeviceScalar<Double> squared;

 protected:
  explicit ShortRecurrence(Space<V>& space)
      : x(space.plainVector()), r(space.vector()), squared(space.scalar()), space_(space) {}

  template <LatticeValue X>
  auto sum(const X& term) const {
    return onDevice::sum(term, space_.sites);
  }
  template <LatticeValue X>
  static auto times(const X& coefficient, const Value& value) {
    return Space<V>::coefficient(coefficient) * value;
  }

  Space<V>& space_;
};

template <class V>
class Cg : public ShortRecurrence<V> {
  using Base = ShortRecurrence<V>;
  using Base::space_, Base::sum, Base::times;
  using Value = Base::Value;

 public:
  using Base::x, Base::r, Base::squared;

  Cg(Space<V>& space, const SolverParams& /*params*/)
      : Base(space),
        alpha(space.scalar()),
        beta(space.scalar()),
        p_(space.vector()),
        q_(space.vector(space.imageSites)),
        length_(space.scalar()) {}

  void start(const std::vector<int>& /*breakdowns*/) {
    p_ = 1 * r;
    squared = sum(siteNorm2(r));
    length_ = squared;
  }

  void iterate() {
    const bool normal = space_.equation == Equation::Normal;
    const DeviceScalar<Double> curvature = [&] {
      const Value image = space_.image(p_);
      q_ = image;
      return onDevice::sum(normal ? siteNorm2(image) : siteProductReal(image, p_),
                           space_.imageSites);
    }();
    alpha = quotientOrZero(squared, space_.shiftTable ? curvature + *space_.shiftTable * length_
                                                      : Expr<Double::Site>(curvature));

    // With 16 bits, the numerator <r', r' - r> of Polak and Ribiere keeps the directions conjugate.
    std::optional<DeviceScalar<Double>> overlap;
    const DeviceScalar<Double> fresh = [&] {
      auto step = space_.scratch(space_.sites);
      auto next = space_.scratch(space_.sites);
      step = times(alpha, space_.shifted(normal ? space_.image(q_, Dagger::Yes) : Value(q_), p_));
      next = r - step;
      r = next;
      if (space_.sixteenBits) overlap.emplace(sum(siteProductReal(next, step)));
      return sum(siteNorm2(next));
    }();
    beta = quotientOrZero(
        overlap ? where(*overlap < 0, -*overlap, fresh) : Expr<Double::Site>(fresh), squared);
    squared = fresh;

    x += times(alpha, p_);
    p_ = r + times(beta, p_);
    if (space_.shiftTable) length_ = sum(siteNorm2(p_));
  }

  /// The direction is kept, and made to fit the new residual: <r, p> = <r, r>.
  DeviceScalar<Double> replaceResidual(const Value& residual, const Base::Factor& factor) {
    p_ = factor * (p_ - r) + residual;
    r = residual;
    DeviceScalar<Double> fresh = sum(siteNorm2(r));
    const auto overlap = sum(siteProductReal(r, p_));
    replaceWhereSummed(squared, fresh, fresh);
    p_ += times(1 - quotientOrZero(overlap, fresh), r);
    if (space_.shiftTable) replaceWhereSummed(length_, sum(siteNorm2(p_)), fresh);
    return fresh;
  }

  DeviceScalar<Double> alpha;
  DeviceScalar<Double> beta;

 private:
  Batch<V> p_;
  Batch<V> q_;
  DeviceScalar<Double> length_;  // |p|^2, if there are shifts
};

template <class V>
class BiCgStab : public ShortRecurrence<V> {
  using Base = ShortRecurrence<V>;
  using Base::space_, Base::sum, Base::times;
  using Value = Base::Value;

 public:
  using Base::x, Base::r, Base::squared;

  BiCgStab(Space<V>& space, const SolverParams& /*params*/)
      : Base(space),
        shadow_(space.vector()),
        p_(space.vector()),
        v_(space.vector()),
        t_(space.vector()),
        shadowSquared_(space.scalar()),
        rho_(space.template scalar<DComplex>()),
        alpha_(space.template scalar<DComplex>()),
        omega_(space.template scalar<DComplex>()),
        beta_(space.template scalar<DComplex>()) {}

  /// After each breakdown the shadow is another random vector.
  void start(const std::vector<int>& breakdowns) {
    p_ = 1 * r;
    shadow_ = 1 * r;
    for (const int member : space_.active()) {
      if (breakdowns[member] == 0) continue;
      shadow_[member] = gaussianNoise<V>({.stream = static_cast<std::uint64_t>(breakdowns[member])},
                                         space_.geometry);
    }
    const auto shadowSquared = sum(siteNorm2(shadow_));
    const auto rho = sum(siteProduct(shadow_, r));
    squared = sum(siteNorm2(r));
    shadowSquared_ = shadowSquared;
    rho_ = rho;
  }

  void iterate() {
    const auto [pivot, vv] = [&] {
      const Value v = space_.image(p_);
      v_ = v;
      return std::pair{sum(siteProduct(shadow_, v)), sum(siteNorm2(v))};
    }();
    squared = where(vanishes(pivot, vv) || vanishes(rho_, squared), -1.0, squared);
    alpha_ = where(squared < 0, zero, rho_ / pivot);

    r -= times(alpha_, v_);
    const auto [ts, tt, ss, shadowS, shadowT] = [&] {
      const Value t = space_.image(r);
      t_ = t;
      return std::tuple{sum(siteProduct(t, r)), sum(siteNorm2(t)), sum(siteNorm2(r)),
                        sum(siteProduct(shadow_, r)), sum(siteProduct(shadow_, t))};
    }();
    omega_ = where(squared < 0, zero, quotientOrZero(ts, tt));
    beta_ = quotientOrZero((shadowS - omega_ * shadowT) * alpha_, rho_ * omega_);
    rho_ = shadowS - omega_ * shadowT;
    squared = where(localNorm2(omega_) == 0, -1.0, fabs(ss - real(conj(omega_) * ts)));

    x += times(alpha_, p_) + times(omega_, r);
    auto next = space_.scratch(space_.sites);
    next = r - times(omega_, t_);
    r = next;
    p_ = next + times(beta_, p_ - times(omega_, v_));
  }

  DeviceScalar<Double> replaceResidual(const Value& residual, const Base::Factor& factor) {
    p_ = factor * (p_ - r) + residual;
    r = residual;
    DeviceScalar<Double> fresh = sum(siteNorm2(r));
    replaceWhereSummed(rho_, sum(siteProduct(shadow_, r)), fresh);
    replaceWhereSummed(squared, fresh, fresh);
    return fresh;
  }

 private:
  /// Below this, a product with the shadow is rounding noise.
  static constexpr double kLeastCosine = 1e-14;

  auto vanishes(const DeviceScalar<DComplex>& product,
                const DeviceScalar<Double>& otherSquared) const {
    return otherSquared < 0 ||
           localNorm2(product) <= kLeastCosine * kLeastCosine * shadowSquared_ * otherSquared;
  }

  Batch<V> shadow_, p_, v_, t_;
  DeviceScalar<Double> shadowSquared_;
  DeviceScalar<DComplex> rho_, alpha_, omega_, beta_;
};

template <class V>
class MinimalResidual : public ShortRecurrence<V> {
  using Base = ShortRecurrence<V>;
  using Base::space_, Base::sum, Base::times;
  using Value = Base::Value;

 public:
  using Base::x, Base::r, Base::squared;

  MinimalResidual(Space<V>& space, const SolverParams& params)
      : Base(space),
        relaxation_(params.relaxation),
        t_(space.vector()),
        alpha_(space.template scalar<DComplex>()) {}

  void start(const std::vector<int>& /*breakdowns*/) {}

  void iterate() {
    const auto [tr, tt, rr] = [&] {
      const Value t = space_.image(r);
      t_ = t;
      return std::tuple{sum(siteProduct(t, r)), sum(siteNorm2(t)), sum(siteNorm2(r))};
    }();
    alpha_ = relaxation_ * quotientOrZero(tr, tt);
    squared = fabs(rr - (2 - relaxation_) * real(conj(alpha_) * tr));
    x += times(alpha_, r);
    r -= times(alpha_, t_);
  }

  DeviceScalar<Double> replaceResidual(const Value& residual, const Base::Factor& /*factor*/) {
    r = residual;
    return sum(siteNorm2(r));
  }

 private:
  double relaxation_;
  Batch<V> t_;
  DeviceScalar<DComplex> alpha_;
};

}  // namespace latjit::detail
