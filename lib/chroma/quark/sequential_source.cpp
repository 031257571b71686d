// SEQSOURCE, and SEQPROP_TEST, which checks the propagator that was solved from its result.
#include <fmt/format.h>

#include "common_groups.h"
#include "sequential_hadron.h"
#include "shapes.h"
#include "spectrum_groups.h"

namespace latjit::detail::chroma {
namespace {

std::vector<Quark> readQuarkList(const XmlElement& list, ObjectKind kind, Job& job) {
  std::vector<Quark> quarks;
  for (const XmlElement& id : readSome(list, "the id of a propagator", job.warnings)) {
    quarks.push_back(job.objects.quark(id, kind));
  }
  return quarks;
}

void requireCount(const XmlElement& list, const std::vector<Quark>& quarks, int wanted,
                  const SequentialHeader& header) {
  if (std::ssize(quarks) == wanted) return;
  list.fail(fmt::format("expected {} for {}, found {}", wanted == 1 ? "one id" : "two ids",
                        header.type.as<std::string>(), quarks.size()));
}

void writeForwardQuarks(XmlWriter& xml, const std::vector<Quark>& quarks) {
  xml.push("Forward_prop_infos");
  for (const Quark& quark : quarks) {
    xml.push("elem");
    writeRecordIn(xml, "Propagator_info", quark->record);
    xml.pop();
  }
  xml.pop();
  xml.push("Forward_prop_correlators");
  for (const Quark& quark : quarks) {
    writeInGroup(xml, "elem", "forward_prop_corr", quark->correlator);
  }
  xml.pop();
}

void writeLoopBack(XmlWriter& xml, const QuarkRecord& record, int gamma,
                   std::complex<double> atSource, std::complex<double> atSink) {
  const SequentialHeader& header = record.sequential->header;
  xml.push("LoopBackTest");
  xml.write("seq_src", header.type.as<std::string>());
  xml.write("gamma_insertion", gamma);
  xml.write("j_decay", record.source.decayDirection);
  xml.write("t_srce", record.source.site);
  xml.write("t_source", record.source.statedTime);
  xml.write("t_sink", header.sinkTime);
  xml.write("sink_mom", header.momentum);
  const std::array<std::pair<std::string, std::complex<double>>, 3> values{
      {{"source_value", atSource}, {"twopt_sink", atSink}, {"diff", atSource - atSink}}};
  for (const auto& [name, value] : values) xml.write(name, value);
  for (const auto& [name, value] : values) xml.write("norm2_" + name, std::norm(value));
  xml.pop();
}

}  // namespace

Action readSequentialSource(const XmlElement& input, Job& job) {
  const SequentialHeader header = readSequentialHeader(input.child("Param"), job.extents);
  if (input.has("Param/SeqSource")) readVersion(header.group, 1, 1);
  const SinkHeader sinkHeader = readSinkHeader(input.child("PropSink"));
  const auto makeSink = readSink(sinkHeader, siteTypeOf<LatticePropagator>, job);
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const XmlElement list = ids.child("prop_ids");
  const std::vector<Quark> quarks = readQuarkList(list, ObjectKind::Propagator, job);
  const SourceHeader& origin = quarks[0]->record.source;
  const SequentialHadron hadron(header, origin, job.warnings);
  requireCount(list, quarks, hadron.quarkCount(), header);
  checkPartners(list, *quarks.front(), *quarks.back(), true, job.warnings);

  QuarkRecord::Sequential sequential{header, sinkHeader, {}};
  for (const Quark& quark : quarks)
    sequential.forward.emplace_back(quark->record).sink = sinkHeader;
  const auto source =
      job.objects.declare(ids.child("seqsource_id"), {gauge->record, origin, {}, {}, sequential});
  job.objects.reserveWork(hadron.workFields() * kPropagatorBytes);

  return [=](XmlWriter& xml) {
    const SinkOperator sink = makeSink(gauge->links);
    const auto atSink = [&](const Quark& quark) {
      return sink(*quark->field).as<LatticePropagator>();
    };
    std::vector<LatticePropagator> smeared{atSink(quarks[0])};
    if (quarks.back() != quarks[0]) smeared.push_back(atSink(quarks.back()));
    source->fill(sink(hadron.source(gauge->links, smeared, timeBoundary(quarks[0]->record))));

    writeOpening(xml, *gauge, 1, [&] {
      header.write(xml, "Param");
      sinkHeader.write(xml, "PropSink");
      xml.embed(ids);
    });
    writeForwardQuarks(xml, quarks);
    writeInGroup(xml, "SeqSource_correlator", "seqsource_corr", source->correlator);
    return fmt::format("{}, {}", source->id, header.type.as<std::string>());
  };
}

Action readSequentialTest(const XmlElement& input, Job& job) {
  const XmlElement smearing = input.child("PropSourceSmear");
  readVersion(smearing, 6, 6);
  smearing.child("Source/SourceType").choiceIndex({"POINT_SOURCE", "SHELL_SOURCE"});
  readDirection(smearing.child("Source/j_decay"));
  const Shape shape = readSourceShape(smearing.child("Source"), siteTypeOf<LatticePropagator>, job);
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const Quark sequential =
      job.objects.quark(ids.child("seqprop_id"), ObjectKind::SequentialPropagator);
  const QuarkRecord& record = sequential->record;
  Warnings alreadyGiven;
  const SequentialHadron hadron(record.sequential->header, record.source, alreadyGiven);
  const XmlElement list = ids.child("sink_ids");
  const std::vector<Quark> quarks = readQuarkList(list, ObjectKind::SinkPropagator, job);
  if (quarks.size() != 1) requireCount(list, quarks, 2, record.sequential->header);
  for (const Quark& quark : quarks) checkPartners(list, *sequential, *quark, false, job.warnings);
  const int gamma = ids.child("gamma_insertion").inRange(0, 15);
  reserveContractions(job, {}, 2);

  return [=](XmlWriter& xml) {
    const std::complex<double> atSource =
        closeAtSource(shapeSource(shape.links(gauge->links), *sequential->dirac, shape.quark),
                      gamma, sequential->record.source.site);
    const std::complex<double> atSink =
        hadron.twoPoint(gauge->links, *quarks[0]->dirac, *quarks.back()->dirac, gamma);
    writeOpening(xml, *gauge, 1, [&] {
      xml.embed(smearing);
      xml.embed(ids);
    });
    writeForwardQuarks(xml, quarks);
    writeRecordIn(xml, "Seqprop_info", sequential->record);
    writeInGroup(xml, "Seqprop_correlator", "seqprop_corr", sequential->correlator);
    writeLoopBack(xml, sequential->record, gamma, atSource, atSink);
    return fmt::format("{}, difference {:.1e} in {:.1e}", sequential->id,
                       std::abs(atSource - atSink), std::abs(atSink));
  };
}

}  // namespace latjit::detail::chroma
