// The two costs of distillation beside its solves: the basis, and projecting solutions onto it.
#include <latjit/gauge/start.h>
#include <latjit/gauge/stout.h>
#include <latjit/measure/distillation.h>

#include <algorithm>
#include <cmath>

#include "../benchmarks.h"

namespace latjit::cli {
namespace {

constexpr int kBasisVectors = 64;
constexpr int kProjectedSolutions = Ns * kBasisVectors;
constexpr int kTime = Nd - 1;

/// The error is the largest residual, or departure from orthonormality.
void benchEigenvectors(const BenchOptions& /*options*/, Report& report) {
  const GaugeField u =
      stoutSmear(startingField(GaugeStart::Disordered),
                 {.rho = 0.14, .directions = directionsOtherThan(kTime), .steps = 10});
  DistillationBasis basis;
  report.add(
      timeCall([&] { basis = distillationBasis(u, {.count = kBasisVectors}); }, Warming::Once));

  SliceMatrices overlaps = innerProducts(basis.vectors, basis.vectors, kTime);
  for (int t = 0; t < overlaps.slices; ++t) {
    for (int i = 0; i < kBasisVectors; ++i) overlaps(t, i, i) -= 1;
  }
  double error = basis.residual;
  for (const auto& z : overlaps.entries) error = std::max(error, std::abs(z));
  report.add("degree", basis.degree);
  report.add("restarts", basis.restarts);
  report.add("applications", static_cast<double>(basis.applications));
  report.add("error", error);
}

template <class Field>
std::vector<Field> independentNoise(int count) {
  std::vector<Field> fields;
  fields.reserve(count);
  for (int i = 0; i < count; ++i) {
    fields.emplace_back(
        gaussianNoise<Field>({sizeof(typename Field::Site), static_cast<std::uint64_t>(i)}));
  }
  return fields;
}

/// Up to the matrices on the host. The error is the largest difference from plain sums, over a
/// sample of the pairs, relative to the product of the two norms on the slice.
void benchProjection(const BenchOptions& /*options*/, Report& report) {
  const auto vectors = independentNoise<LatticeColorVector>(kBasisVectors);
  const auto solutions = independentNoise<LatticeFermion>(kProjectedSolutions);
  SliceMatrices found;
  report.add(timeCall([&] { found = innerProducts(vectors, solutions, kTime); }));

  const Set slices = slicesAlong(kTime);
  double error = 0;
  for (int j = 0; j < kProjectedSolutions; ++j) {
    const int i = 5 * j % kBasisVectors;
    const auto expected = sumMulti(localColorInnerProduct(vectors[i], solutions[j]), slices);
    const auto left = sumMulti(localNorm2(vectors[i]), slices);
    const auto right = sumMulti(localNorm2(solutions[j]), slices);
    for (int t = 0; t < found.slices; ++t) {
      const double size = std::sqrt(toDouble(left[t] * right[t]));
      for (int s = 0; s < Ns; ++s) {
        const Complex z = peekSpin(expected[t], s);
        const std::complex plain(toDouble(real(z)), toDouble(imag(z)));
        error = std::max(std::abs(found(t, i, s * kProjectedSolutions + j) - plain) / size, error);
      }
    }
  }
  report.add("error", error);
}

const Benchmark kEigenvectorsBenchmark("eigenvectors", benchEigenvectors, Benchmark::kDoubleOnly,
                                       "64 modes of the smeared Laplacian on every time slice");

const Benchmark kProjectionBenchmark("projection", benchProjection, Benchmark::kDoubleOnly,
                                     "256 solutions onto 64 vectors, on every time slice");

}  // namespace
}  // namespace latjit::cli
