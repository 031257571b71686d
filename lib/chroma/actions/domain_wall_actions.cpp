// The actions of domain-wall quarks.
#include <fmt/format.h>

#include "colours.h"
#include "fermion_action.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kMostWallColours = 6;  // a `LayerMatrix` takes no larger fermions

WallCoefficients readShamir(const XmlElement& action, int layers) {
  if (action.getOr("a5", 1.0) != 1) {
    action.child("a5").fail(
        "this has no effect in Chroma; remove it, or use NEF with this number as b5 and with c5 = "
        "0");
  }
  return moebiusCoefficients(layers);
}

WallCoefficients readMoebius(const XmlElement& action, int layers) {
  return moebiusCoefficients(layers, action.get<double>("b5"), action.get<double>("c5"));
}

WallCoefficients readZolotarev(const XmlElement& action, int layers) {
  const auto type = action.optionalChild("ApproximationType");
  if (!type || !type->choice<bool>({{"ZOLOTAREV", true}, {"TANH_UNSCALED", false}})) {
    for (const char* unused : {"ApproxMin", "ApproxMax"}) {
      if (type) action.getOr(unused, 0.0);
    }
    return readMoebius(action, layers);
  }
  const auto b = action.get<double>("b5");
  const auto c = action.get<double>("c5");
  const auto lower = action.child("ApproxMin").positive<double>();
  const XmlElement end = action.child("ApproxMax");
  const auto upper = end.positive<double>();
  return blaming(end, [&] { return zolotarevCoefficients(layers, b, c, lower, upper); });
}

template <auto kReadCoefficients>
void readDomainWall(const XmlElement& action, ActionInput& result) {
  if (const GaugeGroup group = groupOf(action); group.colours() > kMostWallColours) {
    action.child("FermAct").fail(
        fmt::format("domain-wall quarks have at most {} colours, but the group is {}; lower Nc",
                    kMostWallColours, group.name()));
  }
  const int layers = action.child("N5").inRange(2, LayerMatrix::kMostLayers);
  const std::optional<Anisotropy> anisotropy = readAnisotropy(action);
  if (anisotropy && kReadCoefficients != readShamir)
    action.child("AnisoParam").fail("Chroma would ignore this, as only DWF knows it; remove it");
  const DomainWallParams params{
      action.get<double>("Mass"), action.child("OverMass").positive<double>(),
      kReadCoefficients(action, layers), anisotropy.value_or(Anisotropy()), result.state.boundary};
  result.fermions = blaming(action, [&] { return domainWallFermions(params); });
  result.walls = params;
  result.params.mass = params.mass;
  result.params.anisotropy = params.anisotropy;
}

}  // namespace

std::vector<ActionKind> domainWallActionKinds() {
  std::vector<ActionKind> kinds;
  for (const auto& [name, read] : {std::pair{"DWF", &readDomainWall<readShamir>},
                                   {"NEF", &readDomainWall<readMoebius>},
                                   {"ZOLO_NEF", &readDomainWall<readZolotarev>}}) {
    kinds.push_back({name, read, Preconditioning::EvenOdd, QuarkField::DomainWall});
    kinds.push_back({std::string("UNPRECONDITIONED_") + name, read, Preconditioning::None,
                     QuarkField::DomainWall});
  }
  return kinds;
}

}  // namespace latjit::detail::chroma
