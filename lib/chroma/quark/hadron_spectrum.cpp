// HADRON_SPECTRUM: mesons, currents and baryons from pairs of propagators.
#include <fmt/format.h>
#include <latjit/measure/hadrons.h>

#include "common_groups.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

struct SpectrumParams {
  bool mesons;
  bool currents;
  bool baryons;
  bool timeReversal;
  MomentumParams momenta;
};

struct SinkPair {
  std::shared_ptr<const QuarkObject> first;
  std::shared_ptr<const QuarkObject> second;
};

SpectrumParams readParams(const XmlElement& param) {
  readVersion(param, 1, 1);
  return {.mesons = param.get<bool>("MesonP"),
          .currents = param.get<bool>("CurrentP"),
          .baryons = param.get<bool>("BaryonP"),
          .timeReversal = param.get<bool>("time_rev"),
          .momenta = {.maxSquared = param.child("mom2_max").inRange(0, kMaxMomentumSquared),
                      .averageEquivalent = param.get<bool>("avg_equiv_mom")}};
}

int timeBoundary(const QuarkRecord& record) {
  return record.propagator->boundary[record.source.decayDirection];
}

SinkPair readPair(const XmlElement& element, const SpectrumParams& params, Job& job) {
  SinkPair pair{job.objects.quark(element.child("first_id"), ObjectKind::SinkPropagator),
                job.objects.quark(element.child("second_id"), ObjectKind::SinkPropagator)};
  const QuarkRecord& first = pair.first->record;
  const QuarkRecord& second = pair.second->record;
  const auto requireSame = [&](std::string_view what, int inFirst, int inSecond) {
    if (inFirst == inSecond) return;
    element.fail(fmt::format(R"(expected quarks with the same {}, found {} in "{}" and {} in "{}")",
                             what, inFirst, pair.first->id, inSecond, pair.second->id));
  };
  requireSame("j_decay", first.source.decayDirection, second.source.decayDirection);
  requireSame("source time", first.source.time(), second.source.time());
  requireSame("time boundary", timeBoundary(first), timeBoundary(second));
  if (params.currents && first.source.decayDirection != Nd - 1) {
    element.fail(fmt::format("currents need a source with j_decay 3, found {}; set CurrentP false",
                             first.source.decayDirection));
  }
  if (first.source.site != second.source.site) {
    job.warnings.add(element, "the sources are on different sites, which breaks gauge invariance");
  }
  if (params.baryons && params.timeReversal && timeBoundary(first) == 0) {
    job.warnings.add(element, "as in Chroma, time_rev needs a time <boundary> of 1 or -1 to act");
  }
  return pair;
}

void writeHeaders(XmlWriter& xml, const SinkPair& pair) {
  xml.write("Mass_1", pair.first->record.propagator->mass);
  xml.write("Mass_2", pair.second->record.propagator->mass);
  xml.write("t0", pair.first->record.source.time());
  xml.push("Forward_prop_headers");
  pair.first->record.write(xml, "First_forward_prop");
  pair.second->record.write(xml, "Second_forward_prop");
  xml.pop();
  xml.push("Forward_prop_correlator");
  xml.write("forward_prop_corr_1", pair.first->correlator);
  xml.write("forward_prop_corr_2", pair.second->correlator);
  xml.pop();
  xml.push("SourceSinkType");
  const auto writeTypes = [&](const std::string& suffix, const QuarkRecord& record) {
    xml.write("source_type" + suffix, record.source.type);
    xml.write("source_disp_type" + suffix, record.source.displacement);
    xml.write("sink_type" + suffix, record.sink->type);
    xml.write("sink_disp_type" + suffix, record.sink->displacement);
  };
  writeTypes("_1", pair.first->record);
  writeTypes("_2", pair.second->record);
  xml.pop();
}

/// <group>, with an <elem> for each member: its number as <index>, then what `write` adds.
template <class Member, class Write>
void writeNumbered(XmlWriter& xml, std::string_view group, std::string_view index,
                   const std::vector<Member>& members, const Write& write) {
  xml.push(group);
  for (std::size_t i = 0; i < members.size(); ++i) {
    xml.push("elem");
    xml.write(index, i);
    write(members[i], i);
    xml.pop();
  }
  xml.pop();
}

void writeHadrons(XmlWriter& xml, std::string_view group, std::string_view index,
                  std::string_view name, const std::vector<Correlator>& hadrons,
                  const std::vector<Momentum>& momenta) {
  writeNumbered(xml, group, index, hadrons, [&](const Correlator& hadron, std::size_t) {
    writeNumbered(xml, "momenta", "sink_mom_num", hadron, [&](const auto& values, std::size_t p) {
      xml.write("sink_mom", momenta[p]);
      xml.write(name, values);
    });
  });
}

void writeCurrents(XmlWriter& xml, const CurrentCorrelators& currents) {
  const auto writeKind = [&](std::string_view group, std::string_view name, const auto& members) {
    writeNumbered(xml, group, "current_value", members,
                  [&](const auto& values, std::size_t) { xml.write(name, values); });
  };
  xml.push("Point_Point_Meson_Currents");
  xml.write("num_vec_cur", currents.vector.size() / (Nd - 1));
  writeKind("Vector_currents", "vector_current", currents.vector);
  writeKind("Axial_currents", "axial_current", currents.axial);
  xml.pop();
}

void measurePair(XmlWriter& xml, const SinkPair& pair, const GaugeField& u, SpectrumParams params) {
  const QuarkRecord& record = pair.first->record;
  params.momenta.decayDirection = record.source.decayDirection;
  params.momenta.origin = record.source.site;
  const MomentumProjector projector(params.momenta);
  const LatticePropagator& s1 = *pair.first->field;
  const LatticePropagator& s2 = *pair.second->field;

  xml.push("elem");
  writeHeaders(xml, pair);
  if (params.mesons) {
    writeHadrons(xml, "Point_Point_Wilson_Mesons", "gamma_value", "mesprop",
                 mesonCorrelators(s1, s2, projector), projector.momenta());
  }
  if (params.currents) writeCurrents(xml, currentCorrelators(u, s1, s2, projector));
  if (params.baryons) {
    writeHadrons(xml, "Point_Point_Wilson_Baryons", "baryon_num", "barprop",
                 baryonCorrelators(s1, s2, projector, {timeBoundary(record), params.timeReversal}),
                 projector.momenta());
  }
  xml.pop();
}

}  // namespace

Action readHadronSpectrum(const XmlElement& input, Job& job) {
  const SpectrumParams params = readParams(input.child("Param"));
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const XmlElement list = ids.child("sink_pairs");
  std::vector<SinkPair> pairs;
  for (const XmlElement& element : listMembers(list, job.warnings)) {
    pairs.push_back(readPair(element, params, job));
  }
  if (pairs.empty()) list.fail("expected an <elem> with <first_id> and <second_id>, found none");

  return [=](XmlWriter& xml) {
    writeProgramInfo(xml);
    xml.push("Input");
    xml.embed(input.child("Param"));
    xml.embed(ids);
    xml.write("xml_file", input.getOr<std::string>("xml_file", ""));
    xml.pop();
    writeConfigInfo(xml, gauge->record);
    writeOutputVersion(xml, 15);
    writeObservables(xml, gauge->observables);
    xml.push("Wilson_hadron_measurements");
    for (const SinkPair& pair : pairs) measurePair(xml, pair, gauge->links, params);
    xml.pop();
    return fmt::format("{} sink pair{}", pairs.size(), pairs.size() == 1 ? "" : "s");
  };
}

}  // namespace latjit::detail::chroma
