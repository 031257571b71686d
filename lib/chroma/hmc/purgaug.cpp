// The program `purgaug`.
#include <algorithm>

#include "hmc/chain.h"
#include "hmc/gauge_action_input.h"
#include "named_objects.h"

namespace latjit::detail::chroma {
namespace {

Updater readHeatBathUpdate(const XmlElement& root, const PerDirection& extents, Warnings&) {
  const XmlElement group = root.child("HBItr");
  if (std::ranges::any_of(extents, [](int extent) { return extent % 2 != 0; })) {
    group.child("nrow").fail("the heat bath takes even and odd sites in turn; give even extents");
  }
  HeatBathParams params = readHeatBathAction(group.child("GaugeAction"));
  params.overRelaxations = group.child("HBParams/nOver").atLeast(0);
  params.maxTrials = group.get<int>("HBParams/NmaxHB");
  return {[params](const UpdateContext& update) {
            heatBathUpdate(update.links, params);
            return std::string();
          },
          {.work = kGaugeBytes / 2},
          params.boundary};
}

}  // namespace
}  // namespace latjit::detail::chroma

void latjit::runPurgaug(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings) {
  using namespace detail::chroma;
  runChain({ChainStyle::Purgaug, "purgaug", "purgaug", "HBItr", "doHB", readHeatBathUpdate}, files,
           progress, warnings);
}
