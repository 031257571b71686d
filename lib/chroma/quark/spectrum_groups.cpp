#include "spectrum_groups.h"

#include <fmt/format.h>
#include <latjit/measure/propagator.h>

#include <limits>

#include "common_groups.h"

namespace latjit::detail::chroma {
namespace {

double twistedMassOf(const QuarkRecord& record) {
  const XmlElement& action = record.propagator.value().action;
  const auto name = action.get<std::string>("FermAct");
  if (name.ends_with("PARWILSON")) return action.get<double>("H");
  return name.ends_with("TWISTED_CLOVER") ? action.get<double>("Mu") : 0;
}

}  // namespace

int timeBoundary(const QuarkRecord& record) {
  return record.propagator->boundary[record.source.decayDirection];
}

LinksOfPair linksOfPair(const AnyGaugeField& u, const QuarkRecord& first,
                        const QuarkRecord& second) {
  const FermionBoundary& one = first.propagator->phases;
  const FermionBoundary& other = second.propagator->phases;
  if (one == other) return withBoundary(u, one);
  return {withBoundary(u, one), withBoundary(u, other)};
}

void checkPartners(const XmlElement& element, const QuarkObject& first, const QuarkObject& second,
                   bool sameBoundary, Warnings& warnings) {
  const auto requireSame = [&](std::string_view what, int inFirst, int inSecond) {
    if (inFirst == inSecond) return;
    element.fail(fmt::format(R"(expected quarks with the same {}, found {} in "{}" and {} in "{}")",
                             what, inFirst, first.id, inSecond, second.id));
  };
  const SourceHeader& one = first.record.source;
  const SourceHeader& other = second.record.source;
  requireSame("j_decay", one.decayDirection, other.decayDirection);
  requireSame("source time", one.time(), other.time());
  if (sameBoundary) {
    requireSame("time boundary", timeBoundary(first.record), timeBoundary(second.record));
  }
  if (one.site != other.site) {
    warnings.add(element, "the sources are on different sites, which breaks gauge invariance");
  }
  if (second.record.sequential && twistedMassOf(first.record) * twistedMassOf(second.record) > 0) {
    warnings.add(element,
                 fmt::format(R"("{}" runs backwards, which turns its twisted mass round, so the )"
                             R"(current changes the flavour of "{}"; to keep it, solve for "{}" )"
                             "with the opposite sign",
                             second.id, first.id, second.id));
  }
}

SinkPair readSinkPair(const XmlElement& element, Job& job) {
  return {job.objects.quark(element.child("first_id"), ObjectKind::SinkPropagator),
          job.objects.quark(element.child("second_id"), ObjectKind::SinkPropagator)};
}

std::vector<XmlElement> readSome(const XmlElement& list, std::string_view what,
                                 Warnings& warnings) {
  std::vector<XmlElement> members = listMembers(list, warnings);
  if (members.empty()) list.fail(fmt::format("expected an <elem> with {}, found none", what));
  return members;
}

MomentumParams readMomenta(const XmlElement& param) {
  return {.maxSquared = param.child("mom2_max").inRange(0, kMaxMomentumSquared),
          .averageEquivalent = param.get<bool>("avg_equiv_mom")};
}

MomentumProjector projectorFrom(const SourceHeader& source, MomentumParams params) {
  params.decayDirection = source.decayDirection;
  params.origin = source.site;
  return MomentumProjector(params);
}

void reserveContractions(Job& job, const MomentumParams& params, int propagators) {
  constexpr std::int64_t kSiteFunctions = 36;
  const auto complexFields = kSiteFunctions + std::ssize(listMomenta(params));
  job.objects.reserveWork(propagators * kPropagatorBytes + complexFields * sizeof(Complex));
}

void writeOpening(XmlWriter& xml, const GaugeObject& gauge, int outputVersion,
                  const std::function<void()>& input) {
  writeProgramInfo(xml);
  xml.push("Input");
  input();
  xml.pop();
  writeConfigInfo(xml, gauge.record);
  writeOutputVersion(xml, outputVersion);
  writeObservables(xml, gauge.observables);
}

void writeOpening(XmlWriter& xml, const GaugeObject& gauge, int outputVersion,
                  const XmlElement& measurement) {
  writeOpening(xml, gauge, outputVersion, [&] {
    xml.embed(measurement.child("Param"));
    xml.embed(measurement.child("NamedObject"));
    xml.write("xml_file", measurement.getOr<std::string>("xml_file", ""));
  });
}

void writeCheckedQuark(XmlWriter& xml, const std::string& prefix, const QuarkObject& quark) {
  xml.push(prefix + "XML");
  writeInGroup(xml, quark.record.fileRoot(), "id", quark.id);
  xml.pop();
  writeRecordIn(xml, prefix + "RecordXML", quark.record);
  xml.write(prefix + "Check", sliceNorms(quark.field.value(), Nd - 1));
}

std::complex<float> inSinglePrecision(std::complex<double> value) {
  const double larger = std::max(std::abs(value.real()), std::abs(value.imag()));
  if (larger <= std::numeric_limits<float>::max()) return std::complex<float>(value);
  throw Error(fmt::format(
      "the three-point function {} does not fit the file's single precision; scale the source or "
      "the smearing down",
      larger));
}

void writePairHeaders(XmlWriter& xml, const std::vector<SinkPair>& pairs, bool asList) {
  xml.write("Mass_1", pairs[0].first->record.propagator->mass);
  xml.write("Mass_2", pairs[0].second->record.propagator->mass);
  xml.write("t0", pairs[0].first->record.source.statedTime);
  const auto writeGroup = [&](std::string_view name, const auto& writeQuark) {
    xml.push(name);
    for (const SinkPair& pair : pairs) {
      if (asList) xml.push("elem");
      writeQuark(*pair.first, 1);
      writeQuark(*pair.second, 2);
      if (asList) xml.pop();
    }
    xml.pop();
  };
  writeGroup("Forward_prop_headers", [&](const QuarkObject& quark, int number) {
    quark.record.write(xml, number == 1 ? "First_forward_prop" : "Second_forward_prop");
  });
  writeGroup("Forward_prop_correlator", [&](const QuarkObject& quark, int number) {
    xml.write(fmt::format("forward_prop_corr_{}", number), quark.correlator);
  });
  writeGroup("SourceSinkType", [&](const QuarkObject& quark, int number) {
    xml.write(fmt::format("source_type_{}", number), quark.record.source.type);
    xml.write(fmt::format("source_disp_type_{}", number), quark.record.source.displacement);
    xml.write(fmt::format("sink_type_{}", number), quark.record.sink->type);
    xml.write(fmt::format("sink_disp_type_{}", number), quark.record.sink->displacement);
  });
}

void writeNumbered(XmlWriter& xml, std::string_view group, std::string_view index,
                   std::size_t count, const std::function<void(std::size_t)>& write) {
  xml.push(group);
  for (std::size_t i = 0; i < count; ++i) {
    xml.push("elem");
    xml.write(index, i);
    write(i);
    xml.pop();
  }
  xml.pop();
}

void writeByMomentum(XmlWriter& xml, std::string_view name, const Correlator& correlator,
                     const MomentumProjector& projector) {
  writeNumbered(xml, "momenta", "sink_mom_num", correlator.size(), [&](std::size_t p) {
    xml.write("sink_mom", projector.momenta()[p]);
    xml.write(name, correlator[p]);
  });
}

}  // namespace latjit::detail::chroma
