// QDP++'s functions that the language does without.
#pragma once

#include <latjit/qdp/arrays.h>
#include <latjit/qdp/names.h>

namespace QDP {
namespace detail {

constexpr bool isVector(latjit::detail::SiteType type) {
  return !type.spin.matrix() && !type.colour.matrix() &&
         (type.spin.vector() || type.colour.vector());
}

template <class X>
concept VectorField = latjit::LatticeValue<X> && isVector(latjit::detail::typeOf<X>());

/// Which of FP_NAN, FP_INFINITE and so on occur among the words of a value, on any rank.
class WordClasses {
 public:
  template <latjit::Tensor X>
  explicit WordClasses(const X& x) {
    constexpr auto kType = latjit::detail::typeOf<X>();
    static_assert(isFloat(kType.word), "isnan, isinf and isnormal need a real or complex type");
    if constexpr (latjit::LatticeValue<X>) {
      addField(OLattice<typename X::Site>(x).node(), kType);
    } else {
      for (int i = 0; i < kType.words(); ++i) add(std::fpclassify(x.words()[i]));
    }
  }

  bool has(int kind) const { return (mask_ >> kind & 1) != 0; }
  bool hasOnly(int kind) const { return mask_ == 1 << kind; }

 private:
  void add(int kind) { mask_ |= 1 << kind; }
  void addField(const latjit::detail::Ref& field, latjit::detail::SiteType type);

  int mask_ = 0;
};

}  // namespace detail

/// The adjoint of a vector, which may multiply another: adj(a) * b is localInnerProduct(a, b).
template <class T>
struct RowVector : latjit::Expr<T> {
  explicit RowVector(const latjit::Expr<T>& conjugate) : latjit::Expr<T>(conjugate) {}
};

template <latjit::Tensor X>
  requires detail::VectorField<X>
auto adj(const X& x) {
  return RowVector<typename X::Site>(conj(x));
}

template <class T, detail::VectorField X>
auto operator*(const RowVector<T>& row, const X& column) {
  return localInnerProduct(conj(row), column);
}

/// A C++ number passes for a host value here.
inline double toDouble(double x) { return x; }
inline float toFloat(double x) { return static_cast<float>(x); }
inline int toInt(int x) { return x; }

/// Whether any word is.
template <latjit::Tensor X>
bool isnan(const X& x) {
  return !latjit::isfinite(x) && detail::WordClasses(x).has(FP_NAN);
}
template <latjit::Tensor X>
bool isinf(const X& x) {
  return !latjit::isfinite(x) && detail::WordClasses(x).has(FP_INFINITE);
}
/// Whether every word is; 0 is not.
template <latjit::Tensor X>
bool isnormal(const X& x) {
  return detail::WordClasses(x).hasOnly(FP_NORMAL);
}

/// Between a field and an array with one member for each of this rank's sites, numbered as for
/// `elem`. Sites outside the subset stay as they are.
template <class T>
void QDP_extract(multi1d<OScalar<T>>& sites, const OLattice<T>& field, const Subset& subset) {
  for (const int site : subset.siteTable()) sites[site].elem() = field.elem(site);
}
template <class T>
void QDP_insert(OLattice<T>& field, const multi1d<OScalar<T>>& sites, const Subset& subset) {
  for (const int site : subset.siteTable()) field.elem(site) = sites[site].elem();
}

}  // namespace QDP
