// LINK_SMEAR, WILSON_FLOW, COULOMB_GAUGEFIX, APPLY_GAUGE_STATE and APPLY_FERM_STATE: each makes a
// gauge field from another.
#include <fmt/format.h>
#include <latjit/gauge/flow.h>
#include <latjit/gauge/gauge_fixing.h>

#include "common_groups.h"
#include "fermion_state.h"
#include "glue/gauge_input.h"
#include "glue/link_smearing.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

/// The field that a measurement starts from, and the one that it makes.
struct Derivation {
  Derivation(const XmlElement& measurement, Job& job, const char* fromId, const char* toId)
      : param(measurement.child("Param")),
        ids(measurement.child("NamedObject")),
        from(job.objects.gauge(ids.child(fromId))),
        to(job.objects.declareGauge(ids.child(toId),
                                    record(measurement.get<std::string>("Name")))) {}

  /// The new field's: that of a <GaugeBC> in <Param>, or else the old field's.
  const GaugeBoundary& readBoundary() const {
    const auto group = param.optionalChild("GaugeBC");
    const GaugeBoundaryInput given =
        group ? readGaugeBC(*group) : GaugeBoundaryInput{from->boundary};
    if (given.hasFactors()) group->fail("factors do not belong here; use APPLY_GAUGE_STATE first");
    return to->boundary = given.ends;
  }

  /// <Input>, <Config_info> and <Output_version>, then the observables before the change.
  void writeStart(XmlWriter& xml, std::string_view observablesGroup) const {
    xml.push("Input");
    xml.embed(param);
    xml.embed(ids);
    xml.pop();
    writeConfigInfo(xml, from->record);
    writeOutputVersion(xml, 1);
    writeObservables(xml, from->observables, observablesGroup);
  }

  XmlElement param;
  XmlElement ids;
  std::shared_ptr<const GaugeObject> from;
  std::shared_ptr<GaugeObject> to;

 private:
  /// Says how the field was made, and from what.
  GaugeRecord record(const std::string& name) const {
    return [name, how = param, origin = from->record](XmlWriter& xml) {
      xml.push(name);
      xml.embed(how);
      writeConfigInfo(xml, origin);
      xml.pop();
    };
  }
};

void writeFlowHistory(XmlWriter& xml, const std::vector<FlowPoint>& history, int timeDirection) {
  std::vector<double> times;
  std::vector<double> temporal;
  std::vector<double> spatial;
  std::vector<double> charges;
  for (const auto& [time, observables] : history) {
    times.push_back(time);
    charges.push_back(observables.charge);
    temporal.push_back(0);
    spatial.push_back(0);
    for (std::size_t i = 0; i < kPlanes.size(); ++i) {
      (kPlanes[i].nu == timeDirection ? temporal : spatial).back() += observables.planes[i];
    }
  }
  xml.push("wilson_flow_results");
  xml.write("wflow_step", times);
  xml.write("wflow_gact4i", temporal);
  xml.write("wflow_gactij", spatial);
  xml.write("wflow_qtop", charges);
  if (!history[0].observables.energyOfSlices.empty()) {
    xml.push("wflow_slices");
    for (const FlowPoint& point : history) {
      xml.push("elem");
      xml.write("energy", point.observables.energyOfSlices);
      xml.write("qtop", point.observables.chargeOfSlices);
      xml.pop();
    }
    xml.pop();
  }
  xml.pop();
}

/// Chroma stops by the whole lattice. Its numbers are kept if no slice is then much worse.
constexpr double kChromaSliceAllowance = 8;

GaugeFixParams readGaugeFixParams(const XmlElement& param, const PerDirection& extents) {
  readVersion(param, 1, 1);
  const double accuracy = param.child("GFAccu").atLeast(0.0);
  GaugeFixParams params{.directions = directionsOtherThan(param.get<int>("j_decay")),
                        .accuracy = accuracy,
                        .maxIterations = param.child("GFMax").atLeast(0),
                        .mustConverge = accuracy > 0,
                        .sliceAllowance = kChromaSliceAllowance};
  const XmlElement power = param.child("OrPara");
  const auto given = power.as<double>();
  if (param.get<bool>("OrDo")) params.overRelaxation = given;
  if (params.overRelaxation <= 0 || params.overRelaxation >= 2) {
    power.fail(fmt::format("expected a number above 0 and below 2, found {}; try 1.7", given));
  }
  for (int mu = 0; mu < Nd; ++mu) {
    if (!params.directions[mu] || extents[mu] % 2 == 0) continue;
    param.child("j_decay").fail(
        fmt::format("the directions that are fixed need even extents, but direction {} has {}", mu,
                    extents[mu]));
  }
  return params;
}

/// The new field is `links` of the old.
Action changingLinks(const Derivation& fields, const LinkSmearing& links) {
  return [=](XmlWriter& xml) {
    fields.to->fill(links(fields.from->links));
    fields.writeStart(xml, "Observables");
    writeObservables(xml, fields.to->observables, "Link_observables");
    return fmt::format("plaquette {:.13f}", fields.to->observables.plaquettes.mean);
  };
}

Derivation readStateDerivation(const XmlElement& input, Job& job) {
  readVersion(input.child("Param"), 1, 1);
  job.objects.reserveWork(2 * kGaugeBytes);
  return {input, job, "gauge_id", "output_id"};
}

}  // namespace

Action readApplyGaugeState(const XmlElement& input, Job& job) {
  const Derivation fields = readStateDerivation(input, job);
  const GaugeState state = readGaugeState(fields.param.child("GaugeState"));
  fields.to->boundary = state.boundary.ends;
  return changingLinks(fields, state);
}

Action readApplyFermionState(const XmlElement& input, Job& job) {
  const Derivation fields = readStateDerivation(input, job);
  const FermionState state = readFermionState(fields.param.child("FermState"));
  fields.to->boundary = state.boundary.ends;
  return changingLinks(fields, [state](const AnyGaugeField& u) {
    return withBoundary(state.smearing(u), state.boundary);
  });
}

Action readLinkSmear(const XmlElement& input, Job& job) {
  const Derivation fields(input, job, "gauge_id", "linksmear_id");
  const LinkSmearing smear = readLinkSmearing(fields.param, fields.readBoundary());
  const bool hypercubic = fields.param.get<std::string>("LinkSmearingType") == "HYP_SMEAR";
  job.objects.reserveWork((hypercubic ? 8 : 2) * kGaugeBytes);
  return changingLinks(fields, smear);
}

Action readWilsonFlow(const XmlElement& input, Job& job) {
  const Derivation fields(input, job, "gauge_in", "gauge_out");
  const XmlElement& param = fields.param;
  const bool hasFlags = readVersion(param, 1, 2) == 2;
  const FlowParams params{
      .time = param.child("wtime").atLeast(0.0),
      .steps = param.child("nstep").positive<int>(),
      .directions = hasFlags ? readDirectionFlags(param.child("smear_dirs")) : kAllDirections,
      .dragOtherLinks = true,
      .boundary = fields.readBoundary()};
  const int timeDirection = param.get<int>("t_dir");  // outside 0 to 3, no plane is temporal
  job.objects.reserveWork(2 * kGaugeBytes + 2 * kColourMatrixBytes);

  return [=](XmlWriter& xml) {
    const AnyFlowedField flowed = wilsonFlow(fields.from->links, params);
    fields.to->fill(flowed.links);
    writeProgramInfo(xml);
    fields.writeStart(xml, "GaugeObservables");
    xml.push("GaugeFieldInfo");
    writeConfigInfo(xml, fields.from->record);
    xml.pop();
    writeFlowHistory(xml, flowed.history, timeDirection);
    writeObservables(xml, fields.to->observables, "WilsonFlowGaugeObservables");
    const auto& [time, last] = flowed.history.back();
    return fmt::format("t^2 E {:.8f}, Q {:.4f} at t = {:g}", time * time * last.energy, last.charge,
                       time);
  };
}

Action readGaugeFixing(const XmlElement& input, Job& job) {
  const Derivation fields(input, job, "gauge_id", "gfix_id");
  const GaugeFixParams params = readGaugeFixParams(fields.param, job.extents);
  const auto rotation = job.objects.declareField(fields.ids.child("gauge_rot_id"),
                                                 FieldKind::ColourMatrix, {fields.to->record});
  job.objects.reserveWork(kColourMatrixBytes);

  return [=](XmlWriter& xml) {
    const AnyFixedGauge fixed = fixGauge(fields.from->links, params);
    fields.to->fill(fixed.links);
    rotation->field.emplace(fixed.rotation);
    writeProgramInfo(xml);
    fields.writeStart(xml, "Observables");
    xml.push("Gauge_fixing_parameters");
    xml.write("GFAccu", params.accuracy);
    xml.write("GFMax", params.maxIterations);
    xml.write("iterations", fixed.iterations);
    xml.write("converged", fixed.converged);
    xml.pop();
    writeObservables(xml, fields.to->observables, "Gfix_observables");
    return fmt::format("{} iterations", fixed.iterations);
  };
}

}  // namespace latjit::detail::chroma
