// HADRON_SPECTRUM: mesons, currents and baryons from pairs of propagators.
#include <fmt/format.h>
#include <latjit/measure/hadrons.h>

#include "colours.h"
#include "spectrum_groups.h"

namespace latjit::detail::chroma {
namespace {

struct SpectrumParams {
  bool mesons;
  bool currents;
  bool baryons;
  bool timeReversal;
  MomentumParams momenta;
};

struct SpectrumPair {
  SinkPair quarks;
  std::string prefix;  // of its groups, such as Shell_Point
  bool currents;
};

SpectrumParams readSpectrumParams(const XmlElement& param) {
  readVersion(param, 1, 1);
  if (param.get<bool>("BaryonP")) requireThreeColours(param.child("BaryonP"), "a baryon");
  return {.mesons = param.get<bool>("MesonP"),
          .currents = param.get<bool>("CurrentP"),
          .baryons = param.get<bool>("BaryonP"),
          .timeReversal = param.get<bool>("time_rev"),
          .momenta = readMomenta(param)};
}

std::string familyOf(const std::string& type, const XmlElement& id) {
  for (const auto& [part, family] :
       {std::pair{"POINT_", "Point"}, {"SHELL_", "Shell"}, {"WALL_", "Wall"}}) {
    if (type.find(part) != std::string::npos) return family;
  }
  id.fail(fmt::format(
      "expected a quark with a point, shell or wall source and sink, found {}; use MESON_SPECTRUM",
      type));
}

SpectrumPair readSpectrumPair(const XmlElement& element, const SpectrumParams& params, Job& job) {
  const SinkPair pair = readSinkPair(element, job);
  checkPartners(element, *pair.first, *pair.second, true, job.warnings);
  const QuarkRecord& first = pair.first->record;
  const XmlElement id = element.child("first_id");
  const std::string sink = familyOf(first.sink->type, id);
  const bool currents = params.currents && sink == "Point";
  if (currents && first.source.decayDirection != Nd - 1) {
    element.fail(fmt::format("currents need a source with j_decay 3, found {}; set CurrentP false",
                             first.source.decayDirection));
  }
  if (params.baryons && params.timeReversal && timeBoundary(first) == 0) {
    element.fail(
        "time_rev needs quarks whose <boundary> in time is 1 or -1; state that, or set it false");
  }
  return {pair, familyOf(first.source.type, id) + "_" + sink, currents};
}

void writeHadrons(XmlWriter& xml, const std::string& group, std::string_view index,
                  std::string_view name, const std::vector<Correlator>& hadrons,
                  const MomentumProjector& projector) {
  writeNumbered(xml, group, index, hadrons.size(),
                [&](std::size_t n) { writeByMomentum(xml, name, hadrons[n], projector); });
}

void writeCurrents(XmlWriter& xml, const std::string& group, const CurrentCorrelators& currents) {
  const auto writeKind = [&](std::string_view kind, std::string_view name, const auto& members) {
    writeNumbered(xml, kind, "current_value", members.size(),
                  [&](std::size_t n) { xml.write(name, members[n]); });
  };
  xml.push(group);
  xml.write("num_vec_cur", currents.vector.size() / (Nd - 1));
  writeKind("Vector_currents", "vector_current", currents.vector);
  writeKind("Axial_currents", "axial_current", currents.axial);
  xml.pop();
}

void measurePair(XmlWriter& xml, const SpectrumPair& pair, const AnyGaugeField& u,
                 const SpectrumParams& params) {
  const QuarkRecord& record = pair.quarks.first->record;
  const MomentumProjector projector = projectorFrom(record.source, params.momenta);
  const AnyField& s1 = *pair.quarks.first->field;
  const AnyField& s2 = *pair.quarks.second->field;

  xml.push("elem");
  writePairHeaders(xml, {pair.quarks}, false);
  if (params.mesons) {
    writeHadrons(xml, pair.prefix + "_Wilson_Mesons", "gamma_value", "mesprop",
                 mesonCorrelators(s1, s2, projector), projector);
  }
  if (pair.currents) {
    const LinksOfPair links = linksOfPair(u, record, pair.quarks.second->record);
    writeCurrents(xml, pair.prefix + "_Meson_Currents",
                  currentCorrelators(links, s1, s2, projector));
  }
  if (params.baryons) {
    writeHadrons(xml, pair.prefix + "_Wilson_Baryons", "baryon_num", "barprop",
                 baryonCorrelators(*pair.quarks.first->dirac, *pair.quarks.second->dirac, projector,
                                   {timeBoundary(record), params.timeReversal}),
                 projector);
  }
  xml.pop();
}

}  // namespace

Action readHadronSpectrum(const XmlElement& input, Job& job) {
  const SpectrumParams params = readSpectrumParams(input.child("Param"));
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  std::vector<SpectrumPair> pairs;
  for (const XmlElement& element :
       readSome(ids.child("sink_pairs"), "<first_id> and <second_id>", job.warnings)) {
    pairs.push_back(readSpectrumPair(element, params, job));
  }
  reserveContractions(job, params.momenta, params.baryons || params.currents ? 2 : 0);
  if (params.currents) job.objects.reserveShifts(kPropagatorBytes);

  return [=](XmlWriter& xml) {
    writeOpening(xml, *gauge, 15, input);
    xml.push("Wilson_hadron_measurements");
    for (const SpectrumPair& pair : pairs) measurePair(xml, pair, gauge->links, params);
    xml.pop();
    return fmt::format("{} sink pair{}", pairs.size(), pairs.size() == 1 ? "" : "s");
  };
}

}  // namespace latjit::detail::chroma
