#include <fmt/format.h>
#include <latjit/solver/deflation.h>

namespace latjit::detail {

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

}  // namespace latjit::detail
