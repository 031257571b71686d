// Gradients, monomials and trajectories.
#include <latjit/hmc/gauge_action.h>
#include <latjit/hmc/quark_action.h>
#include <latjit/hmc/staggered_action.h>
#include <latjit/hmc/trajectory.h>
#include <latjit/progress.h>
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
  py::class_<Monomial, SharedMonomial>(module, "Monomial")
      .def(
          "refresh", [](Monomial& self, const AnyGaugeField& u) { self.refresh(u); }, Work())
      .def(
          "action", [](Monomial& self, const AnyGaugeField& u) { return self.action(u); }, Work())
      .def("force", [](Monomial& self, const AnyGaugeField& u) { return self.force(u); }, Work());
  module.def("monomial", [](const std::vector<Term>& terms, const LinkMap& smearing) {
    return SharedMonomial(makeMonomial(terms, Smearing(smearing)));
  });
  module.def("density_monomial",
             [](const Density& density, const LinkMap& smearing, const GaugeBoundary& ends) {
               return SharedMonomial(gaugeMonomial(density, Smearing(smearing), ends));
             });
  module.def("gauge_monomial", [](const std::string& kind, double beta, double xi,
                                  const LinkMap& smearing, const GaugeBoundary& ends) {
    const auto symanzik = [](double coupling) { return symanzikAction(coupling); };
    const auto make = chosen<GaugeAction (*)(double)>("the gauge action", kind,
                                                      {{"wilson", wilsonAction},
                                                       {"symanzik", symanzik},
                                                       {"iwasaki", iwasakiAction},
                                                       {"dbw2", dbw2Action}});
    GaugeAction action = anisotropic(make(beta), xi);
    action.boundary = ends;
    return SharedMonomial(gaugeMonomial(action, Smearing(smearing)));
  });
  module.def(
      "staggered_monomial",
      [](const StaggeredParams& quarks, double mass, int flavours,
         std::optional<double> heavierMass) {
        return SharedMonomial(staggeredMonomial({quarks, {{mass, flavours, heavierMass}}}));
      },
      Work());
}

/// About so many: two steps share the kick between them, and a gradient takes two.
std::int64_t forcesOf(const Integrator& integrator) {
  using enum StepScheme::Move;
  double forces = 0, runs = 1;
  for (const TimeScale& scale : integrator.scales) {
    const auto count = [&](StepScheme::Move move) {
      return static_cast<double>(
          std::ranges::count(scale.scheme.stages, move, &StepScheme::Stage::move));
    };
    runs *= scale.steps;
    forces += (runs * (count(Kick) - 1 + 2 * count(GradientKick)) + 1) *
              static_cast<double>(scale.monomials.size());
    runs *= count(Drift);
  }
  return static_cast<std::int64_t>(std::clamp(forces, 0.0, 1e15));
}

auto trajectoryFrom(AnyGaugeField u, const GaugeBoundary& ends, const std::vector<Scale>& scales,
                    double length, bool warmUp, bool reverses) {
  HybridMonteCarlo hmc{{}, {.length = length, .boundary = ends}};
  for (const auto& [scheme, steps, monomials] : scales) {
    hmc.integrator.scales.push_back({chosen<StepScheme>("the scheme", scheme,
                                                        {{"omelyan", minimumNorm2()},
                                                         {"leapfrog", leapfrog()},
                                                         {"force_gradient", forceGradient()},
                                                         {"omelyan4", minimumNorm4FiveForces()}}),
                                     steps, monomials});
    hmc.hamiltonian.insert(hmc.hamiltonian.end(), monomials.begin(), monomials.end());
  }
  Progress progress("forces of a trajectory", forcesOf(hmc.integrator) * (reverses ? 2 : 1));
  const Trajectory done =
      runTrajectory(u, hmc, {.warmUp = warmUp, .checkReversibility = reverses, .beforeForce = [&] {
                               progress.advance();
                             }});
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
