// How the readers and writers classify a C++ type, so that their templates only forward to
// compiled functions. Containers are recognised by their members, which spares their headers.
#pragma once

#include <latjit/dsl/field.h>
#include <latjit/dsl/random.h>
#include <latjit/qdp/arrays.h>

#include <string>
#include <type_traits>

namespace latjit::detail {

class PendingFile;

/// Any C++ number.
struct NumberType {
  enum class Kind : std::uint8_t { Bool, Char, Signed, Unsigned, Real };

  Kind kind;
  int bytes;
};

/// One value in host memory: a number, or a tensor of them in the order of `OScalar::words`.
struct ValueType {
  NumberType number;
  SiteType shape{};  ///< Its word is not used.

  constexpr std::size_t bytes() const { return std::size_t{1} * shape.words() * number.bytes; }
};

constexpr ValueType valueType(SiteType site) {
  using enum NumberType::Kind;
  if (site.word == Word::Bool) return {{Bool, 1}, site};
  return {{isFloat(site.word) ? Real : Signed, storedBytes(site.word)}, site};
}

template <class T>
concept CppNumber = std::is_arithmetic_v<T> && sizeof(T) <= 8;

/// Such as std::complex.
template <class T>
concept CppComplex = requires(const T& z) {
  z.imag();
  requires CppNumber<typename T::value_type> && sizeof(T) == 2 * sizeof(typename T::value_type);
};

/// An object that is nothing but its words.
template <class T>
concept PlainValue = CppNumber<T> || CppComplex<T> || HostValue<T>;

template <PlainValue T>
constexpr ValueType valueType() {
  using enum NumberType::Kind;
  if constexpr (HostValue<T>) {
    return valueType(typeOf<T>());
  } else if constexpr (CppComplex<T>) {
    return {valueType<typename T::value_type>().number, SiteType().withComplex(true)};
  } else {
    return {{std::is_same_v<T, bool>       ? Bool
             : std::is_same_v<T, char>     ? Char
             : std::is_floating_point_v<T> ? Real
             : std::is_signed_v<T>         ? Signed
                                           : Unsigned,
             sizeof(T)}};
  }
}

/// A number, or a `Real`, `Integer` or `Boolean`.
template <class T>
concept SingleNumber = PlainValue<T> && valueType<T>().shape.realScalar();

template <class T>
concept Dictionary = requires { typename T::mapped_type; };

/// Such as multi1d, std::vector and std::list.
template <class T>
concept Sequence = !Dictionary<T> && !std::is_convertible_v<T, std::string> && requires(T& list) {
  list.begin() != list.end();
  list.resize(list.size());
};

template <class T>
using MemberOf = std::remove_cvref_t<decltype(*std::declval<const T&>().begin())>;

/// Calls `fill` on a reference to each member, or on a copy where there is none (vector<bool>).
template <Sequence T, class Fill>
void fillMembers(T& list, Fill fill) {
  for (auto&& member : list) {
    if constexpr (std::is_same_v<decltype(member), MemberOf<T>&>) {
      fill(member);
    } else {
      MemberOf<T> copy{};
      fill(copy);
      member = copy;
    }
  }
}

/// A field with its type.
struct TypedField {
  SiteType type;
  Ref field;
};

/// A field as it is, or an expression evaluated into a new one.
template <class T>
TypedField typedField(const OLattice<T>& field) {
  return {kSite<T>, field.node()};
}
template <class T>
TypedField typedField(const Expr<T>& expression) {
  return typedField(OLattice<T>(expression));
}

template <class T>
concept FieldOrExpression = requires(const T& x) { typedField(x); };

}  // namespace latjit::detail
