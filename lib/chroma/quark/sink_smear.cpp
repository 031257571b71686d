// SINK_SMEAR and SINK_SMEAR_STAG: point, shell and wall sinks. A plain point sink shares the
// propagator's memory.
#include "common_groups.h"
#include "measurements.h"
#include "shapes.h"

namespace latjit::detail::chroma {

Action readSinkSmear(bool staggered, const XmlElement& input, Job& job) {
  const SinkHeader header = readSinkHeader(input.child("Param"));
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto propagator = job.objects.quark(
      ids.child("prop_id"), staggered ? ObjectKind::StaggeredPropagator : ObjectKind::Propagator);
  const auto makeSink = readSink(header, propagator->record.source.fieldType(), job);
  QuarkRecord record = propagator->record;
  record.sink = header;
  const auto smeared = job.objects.declare(ids.child("smeared_prop_id"), record);

  return [=](XmlWriter& xml) {
    smeared->fill(makeSink(gauge->links)(*propagator->field));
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
