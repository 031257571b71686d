// Staggered quarks as a stencil.
#include <fmt/format.h>
#include <latjit/fermion/staggered.h>

#include <cmath>

namespace latjit {
namespace {

Stencil staggeredStencil(const AnyStaggeredHopping& given, double mass, std::complex<double> mu) {
  if (!std::isfinite(mass)) throw Error(fmt::format("the mass must be finite, not {}", mass));
  const auto d = std::make_shared<const AnyStaggeredHopping>(given);
  const SiteType type = d->oneLink.group().fundamental(siteTypeOf<LatticeColorVector>);
  Stencil m{.hop = [d, type, mu](const AnyExpr& x, Dagger dagger) -> AnyExpr {
              const AnyExpr psi(converted(x.node(), type));
              return dagger == Dagger::No ? (*d)(psi, mu) : -(*d)(psi, -std::conj(mu));
            },
            .diagonal = [mass](const AnyExpr& x, Dagger /*dagger*/) { return mass * x; }};
  if (mass != 0)
    m.inverseDiagonal = [mass](const AnyExpr& x, Dagger /*dagger*/) { return x / mass; };
  if (mu.real() == 0) m.mass = mass;
  // Declared, since on the unit links of a toy run the fields would fit better packings.
  for (const AnyField& link : d->oneLink) m.hints.push_back({link.node(), Packing::Full});
  for (const AnyField& link : d->threeLink)
    m.hints.push_back({link.node(), Packing::TwoRowsAndPhase});
  return m;
}

LinearSystem<LatticeColorVector> inForm(Preconditioning form, const StaggeredHopping<>& d,
                                        double mass, std::complex<double> mu = 0) {
  const Space space{d.geometry(), all, siteTypeOf<LatticeColorVector>};
  const AnyStaggeredHopping same{d.oneLink, d.threeLink, d.threeLinkWeight};
  return typed<LatticeColorVector>(stencilSystem(staggeredStencil(same, mass, mu), space, form));
}

}  // namespace

FermionAction staggeredFermions(double mass, const StaggeredParams& params,
                                const ForceFilter& filter) {
  const auto formulas = [mass, weight = threeLinkWeight(params)](const QuarkLinks& u) {
    const AnyGaugeField& links = u.fields();
    const auto part = [](auto first, auto last) {
      return AnyGaugeField(std::vector<AnyField>(first, last));
    };
    return staggeredStencil(
        {part(links.begin(), links.begin() + Nd), part(links.begin() + Nd, links.end()), weight},
        mass, 0);
  };
  const auto smearing = [params, filter](const AnyGaugeField& u) {
    const AnyStaggeredHopping d = staggeredHopping(u, params, filter);
    std::vector<AnyField> both(d.oneLink.begin(), d.oneLink.end());
    for (const AnyField& link : d.threeLink) both.push_back(link);
    return AnyGaugeField(std::move(both));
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
