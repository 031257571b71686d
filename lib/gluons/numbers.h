// Formulas for real numbers and four-vectors, in the word W. Long calculations go in stages, whose
// results `keep` assigns to fields. Inside `fuse`, those stay in registers for as long as the
// stages fit one kernel, and the planner cuts between stages.
#pragma once

#include <latjit/dsl.h>

#include <array>
#include <map>
#include <utility>

namespace latjit::detail::gluons {

template <class W>
using Number = Expr<RealSite<W>>;
template <class W>
using Vector = std::array<Number<W>, 4>;
using Whole = Number<int>;
using Truth = Number<bool>;

template <class W, class X>
Number<W> numberOf(const X& x) {
  return formulaOf<OLattice<RealSite<W>>>(x);
}

template <class Part>
auto eachDirection(const Part& part) {
  return std::array{part(0), part(1), part(2), part(3)};
}

template <class W, int N>
std::array<Number<W>, N> partsOf(const LatticeRealVectorN<N, W>& field) {
  return [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return std::array{peekColor(field, kIndex)...};
  }(std::make_integer_sequence<int, N>());
}

template <class W, class... Others>
auto keep(const Number<W>& first, const Others&... others) {
  return partsOf<W, 1 + sizeof...(Others)>(joinColors(first, others...));
}

template <class W>
Vector<W> keep(const Vector<W>& v) {
  return keep(v[0], v[1], v[2], v[3]);
}

template <class W>
Vector<W> sumOf(const Vector<W>& a, const Vector<W>& b) {
  return eachDirection([&](int mu) { return a[mu] + b[mu]; });
}

template <class W>
Number<W> smaller(const Number<W>& a, const Number<W>& b) {
  return where(b < a, b, a);
}

/// Host numbers that many stages use. Each is one argument of a kernel, however often it appears.
template <class W>
class Constants {
 public:
  const Number<W>& operator()(double value) {
    return known_.try_emplace(value, numberOf<W>(value)).first->second;
  }

 private:
  std::map<double, Number<W>> known_;
};

}  // namespace latjit::detail::gluons
