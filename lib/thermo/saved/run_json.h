// How the JSON files of estimates and of results name what was measured.
#pragma once

#include <latjit/thermo/estimates.h>

#include <nlohmann/json.hpp>

namespace latjit::detail {

inline nlohmann::ordered_json runJson(const std::array<int, 4>& lattice,
                                      const ThermoParams& params) {
  return {{"lattice", lattice},
          {"action", params.hisq ? "hisq" : "naive"},
          {"mass_light", params.masses[0]},
          {"mass_strange", params.masses[1]},
          {"naik_epsilon", params.naikEpsilon},
          {"order", params.order},
          {"noise", nameOf(params.sources)}};
}

}  // namespace latjit::detail
