// What refers to a field stays true to it: formulas and recordings when it moves, and references
// from `elem` when statements use it.
#include <latjit/dsl/recording.h>
#include <latjit/tape.h>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;

template <class X>
double meanOf(const X& x) {
  return toDouble(sum(x)) / static_cast<double>(Layout::vol());
}

TEST_CASE("formulas and recordings follow the fields of a vector that grows") {
  onEachBackend([] {
    std::vector<LatticeReal> fields(1);
    std::vector<Batch<LatticeReal>> batches;
    batches.emplace_back(2);
    const Recording step([&] {
      fields[0] += 1;
      batches[0] += 2;
    });
    const auto twice = 2 * fields[0] + batches[0][1];
    step.replay();
    fields.reserve(fields.capacity() + 1);
    batches.reserve(batches.capacity() + 1);
    step.replay();
    CHECK(meanOf(fields[0]) == 2);
    CHECK(meanOf(batches[0][1]) == 4);
    fields[0] = 10;
    batches[0][1] = 1;
    CHECK(meanOf(twice) == 21);
  });
}

TEST_CASE("formulas and recordings see what is assigned to an array") {
  onEachBackend([] {
    const auto filled = [](double value) {
      multi2d<LatticeReal> array(2, 2);
      array = value;
      return array;
    };
    multi2d<LatticeReal> u = filled(1);
    const auto twice = 2 * u[0][1];
    const Recording step([&] { u[1][0] += 1; });
    u = filled(5);
    step.replay();
    CHECK(meanOf(twice) == 10);
    CHECK(meanOf(u[1][0]) == 6);
  });
}

TEST_CASE("a move is a copy if its source lives on") {
  onEachBackend([] {
    LatticeReal a = 1;
    LatticeReal b = 2;
    const auto difference = a - b;
    std::swap(a, b);
    CHECK(meanOf(difference) == 1);

    std::vector<LatticeReal> kept;
    kept.push_back(std::move(a));
    const auto first = 1 * kept[0];
    a = 7;
    CHECK(meanOf(first) == 2);
    CHECK(meanOf(difference) == 6);

    LatticeReal counter = std::move(b);
    const Recording count([&] { counter += 1; });
    count.replay();
    count.replay();
    CHECK(meanOf(counter) == 3);

    Batch<LatticeReal> x(2);
    Batch<LatticeReal> y(2);
    x = 3;
    const LatticeReal member = std::move(x[0]);
    x = 4;
    std::swap(x, y);
    CHECK(meanOf(member) == 3);
    CHECK(meanOf(x[1]) == 0);
    Batch<LatticeReal> z = std::move(y);
    z[1] += 1;
    y = 9;
    CHECK(toDouble(sumEach(z)[1]) == 5 * Layout::vol());
  });
}

TEST_CASE("a field that has moved keeps its derivative") {
  onEachBackend([] {
    const LatticeReal x = 3;
    Tape tape;
    tape.watch(x);
    LatticeReal square = x * x;
    const LatticeReal moved = std::move(square);
    untaped([&] { CHECK(meanOf(moved) == 9); });
    tape.add(1 * moved);
    CHECK(meanOf(tape.gradient(x)) == 6);
  });
}

TEST_CASE("a kept reference from elem reads and writes the field") {
  onEachBackend([] {
    LatticeReal x = 1;
    volatile double& site = x.elem(0).elem().elem().elem();
    CHECK(toDouble(sum(x)) == 512);
    site = 3;
    CHECK(toDouble(sum(x)) == 514);
    x *= 2;
    CHECK(double{site} == 6);
    x *= 2;
    site = 0;
    const LatticeReal copy = x;
    site = 1;
    CHECK(toDouble(sum(copy)) == 4 * 511);
    CHECK(toDouble(sum(x)) == 4 * 511 + 1);

    const std::span words(&x.getF()->elem().elem().elem(), 512);
    x = zero;
    exportField(LatticeReal(5), words);
    CHECK(meanOf(x) == 5);
  });
}

}  // namespace
}  // namespace test
