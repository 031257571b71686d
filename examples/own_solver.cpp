// Tutorial 3: conjugate gradients for a scalar quark, (m^2 - Laplacian) x = b, with `fuse`.
#include <latjit/dsl.h>
#include <latjit/gauge/start.h>

#include <cstdio>

using namespace latjit;

using Field = LatticeColorVector;

auto kleinGordon(const GaugeField& u, double mass, const Field& x) {
  Expr<Field::Site> result = (mass * mass + 2 * Nd) * x;
  for (int mu = 0; mu < Nd; ++mu) {
    result = result - u[mu] * shift(x, FORWARD, mu) - shift(adj(u[mu]) * x, BACKWARD, mu);
  }
  return result;
}

/// Solves apply(x) = b for a positive operator, and returns the number of iterations.
template <class Operator>
int conjugateGradients(const Operator& apply, Field& x, const Field& b, double tolerance) {
  x = zero;
  Field r = b, p = b, q;
  double rr = toDouble(norm2(r));
  const double goal = tolerance * tolerance * rr;
  for (int iteration = 0; iteration < 1000; ++iteration) {
    if (rr <= goal) return iteration;
    Pending<Double> pq, next;
    fuse([&] {
      q = apply(p);
      pq = later::innerProductReal(p, q);
    });
    const double alpha = rr / toDouble(pq.get());
    fuse([&] {
      x += alpha * p;
      r -= alpha * q;
      next = later::norm2(r);
    });
    p = r + next.get() / rr * p;
    rr = toDouble(next.get());
  }
  throw Error("conjugate gradients did not converge in 1000 iterations");
}

int main(int argc, char** argv) try {
  initialize(argc, argv);
  Layout::setLattSize({4, 4, 4, 8});
  Layout::create();
  const GaugeField u = startingField(GaugeStart::Disordered);
  const auto apply = [&](const Field& x) { return kleinGordon(u, 0.3, x); };

  Field x, b;
  gaussian(b);
  const auto before = statistics().launches;
  const int iterations = conjugateGradients(apply, x, b, 1e-10);
  const int launches = static_cast<int>(statistics().launches - before);
  const double residual = toDouble(sqrt(norm2(b - apply(x)) / norm2(b)));
  if (Ranks::primary()) {
    std::printf("iterations %d\nlaunches %d\ntrue residual %.3e\n", iterations, launches, residual);
  }
} catch (const Error& error) {
  Ranks::fail(error.what());
}
