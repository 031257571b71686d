#include <fmt/format.h>
#include <latjit/solver/deflation.h>

#include <cmath>

namespace latjit {
namespace {

void checkDeflation(const Spectrum& spectrum, std::size_t vectors) {
  if (vectors == 0 || spectrum.values.empty()) {
    throw Error("deflation was given no eigenpairs: give some, or use the solver as it is");
  }
  for (const std::vector<double>& values : spectrum.values) {
    if (values.size() != vectors) {
      throw Error(
          fmt::format("deflation was given {} vectors and {} eigenvalues: give one for each",
                      vectors, values.size()));
    }
    for (const double value : values) {
      if (std::isfinite(1 / value) && std::isfinite(value)) continue;
      throw Error(fmt::format(
          "deflation was given the eigenvalue {}: it needs an operator that has an inverse",
          value));
    }
  }
}

void divideByEigenvalues(SliceMatrices& overlaps, const Spectrum& spectrum) {
  for (int t = 0; t < overlaps.slices; ++t) {
    for (int i = 0; i < overlaps.rows; ++i) {
      for (int j = 0; j < overlaps.columns; ++j) overlaps(t, i, j) /= spectrum.values.at(t)[i];
    }
  }
}

struct Deflation {
  std::vector<SolveResult> operator()(AnyField& x, const AnyField& b) const {
    const std::vector<int> active = detail::activeInBoth(x, b);
    if (active.empty()) return solver(x, b);
    const Subset& sites = op.domain.sites;
    std::vector<AnyField> projected;
    projected.reserve(active.size());
    for (const int member : active)
      projected.push_back(kind == Deflated::Operator ? b[member] : op(b[member], Dagger::Yes));
    const std::vector<detail::Ref> vectors = detail::nodesOf(modes.vectors);
    SliceMatrices weights =
        productsOfMany(vectors, detail::nodesOf(projected), modes.direction, sites);
    divideByEigenvalues(weights, modes);
    const std::vector<detail::Ref> guesses = combineMany(vectors, weights, modes.direction);

    const AnyField rest = op.domain.vectorLike(b);
    AnyField y = op.domain.vectorLike(b);
    std::vector<double> shares;  // |rest| / |b|
    for (std::size_t i = 0; i < active.size(); ++i) {
      AnyField guess(guesses[i]);
      const AnyField source = b[active[i]];
      rest[active[i]] = source - op(guess);
      shares.push_back(std::sqrt(toDouble(norm2(rest[active[i]], sites) / norm2(source, sites))));
      if (shares[i] <= 1) continue;
      // A larger source would loosen the solver's tolerance, so poor eigenpairs are not used.
      guess = zero;
      rest[active[i]] = source;
      shares[i] = 1;
    }
    y.setActive(active);
    std::vector<SolveResult> results = solver(y, rest);
    for (std::size_t i = 0; i < active.size(); ++i) {
      x[active[i]][sites] = AnyExpr(guesses[i]) + y[active[i]];
      results[active[i]].residual *= shares[i];
    }
    return results;
  }

  AnySolver solver;
  Operator op;
  Eigenpairs<AnyField> modes;
  Deflated kind;
};

}  // namespace

AnySolver deflate(const AnySolver& solver, const Operator& op, const Eigenpairs<AnyField>& modes,
                  Deflated kind) {
  checkDeflation(modes, modes.vectors.size());
  return detail::alwaysInBatches(Deflation{solver, op, modes, kind}, op.domain.sites, false);
}

}  // namespace latjit
