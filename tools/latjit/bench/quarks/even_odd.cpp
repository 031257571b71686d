// The even-odd clover operator, in the form on which solvers iterate.
#include <latjit/fermion/wilson.h>

#include <cmath>

#include "../benchmarks.h"
#include "../reproducible.h"

namespace latjit::cli {
namespace {

/// The error is against the operator in double precision, on whole links.
void benchCloverOperator(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const WilsonParams quark{.mass = massFromKappa(0.135), .cloverSpatial = 1, .cloverTemporal = 1};
  const auto op = wilsonSystem(reproducibleLinks(), quark, Preconditioning::EvenOdd).op;
  const Precision precision = precisionOf(options);
  const Operator stored = StoredForms(untyped(op), false).in({precision, options.reconstruct});
  const auto source = reproducibleSource<LatticeFermion>();
  AnyField in(options.rightHandSides, stored.domain.type, source.geometry(), odd);
  in.storeAs(codecFor(in.type(), precision));
  AnyField out = in;
  in = 1 * source;
  report.add("reconstruct", options.reconstruct);
  report.add("rhs", options.rightHandSides);
  report.add(timeCall([&] { fuse([&] { stored.apply(out, in, Dagger::No); }); }));
  LatticeFermion found(odd);
  found = out[options.rightHandSides - 1];
  LatticeFermion expected(odd);
  op.apply(expected, source, Dagger::No);
  report.add("error", std::sqrt(toDouble(norm2(found - expected, odd) / norm2(expected, odd))));
}

const Benchmark kCloverOperatorBenchmark("clover-operator", benchCloverOperator,
                                         Benchmark::kAnyStorage,
                                         "the even-odd clover operator, as solvers apply it");

}  // namespace
}  // namespace latjit::cli
