// SINK_SMEAR: a point sink, which adds to the propagator's record and shares its field.
#include "common_groups.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

SinkHeader readSink(const XmlElement& group) {
  const XmlElement type = group.child("SinkType");
  type.choiceIndex({"POINT_SINK"});
  readVersion(group, 1, 2);
  return {.group = group,
          .type = type.as<std::string>(),
          .displacement = readDisplacement(group),
          .decayDirection = readDirection(group.child("j_decay"))};
}

}  // namespace

Action readSinkSmear(const XmlElement& input, Job& job) {
  readVersion(input.child("Param"), 5, 5);
  const SinkHeader header = readSink(input.child("Param/Sink"));
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto propagator = job.objects.quark(ids.child("prop_id"), ObjectKind::Propagator);
  QuarkRecord record = propagator->record;
  record.sink = header;
  const auto smeared = job.objects.declare(ids.child("smeared_prop_id"), record);

  return [=](XmlWriter& xml) {
    smeared->fill(*propagator->field);
    writeInput(xml, header, ids);
    writeConfigInfo(xml, gauge->record);
    writeObservables(xml, gauge->observables);
    writeOrigin(xml, *propagator);
    writeInGroup(xml, "Forward_prop_correlator", "forward_prop_corr", propagator->correlator);
    writeInGroup(xml, "SinkSmearedProp_correlator", "sink_smeared_prop_corr", smeared->correlator);
    return smeared->id;
  };
}

}  // namespace latjit::detail::chroma
