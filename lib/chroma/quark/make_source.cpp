// MAKE_SOURCE: a point source.
#include <fmt/format.h>
#include <latjit/measure/source.h>

#include "common_groups.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

SourceHeader readSource(const XmlElement& group, const PerDirection& extents) {
  const XmlElement type = group.child("SourceType");
  type.choiceIndex({"POINT_SOURCE"});
  readVersion(group, 1, 2);
  const PerDirection last{extents[0] - 1, extents[1] - 1, extents[2] - 1, extents[3] - 1};
  return {.group = group,
          .type = type.as<std::string>(),
          .displacement = readDisplacement(group),
          .decayDirection = readDirection(group.child("j_decay")),
          .site = readFour(group.child("t_srce"), 0, last)};
}

}  // namespace

Action readMakeSource(const XmlElement& input, Job& job) {
  readVersion(input.child("Param"), 6, 6);
  const SourceHeader header = readSource(input.child("Param/Source"), job.extents);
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
