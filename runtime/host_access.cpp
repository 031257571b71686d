// Copies between fields and host arrays in rank order.
#include <fmt/format.h>
#include <latjit/detail/graph.h>
#include <latjit/error.h>

#include <cstring>

#include "runtime/field_memory.h"
#include "runtime/lattice.h"
#include "runtime/recorder.h"

namespace latjit::detail {
namespace {

constexpr std::int64_t kParallelWords = 1 << 16;

template <class Use>
void withWordType(Word word, const Use& use) {
  switch (word) {
    case Word::Bool: return use(bool{});
    case Word::I32: return use(std::int32_t{});
    case Word::I64: return use(std::int64_t{});
    case Word::F32: return use(float{});
    case Word::F64: return use(double{});
  }
}

/// A host copy of a range of a field's memory.
class Mirror {
 public:
  Mirror(FieldTerm& field, std::size_t start, std::size_t bytes)
      : field_(field), lattice_(*field.lattice), start_(start), bytes_(bytes) {}

  void download() {
    lattice_.device().copy(data(), onDevice(Use::Read), bytes_);
    lattice_.device().synchronize();
  }

  void upload() {
    const bool whole = bytes_ == storedBytes(field_);
    makeWritable(field_, !whole);
    lattice_.device().copy(onDevice(whole ? Use::Overwrite : Use::Modify), data(), bytes_);
    lattice_.device().synchronize();
  }

  /// Copies the sites of ranks `first` and on, in one direction, if the field stores them.
  template <bool kToField, class Host>
  void exchange(Host* host, std::int64_t first, std::int64_t count) {
    withWordType(field_.type.word, [&]<class W>(W /*word*/) {
      using Stored = std::conditional_t<std::is_same_v<W, bool>, std::int32_t, W>;
      const std::vector<SiteMap::WordPlace> words = lattice_.map.wordPlaces(field_.type);
      char* const memory = data();
#pragma omp parallel for if (count * std::ssize(words) > kParallelWords)
      for (std::int64_t i = 0; i < count; ++i) {
        const SiteMap::Place site = lattice_.map.locate(field_.type, siteOfRank(first + i));
        if ((storedParities(field_) >> site.parity & 1) == 0) continue;
        char* const block = memory + (blockOffset(field_, site) - start_);
        Host* value = host + i * words.size();
        for (const SiteMap::WordPlace& word : words) {
          auto& stored =
              *reinterpret_cast<Stored*>(block + word.offset + site.lane * word.laneBytes);
          if constexpr (kToField) {
            stored = static_cast<W>(*value++);
          } else {
            *value++ = static_cast<Host>(stored);
          }
        }
      }
    });
  }

  static std::size_t blockOffset(const FieldTerm& field, const SiteMap::Place& site) {
    const bool second = site.parity == 1 && field.held == kBothParities;
    return site.block + (second ? field.lattice->map.parityBytes(field.type) : 0);
  }

 private:
  char* data() {
    memory_.resize((bytes_ + 7) / 8);
    return reinterpret_cast<char*>(memory_.data());
  }

  char* onDevice(Use use) {
    lattice_.pool().begin(storedBytes(field_));
    residentBase(field_, use);
    return lattice_.pool().use(*field_.buffer, use) + start_;
  }

  Extents siteOfRank(std::int64_t rank) const {
    Extents site{};
    auto rest = static_cast<int>(rank);
    for (std::size_t mu = 0; mu < lattice_.extents.size(); ++mu) {
      site[mu] = rest % lattice_.extents[mu];
      rest /= lattice_.extents[mu];
    }
    return site;
  }

  FieldTerm& field_;
  Lattice& lattice_;
  std::size_t start_;
  std::size_t bytes_;
  std::vector<std::int64_t> memory_;
};

FieldTerm& settledField(const Ref& field) {
  flush();
  geometryOf(field);
  return asField(field);
}

Mirror wholeMirror(FieldTerm& field, std::size_t wordCount) {
  const auto needed = static_cast<std::size_t>(field.lattice->volume) * field.type.words();
  if (wordCount != needed) {
    throw Error(
        fmt::format("an array of {} words was given for a field of {} words on each site of "
                    "{}: it needs {}",
                    wordCount, field.type.words(), field.lattice->name(), needed));
  }
  return {field, 0, storedBytes(field)};
}

/// Calls `use` with the downloaded block that holds a site, and the site's rank.
template <class Use>
void withSite(const Ref& ref, const std::vector<int>& coordinates, const char* verb,
              const Use& use) {
  FieldTerm& field = settledField(ref);
  const std::vector<int>& extents = field.lattice->extents;
  bool inside = coordinates.size() == extents.size();
  Extents site{};
  std::int64_t rank = 0;
  for (auto mu = std::ssize(extents) - 1; inside && mu >= 0; --mu) {
    site[mu] = coordinates[mu];
    inside = site[mu] >= 0 && site[mu] < extents[mu];
    rank = rank * extents[mu] + site[mu];
  }
  if (!inside) {
    throw Error(
        fmt::format("the site ({}) is not on the {} lattice: give one coordinate for each "
                    "direction, counting from 0",
                    fmt::join(coordinates, ", "), field.lattice->name()));
  }
  const SiteMap::Place place = field.lattice->map.locate(field.type, site);
  requireParities(field, 1 << place.parity, verb);
  Mirror mirror(field, Mirror::blockOffset(field, place),
                field.lattice->map.blockBytes(field.type));
  mirror.download();
  withWordType(field.type.word, [&](auto word) { use(mirror, rank, word); });
}

}  // namespace

void importSites(const Ref& field, const void* words, Word hostWord, std::size_t wordCount) {
  FieldTerm& target = settledField(field);
  Mirror mirror = wholeMirror(target, wordCount);
  withWordType(hostWord, [&]<class W>(W /*word*/) {
    mirror.exchange<true>(static_cast<const W*>(words), 0, target.lattice->volume);
  });
  mirror.upload();
}

void exportSites(const Ref& field, void* words, Word hostWord, std::size_t wordCount) {
  FieldTerm& source = settledField(field);
  Mirror mirror = wholeMirror(source, wordCount);
  mirror.download();
  withWordType(hostWord, [&]<class W>(W /*word*/) {
    std::fill_n(static_cast<W*>(words), storedParities(source) == kBothParities ? 0 : wordCount, 0);
    mirror.exchange<false>(static_cast<W*>(words), 0, source.lattice->volume);
  });
}

void readSite(const Ref& field, const std::vector<int>& site, void* words) {
  withSite(field, site, "read", [&]<class W>(Mirror& mirror, std::int64_t rank, W /*word*/) {
    mirror.exchange<false>(static_cast<W*>(words), rank, 1);
  });
}

void writeSite(const Ref& field, const std::vector<int>& site, const void* words) {
  withSite(field, site, "written", [&]<class W>(Mirror& mirror, std::int64_t rank, W /*word*/) {
    mirror.exchange<true>(static_cast<const W*>(words), rank, 1);
    mirror.upload();
  });
}

}  // namespace latjit::detail
