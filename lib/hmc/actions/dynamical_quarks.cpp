// Any action as a differentiable operator.
#include <fmt/format.h>
#include <latjit/hmc/quark_action.h>

#include "density_term.h"

namespace latjit {

AnyQuarkAction dynamicalQuarks(const FermionAction& action, Preconditioning form) {
  if (form == Preconditioning::SymmetricEvenOdd) {
    throw Error("the symmetric even-odd operator has no force: use the plain even-odd form");
  }
  return [=](const GaugeField& u) -> AnyDifferentiableOperator {
    const Operator n = fermionSystem(u, action, form, action.type).op;
    const auto record = [=](Tape& tape, const GaugeField& links, const AnyField& y,
                            const AnyField& x) {
      std::optional<AnyField> wholeX;
      std::optional<AnyField> wholeY;
      untaped([&] {
        wholeX.emplace(continued(n, x, Dagger::No));
        wholeY.emplace(continued(n, y, Dagger::Yes));
      });
      const Stencil m = stencilOf(action, links);
      tape.add(localInnerProductReal(*wholeY,
                                     m.diagonal(*wholeX, Dagger::No) + m.hop(*wholeX, Dagger::No)));
    };
    return {n, record};
  };
}

QuarkAction<LatticeFermion> wilsonQuarks(const WilsonParams& params, Preconditioning form) {
  return [action = dynamicalQuarks(wilsonFermions(params), form)](const GaugeField& u) {
    const AnyDifferentiableOperator n = action(u);
    return DifferentiableOperator<LatticeFermion>{typed<LatticeFermion>(n.op), n.record};
  };
}

std::shared_ptr<ActionTerm> evenLogDeterminant(const WilsonParams& params, double flavours) {
  if (!std::isfinite(flavours)) {
    throw Error(
        fmt::format("a log-determinant needs a finite number of flavours, not {}", flavours));
  }
  return std::make_shared<detail::DensityTerm>(
      [=](const GaugeField& u) { return -flavours * cloverLogDeterminant(u, params, even); }, even,
      "the determinant of the clover term is not positive and finite on some even site: check the "
      "links, the mass and the clover coefficients");
}

}  // namespace latjit
