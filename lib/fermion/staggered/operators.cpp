// The staggered operators in the forms that the solvers take.
#include <fmt/format.h>
#include <latjit/detail/known_to_fit.h>
#include <latjit/fermion/staggered.h>

#include <cmath>

namespace latjit {
namespace {

void checkFiniteMass(double mass) {
  if (!std::isfinite(mass)) throw Error(fmt::format("the mass must be finite, not {}", mass));
}

/// An operator from a function of (D in any precision, out, in, dagger).
template <class Apply>
LinearOperator<LatticeColorVector> inEveryForm(const StaggeredHopping<>& d, const Apply& apply) {
  const auto boundTo = [apply]<class W>(const StaggeredHopping<W>& hopping) {
    return std::bind_front(apply, hopping);
  };
  const auto fastForm = [d, boundTo](const FormRequest& request) {
    if (request.schwarz) {
      throw Error("staggered quarks have no Schwarz preconditioner: use CG without one");
    }
    const HoppingStorage storage{request.linkReals == 18 ? 18 : 13,
                                 request.precision == Precision::Half};
    FastForm<LatticeColorVector> form;
    const detail::KnownToFit projectedToU3;
    if (request.precision == Precision::Double) {
      form.full.apply = boundTo(storedHopping<double>(d, storage));
    } else {
      form.reduced.apply = boundTo(storedHopping<float>(d, storage));
    }
    return form;
  };
  return {.apply = boundTo(d), .applyToBatch = boundTo(d), .fastForm = fastForm};
}

}  // namespace

LinearOperator<LatticeColorVector> staggeredOperator(const StaggeredHopping<>& d, double mass,
                                                     std::complex<double> mu) {
  checkFiniteMass(mass);
  return inEveryForm(d, [mass, mu](const auto& hopping, auto& out, const auto& in, Dagger dagger) {
    out = dagger == Dagger::No ? mass * in + hopping(in, mu)
                               : mass * in - hopping(in, -std::conj(mu));
  });
}

LinearOperator<LatticeColorVector> staggeredEvenOperator(const StaggeredHopping<>& d, double mass) {
  checkFiniteMass(mass);
  auto toOdd = inEveryForm(d, [](const auto& hopping, auto& out, const auto& in, Dagger dagger) {
    if (dagger == Dagger::No) {
      out[odd] = hopping(in);
    } else {
      out[even] = -hopping(in);
    }
  });
  toOdd.sites = even;
  toOdd.imageSites = odd;
  return normalOperator(toOdd, mass * mass);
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
