// Each misuse is an Error that names it, and leaves the fields as they were.
#include <latjit/dsl/recording.h>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;

#define CHECK_REFUSED(statement, words) \
  CHECK_THROWS_WITH_AS(statement, doctest::Contains(words), Error)

TEST_CASE("impossible lattices") {
  CHECK_REFUSED(Geometry(std::vector<int>{}), "no extents");
  CHECK_REFUSED(Geometry({4, 0, 4}), "4x0x4");
  CHECK_REFUSED(Geometry({2, 2, 2, 2, 2, 2}), "1 to 5 positive extents");
  CHECK_REFUSED(Geometry({65536, 65536, 65536, 65536}), "at most 2^46 sites");
  CHECK_REFUSED(Layout::create(), "call Layout::setLattSize first");
}

TEST_CASE("fields and sets of different geometries") {
  onEachBackend([] {
    LatticeReal x = 1;
    const Geometry other({4, 6}, x.geometry().backend());
    const LatticeReal y(other);
    CHECK_REFUSED(x += y, "mixes two geometries, 4x4x4x8 on");
    CHECK_REFUSED(x = latticeCoordinate(other, 0), "mixes two geometries");
    CHECK_REFUSED(x[slicesAlong(1, other)[0]] = 2, "mixes two geometries");
    CHECK_REFUSED(sumMulti(y, slicesAlong(1)), "mixes two geometries");
    CHECK_REFUSED(sum(y, mcb[0]), "mcb was used in 2 dimensions");
    CHECK_REFUSED(sum(shift(y, FORWARD, 2)), "direction 2 was asked for on a 4x6 lattice");
    CHECK(toDouble(sum(x)) == 512);
    fuse([&] { (x += 1) = y; });
    CHECK(x.geometry() == other);
  });
}

TEST_CASE("a parity that a field does not hold") {
  onEachBackend([] {
    LatticeReal half(even);
    half = 1;
    LatticeReal whole = 2;
    const char* const read = "holds only the even sites is read on odd sites";
    CHECK_REFUSED(whole = half, read);
    CHECK_REFUSED(whole[even] = shift(half, FORWARD, 0), read);
    CHECK_REFUSED(sum(half), read);
    CHECK_REFUSED(peekSite(half, {1, 0, 0, 0}), read);
    CHECK_REFUSED(half[odd] = whole, "is written on odd sites");
    CHECK_REFUSED(pokeSite(half, 3, {1, 0, 0, 0}), "is written on odd sites");
    CHECK_REFUSED(LatticeReal{rb3[0]}, "it can hold all, rb[0] or rb[1]");
    CHECK(toDouble(sum(whole + half, even)) == 768);
  });
}

TEST_CASE("a parity that a field does not hold, where an extent is odd") {
  onEachBackend({3, 4, 4, 4}, [] {
    LatticeReal half(even);
    half = 1;
    LatticeReal whole;
    const char* const read = "holds only the even sites is read on odd sites";
    CHECK_REFUSED(whole = half, read);
    CHECK_REFUSED(whole[odd] = shift(half, FORWARD, 0), read);
    CHECK_REFUSED(whole[even] = shift(half, FORWARD, 1), read);
    CHECK_REFUSED(sum(half), read);
    CHECK_REFUSED(peekSite(half, {1, 0, 0, 0}), read);
    CHECK_REFUSED(half[odd] = whole, "is written on odd sites");
    whole[odd] = shift(half, FORWARD, 1);
    CHECK(toDouble(sum(whole)) == 96);
    importField(half, Words(192, 1));
    CHECK(same(half, 1 - whole));
  });
}

TEST_CASE("a seed whose period is too short for the job") {
  onEachBackend([] {
    CHECK_REFUSED(RNG::setrn(Seed::fromLimbs({0, 0, 0, 1024})), "such as 11 0 0 0");
    CHECK_REFUSED(RNG::setrn(1 << 17), "after only 2^28 numbers");
    const Seed shortest(1 << 16);
    CHECK(shortest.advanced(1 << 28) != shortest);
    CHECK(shortest.advanced(1 << 29) == shortest);
    RNG::setrn(shortest.advanced((1 << 29) - 600));
    LatticeReal x;
    random(x);
    CHECK_REFUSED(random(x), "needs more than the 2^29 random numbers");

    RNG::setrn(1000);
    Real first;
    random(first);
    Seed after;
    RNG::savern(after);
    CHECK(after == Seed(1000 * std::uint64_t{84000335758957}));
    CHECK(toDouble(first) == doctest::Approx(0x1p-47 * after.state()).epsilon(1e-6));
  });
}

TEST_CASE("a draw in a recording") {
  onEachBackend([] {
    LatticeReal x;
    Real number;
    for (const Seed& seed : {Seed(11), Seed::philox(1)}) {
      RNG::setrn(seed);
      gaussian(x);
      CHECK_REFUSED(Recording([&] { gaussian(x); }), "every replay would repeat");
      CHECK_REFUSED(Recording([&] { random(number); }), "every replay would repeat");
    }
  });
}

TEST_CASE("a missing parity inside fuse is refused where it stands") {
  onEachBackend([] {
    const LatticeReal half(even);
    LatticeReal x = 1;
    CHECK_REFUSED(fuse([&] {
                    x += 1;
                    x += half;
                    x += 10;
                  }),
                  "holds only the even sites");
    CHECK(toDouble(sum(x)) == 1024);
  });
}

struct OutOfRange : SetFunc {
  int operator()(const multi1d<int>& x) const override { return x[0]; }
  int numSubsets() const override { return 3; }
};

TEST_CASE("indices out of range") {
  onEachBackend([] {
    LatticeFermion psi;
    CHECK_REFUSED(Gamma(16), "Gamma 16 is out of range");
    CHECK_REFUSED(peekSpin(psi, 4), "spin index (4, 0) is out of range");
    CHECK_REFUSED(peekColor(psi, 0, 1), "3 rows and 1 columns");
    CHECK_REFUSED(pokeColor(psi, SpinVector(), -1), "colour index (-1, 0)");
    CHECK_REFUSED(shift(psi, 2, 0), "use FORWARD (1) or BACKWARD (-1)");
    CHECK_REFUSED(shift(psi, FORWARD, -1), "shift direction -1");
    CHECK_REFUSED(Layout::latticeCoordinate(4), "direction 4 is out of range");
    CHECK_REFUSED(rb[2], "subset 2 is out of range");
    CHECK_REFUSED(Set()[0], "before Set::make");
    CHECK_REFUSED(Set{OutOfRange()}, "a site in subset 3");
    CHECK_REFUSED(Set().make(Layout::latticeCoordinate(0) - 1, 4), "a site in subset -1");
    CHECK_REFUSED(peekSite(psi, {0, 0, 0, 8}), "(0, 0, 0, 8) is not on the 4x4x4x8 lattice");
    CHECK_REFUSED(peekSite(psi, {0, 0}), "one coordinate for each direction");
    CHECK_REFUSED(importField(psi, Words(512)), "it needs 12288");
    CHECK_REFUSED(exportField(psi, Words(12289)), "it needs 12288");
    CHECK_REFUSED(RNG::setrn(0), "the random seed is 0");
    CHECK_REFUSED(Seed::fromLimbs({0, 0, 0, 2048}), "seed limb 2048");
    CHECK_REFUSED(Pending<Double>().get(), "none was started");
  });
}

TEST_CASE("misused batches") {
  onEachBackend([] {
    Batch<LatticeReal> three(3);
    const Batch<LatticeReal> four(4);
    LatticeReal x;
    CHECK_REFUSED(Batch<LatticeReal>(0), "a batch of 0 fields");
    CHECK_REFUSED(three[3], "batch member 3 is out of range");
    CHECK_REFUSED(three = four, "mixes batches of 4 and 3 members");
    CHECK_REFUSED(three *= perMember(multi1d<Real>(2)), "mixes batches of 3 and 2 members");
    CHECK_REFUSED(perMember(multi1d<Real>()), "no values");
    CHECK_REFUSED(x = three, "assign it to a Batch");
    CHECK_REFUSED(norm2(three), "use sumEach");
    CHECK_REFUSED(sumEach(x), "was given no batch");
    CHECK_REFUSED(three.setActive({1, 1}), "name each at most once");
    CHECK_REFUSED(three.setActive({3}), "counting from 0");
    CHECK_REFUSED(gaussian(three[even]), "draw for each member");
    CHECK(three.active() == std::vector{0, 1, 2});

    Batch<LatticeFermion> fermions(2);
    CHECK_REFUSED(fermions = perMember(multi1d<Propagator>(2)) * fermions,
                  "keep its largest host value in a field");
  });
}

}  // namespace
}  // namespace test
