// What one site holds, as a value, and the rules for result types. The typed front end evaluates
// these at compile time; the code generator reads the same values at run time.
#pragma once

#include <cstdint>

namespace latjit::detail {

/// In order of promotion. I64 serves the random generator and addresses only.
enum class Word : std::uint8_t { Bool, I32, I64, F32, F64 };

constexpr bool isFloat(Word word) { return word >= Word::F32; }
constexpr Word promote(Word a, Word b) { return a < b ? b : a; }

/// Bytes of a word in a field or kernel argument, where a Boolean is a 32-bit 0 or 1.
constexpr int storedBytes(Word word) { return word == Word::I64 || word == Word::F64 ? 8 : 4; }

/// `None` marks the result of an operation that has no meaning.
enum class Rank : std::uint8_t { Scalar, Vector, Matrix, None };

/// The spin or the colour structure.
struct Level {
  Rank rank = Rank::Scalar;
  std::uint8_t size = 1;

  constexpr bool scalar() const { return rank == Rank::Scalar; }
  constexpr bool vector() const { return rank == Rank::Vector; }
  constexpr bool matrix() const { return rank == Rank::Matrix; }
  constexpr int rows() const { return size; }
  constexpr int columns() const { return matrix() ? size : 1; }
  constexpr int count() const { return rows() * columns(); }
  constexpr bool operator==(const Level&) const = default;
};

inline constexpr Level kNoLevel{Rank::None, 0};

/// Words are ordered: spin row, spin column, colour row, colour column, real and imaginary part.
struct SiteType {
  Word word = Word::F64;
  bool complex = false;
  Level spin{};
  Level colour{};

  constexpr bool valid() const { return spin != kNoLevel && colour != kNoLevel; }
  constexpr bool scalar() const { return spin.scalar() && colour.scalar(); }
  constexpr bool realScalar() const { return scalar() && !complex; }
  constexpr int blockWords() const { return colour.count() * (complex ? 2 : 1); }
  constexpr int words() const { return spin.count() * blockWords(); }
  constexpr int bytes() const { return words() * storedBytes(word); }
  /// A large vector or matrix, whose spin indices count tiles. Each tile has a thread of its own.
  constexpr bool tiled() const { return spin.size > 4 && !colour.scalar(); }
  /// Too big for straight-line code: kernels loop over its spin indices.
  constexpr bool looped() const {
    return tiled() || (spin.matrix() && spin.size > 2 && !colour.scalar());
  }

  constexpr SiteType withWord(Word w) const { return {w, complex, spin, colour}; }
  constexpr SiteType withComplex(bool c) const { return {word, c, spin, colour}; }
  constexpr SiteType withSpin(Level s) const { return {word, complex, s, colour}; }
  constexpr SiteType withColour(Level c) const { return {word, complex, spin, c}; }
  constexpr bool operator==(const SiteType&) const = default;
};

inline constexpr SiteType kNoType{Word::F64, false, kNoLevel, kNoLevel};

/// Equal shapes, or a matrix and a multiple of the unit matrix.
constexpr Level sumLevel(Level a, Level b) {
  if (a == b || (a.matrix() && b.scalar())) return a;
  return a.scalar() && b.matrix() ? b : kNoLevel;
}

constexpr Level productLevel(Level a, Level b) {
  if (a.scalar()) return b;
  if (b.scalar()) return a;
  return a.matrix() && a.size == b.size ? b : kNoLevel;
}

constexpr Level outerLevel(Level a, Level b) {
  if (a.scalar()) return b;
  if (b.scalar()) return a;
  return a.vector() && a == b ? Level{Rank::Matrix, a.size} : kNoLevel;
}

constexpr Level traceLevel(Level a) { return a.vector() ? kNoLevel : Level{}; }
constexpr Level innerLevel(Level a, Level b) { return a == b ? Level{} : kNoLevel; }

/// Applies one rule to both levels; words promote, and complex with real is complex.
constexpr SiteType combine(SiteType a, SiteType b, Level (*rule)(Level, Level)) {
  return {promote(a.word, b.word), a.complex || b.complex, rule(a.spin, b.spin),
          rule(a.colour, b.colour)};
}

/// Whether `target = source` has a meaning.
constexpr bool assignable(SiteType target, SiteType source) {
  return (target.complex || !source.complex) && sumLevel(target.spin, source.spin) == target.spin &&
         sumLevel(target.colour, source.colour) == target.colour;
}

}  // namespace latjit::detail
