#include <fmt/format.h>
#include <latjit/gauge/group.h>

#include <numbers>

namespace latjit {

GaugeGroup::GaugeGroup(int colours) : colours_(colours) {
  if (colours >= 2 && colours <= kMostColours) return;
  throw Error(fmt::format("a gauge group has from 2 to {} colours, not {}", kMostColours, colours));
}

GaugeGroup GaugeGroup::of(const AnyExpr& x) {
  const SiteType type = typeOfNode(x.node());
  if (type.colour.matrix() && type.withColour({}) == siteTypeOf<LatticeComplex>)
    return GaugeGroup(type.colour.size);
  throw Error(fmt::format(
      "a {} was given where a gauge group's matrix is needed: give a complex colour matrix in "
      "double precision",
      nameOf(type)));
}

std::string GaugeGroup::name() const { return fmt::format("SU({})", colours_); }

SiteType GaugeGroup::fundamental(SiteType type) const {
  if (type.colour.size % Nc == 0) type.colour.size = type.colour.size / Nc * colours_;
  return type;
}

AnyField GaugeGroup::unitField(const Geometry& geometry) const {
  AnyField unit(linkType(), geometry);
  unit = 1;
  return unit;
}

AnyField GaugeGroup::momenta(const Geometry& geometry) const {
  AnyField noise(linkType(), geometry);
  gaussian(noise);
  return tracelessAntiHermitian(std::numbers::sqrt2 / 2 * noise);
}

std::vector<GaugeGroup::Subgroup> GaugeGroup::subgroups() const {
  std::vector<Subgroup> all;
  for (int gap = 1; gap < colours_; ++gap) {
    for (int row = 0; row + gap < colours_; ++row) all.push_back({row, row + gap});
  }
  return all;
}

void GaugeGroup::requireThreeColours(std::string_view what) const {
  if (colours_ == Nc) return;
  throw Error(
      fmt::format("{} is only for three colours, but the group is {}: leave it out, or use SU(3)",
                  what, name()));
}

}  // namespace latjit
