#include <fmt/format.h>
#include <latjit/thermo/measure.h>

#include <numbers>

namespace latjit {
namespace {

using SourceFormula = Expr<LatticeColorVector::Site>;

/// The mean of xi xi^dagger is 1.
SourceFormula noiseSource(const Geometry& geometry, Sources sources, const RandomAddress& address) {
  constexpr double kRootHalf = std::numbers::sqrt2 / 2;
  if (sources == Sources::Gaussian)
    return kRootHalf * gaussianNoise<LatticeColorVector>(address, geometry);

  const SourceFormula uniform = uniformNoise<LatticeColorVector>(address, geometry);
  const auto sign = [](const auto& x) { return where(x < 0.5, Real(-1), Real(1)); };
  const auto component = [&](int colour) -> SourceFormula {
    ColorVector unit;
    pokeColor(unit, Complex(1), colour);
    const auto point = peekColor(uniform, colour);
    if (sources == Sources::Z2) return sign(real(point)) * unit;
    return kRootHalf * cmplx(sign(real(point)), sign(imag(point))) * unit;
  };
  return component(0) + component(1) + component(2);
}

/// The odd sites add to a trace what the even ones do, but for the part that cancels. So the mean
/// over the even half of a basis, at a length of sqrt(3 V), is exact.
void setBasisSource(LatticeColorVector& source, const Geometry& geometry, int number) {
  const std::int64_t size = Nc * geometry.volume() / 2;
  if (number >= size)
    throw Error(fmt::format("source {} was asked for, but the basis has {}", number, size));
  multi1d<int> site(Nd);
  for (int mu = 0, rest = number / Nc * 2; mu < Nd; rest /= geometry.extents()[mu++])
    site[mu] = rest % geometry.extents()[mu];
  site[0] += (site[1] + site[2] + site[3]) % 2;
  ColorVector value;
  pokeColor(value, Complex(std::sqrt(2 * static_cast<double>(size))), number % Nc);
  source = LatticeColorVector(geometry);
  pokeSite(source, value, site);
}

}  // namespace

Batch<LatticeColorVector> thermoSources(const Geometry& geometry, Sources sources,
                                        std::uint64_t key, int first, int count) {
  Batch<LatticeColorVector> batch(count);
  for (int i = 0; i < count; ++i) {
    if (sources == Sources::Basis) {
      setBasisSource(batch[i], geometry, first + i);
    } else {
      batch[i] = noiseSource(geometry, sources, {key, static_cast<std::uint64_t>(first + i)});
    }
  }
  return batch;
}

}  // namespace latjit
