// MAKE_SOURCE: a point source.
#include <fmt/format.h>
#include <latjit/measure/source.h>

#include "common_groups.h"
#include "measurements.h"

namespace latjit::detail::chroma {

Action readMakeSource(const XmlElement& input, Job& job) {
  input.child("Param/Source/SourceType").choiceIndex({"POINT_SOURCE"});
  const SourceHeader header = readSourceHeader(input.child("Param"), job.extents);
  readVersion(header.group, 1, 2);
  if (header.displacement != "NONE") header.group.fail("displacements are not supported");
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto source = job.objects.declare(ids.child("source_id"), {gauge->record, header});

  return [=](XmlWriter& xml) {
    source->fill(pointSource(header.site));
    writeProgramInfo(xml);
    writeRandomState(xml);
    writeInput(xml, header, ids);
    writeConfigInfo(xml, gauge->record);
    writeObservables(xml, gauge->observables);
    writeInGroup(xml, "Source_correlator", "source_corr", source->correlator);
    return fmt::format("{} at {}", source->id, fmt::join(header.site, " "));
  };
}

}  // namespace latjit::detail::chroma
