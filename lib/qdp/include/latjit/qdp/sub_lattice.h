// SubLattice types: the values of a field on one subset, kept on the host in the order of the
// subset's `siteTable`. They take no part in formulas.
#pragma once

#include <latjit/qdp/host_loops.h>
#include <latjit/qdp/site_algebra.h>

#include <vector>

namespace QDP {

/// C is the class that derives from it.
template <class T, class C>
class QDPSubType {
 public:
  const Subset& subset() const { return subset_; }
  /// Sets all its values to zero.
  void setSubset(const Subset& subset) {
    subset_ = subset;
    sites_.assign(subset.numSiteTable(), T{});
  }
  static bool getOwnsMemory() { return true; }
  T* getF() { return sites_.data(); }
  const T* getF() const { return sites_.data(); }

  /// What `field = part` does. The other sites stay as they are.
  template <class U>
  void assignTo(OLattice<U>& field) const {
    forEachSite([&](int site, const T& value) {
      field.elem(site) = OScalar<U>(latjit::detail::asValue(value)).elem();
    });
  }

  template <class Visit>
  void forEachSite(const Visit& visit) const {
    for (int i = 0; i < std::ssize(sites_); ++i) visit(subset_.siteTable()[i], sites_[i]);
  }

 private:
  friend C;
  QDPSubType() = default;

  Subset subset_;
  std::vector<T> sites_;
};

template <class T>
class SubLattice : public QDPSubType<T, SubLattice<T>> {
 public:
  SubLattice() = default;
  SubLattice(const Subset& subset, const OLattice<T>& field) {
    this->setSubset(subset);
    T* next = this->getF();
    for (const int site : subset.siteTable()) *next++ = field.elem(site);
  }
};

// These sums are rounded on each rank, so their last digits depend on the grid.
template <class T>
auto sum(const SubLattice<T>& part) {
  latjit::detail::SumOf<OScalar<T>> total;
  part.forEachSite([&](int /*site*/, const T& value) { total.elem() += value; });
  QDPInternal::globalSum(total);
  return total;
}

template <class T, class U>
DComplex innerProduct(const SubLattice<T>& part, const OLattice<U>& field) {
  DComplex total;
  part.forEachSite([&](int site, const T& value) {
    total.elem() += localInnerProduct(value, field.elem(site));
  });
  QDPInternal::globalSum(total);
  return total;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LATJIT_NAMES(name)                               \
  using SubLattice##name = SubLattice<name::Site>;       \
  using SubLattice##name##F = SubLattice<name##F::Site>; \
  using SubLattice##name##D = SubLattice<name##D::Site>;
// NOLINTEND(bugprone-macro-parentheses)
LATJIT_NAMES(Real)
LATJIT_NAMES(Complex)
LATJIT_NAMES(ColorVector)
LATJIT_NAMES(ColorMatrix)
LATJIT_NAMES(Fermion)
LATJIT_NAMES(Propagator)
#undef LATJIT_NAMES

// With these, a program writes such sums for itself.

/// The base of the field C, whose sites have the type T.
template <class T, class C>
using QDPType = latjit::detail::Assignable<C, T>;

struct FnSum {};
struct FnInnerProduct {};
struct FnLocalInnerProduct {
  template <class A, class B>
  auto operator()(const A& a, const B& b) const {
    return localInnerProduct(a, b);
  }
};

template <class X, class Function>
struct UnaryReturn;
template <class T>
struct UnaryReturn<OLattice<T>, FnSum> {
  using Type_t = latjit::detail::SumOf<OLattice<T>>;
};

template <class A, class B, class Function>
struct BinaryReturn;
template <class A, class B>
struct BinaryReturn<A, B, FnInnerProduct> {
  using Type_t = DComplex;
};
template <class A, class B>
struct BinaryReturn<A, B, FnLocalInnerProduct> {
  using Type_t = std::conditional_t<latjit::detail::SitePart<A>, DComplex::Site, LatticeDComplex>;
};

template <class Field>
struct QDPSubTypeTrait {
  using Type_t = SubLattice<typename Field::Site>;
};

}  // namespace QDP
