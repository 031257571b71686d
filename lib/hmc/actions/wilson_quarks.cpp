// Wilson and clover quarks as differentiable operators.
#include <fmt/format.h>
#include <latjit/fermion/wilson_forms.h>
#include <latjit/hmc/quark_action.h>

#include "density_term.h"

namespace latjit {

// With even-odd, Re <y, N x> is the stationary value of Re <Y, M X> over the even sites of X and Y,
// so both have the same gradient there. The even sites of X are those that `reconstruct` gives for
// no source, and those of Y follow from M^dagger = g5 M g5.
QuarkAction<LatticeFermion> wilsonQuarks(const WilsonParams& params,
                                         Preconditioning preconditioning) {
  if (preconditioning == Preconditioning::SymmetricEvenOdd) {
    throw Error("the symmetric even-odd operator has no force: use the plain even-odd form");
  }
  return [=](const GaugeField& u) -> DifferentiableOperator<LatticeFermion> {
    const LinearSystem<LatticeFermion> system = wilsonSystem(u, params, preconditioning);
    const auto record = [=](Tape& tape, const GaugeField& links, const LatticeFermion& y,
                            const LatticeFermion& x) {
      if (preconditioning == Preconditioning::None)
        return tape.add(wilsonForm(links, params, y, x));
      const LatticeFermion noSource(x.geometry());
      LatticeFermion flipped(x.geometry(), odd);
      LatticeFermion wholeX;
      LatticeFermion wholeY;
      untaped([&] {
        flipped = Gamma(15) * y;
        wholeX = system.reconstruct(x, noSource);
        wholeY = Gamma(15) * system.reconstruct(flipped, noSource);
      });
      tape.add(wilsonForm(links, params, wholeY, wholeX));
    };
    return {system.op, record};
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
