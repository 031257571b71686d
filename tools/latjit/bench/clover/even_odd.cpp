// The even-odd clover operator, in the form on which solvers iterate.
#include <latjit/fermion/wilson.h>

#include <cmath>

#include "../benchmarks.h"
#include "../reproducible.h"

namespace latjit::cli {
namespace {

template <class Vector>
LatticeFermion timeOperator(const BatchMap<Vector>& apply, const LatticeFermion& source,
                            const BenchOptions& options, Report& report) {
  Batch<Vector> in(options.rightHandSides, odd);
  Batch<Vector> out(options.rightHandSides, odd);
  for (Batch<Vector>* batch : {&in, &out})
    batch->storeAs({.sixteenBits = precisionOf(options) == Precision::Half});
  in = 1 * source;
  report.add(timeCall([&] { fuse([&] { apply(out, in, Dagger::No); }); }));
  LatticeFermion last(odd);
  last = out[options.rightHandSides - 1];
  return last;
}

/// The error is against the operator in double precision, on whole links.
void benchCloverOperator(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  const WilsonParams quark{.mass = massFromKappa(0.135), .cloverSpatial = 1, .cloverTemporal = 1};
  const auto op = wilsonSystem(reproducibleLinks(), quark, Preconditioning::EvenOdd).op;
  const FastForm<LatticeFermion> form =
      op.fastForm({.precision = precisionOf(options), .linkReals = options.reconstruct});
  const auto source = reproducibleSource<LatticeFermion>();
  report.add("reconstruct", options.reconstruct);
  report.add("rhs", options.rightHandSides);
  const LatticeFermion found = form.full.apply
                                   ? timeOperator(form.full.apply, source, options, report)
                                   : timeOperator(form.reduced.apply, source, options, report);
  LatticeFermion expected(odd);
  op.apply(expected, source, Dagger::No);
  report.add("error", std::sqrt(toDouble(norm2(found - expected, odd) / norm2(expected, odd))));
}

const Benchmark kCloverOperatorBenchmark("clover-operator", benchCloverOperator,
                                         Benchmark::kAnyStorage,
                                         "the even-odd clover operator, as solvers apply it");

}  // namespace
}  // namespace latjit::cli
