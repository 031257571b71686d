// Gradients, monomials and trajectories.
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/staggered_action.h>
#include <latjit/hmc/trajectory.h>
#include <latjit/tape.h>

#include "binding.h"

namespace latjit::python {
namespace {

using LinkMap = std::function<AnyGaugeField(const AnyGaugeField&)>;
using Density = std::function<AnyExpr(const AnyGaugeField&)>;
using Term = std::shared_ptr<ActionTerm>;
using SharedMonomial = std::shared_ptr<Monomial>;
/// The scheme, its steps and its monomials.
using Scale = std::tuple<std::string, int, Monomials>;

std::vector<AnyField> gradientsOf(
    const std::function<AnyExpr(const std::vector<AnyField>&)>& density,
    const std::vector<AnyField>& fields) {
  Tape tape(fields);
  tape.add(formulaOf<LatticeReal>(density(fields)));
  std::vector<AnyField> gradients;
  gradients.reserve(fields.size());
  for (const AnyField& field : fields) gradients.emplace_back(tape.gradient(field));
  return gradients;
}

AnyQuarkAction quarksOf(const FermionAction& action, bool evenOdd) {
  return dynamicalQuarks(action, evenOdd ? Preconditioning::EvenOdd : Preconditioning::None);
}

void bindActionTerms(py::module_& module) {
  const py::class_<ActionTerm, Term> term(module, "ActionTerm");
  module.def("two_flavours", [](const FermionAction& n, const FermionAction* over, bool evenOdd,
                                const SolverParams& solver) {
    if (over == nullptr) return twoFlavours(quarksOf(n, evenOdd), {solver});
    return twoFlavourRatio(quarksOf(n, evenOdd), {solver}, quarksOf(*over, evenOdd), solver);
  });
  module.def(
      "one_flavour",
      [](const FermionAction& n, bool evenOdd, const SolverParams& solver, double lower,
         double upper, int degree) {
        return rationalFlavours(quarksOf(n, evenOdd),
                                {remez({{-1, 4}}, lower, upper, degree), solver,
                                 remez({{-1, 2}}, lower, upper, degree), solver});
      },
      Work());
  module.def("even_determinant", &evenLogDeterminant);
}

void bindMonomials(py::module_& module) {
  py::class_<Monomial, SharedMonomial>(module, "Monomial", "A term of the action, for `HMC`.")
      .def(
          "refresh", [](Monomial& self, const AnyGaugeField& u) { self.refresh(u); }, py::arg("u"),
          Work(), "Draws its pseudofermions, if it has any.")
      .def(
          "action", [](Monomial& self, const AnyGaugeField& u) { return self.action(u); },
          py::arg("u"), Work())
      .def(
          "force", [](Monomial& self, const AnyGaugeField& u) { return self.force(u); },
          py::arg("u"), Work(), "F, such that U -> exp(X) U changes the action by 2 sum tr(X F).");
  module.def("monomial", [](const std::vector<Term>& terms, const LinkMap& smearing) {
    return SharedMonomial(makeMonomial(terms, Smearing(smearing)));
  });
  module.def("density_monomial", [](const Density& density, const LinkMap& smearing) {
    return SharedMonomial(gaugeMonomial(density, Smearing(smearing)));
  });
  module.def("gauge_monomial", [](const std::string& kind, double beta, const LinkMap& smearing) {
    const auto symanzik = [](double coupling) { return symanzikAction(coupling); };
    const auto action = chosen<GaugeAction (*)(double)>("the gauge action", kind,
                                                        {{"wilson", wilsonAction},
                                                         {"symanzik", symanzik},
                                                         {"iwasaki", iwasakiAction},
                                                         {"dbw2", dbw2Action}});
    return SharedMonomial(gaugeMonomial(action(beta), Smearing(smearing)));
  });
  module.def(
      "staggered_monomial",
      [](const StaggeredParams& quarks, double mass, int flavours,
         std::optional<double> heavierMass) {
        return SharedMonomial(staggeredMonomial({quarks, {{mass, flavours, heavierMass}}}));
      },
      Work());
}

auto trajectoryFrom(AnyGaugeField u, const std::vector<Scale>& scales, double length, bool warmUp,
                    bool reverses) {
  HybridMonteCarlo hmc{{}, {length}};
  for (const auto& [scheme, steps, monomials] : scales) {
    hmc.integrator.scales.push_back({chosen<StepScheme>("the scheme", scheme,
                                                        {{"omelyan", minimumNorm2()},
                                                         {"leapfrog", leapfrog()},
                                                         {"force_gradient", forceGradient()},
                                                         {"omelyan4", minimumNorm4FiveForces()}}),
                                     steps, monomials});
    hmc.hamiltonian.insert(hmc.hamiltonian.end(), monomials.begin(), monomials.end());
  }
  const Trajectory done = runTrajectory(u, hmc, {.warmUp = warmUp, .checkReversibility = reverses});
  const auto gap = done.reversibility ? std::optional(done.reversibility->links) : std::nullopt;
  return std::tuple{std::move(u), done.deltaH(), done.accepted, done.iterations(), gap};
}

}  // namespace

void bindDynamics(py::module_& module) {
  module.def("gradients", &gradientsOf, Work());
  bindActionTerms(module);
  bindMonomials(module);
  module.def("trajectory", &trajectoryFrom, Work());
}

}  // namespace latjit::python
