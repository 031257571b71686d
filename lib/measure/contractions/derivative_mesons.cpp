// Mesons with derivatives at the sink. Their sequential sources follow from summing by parts.
#include <fmt/format.h>
#include <latjit/measure/source.h>
#include <latjit/measure/three_point.h>

#include <algorithm>
#include <map>

#include "../site.h"
#include "../sources/couplings.h"

namespace latjit {
namespace {

/// The spin matrix is G(left) G(right), and with a coupling then w_d,jk g_j.
struct MesonRecipe {
  DerivativeMeson::Kind kind;
  int left;
  int right;
  std::optional<detail::Coupling> gammas{};
};

const std::map<std::string, MesonRecipe, std::less<>>& mesonRecipes() {
  static const auto table = [] {
    using enum detail::Coupling;
    using enum DerivativeMeson::Kind;
    std::map<std::string, MesonRecipe, std::less<>> recipes;
    constexpr std::array<std::pair<const char*, const char*>, 4> kMesons{
        {{"a0", "rho"}, {"pion", "a1"}, {"a0_2", "rho_2"}, {"pion_2", "b1"}}};
    for (const auto& [kind, name] : {std::pair{Nabla, "NABLA"}, {D, "D"}, {B, "B"}}) {
      // D transforms as T2 where the others transform as T1, which exchanges all the labels 1
      // and 2.
      const int own = kind == D ? 2 : 1;
      for (int i = 0; i < std::ssize(kMesons); ++i) {
        const auto add = [&, k = kind, o = name](const char* meson,
                                                 const std::string& representation,
                                                 std::optional<detail::Coupling> gammas) {
          recipes[fmt::format("{}x{}_{}", meson, o, representation)] = {k, i / 2 * 8, i % 2 * 15,
                                                                        gammas};
        };
        add(kMesons[i].first, fmt::format("T{}", own), {});
        add(kMesons[i].second, fmt::format("A{}", own), Scalar);
        add(kMesons[i].second, fmt::format("T{}", own), Antisymmetric);
        add(kMesons[i].second, fmt::format("T{}", 3 - own), Symmetric);
        add(kMesons[i].second, "E", Doublet);
      }
    }
    return recipes;
  }();
  return table;
}

const MesonRecipe& mesonRecipeCalled(std::string_view name) {
  const auto found = mesonRecipes().find(name);
  if (found != mesonRecipes().end()) return found->second;
  throw Error(fmt::format("there is no meson called \"{}\"; the choices are {}", name,
                          fmt::join(derivativeMesonNames(), ", ")));
}

/// What O_k at the sink leaves on the antiquark s, with `phase` between the derivatives.
LatticePropagator summedByParts(const GaugeField& u, const LatticePropagator& s,
                                const LatticeComplex& phase, const DerivativeMeson& meson, int k) {
  const auto applied = [&](const char* name, int d, const LatticePropagator& x) {
    return displaceQuark(u, x, {meson.length, d, name});
  };
  if (meson.kind == DerivativeMeson::Kind::B) return -applied("B", k, phase * s);
  const char* name = meson.kind == DerivativeMeson::Kind::D ? "D" : "NABLA";
  LatticePropagator total = phase * applied(name, k, s) + applied(name, k, phase * s);
  if (meson.kind == DerivativeMeson::Kind::Nabla) return total;
  const int a = (k + 1) % 3, b = (k + 2) % 3;
  for (const auto& [first, second] : {std::pair{a, b}, {b, a}})
    total += 2 * applied("NABLA", second, phase * applied("NABLA", first, s));
  return total;
}

}  // namespace

std::vector<std::string> derivativeMesonNames() {
  std::vector<std::string> names;
  for (const auto& [name, recipe] : mesonRecipes()) names.push_back(name);
  return names;
}

int derivativeMesonComponents(std::string_view name) {
  const auto gammas = mesonRecipeCalled(name).gammas;
  return gammas ? componentsOf(*gammas) : Nd - 1;
}

DerivativeMeson derivativeMeson(std::string_view name, int component, int length) {
  const auto& [kind, left, right, gammas] = mesonRecipeCalled(name);
  detail::checkIndex("meson component", component, derivativeMesonComponents(name));
  const SpinMatrix prefix = spinMatrix(left) * spinMatrix(right);
  DerivativeMeson meson{.kind = kind, .length = length};
  if (!gammas) meson.spin[component] = prefix;
  for (int k = 0; gammas && k < Nd - 1; ++k)
    meson.spin[k] = prefix * coupledGammas(*gammas, component, k);
  return meson;
}

LatticePropagator mesonSequentialSource(const GaugeField& u, const LatticePropagator& s,
                                        const DerivativeMeson& meson, const HadronSink& sink) {
  if (sink.decayDirection != Nd - 1) {
    throw Error(fmt::format("a meson with derivatives needs the decay direction 3, not {}",
                            sink.decayDirection));
  }
  const Geometry geometry = s.geometry();
  const auto waves = detail::withoutTime(sink.momentum, sink.decayDirection);
  LatticeComplex phase = wallProfile({{sink.decayDirection, sink.time}}, geometry);
  phase *= conj(planeWaveProfile(waves, sink.origin, geometry));
  LatticePropagator source(geometry);
  for (int k = 0; k < Nd - 1; ++k) {
    if (toDouble(norm2(meson.spin[k])) == 0) continue;
    const SpinMatrix spin = Gamma(15) * adj(meson.spin[k]) * Gamma(15);
    source += spin * summedByParts(u, s, phase, meson, k);
  }
  return source;
}

}  // namespace latjit
