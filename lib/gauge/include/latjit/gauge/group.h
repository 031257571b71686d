// The gauge group SU(N), as a value. N is known at run time, from the type of the links.
#pragma once

#include <latjit/dsl.h>

#include <string>
#include <string_view>
#include <vector>

namespace latjit {

class GaugeGroup {
 public:
  static constexpr int kMostColours = 12;

  /// SU(3)
  GaugeGroup() = default;
  /// Throws unless there are from 2 to kMostColours.
  explicit GaugeGroup(int colours);
  /// Throws unless x is a complex colour matrix in double precision.
  static GaugeGroup of(const AnyExpr& x);

  int colours() const { return colours_; }
  /// N^2 - 1
  int generators() const { return colours_ * colours_ - 1; }
  /// Such as "SU(4)".
  std::string name() const;
  bool operator==(const GaugeGroup&) const = default;

  /// The type that has N colours for each three of this one, as quarks in the fundamental
  /// representation do. One whose colours are no multiple of three stays as it is.
  SiteType fundamental(SiteType type) const;
  SiteType linkType() const { return fundamental(siteTypeOf<LatticeColorMatrix>); }
  /// A field of unit matrices.
  AnyField unitField(const Geometry& geometry) const;

  /// exp(X) for a traceless anti-Hermitian X. Two and three colours have closed forms, whose error
  /// is that of rounding 1 + X + X^2, also near 0 and for equal eigenvalues. More colours scale and
  /// square a series, at once and on all sites. While a tape records, SU(3)'s is evaluated at once
  /// too.
  AnyExpr exponential(const AnyExpr& x) const;

  /// Makes each column orthonormal to those before it. The last gets the phase that makes the
  /// determinant 1; for SU(3) it is the conjugate of the cross product of the other two.
  AnyExpr reunitarised(const AnyExpr& u) const;

  /// Traceless anti-Hermitian matrices with the weight exp(-tr P^dagger P), from `gaussian`.
  AnyField momenta(const Geometry& geometry) const;

  /// The rows that an SU(2) subgroup acts on.
  struct Subgroup {
    int first;
    int second;
  };
  /// All N (N - 1) / 2, in the order in which the heat bath takes them: neighbouring rows first.
  std::vector<Subgroup> subgroups() const;

  /// Unless this is SU(3), throws an error that starts with `what`, such as "a baryon".
  void requireThreeColours(std::string_view what) const;

 private:
  int colours_ = Nc;
};

/// TA(X) = (X - X^dagger) / 2 - tr(X - X^dagger) / 2N, for N x N matrices in spin and colour
template <Tensor X>
auto tracelessAntiHermitian(const X& x) {
  constexpr auto kType = detail::typeOf<X>();
  static_assert(!kType.spin.vector() && !kType.colour.vector(),
                "tracelessAntiHermitian needs a matrix");
  const SiteType type = detail::typeOfValue(x);
  const auto difference = x - adj(x);
  return 0.5 * difference - trace(difference) / (2 * type.spin.size * type.colour.size);
}

// Those of the group that has the argument's number of colours.

template <LatticeValue X>
Expr<typename X::Site> exponential(const X& x) {
  return Expr<typename X::Site>(GaugeGroup::of(x).exponential(x).node());
}

template <LatticeValue X>
Expr<typename X::Site> reunitarised(const X& u) {
  return Expr<typename X::Site>(GaugeGroup::of(u).reunitarised(u).node());
}

/// In place. Throws, and leaves the field as it was, if the result is not finite somewhere.
void reunitarise(AnyField& u);

template <class T>
void reunitarise(OLattice<T>& u) {
  AnyField same(u.node());
  reunitarise(same);
}

}  // namespace latjit
