#include <latjit/detail/device_graph.h>
#include <latjit/measure/propagator.h>
#include <latjit/memory.h>
#include <latjit/operation.h>

#include <algorithm>
#include <utility>

namespace latjit {
namespace {

SiteType columnTypeOf(SiteType source, QuarkSpins spins) {
  const auto column = [](detail::Level level) {
    return level.matrix() ? detail::Level{detail::Rank::Vector, level.size} : level;
  };
  if (source.spin.vector() || source.colour.vector() || !source.complex ||
      (spins != QuarkSpins::Full && source.spin.size != Ns)) {
    throw Error("a propagator was asked for a " + nameOf(source) +
                ": give a complex matrix, with four spins if half of them are to be solved for");
  }
  return source.withSpin(column(source.spin)).withColour(column(source.colour));
}

/// Columns are taken and placed by products with these, so that all share two kernels. Beside its
/// own column, a solution for half of the spins goes to the one that is two spins away.
AnyExpr unitVector(SiteType type, const ColumnSolve& column, QuarkSpins spins) {
  std::vector<double> words(type.words());
  const auto set = [&](int spin, double value) {
    words[spin * type.blockWords() + 2 * column.colour] = value;
  };
  set(column.spin, 1);
  if (spins != QuarkSpins::Full) set(column.spin ^ 2, spins == QuarkSpins::Upper ? -1 : 1);
  return inPrecisionOf(type, AnyExpr(hostValue(type.withWord(detail::Word::F64), words.data())));
}

/// As many as leave half of the memory free. Each has the same bits in any company.
int columnsAtOnce(const Geometry& geometry, SiteType type, int count, int layers) {
  const std::size_t vectorsForAColumn = layers == 0 ? 9 : 11 * layers;
  const std::size_t fitting =
      deviceMemory(geometry) / 2 / (vectorsForAColumn * type.bytes() * geometry.localVolume());
  int together = count;
  while (together > 1 && (count % together != 0 || std::cmp_greater(together, fitting))) --together;
  return together;
}

}  // namespace

SolvedPropagator<AnyField> solvePropagator(const AnySolver& solver, const AnyField& source,
                                           QuarkSpins spins, int layers) {
  const Operation operation("propagator columns");
  const detail::Undeferred undeferred;  // or the kernels would depend on the free memory
  const Geometry geometry = source.geometry();
  const SiteType type = columnTypeOf(source.type(), spins);
  const int firstSpin = spins == QuarkSpins::Lower ? Ns / 2 : 0;
  const int endSpin = spins == QuarkSpins::Upper ? Ns / 2 : type.spin.size;
  std::vector<ColumnSolve> columns;
  for (int colour = 0; colour < type.colour.size; ++colour) {
    for (int spin = firstSpin; spin < endSpin; ++spin) columns.push_back({colour, spin, {}});
  }
  const int count = static_cast<int>(columns.size());
  const int together = columnsAtOnce(geometry, type, count, layers);
  std::vector<AnyField> solutions;
  for (int first = 0; first < count; first += together) {
    const AnyField b(together, type, geometry);
    AnyField x(together, type, geometry);
    for (int i = 0; i < together; ++i)
      b[i] = source * unitVector(type, columns[first + i], QuarkSpins::Full);
    const std::vector<SolveResult> solves = solver(x, b);
    for (int i = 0; i < together; ++i) {
      columns[first + i].result = solves[i];
      solutions.emplace_back(copyField(x[i].node()));
    }
  }
  constexpr int kPlacedAtOnce = 6;
  AnyField field(source.type(), geometry);
  for (int first = 0; first < count; first += kPlacedAtOnce) {
    AnyExpr total = field;
    for (int i = first; i < std::min(first + kPlacedAtOnce, count); ++i)
      total = total + outerProduct(solutions[i], unitVector(type, columns[i], spins));
    field = total;
  }
  return {field, columns};
}

QuarkPropagator solvePropagator(const Solver<LatticeFermion>& solver,
                                const LatticePropagator& source, QuarkSpins spins) {
  const auto [field, columns] = solvePropagator(untyped(solver), source, spins);
  return {field.as<LatticePropagator>(), columns};
}

SolvedPropagator<LatticeColorMatrix> solvePropagator(const Solver<LatticeColorVector>& solver,
                                                     const LatticeColorMatrix& source) {
  const auto [field, columns] = solvePropagator(untyped(solver), source);
  return {field.as<LatticeColorMatrix>(), columns};
}

std::vector<double> sliceSums(const Expr<LatticeReal::Site>& density, int direction) {
  const Set slices = slicesAlong(direction, geometryOfOperands(density.node()));
  std::vector<double> sums;
  for (const Double& sum : sumMulti(density, slices)) sums.push_back(toDouble(sum));
  return sums;
}

std::vector<double> sliceNorms(const AnyField& s, int direction) {
  return sliceSums(formulaOf<LatticeReal>(localNorm2(s)), direction);
}

}  // namespace latjit
