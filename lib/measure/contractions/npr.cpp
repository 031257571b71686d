#include <fmt/format.h>
#include <latjit/measure/momenta.h>
#include <latjit/measure/npr.h>
#include <latjit/measure/source.h>
#include <latjit/operation.h>
#include <latjit/progress.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace latjit {
namespace {

Propagator checkedFinite(Propagator sum) {
  if (std::isfinite(toDouble(norm2(sum)))) return sum;
  throw Error("a sum over a propagator is not finite: look for NaN in it");
}

}  // namespace

std::vector<FourMomentum> listFourMomenta(int maxSquared) {
  std::vector<FourMomentum> momenta;
  const auto spatial = listMomenta({maxSquared});
  const int most = static_cast<int>(std::sqrt(maxSquared));
  for (int t = -most; t <= most; ++t) {
    for (const auto [x, y, z] : spatial) {
      if (x * x + y * y + z * z + t * t <= maxSquared) momenta.push_back({x, y, z, t});
    }
  }
  return momenta;
}

std::vector<Propagator> fourierTransform(const LatticePropagator& s,
                                         const std::vector<FourMomentum>& momenta,
                                         const std::array<int, Nd>& origin) {
  const Operation operation("Fourier transform");
  std::map<FourMomentum, std::vector<std::size_t>> bySpatialPart;
  for (std::size_t i = 0; i < momenta.size(); ++i)
    bySpatialPart[{momenta[i][0], momenta[i][1], momenta[i][2], 0}].push_back(i);
  const Set slices = slicesAlong(Nd - 1, s.geometry());
  const int extent = slices.numSubsets();
  std::vector<Propagator> transforms(momenta.size());
  Progress progress("Fourier transform", static_cast<int>(bySpatialPart.size()));
  for (const auto& [spatial, members] : bySpatialPart) {
    const LatticeComplex phase = planeWaveProfile(spatial, origin, s.geometry());
    const multi1d<Propagator> sums = sumMulti(phase * s, slices);
    for (const std::size_t i : members) {
      Propagator total;
      for (int t = 0; t < extent; ++t) {
        const int turns = momenta[i].back() % extent * (t - origin.back()) % extent;
        const Real angle = 2 * std::numbers::pi * turns / extent;
        total += cmplx(cos(angle), sin(angle)) * sums[t];
      }
      transforms[i] = checkedFinite(total);
    }
    progress.advance();
  }
  return transforms;
}

std::vector<Propagator> vertexFunctions(const LatticePropagator& s, const LatticePropagator& f) {
  const Operation operation("vertex functions");
  const Gamma g5(Ns * Ns - 1);
  const auto volume = static_cast<double>(s.geometry().volume());
  LatticePropagator antiquark(s.geometry());
  antiquark = g5 * adj(s) * g5;
  std::vector<Propagator> vertices;
  vertices.reserve(std::size_t{Ns} * Ns);
  for (int n = 0; n < Ns * Ns; ++n)
    vertices.push_back(checkedFinite(sum(antiquark * (Gamma(n) * f)) / volume));
  return vertices;
}

}  // namespace latjit
