// CG for all shifts at the price of the smallest (B. Jegerlehner, arXiv:hep-lat/9612014). The
// residual of shift i is zeta_i times that of the smallest. Its results are only first guesses: the
// ordinary solver checks them, and refines those that rounding has left short.
#pragma once

#include <latjit/operation.h>
#include <latjit/solver/detail/batch_solve.h>

namespace latjit::detail {

template <class V>
class MultiShiftCg {
 public:
  /// `space` has one member, with the smallest shift. `extra` is what each shift adds to that.
  MultiShiftCg(Space<V>& space, const std::vector<double>& extra)
      : base(space, {}),
        shifted_({space.geometry, space.sites, space.sites, static_cast<int>(extra.size()),
                  Equation::Positive, extra, true},
                 {}),
        x(shifted_.plainVector()),
        space_(space),
        p_(shifted_.plainVector()),
        zeta_(shifted_.scalar()),
        ratio_(shifted_.scalar()),
        squared_(shifted_.scalar()),
        memory_(shifted_.scalar()) {}

  /// From the residual in `base`. Returns the iterations.
  int run(double aim, int mostIterations) {
    base.start({});
    p_ = 1 * base.r[0];
    zeta_ = 1;
    Repeater iteration([&] { iterate(); }, space_.replayable);
    std::vector<int> running = shifted_.active();
    const std::vector<int> all = running;
    std::optional<Pending<multi1d<Double>>> previous;
    int iterations = 0;
    while (!running.empty() && iterations < mostIterations) {
      iteration.run();
      ++iterations;
      const auto reading = std::exchange(previous, squared_.read());
      if (!reading) continue;
      const multi1d<Double> squared = reading->get();
      if (std::erase_if(running, [&](int i) { return !(toDouble(squared[i]) > aim * aim); }) == 0)
        continue;
      shifted_.activate(running);
      iteration.forget();
    }
    shifted_.activate(all);
    return iterations;
  }

  Cg<V> base;

 private:
  Space<V> shifted_;

 public:
  Batch<V> x;

 private:
  void iterate() {
    base.iterate();
    // ratio = zeta' / zeta, and memory = (1 - ratio) beta / alpha of the iteration before.
    ratio_ = 1 / (1 + base.alpha * (*shifted_.shiftTable + memory_));
    memory_ = (1 - ratio_) * quotientOrZero(base.beta, base.alpha);
    zeta_ = zeta_ * ratio_;
    squared_ = zeta_ * zeta_ * base.squared;
    x += Space<V>::coefficient(base.alpha * ratio_) * p_;
    p_ = Space<V>::coefficient(zeta_) * base.r[0] +
         Space<V>::coefficient(base.beta * ratio_ * ratio_) * p_;
  }

  Space<V>& space_;
  Batch<V> p_;
  DeviceScalar<Double> zeta_, ratio_, squared_, memory_;
};

template <class Field>
class ShiftedKrylovSolver {
 public:
  ShiftedKrylovSolver(const LinearOperator<Field>& op, const SolverParams& params,
                      std::vector<double> shifts)
      : solver_(op, params), shifts_(std::move(shifts)), sites_(op.sites) {}

  SolveResult solve(std::vector<Field>& x, const Field& b) {
    const Operation operation("solver", Operation::Counting::ByKernel);
    const int count = static_cast<int>(shifts_.size());
    Batch<Field> sources(count, sites_);
    Batch<Field> solutions(count, sites_);
    sources[0] = b;
    for (int i = 1; i < count; ++i) sources[i] = sources[0];

    // 16 bits would leave nearly all the work to the refinement.
    const Precision precision = std::max(
        std::min(solver_.forms.params().precision, Precision::Single), solver_.forms.highest());
    const FastForm<Field> fast = solver_.forms.form(precision);
    const double error = std::max(
        fast.error, precision == Precision::Single ? 0x1p-23 : OperatorForms<Field>::kEpsilon);
    const int iterations = fast.full.apply
                               ? guess(fast, fast.full, error, solutions, sources[0])
                               : guess(fast, fast.reduced, error, solutions, sources[0]);

    SolveResult worst;
    for (const SolveResult& result : solver_.solve(solutions, sources, true, shifts_))
      keepWorst(worst, result);
    worst.iterations += iterations;
    x.clear();
    for (int i = 0; i < count; ++i) x.push_back(solutions[i]);
    return worst;
  }

 private:
  template <class V>
  int guess(const FastForm<Field>& fast, const InnerOperator<V>& map, double error,
            Batch<Field>& solutions, const Field& b) const {
    const double norm = std::sqrt(toDouble(norm2(b, sites_)));
    const double scale = unitScale(norm);
    if (scale == 0) return 0;
    const double smallest = std::ranges::min(shifts_);
    std::vector<double> extra = shifts_;
    for (double& shift : extra) shift -= smallest;
    Space<V> space(solver_.forms.exactSpace(b.geometry(), 1, {smallest}), map);
    MultiShiftCg<V> method(space, extra);

    Batch<Field> source(1, sites_);
    source[0] = scale * b;
    if (fast.enter) fast.enter(source);
    method.base.r = source;
    const SolverParams& params = solver_.forms.params();
    const int iterations =
        method.run(std::max(params.tolerance / 2, 4 * error) * scale * norm, params.maxIterations);
    solutions = 1 / scale * inPrecision<typename Space<Field>::Word>(method.x);
    if (fast.leave) fast.leave(solutions);
    return iterations;
  }

  KrylovSolver<Field> solver_;
  std::vector<double> shifts_;
  Subset sites_;
};

}  // namespace latjit::detail
