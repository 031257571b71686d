#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/qdp/map.h>
#include <latjit/ranks.h>

#include <cstring>

namespace QDP {

using latjit::Error;
using latjit::Geometry;
namespace Ranks = latjit::Ranks;

/// By rank: the places in this rank's box that it sends there, and those that it fills from there.
struct Map::Routes {
  Geometry geometry;
  std::vector<std::vector<int>> sent;
  std::vector<std::vector<int>> filled;
};

namespace {

/// In the box of the rank that holds it, x fastest.
int placeInBox(const Geometry& geometry, const std::vector<int>& site) {
  int place = 0;
  for (int mu = geometry.dimensions() - 1; mu >= 0; --mu) {
    place = place * geometry.localExtents()[mu] + site[mu] % geometry.localExtents()[mu];
  }
  return place;
}

class OneDirection : public MapFunc {
 public:
  OneDirection(const ArrayMapFunc& function, int direction)
      : function_(function), direction_(direction) {}
  multi1d<int> operator()(const multi1d<int>& site, int sign) const override {
    return function_(site, sign, direction_);
  }

 private:
  const ArrayMapFunc& function_;
  int direction_;
};

template <class Maps>
void makeEach(Maps& maps, const ArrayMapFunc& function) {
  maps.resize(function.numArray());
  for (int mu = 0; mu < maps.size(); ++mu) maps[mu].make(OneDirection(function, mu));
}

}  // namespace

void Map::make(const MapFunc& function, int sign) {
  Routes routes{latjit::defaultGeometry(), {}, std::vector<std::vector<int>>(Ranks::count())};
  const Geometry& geometry = routes.geometry;
  std::vector<std::string> wanted(Ranks::count());
  Ranks::together([&] {
    std::vector<int> site = geometry.localOrigin();
    do {
      const std::vector<int> source = function(site, sign).toVector();
      const int owner = geometry.ownerOf(source);
      const int place = placeInBox(geometry, source);
      wanted[owner].append(reinterpret_cast<const char*>(&place), sizeof place);
      routes.filled[owner].push_back(placeInBox(geometry, site));
    } while (geometry.nextLocalSite(site));
  });
  for (const std::string& asked : Ranks::exchange(wanted)) {
    std::vector<int>& places = routes.sent.emplace_back(asked.size() / sizeof(int));
    asked.copy(reinterpret_cast<char*>(places.data()), asked.size());
  }
  routes_ = std::make_shared<const Routes>(std::move(routes));
}

latjit::detail::Ref Map::apply(const latjit::detail::Ref& field,
                               latjit::detail::SiteType type) const {
  if (!routes_) throw Error("a Map was used before Map::make gave it a rule");
  const Geometry& geometry = routes_->geometry;
  if (geometryOf(field) != geometry) {
    throw Error("a Map was applied to a field of another geometry: make it after Layout::create");
  }
  const std::size_t siteBytes = hostBytes(type);
  const std::size_t words = geometry.localVolume() * type.words();
  std::vector<char> box(geometry.localVolume() * siteBytes);
  exportSites(field, box.data(), type.word, words);

  std::vector<std::string> messages;
  for (const std::vector<int>& places : routes_->sent) {
    std::string& message = messages.emplace_back();
    message.reserve(places.size() * siteBytes);
    for (const int place : places) message.append(&box[place * siteBytes], siteBytes);
  }
  messages = Ranks::exchange(messages);
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    const char* next = messages[rank].data();
    for (const int place : routes_->filled[rank]) {
      std::memcpy(&box[place * siteBytes], next, siteBytes);
      next += siteBytes;
    }
  }

  latjit::detail::Ref result = newField(type, geometry);
  importSites(result, box.data(), type.word, words);
  return result;
}

void BiDirectionalMap::make(const MapFunc& function) {
  forward_.make(function, FORWARD);
  backward_.make(function, BACKWARD);
}

const Map& BiDirectionalMap::withSign(int sign) const {
  if (sign == FORWARD || sign == BACKWARD) return sign == FORWARD ? forward_ : backward_;
  throw Error(fmt::format("a map was given the sign {}: give FORWARD or BACKWARD", sign));
}

void ArrayMap::make(const ArrayMapFunc& function) { makeEach(maps_, function); }
void ArrayBiDirectionalMap::make(const ArrayMapFunc& function) { makeEach(maps_, function); }

}  // namespace QDP
