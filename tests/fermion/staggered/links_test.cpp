#include <latjit/gauge_files/load.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support.h"

using namespace latjit;
using namespace latjit::test;

namespace {

template <class Density>
double meanOverLinks(const Density& density) {
  double total = 0;
  for (int mu = 0; mu < Nd; ++mu) total += toDouble(sum(density(mu)));
  return total / (Nd * Nc * Layout::vol());
}

/// The values under the keys of the reference file.
std::map<std::string, std::complex<double>> linkValues(const GaugeField& u) {
  const GaugeField y = fat7Links(u);
  const GaugeField w = projectedOntoU3(y);
  const GaugeField x = hisqFatLinks(w);
  GaugeField n(Nd);
  GaugeField fatCubed(Nd);
  for (int mu = 0; mu < Nd; ++mu) {
    n[mu] = naikLink(w, mu);
    fatCubed[mu] = naikLink(x, mu);
  }
  const auto overlap = [](const GaugeField& a, const GaugeField& b) {
    return meanOverLinks([&](int mu) { return localInnerProductReal(a[mu], b[mu]); });
  };
  const auto farLink = [&](int mu, int nu) {
    LatticeColorMatrix link = n[mu];
    for (int step = 0; step < 3; ++step) link = shift(link, FORWARD, nu);
    return link;
  };
  double naikSquares = 0;
  for (const auto [mu, nu] : kPlanes) {
    naikSquares += toDouble(innerProductReal(n[nu] * farLink(mu, nu), n[mu] * farLink(nu, mu)));
  }
  return {{"fat7_plaquette", plaquettes(y).mean},
          {"fat7_norm2", overlap(y, y)},
          {"projected_plaquette", plaquettes(w).mean},
          {"projected_mean_re_det",
           meanOverLinks([&](int mu) { return 0.5 * real(colorContract(w[mu], w[mu], w[mu])); })},
          {"projected_polyakov", polyakovLoop(w, 3)},
          {"fat_plaquette", plaquettes(x).mean},
          {"fat_norm2", overlap(x, x)},
          {"fat_polyakov", polyakovLoop(x, 3)},
          {"naik_plaquette", naikSquares / (kPlanes.size() * Nc * Layout::vol())},
          {"naik_fat_overlap", overlap(n, fatCubed)}};
}

/// A diag(s) B, whose unitary factor is A B.
GaugeField withSingularValues(const GaugeField& a, const std::array<double, Nc>& s) {
  ColorMatrix diagonal;
  for (int i = 0; i < Nc; ++i) pokeColor(diagonal, Complex(s[i]), i, i);
  GaugeField y(1);
  y[0] = a[0] * diagonal * a[1];
  return y;
}

}  // namespace

TEST_CASE("HISQ links have the reference values") {
  std::ifstream file(LATJIT_SHARED_DIR "/hisq/expected.json");
  if (!file) {
    MESSAGE("skipped: there is no " LATJIT_SHARED_DIR "/hisq");
    return;
  }
  const nlohmann::json expected = nlohmann::json::parse(file);
  for (const nlohmann::json& entry : expected.at("links")) {
    const std::string path = LATJIT_SHARED_DIR "/gauge/" + entry.at("field").get<std::string>();
    INFO(path);
    const auto dims = readGaugeHeader(path).dims;
    // Other sizes may have other SIMD lanes, and so compile everything again.
    if (!fullTests() && dims[0] == 6) continue;
    setDefaultGeometry(Geometry({dims.begin(), dims.end()}));
    GaugeField u = loadGaugeField(path).links;
    for (LatticeColorMatrix& link : u) link = transpose(reunitarised(transpose(link)));
    for (const auto& named : linkValues(u)) {
      INFO(named.first);
      const nlohmann::json& value = entry.at(named.first);
      const auto wanted = value.is_array() ? std::complex<double>(value[0], value[1])
                                           : std::complex<double>(value.get<double>());
      CHECK(std::abs(named.second - wanted) < 1e-13);
    }
  }
}

TEST_CASE("the projection onto U(3) is as accurate as its input allows") {
  onEachBackend(kStaggeredExtents, [] {
    GaugeField a = startingField(GaugeStart::Disordered);
    a[0] *= cmplx(0.6, 0.8);
    const LatticeColorMatrix wanted = a[0] * a[1];
    using Values = std::array<double, Nc>;
    for (const Values& s : {Values{1, 1, 1}, Values{1, 1, 1 + 1e-9}, Values{3, 0.4, 0.1},
                            Values{1, 1, 1e-6}, Values{1, 0.3, 1e-3}, Values{1, 1e-4, 1e-4}}) {
      INFO(s[0], " ", s[1], " ", s[2]);
      CHECK(distance(projectedOntoU3(withSingularValues(a, s))[0], wanted) < 2e-15 * s[0] / s[2]);
    }
    for (const Values& s : {Values{1, 1, 0}, Values{0, 0, 0}, Values{1, NAN, 1}}) {
      CHECK_THROWS_WITH_AS(projectedOntoU3(withSingularValues(a, s)), doctest::Contains("singular"),
                           Error);
    }
  });
}

TEST_CASE("the Naik epsilon of a heavy quark") {
  CHECK(naikEpsilonFor(0) == 0);
  CHECK(std::abs(naikEpsilonFor(0.5) + 0.1515) < 5e-5);
}
