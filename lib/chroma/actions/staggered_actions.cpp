// The actions of quarks without spin.
#include <fmt/format.h>
#include <latjit/fermion/klein_gordon.h>

#include "colours.h"
#include "fermion_action.h"

namespace latjit::detail::chroma {
namespace {

constexpr double kLeastTadpole = 0.5;  // the fourth root of the plaquette at a very strong coupling

/// A monomial has its masses in its determinants, so <Mass> is optional here.
template <StaggeredAction kAction>
void readStaggered(const XmlElement& action, ActionInput& result) {
  action.allowOnly({"FermAct", "Mass", "u0", "epsilon", "FermState", "FermionBC", "boundary"});
  if (kAction == StaggeredAction::Hisq) requireThreeColours(action.child("FermAct"), "HISQ");
  StaggeredParams& params = result.staggered = {kAction};
  if (const auto epsilon = action.optionalChild("epsilon")) {
    if (kAction == StaggeredAction::Naive) {
      epsilon->fail("naive staggered quarks have no Naik term; remove this, or use HISQ");
    }
    if (kAction == StaggeredAction::Asqtad)
      epsilon->fail("the Naik term of asqtad quarks is fixed; remove this, or use HISQ");
    params.naikEpsilon = epsilon->inRange(-1.0, 1.0);
  }
  if (kAction == StaggeredAction::Asqtad) {
    params.tadpole = action.child("u0").inRange(kLeastTadpole, 1.0);
  } else if (action.getOr("u0", 1.0) != 1) {
    action.child("u0").fail("only ASQTAD has a tadpole factor; write 1, or remove this");
  }
  if (hasFermionState(action)) {
    const XmlElement state = fermionStateOf(action);
    params.boundary = result.state.boundary;
    for (const int factor : params.boundary.factors) {
      if (std::abs(factor) != 1)
        state.fail(fmt::format("expected factors of 1 or -1, found {}", factor));
    }
    if (!params.boundary.ends.periodic())
      state.fail("staggered quarks take no " + nameOf(params.boundary.ends) +
                 "; use SIMPLE_FERMBC");
    if (result.state.smearing.apply)
      state.fail("staggered quarks take no further smearing; use SIMPLE_FERM_STATE");
  }
  result.state.boundary = result.params.boundary = params.boundary;
  if (const auto mass = action.optionalChild("Mass")) result.params.mass = mass->positive<double>();
  result.fermions = staggeredFermions(result.params.mass, params);
  result.fermions.solutionOut = [](const AnyExpr& x) { return 0.5 * x; };  // Chroma inverts 2 M
}

void readKleinGordon(const XmlElement& action, ActionInput& result) {
  const double mass = result.params.mass = action.get<double>("Mass");
  const Anisotropy anisotropy = result.params.anisotropy =
      readAnisotropy(action).value_or(Anisotropy());
  result.fermions =
      blaming(action, [&] { return kleinGordonScalars(mass, anisotropy, result.state.boundary); });
}

}  // namespace

std::vector<ActionKind> staggeredActionKinds() {
  const auto kind = [](const char* name, auto read) {
    return ActionKind{
        .name = name, .read = read, .field = QuarkField::Staggered, .needsState = false};
  };
  return {
      kind("ASQTAD", readStaggered<StaggeredAction::Asqtad>),
      kind("HISQ", readStaggered<StaggeredAction::Hisq>),
      {"KLEIN_GORDON", readKleinGordon, Preconditioning::None, QuarkField::Staggered},
      kind("NAIVE_STAGGERED", readStaggered<StaggeredAction::Naive>),
  };
}

}  // namespace latjit::detail::chroma
