// What the tests of the typed front end share.
#pragma once

#include <doctest/doctest.h>
#include <latjit/dsl.h>

#include <vector>

namespace test {

/// Runs `body` with a fresh default geometry and random seed on each back end.
template <class Body>
void onEachBackend(const std::vector<int>& extents, Body body) {
  REQUIRE_FALSE(latjit::availableBackends().empty());
  for (const latjit::Backend backend : latjit::availableBackends()) {
    CAPTURE(nameOf(backend));
    setDefaultGeometry(latjit::Geometry(extents, backend));
    latjit::RNG::setrn(11);
    body();
  }
}

template <class Body>
void onEachBackend(Body body) {
  onEachBackend({4, 4, 4, 8}, body);
}

using Words = std::vector<double>;

template <class T>
Words wordsOf(const latjit::OLattice<T>& field) {
  Words words(field.geometry().volume() * latjit::detail::kSite<T>.words());
  exportField(field, words);
  return words;
}

template <class T>
Words wordsOf(const latjit::Expr<T>& expression) {
  return wordsOf(latjit::OLattice<T>(expression));
}

template <class T>
Words wordsOf(const latjit::OScalar<T>& value) {
  return {value.words(), value.words() + latjit::detail::kSite<T>.words()};
}

template <class A, class B>
bool same(const A& a, const B& b) {
  return wordsOf(a) == wordsOf(b);
}

template <class Field>
Field gaussianOf() {
  Field field;
  gaussian(field);
  return field;
}

template <class Field>
Field fieldOf(const Words& words) {
  Field field;
  importField(field, words);
  return field;
}

}  // namespace test
