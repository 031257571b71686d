#include "runtime/memory/host_access.h"

#include <fmt/format.h>
#include <latjit/detail/graph.h>
#include <latjit/detail/site_order.h>
#include <latjit/detail/threads.h>
#include <latjit/error.h>
#include <latjit/ranks.h>

#include <cstring>
#include <numeric>
#include <span>

#include "codegen/ir/word_type.h"
#include "runtime/devices/pages.h"
#include "runtime/lattice/lattice.h"
#include "runtime/memory/reordering.h"
#include "runtime/memory/settled_fields.h"
#include "runtime/process/turn.h"
#include "runtime/profile/profile.h"
#include "runtime/ranks/grid.h"

namespace latjit::detail {
namespace {

constexpr std::int64_t kParallelWords = 1 << 16;
constexpr std::size_t kLargeCopyBytes = 1 << 20;

/// Within a rank's box.
Extents localSite(const Lattice& lattice, std::int64_t index) {
  Extents site{};
  auto rest = static_cast<int>(index);
  for (std::size_t mu = 0; mu < lattice.localExtents.size(); ++mu) {
    site[mu] = rest % lattice.localExtents[mu];
    rest /= lattice.localExtents[mu];
  }
  return site;
}

int parityInBox(const Lattice& lattice, std::int64_t index) {
  return lattice.parityOf(localSite(lattice, index)) ^ lattice.parityOf(lattice.origin);
}

/// Calls `use(place, index)` on all threads for each site of a rank's box. The sites which share a
/// CPU's vectors come one after another, so that each cache line is visited once.
template <class Use>
void forEachPlace(const Lattice& lattice, SiteType type, const Use& use) {
  const SiteOrder& order = lattice.map.order();
  const Frame& frame = lattice.map.frame();
  const auto indexOf = [&](const Extents& site) {
    std::int64_t index = 0;
    for (int mu = order.dimensions - 1; mu >= 0; --mu)
      index = index * lattice.localExtents[mu] + site[mu];
    return index;
  };
  std::vector<std::int64_t> origins(order.laneCount());
  for (int lane = 0; lane < std::ssize(origins); ++lane) {
    Extents origin{};
    for (int mu = 0; mu < order.dimensions; ++mu)
      origin[mu] = frame.extent[mu] * order.laneCoordinate(lane, mu);
    origins[lane] = indexOf(origin);
  }
  // A lane moves every site by the same distance.
  std::vector<SiteMap::Place> moves(origins.size());
  for (int lane = 0; lane < std::ssize(moves); ++lane)
    moves[lane] = lattice.map.place(type, 0, 0, lane, 0);
  const int sites = frame.paritySites << frame.bothParities;
  const bool large = lattice.localVolume * type.words() > kParallelWords;
  const int layers = lattice.layers();
  forEachInThreads(sites / frame.extent[0] * layers, large, [&](int number) {
    const int row = number / layers * frame.extent[0];
    const int layer = number % layers;
    Extents first{};
    for (int mu = 1; mu < order.dimensions; ++mu)
      first[mu] = row / frame.stride[mu] % frame.extent[mu];
    const std::int64_t start = indexOf(first) + layer * (lattice.localVolume / layers);
    const int sum = std::accumulate(first.begin(), first.end(), 0);
    for (int x = 0; x < frame.extent[0]; ++x) {
      const SiteMap::Place site =
          lattice.map.place(type, row + x, (sum + x) & frame.bothParities, 0, layer);
      for (std::size_t lane = 0; lane < moves.size(); ++lane) {
        use(SiteMap::Place{site.parity, site.block + moves[lane].block,
                           site.lane + moves[lane].lane},
            origins[lane] + start + x);
      }
    }
  });
}

/// Calls `use(local, whole)` with the indices of the first site of each row in a rank's box.
template <class Use>
void forEachRow(const Lattice& lattice, int rank, const Use& use) {
  const std::vector<int> box = gridCoordinates(lattice.grid, rank);
  for (std::int64_t local = 0; local < lattice.localVolume; local += lattice.localExtents[0]) {
    const Extents site = localSite(lattice, local);
    std::int64_t whole = 0;
    for (auto mu = std::ssize(box) - 1; mu >= 0; --mu) {
      whole = whole * lattice.extents[mu] + box[mu] * lattice.localExtents[mu] + site[mu];
    }
    use(local, whole);
  }
}

/// Into a block: those of all words of the `first` lane, then of the next, and so on.
std::vector<int> wordOffsets(const SiteMap& map, SiteType type, int first, std::size_t lanes) {
  const std::vector<SiteMap::WordPlace> words = map.wordPlaces(type);
  std::vector<int> offsets;
  offsets.reserve(lanes * words.size());
  for (int lane = first; std::cmp_less(lane - first, lanes); ++lane)
    for (const SiteMap::WordPlace& word : words)
      offsets.push_back(word.offset + lane * word.laneBytes);
  return offsets;
}

/// A range of a field's memory as the host sees it: a copy or, for all of a field that the CPU
/// stores without padding, the memory itself. It lasts for one operation of the pool.
class HostView {
 public:
  /// The block of one site, which is the only one that may be exchanged.
  HostView(FieldTerm& field, const SiteMap::Place& site)
      : field_(field),
        lattice_(*field.lattice),
        start_(blockOffset(field, site)),
        bytes_(lattice_.map.blockBytes(field.type)),
        firstLane_(site.lane),
        offsets_(wordOffsets(lattice_.map, field.type, site.lane, 1)) {}
  explicit HostView(FieldTerm& field)
      : field_(field),
        lattice_(*field.lattice),
        bytes_(storedBytes(field)),
        offsets_(wordOffsets(lattice_.map, field.type, 0,
                             lattice_.map.blockBytes(field.type) / field.type.bytes())),
        inPlace_(!lattice_.device().info().gpu && field.held == kBothParities &&
                 std::cmp_equal(bytes_, lattice_.localVolume * field.type.bytes())) {}
  HostView(const HostView&) = delete;
  ~HostView() {
    if (pages_ != nullptr) releasePages(pages_, bytes_);
  }

  void read() {
    counters().hostBytes += static_cast<double>(bytes_);
    if (inPlace_) {
      data_ = onDevice(Use::Read);
    } else {
      makeCopy();
      lattice_.device().copy(data_, onDevice(Use::Read), bytes_);
    }
    lattice_.device().synchronize();
  }

  /// `fill` exchanges every site that was not read.
  template <class Fill>
  void write(const Fill& fill) {
    counters().hostBytes += static_cast<double>(bytes_);
    if (!inPlace_) {
      makeCopy();
      fill();
    }
    beforeWriting(field_);
    const bool whole = bytes_ == storedBytes(field_);
    lattice_.pool().begin(storedBytes(field_));  // so that a refusal loses nothing
    makeWritable(field_, !whole);
    char* const target = onDevice(whole ? Use::Overwrite : Use::Modify);
    if (!inPlace_) lattice_.device().copy(target, data_, bytes_);
    lattice_.device().synchronize();
    if (!inPlace_) return;
    data_ = target;
    fill();
  }

  /// Copies this rank's sites from the `first` on, in one direction, if the field holds them. With
  /// `numbers`, those give the sites' places in the host's array.
  template <bool kToField, class Host>
  void exchange(Host* host, std::int64_t first, std::int64_t count, const int* numbers = nullptr) {
    withWordType(field_.type.word, [&]<class W>(W /*word*/) {
      using Stored = std::conditional_t<std::is_same_v<W, bool>, std::int32_t, W>;
      const std::size_t words = field_.type.words();
      const bool storesMore = storedParities(field_) != field_.held;
      const std::array<std::size_t, 2> halves{blockOffset(field_, {0, 0, 0}) - start_,
                                              blockOffset(field_, {1, 0, 0}) - start_};
      const auto copy = [&](const SiteMap::Place& site, std::int64_t i) {
        const int parity = storesMore ? parityInBox(lattice_, first + i) : site.parity;
        if ((field_.held >> parity & 1) == 0) return;
        char* const block = data_ + (halves[site.parity] + site.block);
        Host* value = host + (numbers != nullptr ? numbers[i] : i) * words;
        const auto offsets = std::span(offsets_).subspan((site.lane - firstLane_) * words, words);
#pragma GCC unroll 6
        for (const int offset : offsets) {
          auto& stored = *reinterpret_cast<Stored*>(block + offset);
          if constexpr (kToField) {
            stored = static_cast<W>(*value++);
          } else {
            *value++ = static_cast<Host>(stored);
          }
        }
      };
      if (count == lattice_.localVolume) return forEachPlace(lattice_, field_.type, copy);
      for (std::int64_t i = 0; i < count; ++i)
        copy(lattice_.map.locate(field_.type, localSite(lattice_, first + i)), i);
    });
  }

 private:
  static std::size_t blockOffset(const FieldTerm& field, const SiteMap::Place& site) {
    const bool second = site.parity == 1 && field.held == kBothParities;
    return site.block + (second ? field.lattice->map.parityBytes(field.type) : 0);
  }

  void makeCopy() {
    if (data_ != nullptr) return;
    // Pages come zeroed, and the threads that fill them take the faults.
    if (bytes_ >= kLargeCopyBytes) pages_ = allocatePages(bytes_);
    if (pages_ == nullptr) memory_.resize((bytes_ + 7) / 8);
    data_ = static_cast<char*>(pages_ != nullptr ? pages_ : memory_.data());
  }

  char* onDevice(Use use) {
    lattice_.pool().begin(storedBytes(field_));
    residentBase(field_, use);
    return lattice_.pool().use(*field_.buffer, use) + start_;
  }

  FieldTerm& field_;
  Lattice& lattice_;
  std::size_t start_ = 0;
  std::size_t bytes_;
  int firstLane_ = 0;  // of `offsets_`
  std::vector<int> offsets_;
  bool inPlace_ = false;
  char* data_ = nullptr;
  void* pages_ = nullptr;
  std::vector<std::int64_t> memory_;  // if there are no pages
};

const int* numbersOf(const FieldTerm& field) {
  std::vector<int>& numbers = field.lattice->siteNumbers;
  if (numbers.empty()) numbers = siteNumbers(Geometry(field.lattice));
  return numbers.data();
}

/// The field, or a copy without its codec.
Ref decoded(const Ref& field) {
  if (!settledField(field).encoded()) return field;
  Ref copy = copyField(field);
  setCodec(copy, {});
  return copy;
}

/// Whether an array spans several ranks' boxes, rather than this one's.
bool spansRanks(const FieldTerm& field, std::size_t wordCount) {
  const Lattice& lattice = *field.lattice;
  const auto local = static_cast<std::size_t>(lattice.localVolume) * field.type.words();
  const auto whole = static_cast<std::size_t>(lattice.volume) * field.type.words();
  if (wordCount == local || wordCount == whole) return wordCount != local;
  throw Error(fmt::format(
      "an array of {} words was given for a field of {} words on each site of {}: it needs {}{}",
      wordCount, field.type.words(), lattice.name(), whole,
      lattice.distributed() ? fmt::format(", or {} for this rank's sites", local) : ""));
}

/// On the rank that holds a site, calls `use` with its downloaded block and its index in the box.
/// Returns that rank.
template <class Use>
int withSite(const Ref& ref, const std::vector<int>& coordinates, const char* verb,
             const Use& use) {
  FieldTerm& field = settledField(ref);
  const Lattice& lattice = *field.lattice;
  const int owner = Geometry(field.lattice).ownerOf(coordinates);
  Extents site{};
  std::int64_t index = 0;
  for (auto mu = std::ssize(coordinates) - 1; mu >= 0; --mu) {
    site[mu] = coordinates[mu] % lattice.localExtents[mu];
    index = index * lattice.localExtents[mu] + site[mu];
  }
  const SiteMap::Place place = lattice.map.locate(field.type, site);
  requireHeld(field, 1 << lattice.parityOf(coordinates), verb);
  if (owner != Ranks::self()) return owner;
  HostView view(field, place);
  view.read();
  withWordType(field.type.word, [&](auto word) { use(view, index, word); });
  return owner;
}

}  // namespace

void importSites(const Ref& field, const void* words, Word hostWord, std::size_t wordCount) {
  const Turn turn;
  FieldTerm& target = flushedField(field);
  openMirrorAt(words, HostMirror::State::Equal);
  if (target.encoded()) {
    const Ref plain = decoded(field);
    importSites(plain, words, hostWord, wordCount);
    return assignField(field, plain);
  }
  const Lattice& lattice = *target.lattice;
  const bool spans = spansRanks(target, wordCount);
  if (!spans && canReorderFromHost(target, hostWord)) {
    counters().hostBytes += static_cast<double>(storedBytes(target));
    reorderFromHost(target, words);
    target.lost = false;
    return;
  }
  HostView view(target);
  withWordType(hostWord, [&]<class W>(W /*word*/) {
    const auto* const host = static_cast<const W*>(words);
    view.write([&] {
      if (!spans) return view.exchange<true>(host, 0, lattice.localVolume);
      forEachRow(lattice, Ranks::self(), [&](std::int64_t local, std::int64_t whole) {
        view.exchange<true>(host + whole * target.type.words(), local, lattice.localExtents[0]);
      });
    });
  });
  target.lost = false;
}

void exportSites(const Ref& field, void* words, Word hostWord, std::size_t wordCount) {
  const Turn turn;
  const Ref plain = decoded(field);
  FieldTerm& source = settledField(plain);
  openMirrorAt(words, HostMirror::State::Ahead);
  const Lattice& lattice = *source.lattice;
  const bool spans = spansRanks(source, wordCount);
  HostView view(source);
  view.read();
  withWordType(hostWord, [&]<class W>(W /*word*/) {
    auto* const host = static_cast<W*>(words);
    const int siteWords = source.type.words();
    const std::size_t count = lattice.localVolume * siteWords;
    const auto exportBox = [&](W* box) {
      if (source.held != kBothParities) std::fill_n(box, count, 0);
      view.exchange<false>(box, 0, lattice.localVolume);
    };
    if (!spans) return exportBox(host);
    const auto box = std::make_unique<W[]>(count);
    for (int rank = 0; rank < Ranks::count(); ++rank) {
      if (rank == Ranks::self()) exportBox(box.get());
      Ranks::broadcast(box.get(), count * sizeof(W), rank);
      forEachRow(lattice, rank, [&](std::int64_t local, std::int64_t whole) {
        std::copy_n(&box[local * siteWords], lattice.localExtents[0] * siteWords,
                    host + whole * siteWords);
      });
    }
  });
}

void importByNumber(FieldTerm& field, const void* words) {
  HostView view(field);
  withWordType(field.type.word, [&]<class W>(W /*word*/) {
    const int* const numbers = numbersOf(field);
    view.write([&] {
      view.exchange<true>(static_cast<const W*>(words), 0, field.lattice->localVolume, numbers);
    });
  });
  field.lost = false;
}

void exportByNumber(FieldTerm& field, void* words) {
  const std::int64_t sites = field.lattice->localVolume;
  if (field.held != kBothParities) std::memset(words, 0, sites * hostBytes(field.type));
  HostView view(field);
  view.read();
  withWordType(field.type.word, [&]<class W>(W /*word*/) {
    view.exchange<false>(static_cast<W*>(words), 0, sites, numbersOf(field));
  });
}

void readSite(const Ref& field, const std::vector<int>& site, void* words) {
  const Turn turn;
  const int owner = withSite(decoded(field), site, "read",
                             [&]<class W>(HostView& view, std::int64_t index, W /*word*/) {
                               view.exchange<false>(static_cast<W*>(words), index, 1);
                             });
  const FieldTerm& source = asField(field);
  if (!source.lattice->distributed()) return;
  withWordType(source.type.word, [&](auto word) {
    Ranks::broadcast(words, source.type.words() * sizeof word, owner);
  });
}

void writeSite(const Ref& field, const std::vector<int>& site, const void* words) {
  const Turn turn;
  requireNoCodec(asField(field), "pokeSite");
  withSite(field, site, "written", [&]<class W>(HostView& view, std::int64_t index, W /*word*/) {
    view.write([&] { view.exchange<true>(static_cast<const W*>(words), index, 1); });
  });
}

}  // namespace latjit::detail
