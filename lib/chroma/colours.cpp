#include "colours.h"

#include <fmt/format.h>

#include <algorithm>

#include "values.h"

namespace latjit::detail::chroma {
namespace {

constexpr std::string_view kMeasurementsOfAnyGroup[]{
    "APPLY_FERM_STATE",
    "APPLY_GAUGE_STATE",
    "COULOMB_GAUGEFIX",
    "EIGBNDSMDAGM",
    "ERASE_NAMED_OBJECT",
    "ERASE_QUDA_MULTIGRID_SUBSPACE",
    "GAUSSIAN_INIT_NAMED_OBJECT",
    "HADRON_SPECTRUM",
    "LINK_SMEAR",
    "LIST_NAMED_OBJECT",
    "MAKE_SOURCE",
    "MAKE_SOURCE_FERM",
    "MAKE_SOURCE_STAG",
    "MESON_SPECTRUM",
    "MRES",
    "PLAQUETTE",
    "PLAQ_DENSITY",
    "POLYAKOV_LOOP",
    "PROPAGATOR",
    "PROPAGATOR_FERM",
    "PROPAGATOR_STAG",
    "QIO_READ_NAMED_OBJECT",
    "QIO_WRITE_ERASE_NAMED_OBJECT",
    "QIO_WRITE_NAMED_OBJECT",
    "QPROPADD",
    "QTOP_NAIVE",
    "SET_RNG",
    "SINK_SMEAR",
    "SINK_SMEAR_STAG",
    "WILSLP",
    "WILSON_FLOW",
};

}  // namespace

void checkColours(const XmlElement& nrow) {
  const auto stated = nrow.select("..")[0].optionalChild("Nc");
  const int colours = stated ? stated->inRange(2, GaugeGroup::kMostColours) : Nc;
  for (const XmlElement& other : nrow.select("//Nc[not(ancestor::*[starts-with(name(), 'no')])]")) {
    if (other.as<int>() == colours) continue;
    other.fail(
        fmt::format("the job has {} colours; state their number once, beside <nrow> on line {}",
                    colours, nrow.line()));
  }
}

GaugeGroup groupOf(const XmlElement& element) {
  const std::vector<XmlElement> stated = element.select("(/* | /*/*)[nrow]/Nc");
  return stated.empty() ? GaugeGroup() : GaugeGroup(stated[0].as<int>());
}

void requireThreeColours(const XmlElement& element, std::string_view what) {
  blaming(element, [&] { groupOf(element).requireThreeColours(what); });
}

void checkColoursOfMeasurement(const XmlElement& name) {
  const auto word = name.as<std::string>();
  if (std::ranges::count(kMeasurementsOfAnyGroup, word) == 0) requireThreeColours(name, word);
}

}  // namespace latjit::detail::chroma
