#include "coarsest.h"

#include <latjit/solver/solve.h>

#include <numeric>

#include "../krylov/workspace.h"
#include "transfer.h"

namespace latjit::detail {
namespace {

/// By which the solve reduces noise.
constexpr double kCoarsestTolerance = 0.015;
constexpr int kDeflated = 16;
/// Of BiCGStab, in each of the two solves that make the low modes of noise.
constexpr int kSolveSteps = 80;

/// Batches w and u = N w, of which u is orthonormal. So x = w u^dagger b has the least residual in
/// the span of w, however roughly that holds the lowest modes.
struct LowModes {
  explicit LowModes(const GridLevel& level)
      : w(kDeflated, level.space.type, level.space.geometry, odd), u(w) {
    const Operator n = level.schur();
    const Inverse roughly = krylov({.method = SolverMethod::BiCGStab, .steps = kSolveSteps});
    for (int i = 0; i < kDeflated; ++i) w[i] = level.noise(0, 1 + i);
    roughly(adjointOf(n))(u, w);
    orthonormalise();
    roughly(n)(w, u);
    n.apply(u, w, Dagger::No);
    orthonormalise();
  }

  void activateFrom(int first) {
    std::vector<int> members(kDeflated - first);
    std::iota(members.begin(), members.end(), first);
    u.setActive(members);
    w.setActive(members);
  }

  void orthonormalise() {
    for (int i = 0; i < kDeflated; ++i) {
      const double scale = 1 / std::sqrt(toDouble(norm2(u[i], odd)));
      u[i] = scale * u[i];
      w[i] = scale * w[i];
      if (i + 1 == kDeflated) break;
      activateFrom(i + 1);
      const AnyExpr c = inPrecisionOf(u.type(), onDevice::innerProduct(u[i], u, odd));
      w -= c * w[i];
      u -= c * u[i];
    }
    activateFrom(0);
  }

  void solve(AnyField& x, const AnyField& b) const {
    std::vector<ComplexScalar> c;
    c.reserve(kDeflated);
    fuse([&] {
      for (int i = 0; i < kDeflated; ++i) c.push_back(onDevice::innerProduct(u[i], b, odd));
    });
    AnyExpr sum = inPrecisionOf(b.type(), c[0]) * w[0];
    for (int i = 1; i < kDeflated; ++i) sum = sum + inPrecisionOf(b.type(), c[i]) * w[i];
    x[odd] = sum;
  }

  AnyField w;
  AnyField u;
};

}  // namespace

AnySolver coarsestSolver(const GridLevel& level, int mostSteps) {
  AnyField noise = level.noise(0, 0);
  const Coefficients plain = level.roots(noise, mostSteps, kCoarsestTolerance);
  AnySolver undeflated = solverBy([=](AnyField& x, const AnyField& b) {
    x[odd] = complexNumber(1.0 / plain[0]) * b;
    level.smooth(x, b, {plain.begin() + 1, plain.end()});
  });
  if (std::ssize(plain) == mostSteps || rehearsing()) {
    const auto low = std::make_shared<const LowModes>(level);
    AnyField part = noise;
    low->solve(part, noise);
    noise -= level.schur()(part);
    // BiCGStab may have broken down.
    if (std::isfinite(toDouble(norm2(noise, odd)))) {
      return solverBy([=, roots = level.roots(noise, mostSteps, kCoarsestTolerance)](
                          AnyField& x, const AnyField& b) {
        if (rehearsing()) undeflated(x, b);
        low->solve(x, b);
        level.smooth(x, b, roots);
      });
    }
  }
  return undeflated;
}

}  // namespace latjit::detail
