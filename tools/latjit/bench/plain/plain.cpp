// Times each plain program three ways: as it is, with every statement run at once, and as the
// library's own code for the same work. The error is how far their results differ.
#include <latjit/detail/device_graph.h>
#include <latjit/fermion/hopping.h>
#include <latjit/gauge/flow.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge/stout.h>
#include <latjit/hmc/gauge_action.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/smearing.h>

#include <algorithm>
#include <cmath>

#include "../benchmarks.h"
#include "programs.h"

namespace latjit::cli {
namespace {

struct PlainProgram {
  std::string name;
  std::function<void()> run;
  /// A number that depends on all of the latest result.
  std::function<Double()> digest;
  std::function<void()> library{};
  bool libraryAgrees = false;  // and does not only do as much work
  int units = 1;               // iterations or steps, by which the figures are divided
};

class PlainReport {
 public:
  explicit PlainReport(Report& report) : report_(report) {}

  void add(const PlainProgram& program) {
    const auto atOnce = [&] {
      const detail::Undeferred undeferred;
      program.run();
    };
    total_ += measure(program, program.name, program.run);
    const double digest = digestOf(program, program.run);
    measure(program, program.name + "_at_once", atOnce);
    compare(digest, digestOf(program, atOnce));
    if (!program.library) return;
    measure(program, program.name + "_library", program.library);
    if (program.libraryAgrees) compare(digest, digestOf(program, program.library));
  }

  void finish() {
    report_.add("seconds", total_);
    report_.add("median_seconds", total_);
    report_.add("error", error_);
  }

 private:
  static double digestOf(const PlainProgram& program, const std::function<void()>& way) {
    way();
    return toDouble(program.digest());
  }

  void compare(double found, double expected) {
    error_ = std::max(std::abs(found / expected - 1), error_);
  }

  double measure(const PlainProgram& program, const std::string& name,
                 const std::function<void()>& way) {
    const auto call = [&] {
      way();
      synchronize();
    };
    warmUp(call, {.seconds = 1, .idleCalls = 4});
    const Timing timing = timeCall(call, Warming::Once);
    report_.add(name + "_seconds", timing.seconds / program.units);
    report_.add(name + "_kernels", timing.launches / program.units);
    report_.add(name + "_bytes", timing.bytes / program.units);
    return timing.seconds / program.units;
  }

  Report& report_;
  double total_ = 0;
  double error_ = 0;
};

template <class Field>
Field gaussianField() {
  Field field;
  gaussian(field);
  return field;
}

void addSolvers(const GaugeField& u, PlainReport& report) {
  constexpr int kIterations = 10;
  const auto b = gaussianField<LatticeFermion>();
  LatticeFermion x;
  LatticeFermion between(even);
  const auto digest = [&] { return norm2(x, odd); };
  const auto hops = [&] {
    const detail::Undeferred undeferred;
    for (int pair = 0; pair < 2 * kIterations; ++pair) {
      between = wilsonHopping(u, b);
      x[odd] = wilsonHopping(u, between);
    }
  };
  report.add({"cg", [&] { plain::conjugateGradient(x, u, b, kIterations); }, digest, hops, false,
              kIterations});
  report.add(
      {"bicgstab", [&] { plain::biCGStab(x, u, b, kIterations); }, digest, {}, false, kIterations});
}

template <class Field>
void addSmearing(const char* name, int steps, const GaugeField& u, PlainReport& report) {
  constexpr double kWidth = 1;
  const auto source = gaussianField<Field>();
  Field psi;
  const auto run = [&] {
    psi = source;
    plain::smearGaussian(psi, u, kWidth, steps);
  };
  report.add({name, run, [&] { return norm2(psi); },
              [&] { psi = smearQuark(u, source, {.width = kWidth, .steps = steps}); }, true,
              steps});
}

void addContractions(PlainReport& report) {
  const auto up = gaussianField<LatticePropagator>();
  const auto down = gaussianField<LatticePropagator>();
  const Set slices = slicesAlong(Nd - 1);
  const MomentumProjector atRest({});
  DComplex total;
  const auto digest = [&] { return Double(real(total)); };
  report.add({"mesons", [&] { total = plain::mesons(up, down, slices); }, digest,
              [&] { mesonCorrelators(up, down, atRest); }});
  report.add({"nucleon", [&] { total = plain::nucleon(up, down, slices); }, digest});
}

void addLinks(const GaugeField& u, PlainReport& report) {
  constexpr double kRho = 0.1;
  constexpr double kFlowTime = 0.01;
  const auto weight = gaussianField<LatticeColorMatrix>();
  GaugeField result(Nd);
  const auto digest = [&] {
    Double sum = zero;
    for (const LatticeColorMatrix& field : result) sum += norm2(field + weight);
    return sum;
  };
  GaugeField momenta(Nd);
  const auto force = gaugeMonomial(wilsonAction(6));
  const auto kickFromRest = [&] {
    for (int mu = 0; mu < Nd; ++mu) result[mu] = zero;
    plain::kick(result, u);
    return digest();
  };
  report.add({"force", [&] { plain::kick(momenta, u); }, kickFromRest,
              [&] { force->addForce(momenta, u, std::vector(Nd, 0.01)); }});
  report.add({"stout", [&] { plain::smearStout(result, u, kRho); }, digest,
              [&] { result = stoutSmear(u, {.rho = kRho}); }, true});
  report.add({"flow", [&] { plain::flowStep(result, u, kFlowTime); }, digest,
              [&] { result = wilsonFlow(u, {.time = kFlowTime, .steps = 1}).links; }, true});
  result.resize(static_cast<int>(kPlanes.size()));
  const auto fieldStrengths = [&] {
    for (int i = 0; i < result.size(); ++i)
      result[i] = fieldStrength(u, kPlanes[i].mu, kPlanes[i].nu);
  };
  report.add({"clover", [&] { plain::cloverLeaves(result, u); }, digest, fieldStrengths, true});
}

void benchPlain(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const GaugeField u = startingField(GaugeStart::Disordered);
  PlainReport programs(report);
  addSolvers(u, programs);
  addSmearing<LatticeFermion>("smear", 12, u, programs);
  addSmearing<LatticePropagator>("smear_propagator", 3, u, programs);
  addContractions(programs);
  addLinks(u, programs);
  programs.finish();
}

const Benchmark kPlainBenchmark("plain", benchPlain, Benchmark::kDoubleOnly,
                                "ten programs in small statements, as users of QDP++ write them");

}  // namespace
}  // namespace latjit::cli
