#include "correction.h"

#include <algorithm>
#include <cmath>

#include "convergence.h"
#include "recurrence.h"

namespace latjit::detail {
namespace {

double signedRoot(const Double& squared) {
  return toDouble(squared) < 0 ? -1 : std::sqrt(toDouble(squared));
}

class Correction {
 public:
  Correction(Workspace& outer, Workspace& inner, const SolverParams& params, const AnyField& source,
             std::vector<Cycle>& cycles)
      : outer_(outer),
        inner_(inner),
        cycles_(cycles),
        method_(makeRecurrence(inner, params)),
        residual_(outer.plainVector()),
        e_(outer.plainVector()),
        units_(outer.members, 1),
        scales_(outer.members, 1),
        fresh_(outer.members, true) {
    residual_ = source;
  }

  AnyField run() {
    const std::vector<int> members = outer_.active();
    begin(members);
    if (rehearsing()) {
      for (int i = 0; i < method_->distinctIterations(); ++i) step();
      update(members);
      step();
    } else {
      iterate(members);
    }
    activate(members);
    method_->settle();
    collect();
    return AnyField(e_.node());
  }

 private:
  using Reading = Pending<multi1d<Double>>;

  void activate(const std::vector<int>& members) {
    outer_.activate(members);
    inner_.activate(members);
  }

  void begin(const std::vector<int>& members) {
    activate(members);
    const std::vector<double> norms = outer_.norms([&] { return AnyExpr(residual_); });
    std::vector<int> breakdowns(outer_.members);
    for (const int member : members) {
      if (norms[member] > 0 && std::isfinite(norms[member])) units_[member] = norms[member];
      scales_[member] = unitScale(units_[member]);
      breakdowns[member] = rehearsing() ? 1 : cycles_[member].earlierBreakdowns;
    }
    method_->r = outer_.coefficient(scales_) * residual_;
    method_->start(breakdowns);
  }

  double relative(double residual, int member) const {
    return residual / scales_[member] / units_[member];
  }

  void step() { method_->repeats() ? iteration_.run() : method_->iterate(); }

  void iterate(std::vector<int> running) {
    Reading previous;
    while (!running.empty()) {
      step();
      const Reading latest = method_->squared.read();
      std::vector<int> due;
      for (const int member : running) {
        if (judge(member, previous, latest) == Cycle::Step::Update) due.push_back(member);
      }
      previous = latest;
      if (!due.empty()) update(due);
      const auto ended = std::erase_if(
          running, [&](int member) { return cycles_[member].outcome != Cycle::Outcome::Running; });
      if (ended != 0) iteration_.forget();
      if (ended != 0 || !due.empty()) activate(running);
    }
  }

  /// If iterations are cheap, the host reads the residual of one while the next is running, so that
  /// the device never waits. It then waits for the latest only where the cycle may end.
  Cycle::Step judge(int member, const Reading& previous, const Reading& latest) {
    Cycle& cycle = cycles_[member];
    const auto residualIn = [&](const Reading& reading) {
      return relative(signedRoot(reading.get()[member]), member);
    };
    if (++cycle.iterations >= cycle.mostIterations || !method_->repeats())
      return cycle.next(residualIn(latest));
    if (fresh_[member]) {
      fresh_[member] = false;
      return Cycle::Step::Iterate;
    }
    const double residual = residualIn(previous);
    if (!cycle.reaches(residual)) return cycle.next(residual);
    const double now = residualIn(latest);
    return cycle.next(now < 0 && residual >= 0 ? residual : now);
  }

  AnyExpr unscaled(const AnyExpr& inner) const {
    std::vector<double> inverses(scales_.size());
    std::ranges::transform(scales_, inverses.begin(), [](double scale) { return 1 / scale; });
    return outer_.coefficient(inverses) * inner;
  }

  /// Moves the inner correction into the outer one.
  void collect() {
    fuse([&] {
      e_ += unscaled(method_->x);
      method_->x = zero;
    });
  }

  void update(const std::vector<int>& due) {
    activate(due);
    method_->settle();
    std::vector<double> scales = scales_;
    std::vector<double> factors(scales_.size(), 1);
    for (const int member : due) {
      scales[member] = unitScale(cycles_[member].latest() * units_[member]);
      factors[member] = scales[member] / scales_[member];
      fresh_[member] = true;
    }
    std::optional<RealScalar> squared;
    std::optional<RealScalar> gap;
    fuse([&] {
      residual_ -= unscaled(outer_.leftSide(outer_.coefficient(method_->x)));
      AnyField scaled = inner_.scratch();
      scaled = outer_.coefficient(scales) * residual_;
      gap.emplace(inner_.squared(scaled - inner_.coefficient(factors) * method_->r));
      squared.emplace(method_->replaceResidual(scaled, inner_.coefficient(factors)));
    });
    ComplexScalar both = inner_.complexScalar();
    both = cmplx(*squared, *gap);
    const auto reading = both.read();
    collect();
    scales_ = scales;
    const multi1d<DComplex> found = reading.get();
    for (const int member : due) {
      cycles_[member].update(relative(signedRoot(real(found[member])), member),
                             relative(signedRoot(imag(found[member])), member));
    }
  }

  Workspace& outer_;
  Workspace& inner_;
  std::vector<Cycle>& cycles_;
  std::unique_ptr<Recurrence> method_;
  Repeater iteration_{[this] { method_->iterate(); }, inner_.n.onlyAssigns};
  AnyField residual_;  // of e
  AnyField e_;
  std::vector<double> units_;   // the norms of the sources
  std::vector<double> scales_;  // of the inner vectors
  std::vector<bool> fresh_;     // the previous reading is not of this member's present residual
};

}  // namespace

AnyField correction(Workspace& outer, Workspace& inner, const SolverParams& params,
                    const AnyField& source, std::vector<Cycle>& cycles) {
  return Correction(outer, inner, params, source, cycles).run();
}

}  // namespace latjit::detail
