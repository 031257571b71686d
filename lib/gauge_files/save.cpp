#include <fmt/core.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge_files/save.h>

#include <cmath>

#include "open_links.h"

namespace latjit {
namespace {

void requireSpecialUnitary(const std::string& path, const AnyGaugeField& links) {
  for (const AnyField& link : links) {
    const double distance = std::sqrt(toDouble(globalMax(
        localNorm2(adj(link) * link - 1) + localNorm2(colorContract(link, link, link) / 6 - 1))));
    if (distance < 1e-4) continue;
    throw Error(
        fmt::format("{}: two rows can only store SU(3) links, and one is {:.2g} away; reunitarise "
                    "them, or store three rows (in QDP++, set mat_size to 18)",
                    path, distance));
  }
}

/// For the forms that state an open boundary or would lose it. The others keep it by their zeros.
std::optional<int> openDirectionFor(const std::string& path, const AnyGaugeField& links,
                                    const GaugeForm& form) {
  if (form.format != GaugeFormat::Nersc && !form.window) return {};
  for (int mu = 0; mu < Nd; ++mu) {
    if (!detail::isOpenAlong(links, mu)) continue;
    if (form.rows == 3 && !form.window) return mu;
    throw Error(fmt::format("{}: the field has {}, which a file of {} would lose; store all of it",
                            path, nameOf(openBoundary(1, mu)),
                            form.window ? "some slices" : "two rows"));
  }
  return {};
}

GaugeMeans meansForHeader(const std::string& path, const AnyGaugeField& links, GaugeFormat format) {
  if (format != GaugeFormat::Nersc && format != GaugeFormat::OpenQcd) return {};
  const GaugeMeans means{plaquettes(links).mean, linkTrace(links)};
  if (std::isfinite(means.plaquette + means.linkTrace)) return means;
  throw Error(path + ": the links to be written are not finite; check what they were made of");
}

}  // namespace

GaugeHeader saveGaugeField(const std::string& path, const AnyGaugeField& links,
                           const GaugeForm& form) {
  std::array<std::vector<double>, Nd> box;
  if (links.size() != Nd) {
    throw Error(path + ": the gauge field has " + std::to_string(links.size()) +
                " directions; give 4");
  }
  const Geometry geometry = links[0].geometry();
  for (int mu = 0; mu < Nd; ++mu) {
    if (links[mu].geometry() != geometry) {
      throw Error(path + ": the directions of the gauge field differ in geometry; give them one");
    }
    box[mu].resize(geometry.localVolume() * links[mu].type().words());
    exportSites(links[mu].node(), box[mu].data(), detail::Word::F64, box[mu].size());
  }
  const int colours = links.group().colours();
  GaugeMeans means = meansForHeader(path, links, form.format);
  means.openDirection = openDirectionFor(path, links, form);
  if (form.rows == 2 && colours == Nc) requireSpecialUnitary(path, links);
  return writeGaugeBox(path, geometry, box, form, means, colours);
}

void saveGaugeField(const std::string& path, const AnyGaugeField& links, int precision) {
  saveGaugeField(path, links, GaugeForm{.precision = precision});
}

}  // namespace latjit
