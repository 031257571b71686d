// PLAQUETTE: the plaquettes and the link trace of a periodic gauge field.
#include <fmt/format.h>

#include "common_groups.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

void requirePeriodicLinks(const XmlElement& state) {
  if (state.child("Name").choice<bool>(
          {{"SIMPLE_GAUGE_STATE", true}, {"PERIODIC_GAUGE_STATE", false}})) {
    state.child("GaugeBC/Name").choiceIndex({"PERIODIC_GAUGEBC"});
  }
}

}  // namespace

Action readPlaquette(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param");
  readVersion(param, 2, 2);
  if (const auto state = param.optionalChild("GaugeState")) requirePeriodicLinks(*state);
  const auto gauge = job.objects.gauge(input.child("NamedObject/gauge_id"));

  return [=](XmlWriter& xml) {
    writePlaquettes(xml, gauge->observables);
    return fmt::format("{:.13f}", gauge->observables.plaquettes.mean);
  };
}

}  // namespace latjit::detail::chroma
