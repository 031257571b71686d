#include "fermion_action.h"

#include <fmt/format.h>

#include <algorithm>

namespace latjit::detail::chroma {
namespace {

std::vector<ActionKind> actionKindsFor(const std::vector<QuarkField>& fields) {
  std::vector<ActionKind> kinds;
  for (const auto family : {
           wilsonActionKinds,
           staggeredActionKinds,
           domainWallActionKinds,
       }) {
    std::ranges::copy_if(family(), std::back_inserter(kinds), [&](const ActionKind& kind) {
      return std::ranges::count(fields, kind.field) != 0;
    });
  }
  return kinds;
}

}  // namespace

double readQuarkMass(const XmlElement& action) {
  const XmlElement element = oneOf(action, {"Mass", "Kappa"});
  if (element.name() == "Mass") return element.as<double>();
  const auto kappa = element.positive<double>();
  return blaming(element, [&] { return massFromKappa(kappa); });
}

std::optional<Anisotropy> readAnisotropy(const XmlElement& action) {
  const auto group = action.optionalChild("AnisoParam");
  if (!group || !group->get<bool>("anisoP")) return {};
  const auto nu = group->optionalChild("nu");
  return Anisotropy{readDirection(group->child("t_dir")), group->child("xi_0").positive<double>(),
                    nu ? nu->positive<double>() : 1};
}

LinearSystem<LatticeFermion> ActionInput::systemOn(const GaugeField& u,
                                                   Preconditioning form) const {
  return fermionSystem(state.smearing(u), fermions, form);
}

ActionInput readFermionAction(const XmlElement& action, const PerDirection& extents,
                              const std::optional<XmlElement>& outerBoundary,
                              const std::vector<QuarkField>& fields) {
  const std::vector<ActionKind> kinds = actionKindsFor(fields);
  std::vector<std::string_view> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), &ActionKind::name);
  const XmlElement name = action.child("FermAct");
  const ActionKind& kind = kinds[name.choiceIndex(names)];
  if (kind.preconditioning != Preconditioning::None &&
      std::ranges::any_of(extents, [](int extent) { return extent % 2 != 0; })) {
    constexpr std::string_view kSymmetric = "SEOPREC_";
    const std::string plain =
        "UNPRECONDITIONED_" +
        kind.name.substr(kind.name.starts_with(kSymmetric) ? kSymmetric.size() : 0);
    name.fail(fmt::format(
        "{} is even-odd preconditioned and needs even extents, but nrow is {}; change nrow{}",
        kind.name, fmt::join(extents, " "),
        std::ranges::count(names, plain) != 0 ? ", or use " + plain : ""));
  }
  ActionInput input;
  input.preconditioning = kind.preconditioning;
  if (kind.needsState || outerBoundary || hasFermionState(action))
    input.state = readFermionState(fermionStateOf(action, outerBoundary));
  input.params.boundary = input.state.boundary;
  kind.read(action, input);
  if (input.state.boundary.cF != 1 && !input.fermions.addsBoundaryTerm) {
    action.select(".//cF").at(0).fail(
        fmt::format("{} has no boundary term; write 1, or remove this", kind.name));
  }
  return input;
}

}  // namespace latjit::detail::chroma
