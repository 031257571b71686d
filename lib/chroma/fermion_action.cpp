#include "fermion_action.h"

#include <fmt/format.h>

#include <algorithm>

#include "glue/gauge_input.h"

namespace latjit::detail::chroma {
namespace {

/// The child of `group` that has one of these names, or `given`. There must be just one.
XmlElement oneOf(const XmlElement& group, const std::vector<std::string_view>& names,
                 std::optional<XmlElement> given = {}) {
  for (const std::string_view name : names) {
    const auto child = group.optionalChild(name);
    if (!child) continue;
    if (given) {
      child->fail(fmt::format("expected either this or <{}> on line {}, found both; keep one",
                              given->name(), given->line()));
    }
    given = child;
  }
  if (given) return *given;
  group.fail(fmt::format("expected one of <{}>, found none; add {}/{}", fmt::join(names, ">, <"),
                         group.path(), names.front()));
}

std::optional<Anisotropy> readAnisotropy(const XmlElement& action) {
  const auto group = action.optionalChild("AnisoParam");
  if (!group || !group->get<bool>("anisoP")) return {};
  const auto nu = group->optionalChild("nu");
  return Anisotropy{readDirection(group->child("t_dir")), group->child("xi_0").positive<double>(),
                    nu ? nu->positive<double>() : 1};
}

void readFactors(const XmlElement& boundary, ActionInput& action) {
  action.statedBoundary = action.params.boundary.factors = readFour(boundary, -1, {1, 1, 1, 1});
}

/// Chroma leaves the quarks periodic, yet takes the baryons' signs from any <boundary> it finds.
void readPeriodic(const XmlElement& group, ActionInput& action) {
  for (const char* path : {"boundary", "FermionBC/boundary"}) {
    const auto boundary = group.optionalChild(path);
    if (!boundary) continue;
    readFactors(*boundary, action);
    if (action.statedBoundary != FermionBoundary().factors) {
      boundary->fail(
          "this contradicts the periodic group that holds it; remove it, or use SIMPLE_FERM_STATE "
          "and SIMPLE_FERMBC");
    }
  }
}

/// `element` is a <FermState>, a <FermionBC> or a <boundary>.
void readBoundary(const XmlElement& element, ActionInput& action) {
  enum class Kind { Simple, Periodic, Twisted, Stout };
  if (element.name() == "boundary") return readFactors(element, action);
  const bool isState = element.name() == "FermState";
  const Kind kind =
      isState ? element.child("Name").choice<Kind>({{"SIMPLE_FERM_STATE", Kind::Simple},
                                                    {"PERIODIC_FERM_STATE", Kind::Periodic},
                                                    {"STOUT_FERM_STATE", Kind::Stout}})
              : element.child("FermBC").choice<Kind>({{"SIMPLE_FERMBC", Kind::Simple},
                                                      {"PERIODIC_FERMBC", Kind::Periodic},
                                                      {"TWISTED_FERMBC", Kind::Twisted}});
  if (kind == Kind::Periodic) return readPeriodic(element, action);
  if (kind == Kind::Stout) action.stout = readStoutState(element);
  if (kind == Kind::Twisted) readTwists(element, action.params.boundary);
  readBoundary(isState ? oneOf(element, {"FermionBC", "boundary"}) : element.child("boundary"),
               action);
}

const std::vector<std::string_view>& boundaryNames() {
  static const std::vector<std::string_view> names{"FermState", "FermionBC", "boundary"};
  return names;
}

template <bool kClover>
void readWilson(const XmlElement& action, const std::optional<XmlElement>& outerBoundary,
                ActionInput& result) {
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
  readBoundary(oneOf(action, boundaryNames(), outerBoundary), result);
  result.fermions = blaming(action, [&] { return wilsonFermions(params); });
}

/// The masses belong to the determinants of a monomial.
template <StaggeredAction kAction>
void readStaggered(const XmlElement& action, const std::optional<XmlElement>& /*outerBoundary*/,
                   ActionInput& result) {
  action.allowOnly({"FermAct", "epsilon", "FermState", "FermionBC", "boundary"});
  StaggeredParams& params = result.staggered = {kAction};
  if (const auto epsilon = action.optionalChild("epsilon")) {
    if (kAction == StaggeredAction::Naive) {
      epsilon->fail("naive staggered quarks have no Naik term; remove this, or use HISQ");
    }
    params.naikEpsilon = epsilon->inRange(-1.0, 1.0);
  }
  if (std::ranges::any_of(boundaryNames(), [&](auto name) { return action.has(name); })) {
    const XmlElement boundary = oneOf(action, boundaryNames());
    readBoundary(boundary, result);
    params.boundary = result.params.boundary;
    for (const int factor : params.boundary.factors) {
      if (std::abs(factor) != 1)
        boundary.fail(fmt::format("expected factors of 1 or -1, found {}", factor));
    }
    if (result.stout.steps != 0)
      boundary.fail("staggered quarks take no stout smearing; use SIMPLE_FERM_STATE");
  }
  result.fermions = staggeredFermions(0, params);
}

}  // namespace

void readTwists(const XmlElement& bc, FermionBoundary& boundary) {
  const std::vector<double> phases = bc.child("phases_by_pi").list<double>(Nd - 1);
  const XmlElement element = bc.child("phases_dir");
  const std::vector<int> directions = element.list<int>(phases.size());
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (directions[i] < 0 || directions[i] >= Nd) {
      element.fail(fmt::format("expected directions from 0 to 3, found {}", directions[i]));
    }
    boundary.twistsByPi[directions[i]] += phases[i];
  }
}

double readQuarkMass(const XmlElement& action) {
  const XmlElement element = oneOf(action, {"Mass", "Kappa"});
  if (element.name() == "Mass") return element.as<double>();
  const auto kappa = element.positive<double>();
  return blaming(element, [&] { return massFromKappa(kappa); });
}

LinearSystem<LatticeFermion> ActionInput::systemOn(const GaugeField& u,
                                                   Preconditioning form) const {
  return fermionSystem(stoutSmear(u, stout), fermions, form);
}

ActionInput readFermionAction(const XmlElement& action, const PerDirection& extents,
                              const std::optional<XmlElement>& outerBoundary, QuarkField field) {
  struct Kind {
    void (*read)(const XmlElement&, const std::optional<XmlElement>& outerBoundary, ActionInput&);
    Preconditioning preconditioning = Preconditioning::EvenOdd;
  };
  const XmlElement name = action.child("FermAct");
  const Kind kind =
      field == QuarkField::Staggered
          ? name.choice<Kind>({
                {"HISQ", {readStaggered<StaggeredAction::Hisq>}},
                {"NAIVE_STAGGERED", {readStaggered<StaggeredAction::Naive>}},
            })
          : name.choice<Kind>({
                {"WILSON", {readWilson<false>}},
                {"CLOVER", {readWilson<true>}},
                {"UNPRECONDITIONED_WILSON", {readWilson<false>, Preconditioning::None}},
                {"UNPRECONDITIONED_CLOVER", {readWilson<true>, Preconditioning::None}},
            });
  if (kind.preconditioning == Preconditioning::EvenOdd &&
      std::ranges::any_of(extents, [](int extent) { return extent % 2 != 0; })) {
    const auto given = name.as<std::string>();
    name.fail(fmt::format(
        "{} is even-odd preconditioned and needs even extents, but nrow is {}; change nrow{}",
        given, fmt::join(extents, " "),
        field == QuarkField::Dirac ? ", or use UNPRECONDITIONED_" + given : ""));
  }
  ActionInput result;
  result.preconditioning = kind.preconditioning;
  kind.read(action, outerBoundary, result);
  return result;
}

}  // namespace latjit::detail::chroma
