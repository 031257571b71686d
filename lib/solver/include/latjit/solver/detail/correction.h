// One cycle for each active member: e = M^-1 source, approximately. The method runs in the inner
// precision, on a residual that is scaled to about 1, and reliable updates (G. L. G. Sleijpen and
// H. A. van der Vorst, Computing 56 (1996) 141) tie it to the outer one.
//
// The host reads the residual of one iteration while the next is running, so the device never waits
// for it. Each member is judged by its own numbers alone, and so has the same bits in any batch.
#pragma once

#include <latjit/dsl/recording.h>
#include <latjit/solver/detail/convergence.h>
#include <latjit/solver/detail/long_recurrences.h>
#include <latjit/solver/detail/short_recurrences.h>

#include <algorithm>

namespace latjit::detail {

/// Repeats statements: from a recording, if the operator allows that.
class Repeater {
 public:
  Repeater(std::function<void()> body, bool replayable)
      : body_(std::move(body)), replayable_(replayable && !rehearsing()) {}

  void run() {
    if (!replayable_) return fuse(body_);
    if (!recording_) recording_.emplace(body_);
    recording_->replay();
  }
  /// After the active members have changed.
  void forget() { recording_.reset(); }

 private:
  std::function<void()> body_;
  bool replayable_;
  std::optional<Recording> recording_;
};

inline double signedRoot(const Double& squared) {
  return toDouble(squared) < 0 ? -1 : std::sqrt(toDouble(squared));
}

template <class Field, class Method, class V>
class Correction {
 public:
  /// `outer` gives the active members.
  Correction(Space<Field>& outer, Space<V>& inner, const SolverParams& params,
             const Batch<Field>& source, std::vector<Cycle>& cycles)
      : outer_(outer),
        inner_(inner),
        cycles_(cycles),
        method_(inner, params),
        source_(outer.plainVector()),
        e_(outer.plainVector()),
        units_(outer.members, 1),
        scales_(outer.members, 1),
        fresh_(outer.members, true) {
    source_ = source;
  }

  Batch<Field> run() {
    const std::vector<int> members = outer_.active();
    begin(members);
    if (rehearsing()) {
      rehearse(members);
    } else if constexpr (Method::kWaitsForHost) {
      iterateInTurn();
    } else {
      iterateAhead(members);
    }
    activate(members);
    collect();
    return e_;
  }

 private:
  void activate(const std::vector<int>& members) {
    outer_.activate(members);
    inner_.activate(members);
  }

  void begin(const std::vector<int>& members) {
    activate(members);
    const std::vector<double> norms =
        outer_.norms([&] { return typename Space<Field>::Value(source_); });
    std::vector<int> breakdowns(outer_.members);
    for (const int member : members) {
      if (norms[member] > 0 && std::isfinite(norms[member])) units_[member] = norms[member];
      scales_[member] = unitScale(units_[member]);
      breakdowns[member] = rehearsing() ? 1 : cycles_[member].earlierBreakdowns;
    }
    method_.r = Space<Field>::coefficient(scales_) * source_;
    method_.start(breakdowns);
    for (Cycle& cycle : cycles_) cycle.adapts &= !Method::kWaitsForHost;
  }

  double relative(double residual, int member) const {
    return residual / scales_[member] / units_[member];
  }

  void rehearse(const std::vector<int>& members) {
    if constexpr (Method::kWaitsForHost) {
      method_.iterate();
    } else {
      fuse([&] { method_.iterate(); });
    }
    update(members);
  }

  void iterateInTurn() {
    Cycle& cycle = cycles_[0];
    while (cycle.outcome == Cycle::Outcome::Running) {
      const double residual = method_.iterate();
      ++cycle.iterations;
      if (cycle.next(relative(residual, 0)) == Cycle::Step::Update) update({0});
    }
  }

  void iterateAhead(std::vector<int> running) {
    Repeater iteration([&] { method_.iterate(); }, inner_.replayable);
    Pending<multi1d<Double>> previous;
    while (!running.empty()) {
      iteration.run();
      const Pending<multi1d<Double>> latest = method_.squared.read();
      std::vector<int> due;
      for (const int member : running) {
        if (judge(member, previous, latest) == Cycle::Step::Update) due.push_back(member);
      }
      previous = latest;
      if (!due.empty()) update(due);
      const auto ended = std::erase_if(
          running, [&](int member) { return cycles_[member].outcome != Cycle::Outcome::Running; });
      if (ended != 0) iteration.forget();
      if (ended != 0 || !due.empty()) activate(running);
    }
  }

  /// Waits for the latest residual only where the cycle may end.
  Cycle::Step judge(int member, const Pending<multi1d<Double>>& previous,
                    const Pending<multi1d<Double>>& latest) {
    Cycle& cycle = cycles_[member];
    const auto residualIn = [&](const auto& reading) {
      return relative(signedRoot(reading.get()[member]), member);
    };
    if (++cycle.iterations >= cycle.mostIterations) return cycle.next(residualIn(latest));
    if (fresh_[member]) {
      fresh_[member] = false;
      return Cycle::Step::Iterate;
    }
    const double residual = residualIn(previous);
    if (!cycle.reaches(residual)) return cycle.next(residual);
    const double now = residualIn(latest);
    return cycle.next(now < 0 && residual >= 0 ? residual : now);
  }

  /// Moves the inner correction into the outer one.
  void collect() {
    if constexpr (Method::kWaitsForHost) method_.settle();
    std::vector<double> inverses(scales_.size());
    std::ranges::transform(scales_, inverses.begin(), [](double scale) { return 1 / scale; });
    fuse([&] {
      e_ += Space<Field>::coefficient(inverses) * method_.x;
      method_.x = zero;
    });
  }

  void update(const std::vector<int>& due) {
    activate(due);
    collect();
    std::vector<double> factors(scales_.size(), 1);
    for (const int member : due) {
      const double scale = unitScale(cycles_[member].latest() * units_[member]);
      factors[member] = scale / std::exchange(scales_[member], scale);
      fresh_[member] = true;
    }
    std::optional<DeviceScalar<Double>> squared;
    std::optional<DeviceScalar<Double>> gap;
    fuse([&] {
      Batch<V> residual = inner_.scratch(inner_.sites);
      residual = Space<Field>::coefficient(scales_) * (source_ - outer_.leftSide(e_));
      const typename Space<V>::Value value = residual;
      gap.emplace(onDevice::sum(siteNorm2(value - Space<V>::coefficient(factors) * method_.r),
                                inner_.sites));
      squared.emplace(method_.replaceResidual(value, Space<V>::coefficient(factors)));
    });
    DeviceScalar<DComplex> both = inner_.template scalar<DComplex>();
    both = cmplx(*squared, *gap);
    const multi1d<DComplex> found = both.read().get();
    for (const int member : due)
      cycles_[member].update(relative(signedRoot(real(found[member])), member),
                             relative(signedRoot(imag(found[member])), member));
  }

  Space<Field>& outer_;
  Space<V>& inner_;
  std::vector<Cycle>& cycles_;
  Method method_;
  Batch<Field> source_;
  Batch<Field> e_;
  std::vector<double> units_;   // the norms of the sources
  std::vector<double> scales_;  // of the inner vectors
  std::vector<bool> fresh_;     // the previous reading is not of this member's present residual
};

template <class Field, class V>
Batch<Field> correction(Space<Field>& outer, Space<V>& inner, const SolverParams& params,
                        const Batch<Field>& source, std::vector<Cycle>& cycles) {
  const auto run = [&]<class Method>() {
    return Correction<Field, Method, V>(outer, inner, params, source, cycles).run();
  };
  switch (inner.equation == Equation::General ? params.method : SolverMethod::CG) {
    case SolverMethod::CG: return run.template operator()<Cg<V>>();
    case SolverMethod::BiCGStab: return run.template operator()<BiCgStab<V>>();
    case SolverMethod::MR: return run.template operator()<MinimalResidual<V>>();
    case SolverMethod::GCR: return run.template operator()<Gcr<V>>();
    default: return run.template operator()<Fgmres<V>>();
  }
}

}  // namespace latjit::detail
