// Any action as a differentiable operator.
#include <fmt/format.h>
#include <latjit/hmc/quark_action.h>

#include "density_term.h"

namespace latjit {
namespace {

/// All that one tape records of an operator shares a stencil, and so the derivative of its costly
/// parts.
struct TapedStencil {
  std::optional<std::uint64_t> tape;
  Stencil stencil;
};

}  // namespace

AnyQuarkAction dynamicalQuarks(const FermionAction& action, Preconditioning form) {
  return [=](const AnyGaugeField& u) -> AnyDifferentiableOperator {
    const Operator n = fermionSystem(u, action, form, u.group().fundamental(action.type)).op;
    const auto taped = std::make_shared<TapedStencil>();
    const auto record = [=](Tape& tape, const AnyGaugeField& links, const AnyField& y,
                            const AnyField& x) {
      std::optional<ContinuedVectors> v;
      untaped([&] { v.emplace(continued(n, y, x)); });
      if (taped->tape != tape.serialNumber())
        *taped = {tape.serialNumber(), stencilOf(action, links)};
      const Stencil& m = taped->stencil;
      tape.add(localInnerProductReal(
          v->left, m.diagonal(v->onDiagonal, Dagger::No) + m.hop(v->onHop, Dagger::No)));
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

std::shared_ptr<ActionTerm> diagonalLogDeterminant(const WilsonParams& params, double flavours,
                                                   const Subset& sites) {
  if (!std::isfinite(flavours)) {
    throw Error(
        fmt::format("a log-determinant needs a finite number of flavours, not {}", flavours));
  }
  return std::make_shared<detail::DensityTerm>(
      [=](const AnyGaugeField& u) { return -flavours * cloverLogDeterminant(u, params, sites); },
      sites,
      "the determinant of the clover term is not positive and finite on some site: check the "
      "links, the mass and the clover coefficients");
}

std::shared_ptr<ActionTerm> evenLogDeterminant(const WilsonParams& params, double flavours) {
  return diagonalLogDeterminant(params, flavours, even);
}

}  // namespace latjit
