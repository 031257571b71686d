// The lowest eigenpairs of a Hermitian operator, by thick-restart Lanczos on a Chebyshev polynomial
// of it. The polynomial's bounds and degree are found automatically, and so are all copies of a
// degenerate eigenvalue. Results have the same bits on every back end and grid of ranks.
#pragma once

#include <latjit/dsl/many.h>
#include <latjit/dsl/table.h>
#include <latjit/fermion/linear_operator.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace latjit {

struct EigenParams {
  int count = 1;
  /// For |A v - lambda v|, relative to the largest |eigenvalue|. Single precision reaches 1e-5.
  double tolerance = 1e-10;
  /// If A does not couple the slices of a direction, naming it solves each by itself, all at once.
  int direction = kWholeLattice;
  /// Of the Krylov basis; by default the greater of 2 count and count + 32. At a restart up to
  /// twice as many fields exist.
  int basisSize = 0;
  int maxRestarts = 300;
  std::uint64_t seed = 0;  // of the starting vectors; the global generator is not used
};

struct Spectrum {
  int direction = kWholeLattice;
  std::vector<std::vector<double>> values;  // by slice, and rising
  double residual = 0;                      // the largest, recomputed, in the tolerance's terms
  int degree = 0;                           // of the polynomial
  int restarts = 0;
  std::int64_t applications = 0;  // of A
};

template <class Field>
struct Eigenpairs : Spectrum {
  std::vector<Field> vectors;  // orthonormal on each slice
};

namespace detail {

/// All that the solver needs to know of the type of its fields.
struct EigenProblem {
  using Factor = Expr<Real::Site>;

  SiteType type;
  Geometry geometry;
  Subset sites;
  /// a A x + b x + c y
  std::function<Ref(const Factor& a, const Factor& b, const Ref& x, const Factor& c, const Ref& y)>
      step;
  std::function<Ref(const RandomAddress&)> noise;
};

/// Returns the vectors.
std::vector<Ref> solveEigenProblem(const EigenProblem& problem, const EigenParams& params,
                                   Spectrum& spectrum);

}  // namespace detail

/// `op` is only applied with Dagger::No. Throws if it is not Hermitian, meets NaN, or a residual
/// misses the tolerance.
template <class Field>
Eigenpairs<Field> lowestEigenpairs(const LinearOperator<Field>& op, const EigenParams& params,
                                   const Geometry& geometry = defaultGeometry()) {
  using detail::Ref;
  using Factor = detail::EigenProblem::Factor;
  constexpr detail::SiteType kType = detail::kSite<typename Field::Site>;
  static_assert(kType.complex, "the eigensolver needs complex fields");
  using Word = detail::WordOf<kType.word>;
  const auto step = [&](const Factor& a, const Factor& b, const Ref& x, const Factor& c,
                        const Ref& y) {
    Field result(geometry, op.sites);
    fuse([&] {
      Field image(geometry, op.sites);
      op.apply(image, Field(x), Dagger::No);
      result = inPrecision<Word>(a) * image + inPrecision<Word>(b) * Field(x) +
               inPrecision<Word>(c) * Field(y);
    });
    return result.node();
  };
  const auto noise = [&](const RandomAddress& address) {
    Field result(geometry, op.sites);
    result = gaussianNoise<Field>(address, geometry);
    return result.node();
  };
  const detail::EigenProblem problem{kType, geometry, op.sites, step, noise};
  Eigenpairs<Field> pairs;
  for (const Ref& vector : detail::solveEigenProblem(problem, params, pairs)) {
    pairs.vectors.emplace_back(vector);
  }
  return pairs;
}

}  // namespace latjit
