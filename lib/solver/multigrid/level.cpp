#include "level.h"

#include <latjit/solver/storage.h>

#include <algorithm>

#include "../krylov/linear_combination.h"
#include "transfer.h"

namespace latjit::detail {
namespace {

/// Far from the streams that count draws.
constexpr std::uint64_t kNoiseStreams = std::uint64_t{0x3167} << 48;

/// Each next root is the farthest from those before it, by the product of the distances.
Coefficients inLejaOrder(Coefficients roots) {
  for (auto next = roots.begin(); next != roots.end(); ++next) {
    std::iter_swap(next, std::ranges::max_element(next, roots.end(), {}, [&](auto root) {
                     double distance = next == roots.begin() ? std::norm(root) : 1;
                     for (auto earlier = roots.begin(); earlier != next; ++earlier)
                       distance *= std::norm(root - *earlier);
                     return distance;
                   }));
  }
  return roots;
}

}  // namespace

GridLevel gridLevel(const Space& space, LinearFormula hop) {
  const auto unit = [](const AnyExpr& x, Dagger /*dagger*/) { return x; };
  return {space, {std::move(hop), unit, unit}, codecFor(space.type, Precision::Half)};
}

AnyField GridLevel::vectorLike(const AnyField& model, const Subset& sites) const {
  AnyField made = space.on(sites).vectorLike(model);
  made.storeAs(codec);
  return made;
}

Operator GridLevel::schur() const {
  return stencilSystem(stencil, space, Preconditioning::SymmetricEvenOdd).op;
}

AnyField GridLevel::noise(std::uint64_t seed, std::uint64_t stream) const {
  AnyField field = space.on(odd).vector();
  field = AnyExpr(
      detail::noise(Op::Gaussian, space.type, {seed, kNoiseStreams + stream}, space.geometry));
  return field;
}

// They are the harmonic Ritz values of Arnoldi's process.
Coefficients GridLevel::roots(const AnyField& v, int most, double tolerance) const {
  const Operator n = schur();
  AnyField basis(most, space.type, space.geometry, odd);
  std::vector<int> known;
  AnyField w = n.domain.vector();
  w = v;
  double length = std::sqrt(toDouble(norm2(w, odd)));
  LeastSquares problem({1.0});
  while (problem.columns() < most &&
         (rehearsing() ? problem.columns() <= kTerms : problem.residual() > tolerance)) {
    const int last = problem.columns();
    known.push_back(last);
    basis.setActive(known);
    basis[last] = 1 / length * w;
    n.apply(w, basis[last], Dagger::No);
    const multi1d<DComplex> overlaps = sumEach(localInnerProduct(basis, w), odd);
    Coefficients column;
    for (int i = 0; i <= last; ++i)
      column.emplace_back(toDouble(real(overlaps[i])), toDouble(imag(overlaps[i])));
    subtractTerms(w, last + 1, [&](int i) { return complexNumber(column[i]) * basis[i]; });
    length = std::sqrt(toDouble(norm2(w, odd)));
    if (!std::isfinite(length)) {
      throw Error(
          "the set-up of multigrid met a number that is not finite: check the links and the mass, "
          "or use fewer vectors or larger blocks");
    }
    column.emplace_back(length);
    problem.addColumn(column);
  }
  return inLejaOrder(problem.harmonicRitzValues());
}

void GridLevel::smooth(AnyField& x, const AnyExpr& b, const Coefficients& roots) const {
  AnyField hopped = vectorLike(x, even);
  for (const std::complex<double>& root : roots) {
    hopped = hop(x);
    x[odd] = x + complexNumber(1.0 / root) * (b - x + hop(hopped));
  }
}

}  // namespace latjit::detail
