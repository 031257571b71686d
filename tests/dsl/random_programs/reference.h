// The meaning of a scenario, by plain loops over std::complex<double>, with a running bound on
// rounding errors. It shares no code with the code generator.
#pragma once

#include <limits>

#include "scenario.h"

namespace fuzz {

/// Twice the unit roundoff: once for latjit, and once for the reference.
constexpr double roundoff(Word word) {
  return word == Word::F64 ? 0x1p-52 : word == Word::F32 ? 0x1p-23 : 0;
}

inline constexpr double kUnknown = std::numeric_limits<double>::infinity();

struct Operand {
  SiteType type;
  const Tensor* tensor;
};

/// Any operation that reads one site only.
Tensor applyAtSite(const Formula& formula, const std::vector<Operand>& operands);

/// The operations on real scalars, from Op::Less on, for operands of the word `word`.
Number applyToScalars(Op op, Word word, const Number& a, const Number& b);

/// As assignment converts.
Number converted(const Number& number, Word word);

struct Expected {
  std::vector<Variable> variables;
  std::vector<Sites> reductions;  // by statement; within one, by member and subset
};

Expected runReference(const Scenario& scenario);

}  // namespace fuzz
