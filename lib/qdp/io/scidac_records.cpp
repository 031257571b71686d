#include "scidac_records.h"

#include <fmt/format.h>
#include <latjit/ranks.h>

#include <cstring>

#include "../../io/input_file.h"

namespace latjit::detail {
namespace {

template <class Use>
void withWord(Word word, const Use& use) {
  switch (word) {
    case Word::Bool: return use(bool{});
    case Word::F32: return use(float{});
    case Word::F64: return use(double{});
    default: return use(int{});
  }
}

}  // namespace

RecordShape shapeOf(const QDP::detail::RecordData& data, char precision) {
  if (!isFloat(data.type.word)) {
    precision = 'I';
  } else if (precision != 'F' && precision != 'D') {
    precision = data.type.word == Word::F32 ? 'F' : 'D';
  }
  RecordShape shape{data.values == nullptr, precision, 0, data.count};
  shape.memberBytes = data.type.words() * shape.wordBytes();
  return shape;
}

bool isGaugeField(const QDP::detail::RecordData& data) {
  return data.fields.size() == 4 && isFloat(data.type.word) &&
         data.type == SiteType{data.type.word, true, {}, {Rank::Matrix, 3}} &&
         geometryOf(data.fields[0]).dimensions() == 4;
}

Geometry geometryOf(const QDP::detail::RecordData& data, const std::string& path) {
  if (data.count == 0) failInFile(path, "the array for a record is empty; resize() it first");
  if (data.fields.empty()) return defaultGeometry();
  Geometry geometry = geometryOf(data.fields[0]);
  for (const Ref& field : data.fields) {
    if (geometryOf(field) == geometry) continue;
    failInFile(path, "the fields for a record have several geometries; give each its own record");
  }
  return geometry;
}

void convertWords(const void* from, Word fromWord, void* to, Word toWord, std::size_t count) {
  withWord(fromWord, [&]<class From>(From source) {
    withWord(toWord, [&]<class To>(To target) {
      for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(&source, static_cast<const From*>(from) + i, sizeof source);
        target = static_cast<To>(source);
        std::memcpy(static_cast<To*>(to) + i, &target, sizeof target);
      }
    });
  });
}

void addSites(GaugeChecksum& sums, std::uint64_t site, std::span<const std::byte> stored,
              std::size_t siteBytes) {
  if (stored.empty()) return;
  const GaugeChecksum share = scidacSums(stored, site, siteBytes);
  sums = {sums[0] ^ share[0], sums[1] ^ share[1]};
}

GaugeChecksum combineRanks(const GaugeChecksum& own, const Geometry& geometry) {
  if (geometry.localVolume() == geometry.volume()) return own;
  GaugeChecksum sums{};
  for (const std::string& bytes :
       Ranks::gather({reinterpret_cast<const char*>(&own), sizeof own})) {
    GaugeChecksum part;
    std::memcpy(&part, bytes.data(), sizeof part);
    sums = {sums[0] ^ part[0], sums[1] ^ part[1]};
  }
  return sums;
}

void checkLattice(const std::string& path, const std::vector<int>& stated,
                  const Geometry& geometry) {
  if (stated.empty() || stated == geometry.extents()) return;
  failInFile(path, fmt::format("the lattice differs: {} was asked for, but the file has {}; change "
                               "the lattice size or the file",
                               fmt::join(geometry.extents(), "x"), fmt::join(stated, "x")));
}

}  // namespace latjit::detail
