// What the convenience of the language costs: deep expressions, and the host's work on a statement.
#include <latjit/fermion/hopping.h>
#include <latjit/gauge/start.h>

#include <cmath>

#include "../benchmarks.h"
#include "runtime/lattice/lattice.h"

namespace latjit::cli {
namespace {

using FermionExpr = Expr<LatticeFermion::Site>;

constexpr int kNesting = 10;

FermionExpr laplacian(const GaugeField& u, const FermionExpr& psi) {
  FermionExpr sum = -2.0 * Nd * psi;
  for (int mu = 0; mu < Nd; ++mu) {
    sum = sum + u[mu] * shift(psi, FORWARD, mu) + shift(adj(u[mu]) * psi, BACKWARD, mu);
  }
  return sum;
}

double relativeDifference(const LatticeFermion& a, const LatticeFermion& b) {
  return std::sqrt(toDouble(norm2(a - b) / norm2(b)));
}

void benchNesting(const BenchOptions& /*options*/, Report& report) {
  const GaugeField u = startingField(GaugeStart::Disordered);
  LatticeFermion psi;
  LatticeFermion nested;
  LatticeFermion stepwise;
  LatticeFermion previous;
  gaussian(psi);
  const Timing statements = timeCall([&] {
    for (int step = 0; step < kNesting; ++step) {
      swap(previous, stepwise);
      stepwise = laplacian(u, step == 0 ? psi : previous);
    }
  });
  const Timing expression = timeCall([&] {
    FermionExpr power = psi;
    for (int step = 0; step < kNesting; ++step) power = laplacian(u, power);
    nested = power;
  });
  report.add(expression);
  report.add("kernels", expression.launches);
  report.add("statements_seconds", statements.seconds);
  report.add("ratio", expression.seconds / statements.seconds);
  report.add("error", relativeDifference(nested, stepwise));
}

/// Each statement is timed whole, and again with its launch left out.
void benchStatement(const BenchOptions& /*options*/, Report& report) {
  const GaugeField u = startingField(GaugeStart::Disordered);
  LatticeFermion x;
  LatticeFermion y;
  LatticeFermion z;
  gaussian(x);
  gaussian(y);
  const Real a = 0.25;
  const auto time = [&](const std::string& name, const std::function<void()>& statement) {
    const Timing whole = timeCall(statement);
    bool& launches = defaultGeometry().lattice()->stages.interior;
    launches = false;
    report.add(name + "_host_seconds", timeCall(statement, Warming::Once).seconds);
    launches = true;
    report.add(name + "_seconds", whole.seconds);
    return whole;
  };
  time("wilson", [&] { z[rb[0]] = wilsonHopping(u, x); });
  report.add(time("axpy", [&] { z = a * x + y; }));
  report.add("norm2_seconds", timeCall([&] { norm2(x); }).seconds);
  report.add("error", relativeDifference((z - y) / a, x));
}

const Benchmark kNestingBenchmark("nesting", benchNesting, Benchmark::kDoubleOnly,
                                  "ten Laplacians in one expression, against ten statements");

const Benchmark kStatementBenchmark("statement", benchStatement, Benchmark::kDoubleOnly,
                                    "what a warm statement costs the host; use --lattice 2x2x2x2");

}  // namespace
}  // namespace latjit::cli
