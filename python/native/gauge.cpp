// Gauge fields: files, starts, measurements, smearing and flow.
#include <latjit/detail/interruption.h>
#include <latjit/gauge/flow.h>
#include <latjit/gauge/gauge_fixing.h>
#include <latjit/gauge/heat_bath.h>
#include <latjit/gauge/hex.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge/smearing.h>
#include <latjit/gauge/start.h>
#include <latjit/gauge/stout.h>
#include <latjit/gauge/wilson_loops.h>
#include <latjit/gauge_files/load.h>
#include <latjit/gauge_files/save.h>
#include <latjit/progress.h>

#include "binding.h"

namespace latjit::python {
namespace {

using Links = const AnyGaugeField&;
using Ends = const GaugeBoundary&;
using Alphas = const std::array<double, 3>&;

GaugeBoundary schroedingerEnds(const std::string& background, double strength, int colours,
                               int depth, double cG, int direction) {
  using enum SchroedingerField;
  GaugeBoundary ends =
      schroedingerBoundary(chosen<SchroedingerField>("the background", background,
                                                     {{"trivial", Trivial},
                                                      {"non_perturbative", NonPerturbative},
                                                      {"coupling", Coupling},
                                                      {"chromomagnetic", Chromomagnetic}}),
                           strength, colours);
  ends.depth = depth;
  ends.cG = cG;
  ends.direction = direction;
  return ends;
}

void bindEnds(py::module_& module) {
  py::class_<GaugeBoundary>(module, "Ends", "The two ends of a direction that is not periodic.")
      .def("__repr__", [](Ends ends) { return nameOf(ends); });
  module.attr("no_ends") = GaugeBoundary();
  module.def("open_ends", &openBoundary);
  module.def("schroedinger_ends", &schroedingerEnds);
  module.def("freeze_alike", &freezeAlike);
  module.def(
      "with_frozen_links",
      [](Links u, Ends ends) {
        checkBoundary(ends, geometryOf(u).extents());
        return withFrozenLinks(u, ends);
      },
      Work());
}

void bindGaugeFiles(py::module_& module) {
  module.def(
      "gauge_header",
      [](const std::string& path, const std::optional<GaugeDims>& extents) {
        const GaugeHeader header = shareGaugeHeader(path, extents, std::nullopt);
        return std::pair{header.dims, header.colours};
      },
      Work());
  module.def(
      "load_gauge",
      [](const std::string& path, int colours, const Geometry& geometry) {
        AnyLoadedGaugeField loaded =
            loadGaugeField(path, GaugeGroup(colours), geometry, OpenFields::Accepted);
        const auto ends = loaded.boundary.open() ? std::optional(loaded.boundary) : std::nullopt;
        return std::tuple{std::move(loaded.links), ends, loaded.warning};
      },
      Work());
  module.def(
      "save_gauge",
      [](const std::string& path, Links u, const std::string& format, int bits) {
        saveGaugeField(path, u,
                       {.format = chosen<GaugeFormat>("the format", format,
                                                      {{"ildg", GaugeFormat::Ildg},
                                                       {"nersc", GaugeFormat::Nersc},
                                                       {"milc", GaugeFormat::Milc}}),
                        .precision = bits});
      },
      Work());
}

void bindGaugeMeasurements(py::module_& module) {
  module.def(
      "plaquettes",
      [](Links u, Ends ends) {
        const Plaquettes found = plaquettes(u, ends);
        return std::tuple{found.mean, found.spatial, found.temporal};
      },
      Work());
  module.def("link_trace", [](Links u, Ends ends) { return linkTrace(u, ends); }, Work());
  module.def("polyakov_loop", &polyakovLoop, Work());
  module.def(
      "field_strength", [](Links u, int mu, int nu) { return fieldStrength(u, mu, nu); }, Work());
  module.def(
      "energy_and_charge",
      [](Links u, Ends ends) {
        const CloverObservables found = cloverObservables(u, ends);
        return std::pair{found.energy, found.charge};
      },
      Work());
  module.def("wilson_loops", [](Links u) { return temporalWilsonLoops(u); }, Work());
}

void bindLinkSmearing(py::module_& module) {
  module.def(
      "stout_smear",
      [](Links u, Ends ends, double rho, const Directions& among, int steps) {
        return stoutSmear(u, {rho, among, steps, ends});
      },
      Work());
  module.def(
      "ape_smear",
      [](Links u, double weight, const Directions& among, int steps, double accuracy) {
        return apeSmear(u, {weight, among, steps, {accuracy}});
      },
      Work());
  module.def(
      "hyp_smear",
      [](Links u, Alphas alpha, const Directions& among, int steps, double accuracy) {
        return hypSmear(u, {alpha[0], alpha[1], alpha[2], among, steps, {accuracy}});
      },
      Work());
  module.def(
      "hex_smear",
      [](Links u, Ends ends, Alphas alpha, int steps) {
        return hexSmear(u, {alpha[0], alpha[1], alpha[2], steps, ends});
      },
      Work());
  module.def(
      "wilson_flow",
      [](Links u, Ends ends, double time, int steps) {
        AnyFlowedField flowed = wilsonFlow(u, {.time = time, .steps = steps, .boundary = ends});
        std::vector<std::array<double, 3>> history;
        history.reserve(flowed.history.size());
        for (const auto& [at, found] : flowed.history)
          history.push_back({at, found.energy, found.charge});
        return std::pair{std::move(flowed.links), history};
      },
      Work());
}

}  // namespace

void bindGauge(py::module_& module) {
  bindEnds(module);
  bindGaugeFiles(module);
  bindGaugeMeasurements(module);
  bindLinkSmearing(module);
  module.def(
      "starting_field",
      [](const std::string& start, int colours, const Geometry& geometry) {
        return startingField(chosen<GaugeStart>("the start", start,
                                                {{"unit", GaugeStart::Unit},
                                                 {"weak", GaugeStart::WeakField},
                                                 {"disordered", GaugeStart::Disordered}}),
                             GaugeGroup(colours), geometry);
      },
      Work());
  module.def(
      "heat_bath",
      [](AnyGaugeField u, Ends ends, double beta, double xi, int updates, int overRelaxations) {
        Progress progress("heat bath", updates);
        for (int update = 0; update < updates; ++update) {
          heatBathUpdate(
              u, {.beta = beta, .xi = xi, .overRelaxations = overRelaxations, .boundary = ends});
          detail::checkInterruption();
          progress.advance();
        }
        return u;
      },
      Work());
  module.def(
      "gauge_transform", [](Links u, const AnyField& g) { return gaugeTransformed(u, g); }, Work());
  module.def(
      "fix_gauge",
      [](Links u, const Directions& among, double accuracy, int most) {
        AnyFixedGauge fixed = fixGauge(u, {among, accuracy, most});
        return std::pair{std::move(fixed.links), std::move(fixed.rotation)};
      },
      Work());
  module.def("exponential", [](const AnyExpr& x) { return exponential(x); });
  module.def("reunitarised", [](const AnyExpr& x) { return reunitarised(x); });
}

}  // namespace latjit::python
