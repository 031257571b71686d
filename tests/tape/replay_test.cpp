// A reverse pass is replayed only for the same program, and gives the bits of a new derivation.
#include <latjit/backend.h>
#include <latjit/options.h>

#include "differences.h"

using namespace latjit;
using namespace latjit::test;

namespace {

/// What a user's action may do differently from one call to the next.
struct Choices {
  double coupling = 0.5;
  double weight = 1;
  int steps = 2;
  int direction = 0;
  int slice = 0;
  double slope = 2;  // only a written rule knows it
  bool readsMidway = false;
  bool sameConstant = false;
  bool onOdd = false;
  bool swapsRoles = false;
};

LatticeReal gradientWith(const Choices& choices, const multi1d<LatticeReal>& fields) {
  const double slope = choices.slope;
  Tape tape;
  tape.watch(fields[0]);
  tape.watch(fields[1]);
  LatticeReal y = fields[choices.swapsRoles ? 1 : 0];
  for (int step = 0; step < choices.steps; ++step)
    checkpoint(
        [&] { y = choices.coupling * y * shift(y, FORWARD, choices.direction) + fields[2]; });
  if (choices.readsMidway) untaped([&] { norm2(y); });
  y[slicesAlong(3)[choices.slice]] = y * fields[choices.sameConstant ? 2 : 3];
  y = withRule(
      y, [slope](const LatticeReal& x) -> LatticeReal { return slope * x; },
      [slope](const LatticeReal&, const LatticeReal& adjoint) { return slope * adjoint; });
  tape.add(y * fields[1] + fields[0]);
  tape.weighted(choices.weight, [&] { tape.add(y * y, choices.onOdd ? odd : even); });
  return tape.gradient(fields[0]);
}

multi1d<LatticeReal> randomFields() {
  multi1d<LatticeReal> fields(4);
  for (LatticeReal& field : fields) gaussian(field);
  return fields;
}

}  // namespace

TEST_CASE("a replayed gradient has the bits of a new derivation, whatever has changed") {
  const std::vector<Choices> variants{{},
                                      {.coupling = 0.25},
                                      {.weight = 3},
                                      {.steps = 3},
                                      {.direction = 3},
                                      {.slice = 1},
                                      {.slope = 5},
                                      {.readsMidway = true},
                                      {.sameConstant = true},
                                      {.onOdd = true},
                                      {.swapsRoles = true}};
  // The scripts of one lattice are still known on the next, whose sites are in another order.
  for (const std::vector<int>& extents : {kSmallLattice, {3, 2, 2, 4}}) {
    onEachBackend(extents, [&] {
      const multi1d<LatticeReal> fields = randomFields();
      std::vector<LatticeReal> first;
      first.reserve(std::size(variants));
      for (const Choices& choices : variants) first.push_back(gradientWith(choices, fields));
      std::vector<LatticeReal> derived;
      for (const Choices& choices : variants) {
        Tape::forgetDerivations();
        derived.push_back(gradientWith(choices, fields));
      }
      for (const Choices& choices : variants) gradientWith(choices, randomFields());
      const std::int64_t before = Tape::derivations();
      for (std::size_t i = 0; i < variants.size(); ++i) {
        INFO("variant ", i);
        CHECK(distance(first[i], derived[i]) == 0);
        CHECK(distance(gradientWith(variants[i], fields), derived[i]) == 0);
        CHECK((distance(derived[0], derived[i]) == 0) == (i == 0 || variants[i].readsMidway));
      }
      CHECK(Tape::derivations() == before);
    });
  }
}

TEST_CASE("weights multiply what is added in their blocks, and each other") {
  onEachBackend(kSmallLattice, [] {
    const auto x = noise<LatticeReal>();
    Tape tape;
    tape.watch(x);
    tape.weighted(0.5, [&] {
      tape.weighted(-3, [&] { tape.add(x * x); });
      tape.add(x);
    });
    tape.add(0.5 * x);
    CHECK(distance<LatticeReal>(tape.gradient(x), 1 - 3 * x) < 1e-15);
  });
}

TEST_CASE("a large checkpoint is computed again, with the same kernels and bits") {
  onEachBackend({8, 8, 8, 8}, [] {
    const auto x = noise<LatticeComplex>();
    std::int64_t launches = 0;
    const auto gradient = [&] {
      const std::int64_t before = statistics().launches;
      Tape tape;
      tape.watch(x);
      LatticeComplex y = x;
      for (int block = 0; block < 3; ++block) {
        checkpointIfLarge([&] {
          const LatticeComplex inner = y * shift(y, FORWARD, 0);
          y = 0.1 * inner * shift(inner, FORWARD, 3);
        });
      }
      tape.add(localNorm2(y));
      LatticeComplex found = tape.gradient(x);
      launches = statistics().launches - before;
      return found;
    };
    const auto kernels = [] { return statistics().kernelsCompiled + statistics().cacheHits; };
    const LatticeComplex kept = gradient();
    const std::int64_t launchesIfKept = launches;
    const std::int64_t known = kernels();

    Options tight = options();
    const Options usual = tight;
    tight.poolBytes = 24 * sizeof(DComplex) * x.geometry().localVolume();
    setOptions(tight);
    const LatticeComplex again = gradient();
    setOptions(usual);
    CHECK(launches > launchesIfKept);
    CHECK(kernels() == known);
    CHECK(distance(again, kept) == 0);
  });
}
