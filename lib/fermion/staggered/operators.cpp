// Staggered quarks as a stencil.
#include <fmt/format.h>
#include <latjit/fermion/staggered.h>

#include <cmath>

namespace latjit {
namespace {

Stencil staggeredStencil(const StaggeredHopping<>& given, double mass, std::complex<double> mu) {
  if (!std::isfinite(mass)) throw Error(fmt::format("the mass must be finite, not {}", mass));
  const auto d = std::make_shared<const StaggeredHopping<>>(given);
  Stencil m{.hop = [d, mu](const AnyExpr& x, Dagger dagger) -> AnyExpr {
              const auto psi = formulaOf<LatticeColorVector>(x);
              return dagger == Dagger::No ? (*d)(psi, mu) : -(*d)(psi, -std::conj(mu));
            },
            .diagonal = [mass](const AnyExpr& x, Dagger /*dagger*/) { return mass * x; }};
  if (mass != 0)
    m.inverseDiagonal = [mass](const AnyExpr& x, Dagger /*dagger*/) { return x / mass; };
  if (mu.real() == 0) m.mass = mass;
  // Declared, since on the unit links of a toy run the fields would fit better packings.
  for (const LatticeColorMatrix& link : d->oneLink) m.hints.push_back({link.node(), Packing::Full});
  for (const LatticeColorMatrix& link : d->threeLink)
    m.hints.push_back({link.node(), Packing::TwoRowsAndPhase});
  return m;
}

LinearSystem<LatticeColorVector> inForm(Preconditioning form, const StaggeredHopping<>& d,
                                        double mass, std::complex<double> mu = 0) {
  const Space space{d.geometry(), all, siteTypeOf<LatticeColorVector>};
  return typed<LatticeColorVector>(stencilSystem(staggeredStencil(d, mass, mu), space, form));
}

}  // namespace

FermionAction staggeredFermions(double mass, const StaggeredParams& params,
                                const ForceFilter& filter) {
  const auto formulas = [mass, weight = threeLinkWeight(params)](const QuarkLinks& u) {
    const GaugeField& links = u.fields();
    StaggeredHopping<> d{GaugeField(Nd), GaugeField(links.size() - Nd), weight};
    for (int i = 0; i < links.size(); ++i) (i < Nd ? d.oneLink : d.threeLink)[i % Nd] = links[i];
    return staggeredStencil(d, mass, 0);
  };
  const auto smearing = [params, filter](const GaugeField& u) {
    const StaggeredHopping<> d = staggeredHopping(u, params, filter);
    return concat(d.oneLink, d.threeLink);
  };
  return {.formulas = formulas, .type = siteTypeOf<LatticeColorVector>, .smearing = smearing};
}

LinearOperator<LatticeColorVector> staggeredOperator(const StaggeredHopping<>& d, double mass,
                                                     std::complex<double> mu) {
  return inForm(Preconditioning::None, d, mass, mu).op;
}

LinearOperator<LatticeColorVector> staggeredEvenOperator(const StaggeredHopping<>& d, double mass) {
  return inForm(Preconditioning::EvenOdd, d, mass).op;
}

LinearSystem<LatticeColorVector> staggeredSystem(const StaggeredHopping<>& d, double mass) {
  if (mass > 0) return inForm(Preconditioning::EvenOdd, d, mass);
  throw Error(fmt::format("the even-odd staggered system needs a mass above 0, not {}", mass));
}

}  // namespace latjit
