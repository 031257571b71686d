// CG for all shifts at the price of the smallest (B. Jegerlehner, arXiv:hep-lat/9612014). The
// residual of shift i is zeta_i times that of the smallest. Its results are only first guesses: the
// ordinary solver checks them, and refines those that rounding has left short.
#include <latjit/operation.h>
#include <latjit/solver/spectrum_of_solve.h>

#include <algorithm>
#include <cmath>

#include "batch_solve.h"
#include "convergence.h"
#include "correction.h"
#include "recurrence.h"
#include "ritz_values.h"

namespace latjit {
namespace detail {
namespace {

class MultiShiftCg {
 public:
  /// `space` has one member, with the smallest shift. `extra` is what each shift adds to that.
  MultiShiftCg(Workspace& space, const std::vector<double>& extra)
      : space_(space),
        base_(space),
        shifted_({Equation::Positive, static_cast<int>(extra.size()), extra}, {space.n}),
        x_(shifted_.plainVector()),
        p_(shifted_.plainVector()),
        zeta_(shifted_.realScalar()),
        ratio_(shifted_.realScalar()),
        memory_(shifted_.realScalar()),
        news_(shifted_.complexScalar()),
        smallest_(static_cast<int>(std::ranges::min_element(extra) - extra.begin())) {}

  /// Returns the iterations.
  int run(const AnyField& source, double norm, double aim, int mostIterations) {
    base_.wantsSolution = false;
    base_.r = source;
    base_.start({});
    p_ = 1 * base_.r[0];
    zeta_ = 1;
    // Only the short second part is recorded anew when a shift has converged.
    Repeater ofBase([&] { base_.iterate(); }, space_.n.onlyAssigns);
    Repeater ofShifts([&] { follow(); }, true);
    std::vector<int> running = shifted_.active();
    const std::vector<int> everyShift = running;
    std::optional<Pending<multi1d<DComplex>>> previous;
    double before = norm * norm;
    int iterations = 0;
    while (!running.empty() && iterations < mostIterations) {
      ofBase.run();
      ofShifts.run();
      ++iterations;
      const auto reading = std::exchange(previous, news_.read());
      if (!reading) continue;
      const multi1d<DComplex> news = reading->get();
      const auto squared = [&](int i) { return toDouble(real(news[i])); };
      const double alpha = toDouble(imag(news[smallest_]));
      if (alpha > 0)
        ritz.add(alpha, squared(smallest_) / std::exchange(before, squared(smallest_)));
      if (std::erase_if(running, [&](int i) { return !(squared(i) > aim * aim); }) == 0) continue;
      shifted_.activate(running);
      ofShifts.forget();
    }
    shifted_.activate(everyShift);
    return iterations;
  }

  const AnyField& solutions() const { return x_; }

  RitzValues ritz;  // of the operator with the smallest shift

 private:
  void follow() {
    // ratio = zeta' / zeta, and memory = (1 - ratio) beta / alpha of the iteration before.
    ratio_ = 1 / (1 + base_.alpha * (*shifted_.shiftTable + memory_));
    memory_ = (1 - ratio_) * quotientOrZero(base_.beta, base_.alpha);
    zeta_ = zeta_ * ratio_;
    news_ = cmplx(zeta_ * zeta_ * base_.squared, base_.alpha);
    x_ += space_.coefficient(base_.alpha * ratio_) * p_;
    p_ = space_.coefficient(zeta_) * base_.r[0] +
         space_.coefficient(base_.beta * ratio_ * ratio_) * p_;
  }

  Workspace& space_;
  Cg base_;
  Workspace shifted_;
  AnyField x_, p_;
  RealScalar zeta_, ratio_, memory_;
  ComplexScalar news_;  // for the host: each shift's |r|^2, and alpha
  int smallest_;
};

class ShiftedKrylovSolver {
 public:
  ShiftedKrylovSolver(const Operator& op, const SolverParams& params, std::vector<double> shifts,
                      SpectrumListener listener)
      : solver_(op, params),
        shifts_(std::move(shifts)),
        space_(op.domain),
        listener_(std::move(listener)) {}

  SolveResult solve(std::vector<AnyField>& x, const AnyField& b) {
    const Operation operation("solver", Operation::Counting::ByKernel);
    const int count = static_cast<int>(shifts_.size());
    AnyField sources(count, space_.type, space_.geometry, space_.sites);
    AnyField solutions = space_.vectorLike(sources);
    sources[0] = b;
    for (int i = 1; i < count; ++i) sources[i] = sources[0];

    const auto [iterations, start, ritz] = guess(solutions, sources[0]);
    SolveResult worst;
    for (const SolveResult& result : solver_.solve(solutions, sources, start, shifts_))
      keepWorst(worst, result);
    worst.iterations += iterations;
    if (listener_ && ritz.size() != 0) {
      const double smallest = std::ranges::min(shifts_);
      listener_(ritz.value(0) - smallest, ritz.value(ritz.size() - 1) - smallest);
    }
    x.clear();
    for (int i = 0; i < count; ++i) x.emplace_back(copyField(solutions[i].node()));
    return worst;
  }

 private:
  struct Guess {
    int iterations = 0;
    Start start = Start::Zero;
    RitzValues ritz{};
  };

  Guess guess(AnyField& solutions, const AnyField& b) {
    OperatorForms& forms = solver_.forms;
    const SolverParams& params = forms.params();
    const double norm = std::sqrt(toDouble(norm2(b, space_.sites)));
    const double scale = unitScale(norm);
    if (scale == 0) return {};
    const double smallest = std::ranges::min(shifts_);
    std::vector<double> extra = shifts_;
    for (double& shift : extra) shift -= smallest;

    // 16 bits would leave nearly all the work to the refinement.
    const Precision precision = std::min(params.precision, Precision::Single);
    Workspace space(forms.shape(1, {smallest}), forms.form(precision));
    MultiShiftCg method(space, extra);
    AnyField source(1, space_.type, space_.geometry, space_.sites);
    source[0] = scale * b;
    forms.enter(source);
    // A form with an error of its own gains nothing by going below that.
    const double error = forms.error(precision);
    const bool exact = reliableDelta(params, error, forms.epsilon()) == 0;
    const double aim =
        std::max(params.tolerance / 2, exact ? leastResidual(forms.epsilon()) : 4 * error);
    const int iterations =
        method.run(source, scale * norm, aim * scale * norm, params.maxIterations);
    solutions = 1 / scale * inPrecisionOf(space_.type, method.solutions());
    forms.leave(solutions);
    return {iterations,
            exact && iterations < params.maxIterations ? Start::Converged : Start::Guess,
            method.ritz};
  }

  KrylovSolver solver_;
  std::vector<double> shifts_;
  Space space_;
  SpectrumListener listener_;
};

SolverParams checkedForShifts(SolverParams params, bool positive,
                              const std::vector<double>& shifts) {
  params.method = SolverMethod::CG;
  params.schwarz.reset();
  params.preconditioner = nullptr;  // it would not commute with the shifts
  checkParams(params);
  checkShifts(shifts);
  if (params.steps != 0)
    throw Error("a shifted solver was given a fixed number of steps: give it a tolerance");
  if (positive) return params;
  throw Error(
      "a shifted solver was given an operator that is not marked positive: give it "
      "normalOperator(op)");
}

}  // namespace

AnyShiftedSolver shiftedSolverOfTyped(const Untyped& op, bool positive, const SolverParams& params,
                                      const std::vector<double>& shifts) {
  if (op.own) return shiftedSolverOf(*op.own, params, shifts);
  return [op, shifts, params = checkedForShifts(params, positive, shifts)](std::vector<AnyField>& x,
                                                                           const AnyField& b) {
    return shiftedSolverOf(op.on(b.geometry()), params, shifts)(x, b);
  };
}

}  // namespace detail

AnyShiftedSolver shiftedSolverOf(const Operator& p, const SolverParams& params,
                                 const std::vector<double>& shifts) {
  return shiftedSolverOf(p, params, shifts, nullptr);
}

AnyShiftedSolver shiftedSolverOf(const Operator& p, const SolverParams& params,
                                 const std::vector<double>& shifts, SpectrumListener listener) {
  using detail::ShiftedKrylovSolver;
  return std::bind_front(
      &ShiftedKrylovSolver::solve,
      std::make_shared<ShiftedKrylovSolver>(p, detail::checkedForShifts(params, p.positive, shifts),
                                            shifts, std::move(listener)));
}

}  // namespace latjit
