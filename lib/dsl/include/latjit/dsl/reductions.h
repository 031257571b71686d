// Sums over sites. They are taken in double precision, and their bits do not depend on the back
// end, the tuning or the number of threads. A term that is not finite makes a sum NaN.
#pragma once

#include <latjit/dsl/field.h>

namespace latjit {
namespace detail {

template <class X>
using SumOf =
    OScalar<SiteOf<typeOf<X>().withWord(isFloat(typeOf<X>().word) ? Word::F64 : Word::I32)>>;

/// Throws if a sum of integers does not fit one.
int toIntegerSum(double sum);

template <class T>
const double* unpack(const double* words, OScalar<T>& value) {
  using W = WordOf<kSite<T>.word>;
  for (int i = 0; i < kSite<T>.words(); ++i) {
    value.words()[i] = isFloat(kSite<T>.word) ? static_cast<W>(words[i]) : toIntegerSum(words[i]);
  }
  return words + kSite<T>.words();
}

template <class T>
multi1d<OScalar<T>> unpackAll(const std::vector<double>& words, OScalar<T>* /*type*/) {
  multi1d<OScalar<T>> values(static_cast<int>(words.size()) / kSite<T>.words());
  const double* next = words.data();
  for (OScalar<T>& value : values) next = unpack(next, value);
  return values;
}

template <class X>
const Subset& sitesOf(const X& /*whole*/) {
  return all;
}
template <class T>
const Subset& sitesOf(const OSubLattice<T>& part) {
  return part.subset();
}

template <class A, class B>
const Subset& commonSites(const A& a, const B& b) {
  return &sitesOf(a) == &all ? sitesOf(b) : sitesOf(a);
}

}  // namespace detail

/// The result of a reduction that may not have run yet: a host value, or a multi1d of them.
template <class Result>
class Pending {
 public:
  Pending() = default;
  explicit Pending(detail::Ref reduction) : reduction_(std::move(reduction)) {}

  /// This first runs the statements that wait.
  Result get() const {
    const std::vector<double>& words = resultOf(reduction_);
    Result result;
    if constexpr (HostValue<Result>) {
      detail::unpack(words.data(), result);
    } else {
      result = detail::unpackAll(words, result.slice());
    }
    return result;
  }

 private:
  detail::Ref reduction_;
};

/// Reductions whose results are not read yet, so that several can share a kernel.
namespace later {

template <LatticeValue X>
auto sum(const X& x, const Subset& sites = all) {
  return Pending<detail::SumOf<X>>(
      reduce(detail::Reduction::Sum, x.node(), sites.selection(), false));
}

template <LatticeValue X>
auto sumMulti(const X& x, const Set& set) {
  return Pending<multi1d<detail::SumOf<X>>>(
      reduce(detail::Reduction::SumEachSubset, x.node(), set[0].selection(), false));
}

template <LatticeValue X>
auto sumEach(const X& batched, const Subset& sites = all) {
  return Pending<multi1d<detail::SumOf<X>>>(
      reduce(detail::Reduction::Sum, batched.node(), sites.selection(), true));
}

template <LatticeValue X>
auto norm2(const X& x, const Subset& sites = all) {
  return later::sum(localNorm2(x), sites);
}

template <Tensor A, Tensor B>
auto innerProduct(const A& a, const B& b, const Subset& sites = all) {
  return later::sum(localInnerProduct(a, b), sites);
}

template <Tensor A, Tensor B>
auto innerProductReal(const A& a, const B& b, const Subset& sites = all) {
  return later::sum(localInnerProductReal(a, b), sites);
}

template <LatticeValue X>
auto globalMax(const X& x, const Subset& sites = all) {
  static_assert(detail::typeOf<X>().realScalar(), "globalMax and globalMin need a real scalar");
  return Pending<OScalar<typename X::Site>>(
      reduce(detail::Reduction::Max, x.node(), sites.selection(), false));
}

}  // namespace later

/// Keeps the shape. A sum of integers or Booleans is an integer. A host value is its own sum.
template <Tensor X>
auto sum(const X& x, const Subset& sites) {
  if constexpr (LatticeValue<X>) {
    return later::sum(x, sites).get();
  } else {
    return detail::SumOf<X>(x);
  }
}
template <Tensor X>
auto sum(const X& x) {
  return sum(detail::whole(x), detail::sitesOf(x));
}

template <Tensor X>
auto norm2(const X& x, const Subset& sites) {
  return sum(localNorm2(x), sites);
}
template <Tensor X>
auto norm2(const X& x) {
  return norm2(detail::whole(x), detail::sitesOf(x));
}

/// The first argument is conjugated.
template <Tensor A, Tensor B>
auto innerProduct(const A& a, const B& b, const Subset& sites) {
  return sum(localInnerProduct(a, b), sites);
}
template <Tensor A, Tensor B>
auto innerProduct(const A& a, const B& b) {
  return innerProduct(detail::whole(a), detail::whole(b), detail::commonSites(a, b));
}

template <Tensor A, Tensor B>
auto innerProductReal(const A& a, const B& b, const Subset& sites) {
  return sum(localInnerProductReal(a, b), sites);
}
template <Tensor A, Tensor B>
auto innerProductReal(const A& a, const B& b) {
  return innerProductReal(detail::whole(a), detail::whole(b), detail::commonSites(a, b));
}

/// Over all members of two arrays of equal size.
template <Tensor A, Tensor B>
auto innerProduct(const multi1d<A>& a, const multi1d<B>& b, const Subset& sites = all) {
  decltype(innerProduct(a[0], b[0], sites)) total;
  for (int i = 0; i < a.size() || i < b.size(); ++i) total += innerProduct(a[i], b[i], sites);
  return total;
}

template <Tensor A, Tensor B>
auto innerProductReal(const multi1d<A>& a, const multi1d<B>& b, const Subset& sites = all) {
  return real(innerProduct(a, b, sites));
}

template <Tensor X>
auto norm2(const multi1d<X>& x, const Subset& sites = all) {
  return innerProductReal(x, x, sites);
}

/// One sum for each subset, in one kernel.
template <LatticeValue X>
auto sumMulti(const X& x, const Set& set) {
  return later::sumMulti(x, set).get();
}

/// By field and subset.
template <LatticeValue X>
auto sumMulti(const multi1d<X>& fields, const Set& set) {
  multi2d<detail::SumOf<X>> sums(fields.size(), set.numSubsets());
  for (int i = 0; i < fields.size(); ++i) sums[i] = sumMulti(fields[i], set);
  return sums;
}

/// One sum for each member of a batched expression; 0 for those that are not active.
template <LatticeValue X>
auto sumEach(const X& batched, const Subset& sites = all) {
  return later::sumEach(batched, sites).get();
}

/// By member and subset, in one pass.
template <LatticeValue X>
auto sumMultiEach(const X& batched, const Set& set) {
  const auto flat =
      Pending<multi1d<detail::SumOf<X>>>(
          reduce(detail::Reduction::SumEachSubset, batched.node(), set[0].selection(), true))
          .get();
  const int subsets = set.numSubsets();
  multi2d<detail::SumOf<X>> sums(flat.size() / subsets, subsets);
  for (int i = 0; i < flat.size(); ++i) sums(i / subsets, i % subsets) = flat[i];
  return sums;
}

/// Of a real scalar, in its own word. NaN if any site is.
template <LatticeValue X>
auto globalMax(const X& x, const Subset& sites) {
  return later::globalMax(x, sites).get();
}
template <LatticeValue X>
auto globalMax(const X& x) {
  return globalMax(detail::whole(x), detail::sitesOf(x));
}

template <LatticeValue X>
auto globalMin(const X& x, const Subset& sites) {
  if constexpr (isFloat(detail::typeOf<X>().word)) {
    return 0 - globalMax(-x, sites);
  } else {
    return ~globalMax(~x, sites);
  }
}
template <LatticeValue X>
auto globalMin(const X& x) {
  return globalMin(detail::whole(x), detail::sitesOf(x));
}

/// Whether every word is finite.
template <Tensor X>
bool isfinite(const X& x) {
  return toBool(norm2(detail::whole(x) - detail::whole(x), detail::sitesOf(x)) == 0);
}

}  // namespace latjit
