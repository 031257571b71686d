// Single values of any site type, on the host. They need no geometry and start as zero.
#pragma once

#include <latjit/dsl/operand.h>

#include <iosfwd>

namespace latjit {

template <class T>
class OScalar {
 public:
  using Site = T;
  static constexpr bool kOnLattice = false;

  OScalar() = default;

  /// A scalar becomes that multiple of the unit matrix.
  template <detail::AssignableTo<T> X>
    requires(!LatticeValue<X>)
  OScalar(const X& x) {
    if constexpr (std::is_arithmetic_v<X> && kType.scalar()) {
      *words() = static_cast<W>(x);
    } else if constexpr (std::is_arithmetic_v<X>) {
      *this = detail::asTensor<OScalar>(x);
    } else if constexpr (HostValue<X> && kType.scalar()) {
      constexpr int kWords = detail::typeOf<X>().words();
      for (int i = 0; i < kWords; ++i) words()[i] = static_cast<W>(x.words()[i]);
    } else if constexpr (HostValue<X>) {
      *this = detail::evaluate<kType>(detail::Op::Convert, 0, x);
    }
  }

  /// From a class that converts to a number, such as one of many digits.
  template <class X>
    requires(std::is_class_v<X> && !Tensor<X> && std::is_convertible_v<X, double>)
  explicit OScalar(const X& x) : OScalar(static_cast<double>(x)) {}

  // clang-format off
  template <Operand X> OScalar& operator+=(const X& x) { return *this = *this + x; }
  template <Operand X> OScalar& operator-=(const X& x) { return *this = *this - x; }
  template <Operand X> OScalar& operator*=(const X& x) { return *this = *this * x; }
  template <Operand X> OScalar& operator/=(const X& x) { return *this = *this / x; }
  template <Operand X> OScalar& operator%=(const X& x) { return *this = *this % x; }
  template <Operand X> OScalar& operator&=(const X& x) { return *this = *this & x; }
  template <Operand X> OScalar& operator|=(const X& x) { return *this = *this | x; }
  template <Operand X> OScalar& operator^=(const X& x) { return *this = *this ^ x; }
  template <Operand X> OScalar& operator<<=(const X& x) { return *this = *this << x; }
  template <Operand X> OScalar& operator>>=(const X& x) { return *this = *this >> x; }
  // clang-format on

  T& elem() { return site_; }
  const T& elem() const { return site_; }

  /// The words in order: spin, then colour, then real and imaginary part; rows before columns.
  auto* words() { return reinterpret_cast<W*>(&site_); }
  const auto* words() const { return reinterpret_cast<const W*>(&site_); }

 private:
  static constexpr detail::SiteType kType = detail::kSite<T>;
  using W = detail::WordOf<kType.word>;

  T site_{};
};

namespace detail {

template <class W>
using HostReal = OScalar<RealSite<W>>;

void print(std::ostream& out, SiteType type, const double* words);

}  // namespace detail

template <class W>
W toWordType(const detail::HostReal<W>& x) {
  return *x.words();
}
template <class W>
double toDouble(const detail::HostReal<W>& x) {
  return static_cast<double>(toWordType(x));
}
template <class W>
float toFloat(const detail::HostReal<W>& x) {
  return static_cast<float>(toWordType(x));
}
template <class W>
int toInt(const detail::HostReal<W>& x) {
  return static_cast<int>(toWordType(x));
}
template <class W>
bool toBool(const detail::HostReal<W>& x) {
  return static_cast<bool>(toWordType(x));
}
inline bool toBool(bool x) { return x; }

/// A complex number is "( re , im )"; the entries of a tensor are separated by spaces.
template <class T>
std::ostream& operator<<(std::ostream& out, const OScalar<T>& x) {
  constexpr detail::SiteType kType = detail::kSite<T>;
  double words[kType.words()];
  for (int i = 0; i < kType.words(); ++i) words[i] = static_cast<double>(x.words()[i]);
  detail::print(out, kType, words);
  return out;
}

}  // namespace latjit
