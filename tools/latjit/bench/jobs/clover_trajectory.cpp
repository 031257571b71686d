// A trajectory of two flavours of clover quarks on links with one stout step, split by part.
#include <latjit/gauge/stout.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/trajectory.h>

#include "job.h"

namespace latjit::cli {
namespace {

constexpr double kBeta = 6;
constexpr int kStartingUpdates = 5;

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

std::unique_ptr<Monomial> stoutCloverQuarks(Precision precision) {
  const WilsonParams quark{
      .mass = 0.1, .cloverSpatial = 1, .cloverTemporal = 1, .boundary = {.factors = {1, 1, 1, -1}}};
  const TwoFlavourParams params{.solver = {.tolerance = 1e-10, .precision = precision},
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
  const GaugeField start = quenchedField(kBeta, kStartingUpdates);
  const auto gauge = std::make_shared<TimedMonomial>(gaugeMonomial(wilsonAction(kBeta)));
  const auto quarks = std::make_shared<TimedMonomial>(stoutCloverQuarks(precisionOf(options)));
  const HybridMonteCarlo hmc{{quarks, gauge},
                             {0.25, {{minimumNorm2(), 3, {quarks}}, {minimumNorm2(), 2, {gauge}}}}};
  GaugeField u;
  Trajectory timed;
  TimedMonomial::Totals ofGauge;
  TimedMonomial::Totals ofQuarks;
  const JobTimer timer{
      [&] { gauge->totals = quarks->totals = {}; },
      [&] { std::tie(ofGauge, ofQuarks) = std::pair{gauge->totals, quarks->totals}; }};
  const double seconds =
      timer.measure([&] { timed = runTrajectory(u = start, hmc, {.warmUp = true}); }, report);
  const double energySeconds = ofGauge.otherSeconds + ofQuarks.otherSeconds;
  report.add("gauge_forces", ofGauge.forces);
  report.add("all_gauge_kicks_seconds", ofGauge.forceSeconds);
  report.add("quark_forces", ofQuarks.forces);
  report.add("all_quark_kicks_seconds", ofQuarks.forceSeconds);
  report.add("refresh_and_actions_seconds", energySeconds);
  report.add("drifts_and_momenta_seconds",
             seconds - energySeconds - ofGauge.forceSeconds - ofQuarks.forceSeconds);
  report.add("iterations", timed.iterations());
  report.add("delta_h", timed.deltaH());
  reportParts(u, *gauge, *quarks, report);
  report.add(
      "error",
      runTrajectory(u, hmc, {.warmUp = true, .checkReversibility = true}).reversibility->links);
}

const Benchmark kHmcBenchmark("hmc", benchHmc, Benchmark::kWholeJob,
                              "a trajectory with two flavours of stout clover quarks, by part");

}  // namespace
}  // namespace latjit::cli
