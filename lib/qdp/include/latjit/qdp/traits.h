// The word of a type, and the type with another word. They see through arrays and site types.
#pragma once

#include <latjit/qdp/names.h>

namespace QDP {

template <class T>
struct WordType {
  using Type_t = T;
};

namespace detail {

/// T with W in place of its floating-point word.
template <class T, class W>
struct WithPrecision {
  using Type_t = std::conditional_t<std::is_floating_point_v<T>, W, T>;
};
template <template <class> class Outer, class T, class W>
struct WithPrecision<Outer<T>, W> {
  using Type_t = Outer<typename WithPrecision<T, W>::Type_t>;
};
template <template <class, int> class Outer, class T, int N, class W>
struct WithPrecision<Outer<T, N>, W> {
  using Type_t = Outer<typename WithPrecision<T, W>::Type_t, N>;
};

}  // namespace detail

template <template <class> class Outer, class T>
struct WordType<Outer<T>> : WordType<T> {};
template <template <class, int> class Outer, class T, int N>
struct WordType<Outer<T, N>> : WordType<T> {};

template <class T>
struct SinglePrecType : detail::WithPrecision<T, REAL32> {};
template <class T>
struct DoublePrecType : detail::WithPrecision<T, REAL64> {};

}  // namespace QDP
