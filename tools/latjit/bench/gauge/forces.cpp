// Forces with their momentum update, against finite differences, and the clover term.
#include <latjit/gauge/start.h>
#include <latjit/gauge/stout.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/tape.h>

#include <cmath>

#include "../benchmarks.h"

namespace latjit::cli {
namespace {

const WilsonParams kCloverQuark{
    .mass = 0.1, .cloverSpatial = 1.2, .cloverTemporal = 1.2, .boundary = {{1, 1, 1, -1}}};

/// The force of two flavours for a fixed solution x: all its work but the solve. With y = N x, the
/// action -|y|^2 has the gradient of -2 Re <y, N x>.
class GivenSolution final : public ActionTerm {
 public:
  GivenSolution() { gaussian(x_); }

  double action(const GaugeField& links) override {
    return -toDouble(norm2(image(quarks_(links).op), odd));
  }

  void record(Tape& tape, const GaugeField& links) override {
    DifferentiableOperator<LatticeFermion> n;
    LatticeFermion y(odd);
    untaped([&] {
      n = quarks_(links);
      y = -2 * image(n.op);
    });
    n.record(tape, links, y, x_);
  }

 private:
  LatticeFermion image(const LinearOperator<LatticeFermion>& op) const {
    LatticeFermion y(odd);
    op.apply(y, x_, Dagger::No);
    return y;
  }

  QuarkAction<LatticeFermion> quarks_ = wilsonQuarks(kCloverQuark, Preconditioning::EvenOdd);
  LatticeFermion x_{odd};
};

/// Relative to the slope of the action along the force itself.
double forceError(Monomial& monomial, const GaugeField& u) {
  const GaugeField force = monomial.force(u);
  const double squared = toDouble(norm2(force));
  const double step = 1e-3 * std::sqrt(static_cast<double>(u[0].geometry().volume()) / squared);
  const auto actionAt = [&](double length) {
    GaugeField moved(Nd);
    for (int mu = 0; mu < Nd; ++mu) moved[mu] = exponential(length * force[mu]) * u[mu];
    return monomial.action(moved);
  };
  const auto rise = [&](double length) { return actionAt(length) - actionAt(-length); };
  const double slope = (8 * rise(step) - rise(2 * step)) / (12 * step);
  return std::abs((slope + 2 * squared) / slope);
}

void reportForce(Monomial& monomial, const GaugeField& u, Report& report) {
  GaugeField p(Nd);
  const std::vector<double> steps(Nd, 0.01);
  const Timing timing = timeCall([&] { monomial.addForce(p, u, steps); });
  report.add(timing);
  report.add("kernels", timing.launches);
  report.add("error", forceError(monomial, u));
}

void benchGaugeForce(const BenchOptions& /*options*/, Report& report) {
  reportForce(*gaugeMonomial(wilsonAction(6)), startingField(GaugeStart::Disordered), report);
}

void benchCloverForce(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const GaugeField u = startingField(GaugeStart::Disordered);
  const auto smear = [](const GaugeField& thin) { return stoutSmear(thin, {.rho = 0.125}); };
  reportForce(*makeMonomial({std::make_shared<GivenSolution>()}, smear), u, report);
  const auto setUp = [&] { wilsonSystem(smear(u), kCloverQuark, Preconditioning::EvenOdd); };
  report.add("set_up_seconds", timeCall(setUp).seconds);
}

void benchCloverTerm(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const GaugeField u = startingField(GaugeStart::Disordered);
  WilsonParams periodic = kCloverQuark;
  periodic.boundary = {};
  const Stencil plain = stencilOf(wilsonFermions(periodic), u);
  const auto stored = [&] {
    Stencil stencil = plain;
    plain.store(stencil, Preconditioning::EvenOdd);
    return stencil;
  };
  const Timing timing = timeCall([&] { stored(); });
  report.add(timing);
  report.add("kernels", timing.launches);

  LatticeFermion x(even);
  LatticeFermion y(even);
  gaussian(x);
  y = stored().inverseDiagonal(x, Dagger::No);
  LatticeFermion back(even);
  back = plain.diagonal(y, Dagger::No);
  report.add("error", std::sqrt(toDouble(norm2(back - x, even) / norm2(x, even))));
}

const Benchmark kGaugeForceBenchmark("gauge-force", benchGaugeForce, Benchmark::kDoubleOnly,
                                     "the Wilson gauge force, added to the momenta");

const Benchmark kCloverForceBenchmark(
    "clover-force", benchCloverForce, Benchmark::kDoubleOnly,
    "the two-flavour clover force on stout links, with all but its solve");

const Benchmark kCloverTermBenchmark(
    "clover", benchCloverTerm, Benchmark::kDoubleOnly,
    "building the clover term, and inverting it on the even sites");

}  // namespace
}  // namespace latjit::cli
