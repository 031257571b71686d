// Pseudofermion actions over any differentiable operator N. Below, eta is a Gaussian field on N's
// sites divided by sqrt 2. `makeMonomial` turns these terms into monomials.
#pragma once

#include <latjit/fermion/wilson.h>
#include <latjit/hmc/action_term.h>
#include <latjit/hmc/rational.h>
#include <latjit/solver/params.h>

#include <string>

namespace latjit {

/// N at given links.
template <class Field>
struct DifferentiableOperator {
  LinearOperator<Field> op;  // no tape sees it
  /// Adds to the tape something that has the gradient of Re <y, N x> at fixed y and x. The links
  /// are those that `op` was made from.
  std::function<void(Tape&, const GaugeField& links, const Field& y, const Field& x)> record;
};

template <class Field>
using QuarkAction = std::function<DifferentiableOperator<Field>(const GaugeField& links)>;

/// The same for fields of any type.
struct AnyDifferentiableOperator {
  Operator op;
  std::function<void(Tape&, const AnyGaugeField& links, const AnyField& y, const AnyField& x)>
      record;
};

using AnyQuarkAction = std::function<AnyDifferentiableOperator(const AnyGaugeField& links)>;

/// The N of `fermionSystem`, with its derivative from the action's own formulas. With EvenOdd, the
/// determinant of A_ee is left out, and with SymmetricEvenOdd that of A on all sites.
AnyQuarkAction dynamicalQuarks(const FermionAction& action, Preconditioning);

template <class Field>
AnyQuarkAction untyped(const QuarkAction<Field>& action) {
  if (!action) return {};
  return [action](const GaugeField& u) -> AnyDifferentiableOperator {
    const DifferentiableOperator<Field> n = action(u);
    return {untyped(n.op, u[0].geometry()),
            [record = n.record](Tape& tape, const GaugeField& links, const AnyField& y,
                                const AnyField& x) {
              record(tape, links, y.as<Field>(), x.as<Field>());
            }};
  };
}

/// `dynamicalQuarks` of `wilsonFermions`, for three colours.
QuarkAction<LatticeFermion> wilsonQuarks(const WilsonParams& params, Preconditioning);

/// S = -flavours times the sum of `cloverLogDeterminant`; a doublet counts as one flavour. Throws
/// when it meets a determinant that is not positive.
std::shared_ptr<ActionTerm> diagonalLogDeterminant(const WilsonParams& params, double flavours,
                                                   const Subset& sites);
/// That on the even sites.
std::shared_ptr<ActionTerm> evenLogDeterminant(const WilsonParams& params, double flavours);

/// The first guess of a force's solve, from the solutions of this trajectory. An action's solve
/// always starts from zero.
struct Predictor {
  enum class Kind {
    Zero,
    LastSolution,
    LinearExtrapolation,  // twice the last, less the one before
    MinimalResidual,      // the best combination of the last `depth`
  };

  Kind kind = Kind::Zero;
  int depth = 5;
};

/// Whether S is reported less its mean: the number of complex components of all its eta.
enum class SubtractMean : bool { No, Yes };

struct TwoFlavourParams {
  SolverParams solver{};
  Predictor predictor{};
  SubtractMean subtractMean = SubtractMean::No;
};

/// phi = N^dagger eta and S = phi^dagger (N^dagger N)^-1 phi
std::shared_ptr<ActionTerm> twoFlavours(AnyQuarkAction n, const TwoFlavourParams& params);

/// Hasenbusch's ratio: phi = (W^dagger)^-1 N^dagger eta and
/// S = phi^dagger W (N^dagger N)^-1 W^dagger phi. `solverOfW` serves the heat bath.
std::shared_ptr<ActionTerm> twoFlavourRatio(AnyQuarkAction n, const TwoFlavourParams& params,
                                            AnyQuarkAction w, const SolverParams& solverOfW);

struct RationalParams {
  /// R and its reciprocal: for one flavour and one pseudofermion, the power -1/4.
  RationalApproximation action{};
  SolverParams actionSolver{};
  /// Its function stands for R^2 in the force.
  RationalApproximation force{};
  SolverParams forceSolver{};
  int pseudofermions = 1;
  SubtractMean subtractMean = SubtractMean::No;
  /// If given, an eigenvalue outside the range is no error: this gets the message instead.
  std::function<void(const std::string&)> warnOfRange{};
};

/// For each pseudofermion, phi = R^-1(N^dagger N) eta and S = |R(N^dagger N) phi|^2. Each action
/// also takes as many Lanczos steps as a solve took, and throws if they find an eigenvalue of
/// N^dagger N outside the range of R. The force's range affects only the acceptance.
std::shared_ptr<ActionTerm> rationalFlavours(AnyQuarkAction n, const RationalParams& params);

// The same for an operator on fields of one C++ type.

template <class Field>
std::shared_ptr<ActionTerm> twoFlavours(const QuarkAction<Field>& n,
                                        const TwoFlavourParams& params) {
  return twoFlavours(untyped(n), params);
}

template <class Field>
std::shared_ptr<ActionTerm> twoFlavourRatio(const QuarkAction<Field>& n,
                                            const TwoFlavourParams& params,
                                            const QuarkAction<Field>& w,
                                            const SolverParams& solverOfW) {
  return twoFlavourRatio(untyped(n), params, untyped(w), solverOfW);
}

template <class Field>
std::shared_ptr<ActionTerm> rationalFlavours(const QuarkAction<Field>& n,
                                             const RationalParams& params) {
  return rationalFlavours(untyped(n), params);
}

}  // namespace latjit
