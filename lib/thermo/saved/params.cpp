#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/thermo/estimates.h>

#include <algorithm>
#include <cmath>

namespace latjit {
namespace {

constexpr std::array<std::string_view, 4> kSourceNames{"z2", "z4", "gaussian", "basis"};

/// All that the configurations of a run share, as text.
std::vector<std::pair<const char*, std::string>> sharedByRun(const Estimates& estimates) {
  const ThermoParams& params = estimates.params;
  return {{"lattice", fmt::to_string(fmt::join(estimates.lattice, "x"))},
          {"action", params.hisq ? "hisq" : "naive"},
          {"light mass", fmt::to_string(params.masses[0])},
          {"strange mass", fmt::to_string(params.masses[1])},
          {"Naik epsilon", fmt::to_string(params.naikEpsilon)},
          {"order", fmt::to_string(params.order)},
          {"noise", nameOf(params.sources)},
          {"seed", fmt::to_string(params.seed)},
          {"tolerance", fmt::to_string(params.tolerance)}};
}

}  // namespace

std::string nameOf(Sources sources) {
  return std::string(kSourceNames.at(static_cast<std::size_t>(sources)));
}

Sources sourcesNamed(const std::string& name) {
  const auto* const found = std::ranges::find(kSourceNames, name);
  if (found == kSourceNames.end()) {
    throw Error(fmt::format("the noise must be one of {}, found '{}'",
                            fmt::join(kSourceNames, ", "), name));
  }
  return static_cast<Sources>(found - kSourceNames.begin());
}

void checkParams(const ThermoParams& params) {
  for (const double mass : params.masses) {
    if (!(mass > 0) || !std::isfinite(mass))
      throw Error(fmt::format("a quark mass must be positive and finite, found {}", mass));
  }
  if (!std::isfinite(params.naikEpsilon))
    throw Error(fmt::format("the Naik epsilon must be finite, found {}", params.naikEpsilon));
  if (!params.hisq && params.naikEpsilon != 0)
    throw Error("naive quarks have no Naik term; leave out its epsilon, or choose hisq");
  if (params.order < 2 || params.order > ThermoParams::kMaxOrder || params.order % 2 != 0)
    throw Error(fmt::format("the order must be 2, 4, 6 or 8, found {}", params.order));
  if (!(params.tolerance > 0 && params.tolerance < 1))
    throw Error(fmt::format("the tolerance must be between 0 and 1, found {}", params.tolerance));
}

std::int64_t Estimates::volume() const {
  return std::int64_t{lattice[0]} * lattice[1] * lattice[2] * lattice[3];
}

void checkSameRun(const Estimates& a, const Estimates& b) {
  const auto first = sharedByRun(a), second = sharedByRun(b);
  const auto [x, y] = std::ranges::mismatch(first, second);
  if (x == first.end()) return;
  throw Error(
      fmt::format("the {} is {} for {}, but {} was saved with {}; a run has one set of "
                  "parameters, so use the same or another folder",
                  y->first, y->second, b.name, a.name, x->second));
}

void checkSameField(const Estimates& saved, const Estimates& field) {
  checkSameRun(saved, field);
  const auto check = [&](const char* what, double old, double found) {
    if (std::abs(old - found) <= 1e-13) return;
    throw Error(
        fmt::format("{} has the {} {}, but the folder holds estimates under its name for "
                    "a field with {}; give it another name or folder",
                    field.name, what, found, old));
  };
  check("plaquette", saved.plaquette, field.plaquette);
  if (saved.linkTrace && field.linkTrace) check("link trace", *saved.linkTrace, *field.linkTrace);
}

}  // namespace latjit
