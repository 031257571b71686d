// The iterations of CG and BiCGStab. A method has two members:
//
//   start(r, |r|)        takes a true residual, and returns the norm that its recursion follows;
//   cycle(x, progress)   improves x for as long as `progress` says; false means a breakdown.
//
// Coefficients are C++ numbers or have the field's precision, so that they never promote it.
#pragma once

#include <latjit/fermion/linear_operator.h>
#include <latjit/solver/detail/convergence.h>

#include <cmath>
#include <complex>

namespace latjit::detail {

/// An operator and the vectors that it acts on.
template <class Field>
struct KrylovSpace {
  using Word = WordOf<typeOf<Field>().word>;

  /// Zero, and holding only the operator's sites.
  Field vector() const { return Field(geometry, op.sites); }

  /// Sets out = N in, and returns |out|^2.
  double applyWithNorm2(Field& out, const Field& in) const {
    Pending<Double> squared;
    fuse([&] {
      op.apply(out, in, Dagger::No);
      squared = later::norm2(out, op.sites);
    });
    return toDouble(squared.get());
  }

  const LinearOperator<Field>& op;
  Geometry geometry;
};

/// Conjugate gradients on N^dagger N x = N^dagger b.
template <class Field>
class NormalCg {
 public:
  explicit NormalCg(const KrylovSpace<Field>& space) : space_(space), s_(space.vector()) {}

  double start(const Field& r, double /*norm*/) {
    s_ = space_.vector();
    subtractAdjoint(-1, r);
    return std::sqrt(squared_);
  }

  bool cycle(Field& x, Convergence& progress) {
    Field p = s_;
    Field np = space_.vector();
    while (progress.continues(std::sqrt(squared_))) {
      const double before = squared_;
      const double alpha = before / space_.applyWithNorm2(np, p);
      subtractAdjoint(alpha, np);
      fuse([&] {
        x += alpha * p;
        p = s_ + squared_ / before * p;
      });
    }
    return true;
  }

 private:
  /// s -= alpha N^dagger v
  void subtractAdjoint(double alpha, const Field& v) {
    Pending<Double> squared;
    fuse([&] {
      Field image = space_.vector();
      space_.op.apply(image, v, Dagger::Yes);
      s_ -= alpha * image;
      squared = later::norm2(s_, space_.op.sites);
    });
    squared_ = toDouble(squared.get());
  }

  const KrylovSpace<Field>& space_;
  Field s_;             // N^dagger (b - N x)
  double squared_ = 0;  // |s|^2
};

template <class Field>
class BiCgStab {
 public:
  explicit BiCgStab(const KrylovSpace<Field>& space) : space_(space), r_(space.vector()) {}

  double start(const Field& r, double norm) {
    r_ = r;
    return norm;
  }

  bool cycle(Field& x, Convergence& progress) {
    const Field shadow = breakdowns_ == 0 ? r_ : noise();
    const double shadowNorm = std::sqrt(toDouble(norm2(shadow, space_.op.sites)));
    const auto vanishes = [&](const Overlap& overlap) {
      return std::abs(overlap.product) <= kLeastCosine * shadowNorm * overlap.norm;
    };
    Field p = r_;
    Field v = space_.vector();
    Field t = space_.vector();
    Overlap rho = overlapAfter(shadow, r_, [] {});
    while (progress.continues(rho.norm)) {
      if (vanishes(rho)) return breakDown();
      const Overlap pivot = overlapAfter(shadow, v, [&] { space_.op.apply(v, p, Dagger::No); });
      if (vanishes(pivot)) return breakDown();
      const Number alpha = rho.product / pivot.product;
      r_ -= inFieldPrecision(alpha) * v;

      const Overlap step = overlapAfter(r_, t, [&] { space_.op.apply(t, r_, Dagger::No); });
      const Number omega = step.norm == 0 ? 0 : std::conj(step.product) / (step.norm * step.norm);
      const Overlap next = overlapAfter(shadow, r_, [&] {
        x += inFieldPrecision(alpha) * p + inFieldPrecision(omega) * r_;
        r_ -= inFieldPrecision(omega) * t;
      });
      if (omega == 0.0) return breakDown();
      const Number beta = next.product / rho.product * (alpha / omega);
      p = r_ + inFieldPrecision(beta) * (p - inFieldPrecision(omega) * v);
      rho = next;
    }
    return true;
  }

 private:
  using Number = std::complex<double>;

  /// Below this, a product with the shadow vector is rounding noise.
  static constexpr double kLeastCosine = 1e-14;

  struct Overlap {
    Number product;  // <a, b>
    double norm;     // |b|
  };

  static auto inFieldPrecision(Number z) {
    using Part = HostReal<typename KrylovSpace<Field>::Word>;
    return cmplx(Part(z.real()), Part(z.imag()));
  }

  /// Runs the statements, and takes both sums in the kernel of the last.
  template <class Statements>
  Overlap overlapAfter(const Field& a, const Field& b, Statements statements) const {
    Pending<DComplex> product;
    Pending<Double> squared;
    fuse([&] {
      statements();
      product = later::innerProduct(a, b, space_.op.sites);
      squared = later::norm2(b, space_.op.sites);
    });
    const DComplex z = product.get();
    return {{toDouble(real(z)), toDouble(imag(z))}, std::sqrt(toDouble(squared.get()))};
  }

  bool breakDown() {
    ++breakdowns_;
    return false;
  }

  /// Another vector after each breakdown, from a random state of its own.
  Field noise() const {
    struct SavedState {
      SavedState() { RNG::savern(seed); }
      ~SavedState() { RNG::setrn(seed); }
      Seed seed;
    } const saved;
    RNG::setrn(Seed(2 * breakdowns_ + 1));
    Field result = space_.vector();
    gaussian(result, space_.op.sites);
    return result;
  }

  const KrylovSpace<Field>& space_;
  Field r_;
  int breakdowns_ = 0;
};

}  // namespace latjit::detail
