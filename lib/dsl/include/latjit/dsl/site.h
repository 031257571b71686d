// The C++ types of one site: spin outside colour outside reality, each holding plain words.
#pragma once

#include <latjit/detail/site_type.h>

#include <cstdint>
#include <type_traits>

namespace latjit {

inline constexpr int Nd = 4;
inline constexpr int Nc = 3;
inline constexpr int Ns = 4;

template <class W>
struct RScalar {
  RScalar() = default;
  constexpr RScalar(W word) : value(word) {}
  template <class V>
  constexpr RScalar(const RScalar<V>& other) : value(static_cast<W>(other.value)) {}

  W& elem() { return value; }
  const W& elem() const { return value; }

  W value;
};

template <class W>
struct RComplex {
  RComplex() = default;
  constexpr RComplex(W real, W imag = 0) : re(real), im(imag) {}
  template <class V>
  constexpr RComplex(const RScalar<V>& real, const RScalar<V>& imag = V(0))
      : RComplex(static_cast<W>(real.value), static_cast<W>(imag.value)) {}
  template <class V>
  constexpr RComplex(const RComplex<V>& other)
      : RComplex(static_cast<W>(other.re), static_cast<W>(other.im)) {}

  W& real() { return re; }
  const W& real() const { return re; }
  W& imag() { return im; }
  const W& imag() const { return im; }

  W re;
  W im;
};

template <class T>
struct PScalar {
  /// From the level within, or from another word.
  template <class X>
    requires std::is_assignable_v<T&, const X&>
  PScalar& operator=(const X& inner) {
    value = inner;
    return *this;
  }
  template <class U>
  PScalar& operator=(const PScalar<U>& other) {
    value = other.value;
    return *this;
  }

  T& elem() { return value; }
  const T& elem() const { return value; }

  T value;
};

namespace detail {

template <class T, int N>
struct VectorOf {
  T& elem(int i) { return entries[i]; }
  const T& elem(int i) const { return entries[i]; }

  T entries[N];
};

template <class T, int N>
struct MatrixOf {
  T& elem(int row, int column) { return entries[row * N + column]; }
  const T& elem(int row, int column) const { return entries[row * N + column]; }

  T entries[N * N];
};

}  // namespace detail

template <class T, int N>
struct PColorVector : detail::VectorOf<T, N> {};
template <class T, int N>
struct PColorMatrix : detail::MatrixOf<T, N> {};
template <class T, int N>
struct PSpinVector : detail::VectorOf<T, N> {};
template <class T, int N>
struct PSpinMatrix : detail::MatrixOf<T, N> {};

/// Stands for the site of a field or formula whose type is known only at run time.
struct AnySite {};

namespace detail {

inline constexpr SiteType kAnyType{Word::F64, true, {Rank::None, 1}, {Rank::None, 1}};

template <class W>
inline constexpr Word kWordOf =
    std::is_same_v<W, bool>       ? Word::Bool
    : std::is_same_v<W, float>    ? Word::F32
    : std::is_floating_point_v<W> ? Word::F64
                                  : (sizeof(W) == 8 ? Word::I64 : Word::I32);

template <Word kWord>
using WordOf = std::conditional_t<
    isFloat(kWord), std::conditional_t<kWord == Word::F32, float, double>,
    std::conditional_t<kWord == Word::Bool, bool,
                       std::conditional_t<kWord == Word::I32, int, std::int64_t>>>;

/// From a C++ site type to its description.
template <class T>
inline constexpr SiteType kSite = kNoType;
template <>
inline constexpr SiteType kSite<AnySite> = kAnyType;
template <class W>
inline constexpr SiteType kSite<RScalar<W>>{kWordOf<W>, false};
template <class W>
inline constexpr SiteType kSite<RComplex<W>>{kWordOf<W>, true};
template <class T>
inline constexpr SiteType kSite<PScalar<T>> = kSite<T>;
template <class T, int N>
inline constexpr SiteType kSite<PColorVector<T, N>> = kSite<T>.withColour({Rank::Vector, N});
template <class T, int N>
inline constexpr SiteType kSite<PColorMatrix<T, N>> = kSite<T>.withColour({Rank::Matrix, N});
template <class T, int N>
inline constexpr SiteType kSite<PSpinVector<T, N>> = kSite<T>.withSpin({Rank::Vector, N});
template <class T, int N>
inline constexpr SiteType kSite<PSpinMatrix<T, N>> = kSite<T>.withSpin({Rank::Matrix, N});

template <Level kLevel, class T, template <class, int> class Vector,
          template <class, int> class Matrix>
using Nest =
    std::conditional_t<kLevel.vector(), Vector<T, kLevel.size>,
                       std::conditional_t<kLevel.matrix(), Matrix<T, kLevel.size>, PScalar<T>>>;

/// And back.
template <SiteType kType>
struct SiteFor {
  using W = WordOf<kType.word>;
  using Number = std::conditional_t<kType.complex, RComplex<W>, RScalar<W>>;
  using Colour = Nest<kType.colour, Number, PColorVector, PColorMatrix>;
  using Type = Nest<kType.spin, Colour, PSpinVector, PSpinMatrix>;
};

template <>
struct SiteFor<kAnyType> {
  using Type = AnySite;
};

template <SiteType kType>
using SiteOf = typename SiteFor<kType>::Type;

template <class W>
using RealSite = PScalar<PScalar<RScalar<W>>>;
template <class W>
using ComplexSite = PScalar<PScalar<RComplex<W>>>;

}  // namespace detail
}  // namespace latjit
