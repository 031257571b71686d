// The staggered hopping term, and the phases that its links carry.
#include <fmt/format.h>
#include <latjit/fermion/staggered.h>
#include <latjit/gauge/observables.h>
#include <latjit/operation.h>
#include <latjit/tape.h>

#include <cmath>

namespace latjit {
namespace {

constexpr int kTime = Nd - 1;
constexpr int kNaikLength = 3;

template <class Formula>
Formula shiftedBy(Formula x, int sign, int direction, int sites) {
  for (int step = 0; step < sites; ++step) x = shift(x, sign, direction);
  return x;
}

/// The hops of one length.
template <class W>
struct Hops {
  using Vector = typename StaggeredHopping<W>::Vector;

  Vector forward(const Vector& psi, int nu) const {
    return links[nu] * shiftedBy(psi, FORWARD, nu, length);
  }
  Vector backward(const Vector& psi, int nu) const {
    return shiftedBy<Vector>(adj(links[nu]) * psi, BACKWARD, nu, length);
  }

  /// Derivative number k of exp(length mu) forward - exp(-length mu) backward, in time.
  Vector inTime(const Vector& psi, std::complex<double> mu, int k) const {
    const auto factor = [&](double hop) {
      const std::complex<double> value = std::pow(hop, k) * std::exp(hop * mu);
      if (!std::isfinite(std::abs(value))) {
        throw Error(fmt::format(
            "the chemical potential ({}, {}) gives a hop that is not finite at order {}", mu.real(),
            mu.imag(), k));
      }
      using Word = std::conditional_t<std::is_same_v<W, float>, float, double>;
      return OScalar<detail::ComplexSite<Word>>(cmplx(value.real(), value.imag()));
    };
    return factor(length) * forward(psi, kTime) - factor(-length) * backward(psi, kTime);
  }

  Vector inAllDirections(const Vector& psi, std::complex<double> mu) const {
    Vector total = forward(psi, 0) - backward(psi, 0);
    for (int nu = 1; nu < Nd; ++nu) {
      total = nu == kTime && mu != 0.0 ? total + inTime(psi, mu, 0)
                                       : total + forward(psi, nu) - backward(psi, nu);
    }
    return total;
  }

  const typename StaggeredHopping<W>::Links& links;
  int length;
};

template <class W, class Term>
auto overBothLengths(const StaggeredHopping<W>& d, const Term& term) {
  auto near = 0.5 * term(Hops<W>{d.oneLink, 1});
  if (d.threeLink.size() == 0) return near;
  return near + 0.5 * d.threeLinkWeight * term(Hops<W>{d.threeLink, kNaikLength});
}

/// eta_nu times the boundary's phase, for a forward hop by `length` sites.
LatticeComplex hopPhase(const Geometry& geometry, const FermionBoundary& boundary, int nu,
                        int length) {
  Expr<Integer::Site> steps = 0 * latticeCoordinate(geometry, 0);
  for (int rho = 0; rho < nu; ++rho) steps = steps + latticeCoordinate(geometry, rho);
  const AnyExpr phase =
      boundaryPhase(geometry, boundary, nu, length).value_or(formulaOf<LatticeReal>(1));
  return where((steps & 1) == 0, phase, -phase);
}

/// In 16 bits, 13 reals take the room of 14.
Packing threeLinkPacking(const HoppingStorage& storage) {
  switch (storage.threeLinkReals) {
    case 18: return Packing::Unitary;
    case 14: return storage.sixteenBits ? Packing::TwoRowsAndPhase : Packing::TwoRowsAndFactor;
    case 13: return Packing::TwoRowsAndPhase;
    default:
      throw Error(fmt::format("a three-link field is stored in 18, 14 or 13 reals, not {}",
                              storage.threeLinkReals));
  }
}

void checkStaggered(const Geometry& geometry, const StaggeredParams& params) {
  if (!params.boundary.ends.periodic() || params.boundary.cF != 1) {
    throw Error(fmt::format("staggered quarks take only factors and twists, not {} and cF = {}",
                            nameOf(params.boundary.ends), params.boundary.cF));
  }
  for (int nu = 0; nu < Nd; ++nu) {
    if (geometry.extents()[nu] % 2 != 0) {
      throw Error(fmt::format("staggered quarks need even extents, but the lattice is {}",
                              fmt::join(geometry.extents(), "x")));
    }
    const int factor = params.boundary.factors[nu];
    const double twist = params.boundary.twistsByPi[nu];
    if (std::abs(factor) != 1 || !std::isfinite(twist)) {
      throw Error(fmt::format(
          "staggered quarks need a boundary factor of 1 or -1 and a finite twist, but direction {} "
          "has {} and {}",
          nu, factor, twist));
    }
  }
  if (params.action == StaggeredAction::Naive && params.naikEpsilon != 0) {
    throw Error(fmt::format(
        "naive staggered quarks have no Naik term, but its epsilon is {}: use HISQ, or leave it 0",
        params.naikEpsilon));
  }
  if (params.action == StaggeredAction::Asqtad && params.naikEpsilon != 0) {
    throw Error(
        fmt::format("asqtad quarks have no Naik epsilon, but it is {}: use HISQ, or leave it 0",
                    params.naikEpsilon));
  }
  if (params.action != StaggeredAction::Asqtad && params.tadpole != 1) {
    throw Error(fmt::format("only asqtad quarks have a tadpole factor, but it is {}: leave it 1",
                            params.tadpole));
  }
}

}  // namespace

template <class W>
auto StaggeredHopping<W>::operator()(const Vector& psi, std::complex<double> mu) const -> Vector {
  return overBothLengths(*this, [&](const Hops<W>& hops) { return hops.inAllDirections(psi, mu); });
}

template <class W>
auto StaggeredHopping<W>::derivative(int k, const Vector& psi, std::complex<double> mu) const
    -> Vector {
  if (k < 1) throw Error(fmt::format("the order of a derivative is at least 1, not {}", k));
  return overBothLengths(*this, [&](const Hops<W>& hops) { return hops.inTime(psi, mu, k); });
}

template struct StaggeredHopping<double>;
template struct StaggeredHopping<float>;
template struct StaggeredHopping<AnySite>;

template <class W>
StaggeredHopping<W> storedHopping(const StaggeredHopping<>& d, const HoppingStorage& storage) {
  using Links = typename StaggeredHopping<W>::Links;
  const auto stored = [&](const GaugeField& links, Packing packing) {
    Links copy(links.size());
    for (int nu = 0; nu < links.size(); ++nu) {
      copy[nu].storeAs({packing, storage.sixteenBits});
      copy[nu] = links[nu];
    }
    return copy;
  };
  return {stored(d.oneLink, Packing::Full), stored(d.threeLink, threeLinkPacking(storage)),
          d.threeLinkWeight};
}

template StaggeredHopping<double> storedHopping(const StaggeredHopping<>&, const HoppingStorage&);
template StaggeredHopping<float> storedHopping(const StaggeredHopping<>&, const HoppingStorage&);

double threeLinkWeight(const StaggeredParams& params) {
  if (params.action == StaggeredAction::Naive) return 0;
  return -(1 + params.naikEpsilon) / (24 * params.tadpole * params.tadpole);
}

AnyStaggeredHopping staggeredHopping(const AnyGaugeField& u, const StaggeredParams& params,
                                     const ForceFilter& filter) {
  const Operation operation("staggered links");
  const Geometry geometry = geometryOf(u);
  checkStaggered(geometry, params);
  AnyStaggeredHopping d{u, {}};
  if (params.action != StaggeredAction::Naive) {
    const bool hisq = params.action == StaggeredAction::Hisq;
    if (hisq) u.group().requireThreeColours("HISQ");
    const AnyGaugeField w = hisq ? AnyGaugeField(projectedOntoU3(fat7Links(u), filter)) : u;
    d = {hisq ? hisqFatLinks(w, params.naikEpsilon) : asqtadFatLinks(w, params.tadpole), u.zeros(),
         threeLinkWeight(params)};
    for (int nu = 0; nu < Nd; ++nu) {
      const LatticeComplex phase = hopPhase(geometry, params.boundary, nu, kNaikLength);
      checkpoint([&] { d.threeLink[nu] = phase * naikLink(w, nu); });
    }
  }
  for (int nu = 0; nu < Nd; ++nu) d.oneLink[nu] *= hopPhase(geometry, params.boundary, nu, 1);
  return d;
}

StaggeredHopping<> staggeredHopping(const GaugeField& u, const StaggeredParams& params,
                                    const ForceFilter& filter) {
  const AnyStaggeredHopping d = staggeredHopping(AnyGaugeField(u), params, filter);
  return {d.oneLink, d.threeLink, d.threeLinkWeight};
}

}  // namespace latjit
