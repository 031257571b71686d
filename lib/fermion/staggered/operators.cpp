// The staggered operators in the forms that the solvers take.
#include <fmt/format.h>
#include <latjit/fermion/staggered.h>

#include <cmath>

namespace latjit {
namespace {

void checkFiniteMass(double mass) {
  if (!std::isfinite(mass)) throw Error(fmt::format("the mass must be finite, not {}", mass));
}

}  // namespace

LinearOperator<LatticeColorVector> staggeredOperator(const StaggeredHopping<>& d, double mass,
                                                     std::complex<double> mu) {
  checkFiniteMass(mass);
  return {[d, mass, mu](LatticeColorVector& out, const LatticeColorVector& in, Dagger dagger) {
            out = dagger == Dagger::No ? mass * in + d(in, mu) : mass * in - d(in, -std::conj(mu));
          },
          all};
}

LinearOperator<LatticeColorVector> staggeredEvenOperator(const StaggeredHopping<>& d, double mass) {
  checkFiniteMass(mass);
  return {[d, mass](LatticeColorVector& out, const LatticeColorVector& in, Dagger /*dagger*/) {
            LatticeColorVector onOdd(d.geometry(), odd);
            onOdd = d(in);
            out[even] = mass * mass * in - d(onOdd);
          },
          even};
}

LinearSystem<LatticeColorVector> staggeredSystem(const StaggeredHopping<>& d, double mass) {
  if (!(mass > 0)) {
    throw Error(fmt::format("the even-odd staggered system needs a mass above 0, not {}", mass));
  }
  const auto prepare = [d, mass](const LatticeColorVector& b) {
    LatticeColorVector source(d.geometry(), even);
    source = mass * b - d(b);
    return source;
  };
  const auto reconstruct = [d, mass](const LatticeColorVector& y, const LatticeColorVector& b) {
    LatticeColorVector x(d.geometry());
    x[even] = y;
    x[odd] = (b - d(y)) / mass;
    return x;
  };
  return {staggeredEvenOperator(d, mass), prepare, reconstruct};
}

}  // namespace latjit
