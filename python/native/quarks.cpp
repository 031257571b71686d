// Quark actions and sources.
#include <latjit/fermion/domain_wall.h>
#include <latjit/fermion/hopping.h>
#include <latjit/fermion/staggered.h>
#include <latjit/fermion/wilson.h>
#include <latjit/measure/source.h>

#include "binding.h"

namespace latjit::python {
namespace {

using Site = std::array<int, Nd>;
using HopOrDiagonal = std::function<AnyExpr(const AnyExpr& x, bool dagger)>;
/// The hop, the diagonal and its inverse. The links are a copy, which Python may keep.
using StencilFormulas = std::function<std::array<HopOrDiagonal, 3>(QuarkLinks)>;

FermionAction actionOf(const StencilFormulas& formulas, SiteType type,
                       const FermionBoundary& boundary) {
  const auto linear = [](const HopOrDiagonal& formula) -> LinearFormula {
    if (!formula) return {};
    return [formula](const AnyExpr& x, Dagger dagger) { return formula(x, dagger == Dagger::Yes); };
  };
  const auto stencil = [=](const QuarkLinks& u) {
    const auto [hop, diagonal, inverse] = formulas(u);
    return Stencil{linear(hop), linear(diagonal), linear(inverse)};
  };
  return {stencil, boundary, type};
}

void bindQuarkActions(py::module_& module) {
  py::class_<FermionBoundary>(module, "FermionBoundary")
      .def(py::init([](const Site& factors, const std::array<double, Nd>& twists,
                       const GaugeBoundary& ends,
                       double cF) { return FermionBoundary{factors, twists, ends, cF}; }));
  py::class_<QuarkLinks>(module, "QuarkLinks", "Links as quarks see them, with boundary phases.")
      .def(py::init<const AnyGaugeField&, const FermionBoundary&>())
      .def("forward", &QuarkLinks::forward, py::arg("psi"), py::arg("mu"), "U_mu(x) psi(x + mu)")
      .def("backward", &QuarkLinks::backward, py::arg("psi"), py::arg("mu"),
           "U_mu(x - mu)^dagger psi(x - mu)")
      .def(
          "wilson_hopping",
          [](const QuarkLinks& u, const AnyExpr& psi, bool dagger) {
            return wilsonHopping(u, psi, dagger ? Dagger::Yes : Dagger::No);
          },
          py::arg("psi"), py::arg("dagger") = false, "Wilson's hopping term, or its adjoint.")
      .def_property_readonly("fields", &QuarkLinks::fieldsForLoops, "The links, for loops.");
  py::class_<WilsonParams>(module, "WilsonParams")
      .def(py::init([](double mass, std::pair<double, double> csw,
                       std::pair<double, double> anisotropy, bool exponential, double twistedMass,
                       std::optional<double> splitting, const FermionBoundary& boundary) {
        return WilsonParams{mass,        csw.first,
                            csw.second,  {Nd - 1, anisotropy.first, anisotropy.second},
                            boundary,    exponential ? CloverForm::Exponential : CloverForm::Linear,
                            twistedMass, 0,
                            splitting};
      }));
  py::class_<StaggeredParams>(module, "StaggeredParams")
      .def(py::init([](const std::string& kind, double epsilon, double tadpole,
                       const FermionBoundary& boundary) {
        return StaggeredParams{chosen<StaggeredAction>("the staggered action", kind,
                                                       {{"hisq", StaggeredAction::Hisq},
                                                        {"asqtad", StaggeredAction::Asqtad},
                                                        {"naive", StaggeredAction::Naive}}),
                               epsilon, boundary, tadpole};
      }));
  py::class_<FermionAction>(module, "FermionAction")
      .def(py::init(&actionOf))
      .def_readonly("layers", &FermionAction::layers)
      .def(
          "system",
          [](const FermionAction& action, const AnyGaugeField& u, bool evenOdd) {
            return fermionSystem(u, action,
                                 evenOdd ? Preconditioning::EvenOdd : Preconditioning::None,
                                 u.group().fundamental(action.type));
          },
          Work())
      .def("type_on", [](const FermionAction& action, const AnyGaugeField& u) {
        return u.group().fundamental(action.type);
      });
  module.def("wilson_action", &wilsonFermions);
  module.def("staggered_action", [](double mass, const StaggeredParams& params) {
    return staggeredFermions(mass, params);
  });
  module.def("domain_wall_action", [](double mass, double height, int layers, double b, double c,
                                      std::optional<std::pair<double, double>> zolotarev,
                                      const FermionBoundary& boundary) {
    const WallCoefficients coefficients =
        zolotarev ? zolotarevCoefficients(layers, b, c, zolotarev->first, zolotarev->second)
                  : moebiusCoefficients(layers, b, c);
    return domainWallFermions({mass, height, coefficients, {}, boundary});
  });
}

}  // namespace

void bindQuarks(py::module_& module) {
  bindQuarkActions(module);
  module.def("point_profile", [](const Site& site, const Geometry& geometry) {
    return AnyField(pointProfile(site, geometry));
  });
  module.def(
      "smear_quark",
      [](const AnyGaugeField& u, const AnyField& x, double width, int steps,
         const std::array<double, Nd>& momentum) {
        return smearQuark(u, x, {.width = width, .steps = steps, .momentum = momentum});
      },
      Work());
}

}  // namespace latjit::python
