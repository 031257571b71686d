// PLAQUETTE, PLAQ_DENSITY, POLYAKOV_LOOP, WILSLP and QTOP_NAIVE: closed loops of the links of a
// <GaugeState>.
#include <fmt/format.h>
#include <latjit/gauge/topology.h>
#include <latjit/gauge/wilson_loops.h>
#include <latjit/qdp/xml_writer.h>

#include "common_groups.h"
#include "glue/gauge_input.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

/// The field that <gauge_id> names, as the optional <GaugeState> sees it.
class SeenField {
 public:
  SeenField(const XmlElement& input, Job& job)
      : gauge_(job.objects.gauge(input.child("NamedObject/gauge_id"))) {
    const auto state = input.optionalChild("Param/GaugeState");
    if (!state) return;
    state_ = readGaugeState(*state);
    checkMeasurementSuits(input.child("NamedObject/gauge_id"), state_.boundary.ends);
  }

  /// Of the smeared links, which a measurement holds while it runs.
  std::int64_t bytesPerSite() const { return changes() ? 2 * kGaugeBytes : 0; }

  const GaugeObject& original() const { return *gauge_; }

  GaugeObject evaluate() const {
    GaugeObject seen = *gauge_;
    if (!changes()) return seen;
    seen.boundary = state_.boundary.ends;
    seen.fill(state_(gauge_->links));
    return seen;
  }

 private:
  bool changes() const { return state_.changesFreeLinks() || !state_.boundary.ends.periodic(); }

  std::shared_ptr<const GaugeObject> gauge_;
  GaugeState state_;
};

SeenField readLoopInput(const XmlElement& input, Job& job, int version, int workMatrices) {
  readVersion(input.child("Param"), version, version);
  SeenField state(input, job);
  job.objects.reserveWork(state.bytesPerSite() + workMatrices * kColourMatrixBytes);
  return state;
}

/// The bits of <kind>.
enum LoopKind { kSpatialLoops = 1, kTemporalLoops = 2, kOffAxisLoops = 4 };

/// <wils_loopN>
void writeLoops(XmlWriter& xml, int number, int length, const LoopTable& table) {
  xml.push(fmt::format("wils_loop{}", number));
  xml.write("lengthr", length);
  if (number >= 2) xml.write("lengtht", table[0].size());
  if (number == 3) xml.write("length", table.size());
  xml.push(fmt::format("wloop{}", number));
  for (std::size_t r = 0; r < table.size(); ++r) {
    xml.push("elem");
    xml.write("r", r);
    xml.write("loop", table[r]);
    xml.pop();
  }
  xml.pop();
  xml.pop();
}

}  // namespace

Action readPlaquette(const XmlElement& input, Job& job) {
  return [state = readLoopInput(input, job, 2, 0)](XmlWriter& xml) {
    const GaugeObservables observables = state.evaluate().observables;
    writePlaquettes(xml, observables);
    return fmt::format("{:.13f}", observables.plaquettes.mean);
  };
}

Action readPlaquetteDensity(const XmlElement& input, Job& job) {
  const SeenField state = readLoopInput(input, job, 1, 3);
  return [state, name = job.readOutputName(input.child("NamedObject/out_file")), &job](XmlWriter&) {
    const AnyGaugeField u = state.evaluate().links;
    std::vector<LatticeReal> planes;
    planes.reserve(kPlanes.size());
    for (const auto [mu, nu] : kPlanes) planes.push_back(plaquetteDensity(u, mu, nu));
    return "to " + job.writeFile(name, [&](const std::string& path) {
      QDP::XMLFileWriter file(path);
      QDP::write(file, "plaq_site", planes);
      file.close();
    });
  };
}

Action readPolyakovLoop(const XmlElement& input, Job& job) {
  return [state = readLoopInput(input, job, 2, 0)](XmlWriter& xml) {
    const auto loops = state.evaluate().observables.polyakovLoops;
    xml.write("poly_loop", loops);
    return fmt::format("{:.10f} {:+.10f} i in direction 3", loops[3].real(), loops[3].imag());
  };
}

Action readWilsonLoops(const XmlElement& input, Job& job) {
  const SeenField state = readLoopInput(input, job, 3, 10);
  const XmlElement param = input.child("Param");
  const int kind = param.child("kind").inRange(0, kSpatialLoops | kTemporalLoops | kOffAxisLoops);
  const WilsonLoopParams params{readDirection(param.child("j_decay")),
                                readDirection(param.child("t_dir"))};
  const std::vector<int> space = spaceDirections({job.extents.begin(), job.extents.end()}, params);
  if (space.size() < 2 && (kind & ~kTemporalLoops) != 0) {
    param.child("kind").fail(
        "spatial and off-axis loops need two directions of equal extent beside j_decay and t_dir, "
        "which this lattice does not have; write 2 for the temporal loops alone");
  }

  return [=, length = job.extents[space[0]]](XmlWriter& xml) {
    const GaugeObject gauge = state.evaluate();
    xml.write("decay_dir", params.decayDirection);
    xml.write("t_dir", params.timeDirection);
    writeObservables(xml, state.original().observables);
    writeObservables(xml, gauge.observables, "Link_observables");
    const AnyGaugeField& u = gauge.links;
    if (kind & kSpatialLoops) writeLoops(xml, 1, length, spatialWilsonLoops(u, params));
    if (kind & kTemporalLoops) writeLoops(xml, 2, length, temporalWilsonLoops(u, params));
    if (kind & kOffAxisLoops) writeLoops(xml, 3, length, offAxisWilsonLoops(u, params));
    return fmt::format("up to {} steps in {} space directions", length, space.size());
  };
}

Action readTopologicalCharge(const XmlElement& input, Job& job) {
  const SeenField state = readLoopInput(input, job, 1, 4);
  return [=, k5 = input.get<double>("Param/k5")](XmlWriter& xml) {
    const double charge = improvedTopologicalCharge(state.evaluate().links, k5);
    xml.write("k5", k5);
    xml.write("qtop", charge);
    return fmt::format("{:.10f}", charge);
  };
}

}  // namespace latjit::detail::chroma
