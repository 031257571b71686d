// A trajectory of two flavours of clover quarks on links with one stout step, split by part.
#include <latjit/gauge/heat_bath.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge/stout.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/trajectory.h>

#include "../benchmarks.h"

namespace latjit::cli {
namespace {

constexpr double kBeta = 6;
constexpr int kThermalisingUpdates = 5;

/// Times another monomial.
class TimedMonomial : public Monomial {
 public:
  struct Totals {
    double forceSeconds = 0;
    double otherSeconds = 0;
    int forces = 0;
  };

  explicit TimedMonomial(std::unique_ptr<Monomial> inner) : inner_(std::move(inner)) {}

  void reset() override { inner_->reset(); }
  void refresh(const GaugeField& u) override {
    totals.otherSeconds += secondsOf([&] { inner_->refresh(u); });
  }
  double action(const GaugeField& u) override {
    double value = 0;
    totals.otherSeconds += secondsOf([&] { value = inner_->action(u); });
    return value;
  }
  void addForce(GaugeField& p, const GaugeField& u, const std::vector<double>& steps) override {
    totals.forceSeconds += secondsOf([&] { inner_->addForce(p, u, steps); });
    ++totals.forces;
  }
  std::int64_t iterations() const override { return inner_->iterations(); }

  Totals totals;

 private:
  std::unique_ptr<Monomial> inner_;
};

std::unique_ptr<Monomial> stoutCloverQuarks() {
  const WilsonParams quark{
      .mass = 0.1, .cloverSpatial = 1, .cloverTemporal = 1, .boundary = {.factors = {1, 1, 1, -1}}};
  const TwoFlavourParams params{.solver = {.tolerance = 1e-10},
                                .predictor = {Predictor::Kind::LastSolution}};
  return makeMonomial({twoFlavours(wilsonQuarks(quark, Preconditioning::EvenOdd), params),
                       evenLogDeterminant(quark, 2)},
                      [](const GaugeField& u) { return stoutSmear(u, {}); });
}

/// One call of each part. At links that stay the same the last solution is the right one, so the
/// quark force only checks it.
void reportParts(const GaugeField& start, Monomial& gauge, Monomial& quarks, Report& report) {
  const std::vector<double> steps(Nd, 1e-3);
  GaugeField u = start;
  GaugeField p = drawMomenta(u);
  quarks.refresh(u);
  quarks.addForce(p, u, steps);
  report.add("gauge_kick_seconds", timeCall([&] { gauge.addForce(p, u, steps); }).seconds);
  report.add("quark_kick_given_solution_seconds",
             timeCall([&] { quarks.addForce(p, u, steps); }, Warming::Once).seconds);
  report.add("drift_seconds", timeCall([&] { integrate(u, p, {.length = 1e-3}); }).seconds);
}

/// The error is how far the links are from their start after the trajectory has been reversed.
void benchHmc(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  GaugeField u = startingField(GaugeStart::Unit);
  for (int update = 0; update < kThermalisingUpdates; ++update) heatBathUpdate(u, {.beta = kBeta});
  const auto gauge = std::make_shared<TimedMonomial>(gaugeMonomial(wilsonAction(kBeta)));
  const auto quarks = std::make_shared<TimedMonomial>(stoutCloverQuarks());
  const HybridMonteCarlo hmc{{quarks, gauge},
                             {0.25, {{minimumNorm2(), 3, {quarks}}, {minimumNorm2(), 2, {gauge}}}}};
  const Trajectory first = runTrajectory(u, hmc, {.warmUp = true, .checkReversibility = true});

  gauge->totals = quarks->totals = {};
  const Statistics before = statistics();
  Trajectory timed;
  const double seconds = secondsOf([&] { timed = runTrajectory(u, hmc, {.warmUp = true}); });
  const Statistics after = statistics();
  report.add({seconds, seconds, sumOverRanks(after.flops - before.flops),
              sumOverRanks(after.bytes - before.bytes),
              static_cast<double>(after.launches - before.launches)});
  const double energySeconds = gauge->totals.otherSeconds + quarks->totals.otherSeconds;
  report.add("gauge_forces", gauge->totals.forces);
  report.add("all_gauge_kicks_seconds", gauge->totals.forceSeconds);
  report.add("quark_forces", quarks->totals.forces);
  report.add("all_quark_kicks_seconds", quarks->totals.forceSeconds);
  report.add("refresh_and_actions_seconds", energySeconds);
  report.add("drifts_and_momenta_seconds",
             seconds - energySeconds - gauge->totals.forceSeconds - quarks->totals.forceSeconds);
  report.add("iterations", timed.iterations());
  report.add("delta_h", timed.deltaH());
  report.add("host_bytes",
             after.hostBytes + after.spilledBytes - before.hostBytes - before.spilledBytes);
  report.add("pool_growth_bytes", after.poolHighWater - before.poolHighWater);
  reportParts(u, *gauge, *quarks, report);
  report.add("error", first.reversibility->links);
}

const Benchmark kHmcBenchmark("hmc", benchHmc, Benchmark::kDoubleOnly,
                              "a trajectory with two flavours of stout clover quarks, by part");

}  // namespace
}  // namespace latjit::cli
