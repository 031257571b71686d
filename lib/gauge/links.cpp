#include <fmt/format.h>
#include <latjit/gauge/links.h>

#include <algorithm>

namespace latjit {

AnyGaugeField::AnyGaugeField(const GaugeGroup& group, int directions, const Geometry& geometry) {
  for (int mu = 0; mu < directions; ++mu) links_.emplace_back(group.linkType(), geometry);
}

AnyGaugeField::AnyGaugeField(std::vector<AnyField> links) : links_(std::move(links)) {
  for (const AnyField& link : links_) {
    if (GaugeGroup::of(link) == group()) continue;
    throw Error(fmt::format("a gauge field was given links of both {} and {}: give it one group",
                            group().name(), GaugeGroup::of(link).name()));
  }
}

AnyGaugeField& AnyGaugeField::operator=(AnyGaugeField other) {
  const auto isReferredTo = [](const AnyField& link) { return hasOtherOwners(link.node()); };
  if (size() == other.size() && std::ranges::any_of(links_, isReferredTo) &&
      group() == other.group()) {
    std::ranges::copy(other.links_, links_.begin());
  } else {
    links_.swap(other.links_);
  }
  return *this;
}

GaugeGroup AnyGaugeField::group() const {
  if (links_.empty()) throw Error("a gauge field has no links: give it one for each direction");
  return GaugeGroup::of(links_[0]);
}

AnyGaugeField AnyGaugeField::zeros() const {
  AnyGaugeField result;
  for (const AnyField& link : links_) result.links_.emplace_back(link.type(), link.geometry());
  return result;
}

int AnyGaugeField::checked(int mu) const {
  detail::checkIndex("direction", mu, size());
  return mu;
}

void AnyGaugeField::requireColours(int colours) const {
  if (links_.empty() || group().colours() == colours) return;
  throw Error(fmt::format(
      "links of {} were given to code that is only for {} colours, such as a function that takes "
      "a {}: let it take an AnyGaugeField",
      group().name(), colours,
      colours == Nc ? "GaugeField" : fmt::format("GaugeFieldN<{}>", colours)));
}

Geometry geometryOf(const AnyGaugeField& u) {
  if (u.size() != Nd) {
    throw Error(fmt::format("a gauge field has links in {} directions, not {}", Nd, u.size()));
  }
  Geometry geometry = u[0].geometry();
  const auto isThere = [&](const AnyField& link) { return link.geometry() == geometry; };
  if (geometry.dimensions() != Nd || !std::ranges::all_of(u, isThere)) {
    throw Error("the links of a gauge field must all be on one four-dimensional geometry");
  }
  return geometry;
}

}  // namespace latjit
