// The heat bath, the flow and the files of SU(N).
#include <latjit/gauge/flow.h>
#include <latjit/gauge/wilson_loops.h>
#include <latjit/gauge_files/load.h>
#include <latjit/gauge_files/save.h>

#include "tests/gauge/groups.h"
#include "tests/io/support.h"

namespace latjit::test {
namespace {

/// `largestError` keeps a poor run from passing, and `bias` is what the expected value leaves out.
void checkPlaquette(const MeanAndError& found, double expected, double largestError, double bias) {
  INFO("found ", found.mean, " +- ", found.error, ", expected ", expected);
  CHECK(found.error < largestError);
  CHECK(std::abs(found.mean - expected) < 4 * found.error + bias);
}

// At strong coupling the plaquette is that of one matrix with the weight exp(beta Re tr U / N), to
// fourth order. At weak coupling each of the 3 (N^2 - 1) modes of a site has the action 1/2.
TEST_CASE("the heat bath of SU(N) follows the strong- and weak-coupling expansions") {
  forColours({2, 4}, [](const GaugeGroup& group) {
    const int n = group.colours();
    const double strong = n == 2 ? 0.5 : 2;
    const double x = strong / (2 * n);
    const double single = n == 2 ? std::cyl_bessel_i(2, strong) / std::cyl_bessel_i(1, strong)
                                 : x / 4 + x * x * x / 24;
    checkPlaquette(plaquetteOfHeatBath(group, strong, 100), single, 2e-3, 2e-4);

    const double weak = 10 * n * n;
    const double deficit = group.generators() / (4 * weak);
    checkPlaquette(plaquetteOfHeatBath(group, weak, 200), 1 - deficit, 1e-4, 0.01 * deficit);
  });
}

// Athenodorou and Teper, JHEP 12 (2021) 082, arXiv:2106.00364, on 12^3 x 16 and 14^3 x 20.
TEST_CASE("SU(2) and SU(4) have the published plaquettes" * doctest::test_suite("long") *
          doctest::skip(!fullTests())) {
  onEachBackend({12, 12, 12, 12}, [] {
    checkPlaquette(plaquetteOfHeatBath(GaugeGroup(2), 2.2986, 300), 0.6018259, 3e-4, 0);
    checkPlaquette(plaquetteOfHeatBath(GaugeGroup(4), 10.85, 200), 0.5664268, 3e-4, 0);
  });
}

TEST_CASE("over-relaxation of SU(N) moves the links and keeps the action") {
  forColours({2, 4}, [](const GaugeGroup& group) {
    const AnyGaugeField start = linksNearOne(group, 0.3);
    AnyGaugeField u = start;
    overRelax(u, {});
    CHECK(linksApart(u, start) > 0.1);
    CHECK(outsideGroup(u[3]) < 1e-13);
    CHECK(plaquettes(u).mean == doctest::Approx(plaquettes(start).mean).epsilon(1e-13));
  });
}

TEST_CASE("links of SU(2) flow alike within SU(3) and SU(4)" * doctest::test_suite("long") *
          doctest::skip(!fullTests())) {
  forColours({3, 4}, [](const GaugeGroup& group) {
    const FlowParams params{.time = 0.2, .steps = 4};
    const GaugeFieldN<2> u = linksNearOne(GaugeGroup(2), 0.6);
    const auto small = wilsonFlow(u, params);
    const AnyFlowedField large = wilsonFlow(embeddedIn(group, u), params);
    CHECK(linksApart(large.links, embeddedIn(group, small.links)) < 1e-14);
    const CloverObservables& expected = small.history.back().observables;
    const CloverObservables& found = large.history.back().observables;
    CHECK(found.energy == doctest::Approx(expected.energy).epsilon(1e-13));
    CHECK(found.charge == doctest::Approx(expected.charge).epsilon(1e-12));
    const int n = group.colours();
    CHECK(n * temporalWilsonLoops(large.links)[1][1] ==
          doctest::Approx(2 * temporalWilsonLoops(small.links)[1][1] + n - 2).epsilon(1e-13));
  });
}

TEST_CASE("links of SU(N) pass through ILDG and SciDAC files, and no others") {
  forColours({2, 4}, [](const GaugeGroup& group) {
    const Scratch scratch;
    const std::string path = Ranks::fromFirst([&] { return scratch.path("links"); });
    const AnyGaugeField u = linksNearOne(group, 0.5);
    for (const GaugeFormat format : {GaugeFormat::Scidac, GaugeFormat::Ildg}) {
      for (const int precision : {32, 64}) {
        saveGaugeField(path, u, {.format = format, .precision = precision});
        const AnyLoadedGaugeField file = loadGaugeField(path, group);
        CHECK(file.header.format == format);
        CHECK(file.header.checksum.has_value());
        CHECK(linksApart(file.links, u) <= (precision == 64 ? 0 : 1e-7));
      }
    }
    CHECK_HAS(contentsOf(path), "<field>su" + std::to_string(group.colours()) + "gauge</field>");
    CHECK(shareGaugeHeader(path, {}, std::nullopt).colours == group.colours());
    CHECK_HAS(ERROR_OF(loadGaugeField(path)),
              "SU(3) was asked for, but the file holds " + group.name());
    for (const GaugeFormat format :
         {GaugeFormat::Milc, GaugeFormat::Nersc, GaugeFormat::Szin, GaugeFormat::OpenQcd}) {
      const std::string error = ERROR_OF(saveGaugeField(path, u, {.format = format}));
      CHECK_HAS(error, std::string(formatName(format)));
      CHECK_HAS(error, "only for three");
    }

    saveGaugeField(path, withFrozenLinks(u, openBoundary()));
    CHECK(loadGaugeField(path, group, defaultGeometry(), OpenFields::Accepted).boundary.open());
    Ranks::barrier();
  });
}

}  // namespace
}  // namespace latjit::test
