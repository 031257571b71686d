// The actions of Wilson and clover quarks.
#include "fermion_action.h"

namespace latjit::detail::chroma {
namespace {

template <bool kClover>
void readWilson(const XmlElement& action, ActionInput& result) {
  if (action.getOr("TwistedM", 0.0) != 0) {
    action.child("TwistedM").fail("a twisted mass is not supported; the only choice is 0");
  }
  WilsonParams& params = result.params;
  params.mass = readQuarkMass(action);
  const std::optional<Anisotropy> anisotropy = readAnisotropy(action);
  params.anisotropy = anisotropy.value_or(Anisotropy());
  if (kClover) {
    params.cloverSpatial = action.get<double>(anisotropy ? "clovCoeffR" : "clovCoeff");
    params.cloverTemporal = action.get<double>(anisotropy ? "clovCoeffT" : "clovCoeff");
  }
  result.fermions = blaming(action, [&] { return wilsonFermions(params); });
}

}  // namespace

std::vector<ActionKind> wilsonActionKinds() {
  return {
      {"WILSON", readWilson<false>},
      {"CLOVER", readWilson<true>},
      {"UNPRECONDITIONED_WILSON", readWilson<false>, Preconditioning::None},
      {"UNPRECONDITIONED_CLOVER", readWilson<true>, Preconditioning::None},
  };
}

}  // namespace latjit::detail::chroma
