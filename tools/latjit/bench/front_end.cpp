// What the convenience of the language costs: deep expressions, and the host's work on a statement.
#include <latjit/fermion/hopping.h>
#include <latjit/gauge/start.h>

#include <cmath>

#include "benchmarks.h"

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

}  // namespace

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

/// The times include the launch and the kernel, so they bound the host's work from above.
void benchStatement(const BenchOptions& /*options*/, Report& report) {
  const GaugeField u = startingField(GaugeStart::Disordered);
  LatticeFermion x;
  LatticeFermion y;
  LatticeFermion z;
  gaussian(x);
  gaussian(y);
  const Real a = 0.25;
  const Timing wilson = timeCall([&] { z[rb[0]] = wilsonHopping(u, x); });
  const Timing sum = timeCall([&] { norm2(x); });
  const Timing axpy = timeCall([&] { z = a * x + y; });
  report.add(axpy);
  report.add("axpy_seconds", axpy.seconds);
  report.add("wilson_seconds", wilson.seconds);
  report.add("norm2_seconds", sum.seconds);
  report.add("error", relativeDifference((z - y) / a, x));
}

}  // namespace latjit::cli
