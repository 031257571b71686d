#include "ensemble/source_places.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace latjit::detail::chroma {
namespace {

constexpr const char* kSourceGroups =
    "Param/InlineMeasurements/elem[starts-with(normalize-space(Name), 'MAKE_SOURCE')]/Param/Source";
constexpr const char* kSinkGroups =
    "Param/InlineMeasurements/elem[normalize-space(Name) = 'SEQSOURCE']/Param//*[self::t_sink]/..";
/// The places in space are chosen from a grid of so many along each direction.
constexpr int kCandidates = 8;

void requireMovable(const XmlElement& root) {
  if (root.select(kSourceGroups).empty() &&
      root.select("//*[not(*)][contains(., '{source}')]").empty())
    root.fail(
        "--sources moves the sources of MAKE_SOURCE, but this input has none; remove the flag");
  if (root.select(kSinkGroups).empty()) return;
  for (const XmlElement& name :
       root.select("Param/InlineMeasurements/elem[contains(Name, '_READ_')]"
                   "[contains(NamedObject/object_type, "
                   "'Propagator')]/File/file_name[not(contains(., '{source}'))]")) {
    name.fail(
        "--sources would move the <t_sink> of SEQSOURCE, but not this propagator's source; make "
        "the propagator in this job, or remove the flag");
  }
}

PerDirection roomIn(const XmlElement& root, PerDirection room) {
  for (const XmlElement& group : root.select("//*[(Name | FermBC)[contains(., 'SCHROEDINGER_') or "
                                             "contains(., 'OPEN_')][contains(., 'BC')]]")) {
    room[group.has("decay_dir") ? readDirection(group.child("decay_dir")) : room.size() - 1] = 1;
  }
  for (const XmlElement& boundary : root.select("//boundary[not(*/*)]")) {
    const std::vector<int> factors = boundary.list<int>();
    for (std::size_t mu = 0; mu < std::min(factors.size(), room.size()); ++mu) {
      if (factors[mu] == 0) room[mu] = 1;
    }
  }
  return room;
}

int squaredDistance(const PerDirection& a, const PerDirection& b, const PerDirection& room) {
  int total = 0;
  for (std::size_t mu = 0; mu < room.size(); ++mu) {
    const int steps = std::abs(a[mu] - b[mu]);
    const int shorter = std::min(steps, room[mu] - steps);
    total += shorter * shorter;
  }
  return total;
}

/// On the slice of `start`. It is one of `earlier` only if the slice has no other.
PerDirection farthestFrom(const std::vector<PerDirection>& earlier, const PerDirection& start,
                          int time, const PerDirection& room) {
  PerDirection best = start;
  int farthest = -1;
  for (int number = 0; number < kCandidates * kCandidates * kCandidates; ++number) {
    PerDirection place = start;
    for (int mu = 0, rest = number; mu < std::ssize(room); ++mu) {
      if (mu == time) continue;
      place[mu] = rest % kCandidates * room[mu] / kCandidates;
      rest /= kCandidates;
    }
    int nearest = std::numeric_limits<int>::max();
    for (auto other = earlier.rbegin(); other != earlier.rend() && nearest > farthest; ++other)
      nearest = std::min(nearest, squaredDistance(place, *other, room));
    if (nearest <= farthest) continue;
    farthest = nearest;
    best = place;
  }
  return best;
}

}  // namespace

SourcePlaces::SourcePlaces(const XmlElement& root, const PerDirection& extents, int count)
    : extents_(extents), room_(roomIn(root, extents)) {
  if (count < 1 || count > kMostSources)
    throw Error(fmt::format("--sources takes a number from 1 to {}, not {}", kMostSources, count));
  requireMovable(root);
  const std::vector<XmlElement> sources = root.select(kSourceGroups);
  const int time = sources.empty() ? 3 : readDirection(sources[0].child("j_decay"));
  for (int source = 0; source < count; ++source) {
    PerDirection start{};
    start[time] = source * room_[time] / count;
    const PerDirection place = farthestFrom(offsets_, start, time, room_);
    if (std::ranges::count(offsets_, place) != 0)
      throw Error(fmt::format("this lattice has no {} places for --sources; ask for fewer", count));
    offsets_.push_back(place);
  }
}

void SourcePlaces::move(const XmlElement& root, int source, std::uint64_t seed) const {
  PerDirection offset = offsets_.at(source);
  for (std::size_t mu = 0; mu < offset.size(); seed /= room_[mu++])
    offset[mu] = static_cast<int>((offset[mu] + seed % room_[mu]) % room_[mu]);
  // What is off the lattice stays there: it means all slices, or is refused later.
  const auto moved = [&](int coordinate, int mu) {
    const bool isOn = coordinate >= 0 && coordinate < extents_[mu];
    return isOn ? (coordinate + offset[mu]) % extents_[mu] : coordinate;
  };
  const auto moveAlong = [&](const XmlElement& group, const char* name, const char* direction) {
    const auto element = group.optionalChild(name);
    const int mu = group.has(direction) ? readDirection(group.child(direction)) : 3;
    if (element) element->setText(std::to_string(moved(element->as<int>(), mu)));
  };
  for (const XmlElement& group : root.select(kSourceGroups)) {
    if (const auto site = group.optionalChild("t_srce")) {
      std::vector<int> place = site->list<int>(offset.size());
      for (int mu = 0; mu < std::ssize(place); ++mu) place[mu] = moved(place[mu], mu);
      site->setText(fmt::to_string(fmt::join(place, " ")));
    }
    moveAlong(group, "t_source", "j_decay");
    for (const XmlElement& fixed : group.select("FixedDirs/elem")) moveAlong(fixed, "coord", "dir");
  }
  for (const XmlElement& group : root.select(kSinkGroups)) moveAlong(group, "t_sink", "j_decay");
}

}  // namespace latjit::detail::chroma
