// Gradients against finite differences.
#pragma once

#include <latjit/tape.h>

#include <functional>

#include "tests/gauge/fixtures.h"

namespace latjit::test {

using Density = Expr<LatticeReal::Site>;

inline const std::vector<int> kSmallLattice{4, 2, 2, 4};

/// The derivative at 0, with an error of fourth order in the step.
inline double slopeOf(const std::function<double(double)>& f, double step = 1e-3) {
  return (8 * (f(step) - f(-step)) - (f(2 * step) - f(-2 * step))) / (12 * step);
}

inline doctest::Approx within1e7(double value) {
  return doctest::Approx(value).epsilon(1e-7).scale(0);
}

/// Of the sum of `density(x)` over the sites, along a random direction.
template <class Field, class Function>
void checkGradient(const Field& x, Function density, const Subset& sites = all) {
  const auto direction = noise<Field>();
  const double expected = slopeOf(
      [&](double step) {
        const Field moved = x + step * direction;
        const LatticeReal terms = density(moved);
        return toDouble(sum(terms, sites));
      },
      2e-4);
  Tape tape;
  tape.watch(x);
  tape.add(density(x), sites);
  const Field gradient = tape.gradient(x);
  CHECK(toDouble(innerProductReal(gradient, direction)) == within1e7(expected));
}

/// The same for Re <w, function(x)>, with a random w.
template <class Field, class Function>
void checkDerivative(const Field& x, Function function) {
  const auto weight = noise<OLattice<typename decltype(function(x))::Site>>();
  checkGradient(x, [&](const Field& at) { return localInnerProductReal(weight, function(at)); });
}

}  // namespace latjit::test
