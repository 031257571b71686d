// Member-wise arithmetic and comparison of multi1d. Two arrays must have the same size; a single
// value stands for each member. The result has the array's type.
#pragma once

#include <latjit/dsl/arrays.h>
#include <latjit/dsl/scalar.h>

namespace latjit {
namespace detail {

void checkSameSize(int left, int right);

/// A single value beside a multi1d<T>.
template <class X, class T>
concept MemberOperand = Operand<X> || std::is_convertible_v<const X&, T>;

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LATJIT_MEMBERWISE(op)                                        \
  template <class T>                                                 \
  multi1d<T>& operator op##=(multi1d<T>& a, const multi1d<T>& b) {   \
    detail::checkSameSize(a.size(), b.size());                       \
    for (int i = 0; i < a.size(); ++i) a[i] op## = b[i];             \
    return a;                                                        \
  }                                                                  \
  template <class T, detail::MemberOperand<T> X>                     \
  multi1d<T>& operator op##=(multi1d<T>& a, X value) {               \
    for (T & member : a) member op## = value;                        \
    return a;                                                        \
  }                                                                  \
  template <class T>                                                 \
  multi1d<T> operator op(const multi1d<T>& a, const multi1d<T>& b) { \
    multi1d<T> result = a;                                           \
    result op## = b;                                                 \
    return result;                                                   \
  }                                                                  \
  template <class T, detail::MemberOperand<T> X>                     \
  multi1d<T> operator op(const multi1d<T>& a, const X & value) {     \
    multi1d<T> result = a;                                           \
    result op## = value;                                             \
    return result;                                                   \
  }                                                                  \
  template <class T, detail::MemberOperand<T> X>                     \
  multi1d<T> operator op(const X & value, const multi1d<T>& a) {     \
    multi1d<T> result = a;                                           \
    for (T & member : result) member = value op member;              \
    return result;                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)
LATJIT_MEMBERWISE(+)
LATJIT_MEMBERWISE(-)
LATJIT_MEMBERWISE(*)
LATJIT_MEMBERWISE(/)
#undef LATJIT_MEMBERWISE

template <class T>
multi1d<T> operator-(const multi1d<T>& a) {
  multi1d<T> result = a;
  for (T& member : result) member = -member;
  return result;
}

template <class T>
multi1d<T> concat(const multi1d<T>& first, const multi1d<T>& second) {
  multi1d<T> result(first.size() + second.size());
  for (int i = 0; i < first.size(); ++i) result[i] = first[i];
  for (int i = 0; i < second.size(); ++i) result[first.size() + i] = second[i];
  return result;
}

template <class T>
  requires std::is_arithmetic_v<T>
T norm2(const multi1d<T>& a) {
  T total = 0;
  for (const T member : a) total += member * member;
  return total;
}

/// As in QDP++, two empty arrays are not equal.
template <class T>
bool operator==(const multi1d<T>& a, const multi1d<T>& b) {
  bool equal = a.size() == b.size() && a.size() != 0;
  for (int i = 0; equal && i < a.size(); ++i) equal = toBool(a[i] == b[i]);
  return equal;
}

/// In lexical order.
template <class T>
bool operator<(const multi1d<T>& a, const multi1d<T>& b) {
  for (int i = 0; i < a.size() && i < b.size(); ++i) {
    if (toBool(a[i] < b[i])) return true;
    if (toBool(b[i] < a[i])) return false;
  }
  return a.size() < b.size();
}

// clang-format off
template <class T> bool operator>(const multi1d<T>& a, const multi1d<T>& b) { return b < a; }
template <class T> bool operator<=(const multi1d<T>& a, const multi1d<T>& b) { return !(b < a); }
template <class T> bool operator>=(const multi1d<T>& a, const multi1d<T>& b) { return !(a < b); }
// clang-format on

}  // namespace latjit
