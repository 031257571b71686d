// The actions of staggered quarks.
#include <fmt/format.h>

#include "fermion_action.h"

namespace latjit::detail::chroma {
namespace {

/// The masses belong to the determinants of a monomial.
template <StaggeredAction kAction>
void readStaggered(const XmlElement& action, ActionInput& result) {
  action.allowOnly({"FermAct", "epsilon", "FermState", "FermionBC", "boundary"});
  StaggeredParams& params = result.staggered = {kAction};
  if (const auto epsilon = action.optionalChild("epsilon")) {
    if (kAction == StaggeredAction::Naive) {
      epsilon->fail("naive staggered quarks have no Naik term; remove this, or use HISQ");
    }
    params.naikEpsilon = epsilon->inRange(-1.0, 1.0);
  }
  if (hasFermionState(action)) {
    const XmlElement state = fermionStateOf(action);
    params.boundary = result.state.boundary;
    for (const int factor : params.boundary.factors) {
      if (std::abs(factor) != 1)
        state.fail(fmt::format("expected factors of 1 or -1, found {}", factor));
    }
    if (result.state.smearing.apply)
      state.fail("staggered quarks take no stout smearing; use SIMPLE_FERM_STATE");
  }
  result.fermions = staggeredFermions(0, params);
}

}  // namespace

std::vector<ActionKind> staggeredActionKinds() {
  const auto kind = [](const char* name, auto read) {
    return ActionKind{
        .name = name, .read = read, .field = QuarkField::Staggered, .needsState = false};
  };
  return {
      kind("HISQ", readStaggered<StaggeredAction::Hisq>),
      kind("NAIVE_STAGGERED", readStaggered<StaggeredAction::Naive>),
  };
}

}  // namespace latjit::detail::chroma
