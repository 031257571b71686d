// Compile errors that name their operands as a user writes them. An operation without a meaning
// returns one of the undefined types below, whose template arguments the compiler then prints.
#pragma once

#include <latjit/detail/site_type.h>

namespace latjit::detail {

struct Spelling {
  constexpr void append(const char* more) {
    while (*more != 0) text[size++] = *more++;
  }
  constexpr void append(int number) {
    if (number >= 10) append(number / 10);
    text[size++] = static_cast<char>('0' + number % 10);
  }

  char text[64]{};
  int size = 0;
};

/// Clang prints an array as text only if the text fills it.
template <int kSize>
struct Name {
  constexpr explicit Name(const Spelling& spelling) {
    for (int i = 0; i <= kSize; ++i) text[i] = spelling.text[i];
  }

  char text[kSize + 1]{};
};

/// Such as "LatticeFermionF" or "ColorMatrixN<2>".
constexpr Spelling spell(SiteType type, bool onLattice) {
  // By the rank in spin, then in colour.
  constexpr const char* kShapes[3][3]{{"Complex", "ColorVector", "ColorMatrix"},
                                      {"SpinVector", "Fermion", "SpinVectorColorMatrix"},
                                      {"SpinMatrix", "ColorVectorSpinMatrix", "Propagator"}};
  Spelling name;
  if (onLattice) name.append("Lattice");
  if (!type.spin.scalar() && type.spin.size <= 2) {
    name.append(type.spin.size == 1 ? "Staggered" : "Half");
  }
  if (!type.complex) {
    name.append(isFloat(type.word) ? "Real" : type.word == Word::Bool ? "Boolean" : "Integer");
  }
  if (!type.realScalar()) {
    name.append(kShapes[static_cast<int>(type.spin.rank)][static_cast<int>(type.colour.rank)]);
  }
  const bool single = type.word == Word::F32;
  if (type.colour.scalar() || type.colour.size == 3) {
    name.append(single ? "F" : "");
  } else {
    name.append("N<");
    name.append(type.colour.size);
    name.append(single ? ", float>" : ">");
  }
  return name;
}

template <Spelling kSpelling, int kSize = kSpelling.size>
inline constexpr Name<kSize> kSpelled{kSpelling};

template <auto kLeft, auto kRight>
struct CannotAddOrSubtract;  // needs equal shapes, or a matrix and a scalar
template <auto kLeft, auto kRight>
struct CannotMultiply;  // for two vectors, use localInnerProduct or outerProduct
template <auto kLeft, auto kRight>
struct CannotDivide;  // needs a scalar divisor
template <auto... kOperands>
struct OperationHasNoMeaningFor;

}  // namespace latjit::detail
