#include "lib/io/scidac/records.h"

#include <fmt/format.h>
#include <latjit/io/quark_file.h>
#include <latjit/ranks.h>

#include <utility>

#include "lib/io/scidac/lime_field.h"

namespace latjit {
namespace detail {
namespace {

std::optional<RecordShape> statedRecordShape(const LimeField& lime) {
  if (!lime.has(kScidacRecord)) return {};
  const auto size = [&](const char* tag) {
    const std::int64_t number = lime.number(kScidacRecord, tag, parseInteger);
    if (!std::in_range<int>(number) || number < 0) lime.failAt(kScidacRecord, tag, "a size");
    return number;
  };
  const bool global = lime.value(kScidacRecord, "recordtype") == "1" ||
                      lime.value(kScidacRecord, "globaldata") == "1";
  return RecordShape{!global, (lime.value(kScidacRecord, "precision") + '?')[0], size("typesize"),
                     size("datacount")};
}

std::string shapeText(const RecordShape& shape) {
  return fmt::format("{} of {} x {} bytes in precision {}", shape.onLattice ? "a field" : "a value",
                     shape.count, shape.memberBytes, shape.precision);
}

/// Adds the stored bytes of the sites from `site` on.
void addSites(GaugeChecksum& sums, std::uint64_t site, std::span<const std::byte> stored,
              std::size_t siteBytes) {
  if (stored.empty()) return;
  const GaugeChecksum share = scidacSums(stored, site, siteBytes);
  sums = {sums[0] ^ share[0], sums[1] ^ share[1]};
}

/// Of a global value, which counts as one site.
GaugeChecksum sumsOfValues(const std::string& stored) {
  GaugeChecksum sums{};
  addSites(sums, 0, std::as_bytes(std::span(stored)), stored.size());
  return sums;
}

GaugeChecksum sumsOfAllBoxes(const GaugeChecksum& own, const Geometry& geometry) {
  return sumOverBoxes(geometry, {.xorSums = own}).xorSums;
}

void swapMembers(RecordMembers& members, const RecordShape& shape) {
  for (std::vector<char>& member : members)
    swapBigEndian(member.data(), shape.wordBytes(), member.size() / shape.wordBytes());
}

/// Where the members keep the i-th of the items of a run, which has each site's members in turn.
char* placeOfItem(RecordMembers& members, const RecordShape& shape, const SiteRun& run,
                  std::size_t i) {
  return &members[i % shape.count][(run.local + i / shape.count) * shape.memberBytes];
}

std::vector<int> coordinatesIn(const std::string& text, const std::string& path, const char* what) {
  std::vector<int> numbers;
  for (const std::string_view word : splitWords(text)) {
    const std::optional<std::int64_t> number = parseInteger(word);
    numbers.push_back(static_cast<int>(number.value_or(0)));
    if (number == numbers.back()) continue;
    failInFile(path, fmt::format("expected {}, found {}; the file is damaged, fetch it again", what,
                                 excerpt(text)));
  }
  return numbers;
}

/// The sites between two corners, with both.
struct RecordBox {
  const std::vector<int>& lower;
  const std::vector<int>& upper;

  bool liesIn(const std::vector<int>& extents) const {
    bool inside = lower.size() == extents.size() && upper.size() == extents.size();
    for (std::size_t mu = 0; inside && mu < extents.size(); ++mu)
      inside = 0 <= lower[mu] && lower[mu] <= upper[mu] && upper[mu] < extents[mu];
    return inside;
  }

  std::string name() const {
    return fmt::format("the sites from {} to {}", fmt::join(lower, " "), fmt::join(upper, " "));
  }

  /// With x fastest. Absent for a site outside.
  std::optional<std::int64_t> placeOf(const std::vector<int>& site) const {
    std::int64_t place = 0;
    for (auto mu = std::ssize(site) - 1; mu >= 0; --mu) {
      if (site[mu] < lower[mu] || site[mu] > upper[mu]) return {};
      place = place * (upper[mu] - lower[mu] + 1) + site[mu] - lower[mu];
    }
    return place;
  }

  /// Calls `use(place on this rank, place in the box, number on the lattice)` for this rank's.
  template <class Use>
  void forEachOwnSite(const Geometry& geometry, const Use& use) const {
    std::vector<int> site = geometry.localOrigin();
    for (std::int64_t i = 0; i < geometry.localVolume(); ++i, geometry.nextLocalSite(site))
      if (const auto place = placeOf(site)) use(i, *place, geometry.indexOfSite(site));
  }

  std::int64_t volume() const { return placeOf(upper).value_or(0) + 1; }
};

}  // namespace

ScidacStart readScidacStart(const std::string& path) {
  ScidacStart start;
  std::string dims;
  Ranks::onFirst([&] {
    const InputFile file(path);
    requireLime(file);
    const LimeField lime(file, 0, false);
    requireSingleFile(file, lime);
    dims = lime.extents();
    if (!lime.has(kScidacFile) && dims.empty() && lime.has(kIldgFormat)) {
      for (const char* tag : {"lx", "ly", "lz", "lt"}) dims += lime.value(kIldgFormat, tag) + ' ';
    }
    start.userText = lime.text("scidac-file-xml");
    start.size = file.size();
  });
  Ranks::broadcast(dims);
  Ranks::broadcast(start.userText);
  Ranks::broadcast(&start.size, sizeof start.size);
  start.extents = coordinatesIn(dims, path, "the lattice's extents");
  return start;
}

void checkScidacLattice(const std::string& path, const std::vector<int>& stated,
                        const Geometry& geometry) {
  if (stated.empty() || stated == geometry.extents()) return;
  failInFile(path, fmt::format("the lattice differs: {} was asked for, but the file has {}; change "
                               "the lattice size or the file",
                               fmt::join(geometry.extents(), "x"), fmt::join(stated, "x")));
}

StoredRecord::StoredRecord(std::string path, std::uint64_t position) : path_(std::move(path)) {
  std::string lower, upper;
  userText_ = Ranks::fromFirst([&] {
    const InputFile file(path_);
    if (position >= file.size())
      file.fail("a record was asked for, but the file has no further one");
    const LimeField lime(file, position);
    place_ = {lime.data().offset, lime.data().length, lime.end(), statedRecordShape(lime),
              lime.checksum()};
    if (lime.value(kScidacRecord, "recordtype") == "2") {
      lower = lime.value(kScidacRecord, "hyperlower");
      upper = lime.value(kScidacRecord, "hyperupper");
    }
    return lime.text("scidac-record-xml");
  });
  Ranks::broadcast(&place_, sizeof place_);
  Ranks::broadcast(lower);
  Ranks::broadcast(upper);
  lower_ = coordinatesIn(lower, path_, "a corner");
  upper_ = coordinatesIn(upper, path_, "a corner");
}

void StoredRecord::checkShape(const RecordShape& wanted, std::uint64_t sites) const {
  const std::string found = shape() ? shapeText(*shape()) : "ILDG links";
  if (found != shapeText(wanted)) {
    failInFile(path_, fmt::format("expected a record with {}, found {}; read it into the type, and "
                                  "the array size, that it was written from",
                                  shapeText(wanted), found));
  }
  if (dataBytes() != sites * wanted.siteBytes()) {
    failInFile(path_, fmt::format("expected {} bytes of data, found {}; the file is damaged, or is "
                                  "of another lattice",
                                  sites * wanted.siteBytes(), dataBytes()));
  }
}

void StoredRecord::verify(const GaugeChecksum& sums) const {
  const GaugeChecksum stated = place_.checksum.value_or(sums);
  if (stated == sums) return;
  failInFile(path_, fmt::format("the checksum is wrong: the file states {:x} {:x}, but its data "
                                "give {:x} {:x}; it is damaged, fetch it again",
                                stated[0], stated[1], sums[0], sums[1]));
}

std::string StoredRecord::readValues(const RecordShape& wanted) const {
  checkShape(wanted, 1);
  std::string words =
      Ranks::fromFirst([&] { return InputFile(path_).read(place_.offset, dataBytes(), "data"); });
  verify(sumsOfValues(words));
  swapBigEndian(words.data(), wanted.wordBytes(), words.size() / wanted.wordBytes());
  return words;
}

RecordMembers StoredRecord::readMembers(const RecordShape& wanted, const Geometry& geometry) const {
  checkShape(wanted, geometry.volume());
  const std::size_t bytes = wanted.memberBytes;
  RecordMembers members(wanted.count);
  for (std::vector<char>& member : members) member.resize(geometry.localVolume() * bytes);
  GaugeChecksum sums{};
  readSiteRecords(path_, place_.offset, geometry, {wanted.siteBytes()}, [&](const SiteRun& run) {
    addSites(sums, run.site, run.bytes, wanted.siteBytes());
    for (std::size_t i = 0; i < run.bytes.size() / bytes; ++i)
      std::memcpy(placeOfItem(members, wanted, run, i), &run.bytes[i * bytes], bytes);
  });
  verify(sumsOfAllBoxes(sums, geometry));
  swapMembers(members, wanted);
  return members;
}

void StoredRecord::readBox(const RecordShape& wanted, const Geometry& geometry,
                           const std::function<void(std::int64_t, const char*)>& take) const {
  const RecordBox box{lower_, upper_};
  if (!box.liesIn(geometry.extents()))
    failInFile(path_, "a record holds " + box.name() + ", which are not on the lattice");
  checkShape(wanted, box.volume());
  const std::size_t bytes = wanted.siteBytes();
  std::string data =
      Ranks::fromFirst([&] { return InputFile(path_).read(place_.offset, dataBytes(), "data"); });
  GaugeChecksum sums{};
  box.forEachOwnSite(geometry, [&](std::int64_t /*own*/, std::int64_t place, std::int64_t number) {
    addSites(sums, number, std::as_bytes(std::span(data)).subspan(place * bytes, bytes), bytes);
  });
  verify(sumsOfAllBoxes(sums, geometry));
  swapBigEndian(data.data(), wanted.wordBytes(), data.size() / wanted.wordBytes());
  box.forEachOwnSite(geometry, [&](std::int64_t own, std::int64_t place, std::int64_t /*number*/) {
    take(own, &data[place * bytes]);
  });
}

void ScidacWriter::startNewFile(const std::string& userXml) {
  file_.append(scidacFileStart(geometry_.extents(), userXml));
}

void ScidacWriter::copyOldFile() {
  const std::uint64_t pieceBytes = SiteRecords().pieceBytes;
  const ScidacStart old = readScidacStart(path_);
  checkScidacLattice(path_, old.extents, geometry_);
  std::optional<InputFile> input;
  Ranks::onFirst([&] {
    input.emplace(path_);
    for (std::uint64_t at = 0; at < old.size;) at = LimeField(*input, at, false).end();
  });
  for (std::uint64_t at = 0; at < old.size; at += pieceBytes) {
    std::string piece;
    Ranks::onFirst(
        [&] { piece = input->read(at, std::min(pieceBytes, old.size - at), "old records"); });
    file_.append(piece);
  }
  file_.append(std::string(-old.size % 8, '\0'));
  copiedBytes_ = old.size;
}

void ScidacWriter::commit() {
  Ranks::onFirst([&] {
    if (!copiedBytes_ || InputFile(path_).size() == *copiedBytes_) return;
    failInFile(path_,
               "another writer has changed the file since it was opened for appending, so "
               "nothing was added; give each job a file of its own");
  });
  file_.commit();
}

void ScidacWriter::appendValues(const ScidacRecord& record, std::string words) {
  const int wordBytes = record.shape.wordBytes();
  swapBigEndian(words.data(), wordBytes, words.size() / wordBytes);
  file_.append(scidacRecordStart(geometry_.extents(), record) + words +
               scidacRecordEnd(words.size(), sumsOfValues(words)));
}

void ScidacWriter::appendMembers(const ScidacRecord& record, RecordMembers members) {
  const RecordShape& shape = record.shape;
  const std::size_t bytes = shape.memberBytes;
  swapMembers(members, shape);
  file_.append(scidacRecordStart(geometry_.extents(), record));
  GaugeChecksum sums{};
  file_.appendSites({shape.siteBytes()}, [&](const SiteRun& run) {
    for (std::size_t i = 0; i < run.bytes.size() / bytes; ++i)
      std::memcpy(&run.bytes[i * bytes], placeOfItem(members, shape, run, i), bytes);
    addSites(sums, run.site, run.bytes, shape.siteBytes());
  });
  file_.append(
      scidacRecordEnd(geometry_.volume() * shape.siteBytes(), sumsOfAllBoxes(sums, geometry_)));
}

void ScidacWriter::appendBox(const ScidacRecord& record, RecordMembers members) {
  const RecordBox box{record.lower, record.upper};
  if (!box.liesIn(geometry_.extents())) {
    failInFile(path_, "a record was asked for " + box.name() +
                          "; give two corners on the lattice, the lower first");
  }
  const std::size_t bytes = record.shape.memberBytes;
  const std::size_t siteBytes = record.shape.siteBytes();
  swapMembers(members, record.shape);
  // Each site goes to the first rank with its place before it.
  std::vector<std::string> outgoing(Ranks::count());
  std::string& sites = outgoing[0];
  GaugeChecksum own{};
  box.forEachOwnSite(geometry_, [&](std::int64_t i, std::int64_t place, std::int64_t number) {
    sites.append(reinterpret_cast<const char*>(&place), sizeof place);
    for (const std::vector<char>& member : members) sites.append(&member[i * bytes], bytes);
    addSites(own, number, std::as_bytes(std::span(sites)).last(siteBytes), siteBytes);
  });
  std::string data(box.volume() * siteBytes, '\0');
  for (const std::string& part : Ranks::exchange(outgoing)) {
    for (std::size_t at = 0; at < part.size(); at += sizeof(std::int64_t) + siteBytes) {
      const auto place = loadNumber<std::int64_t>(&part[at], std::endian::native);
      part.copy(&data[place * siteBytes], siteBytes, at + sizeof place);
    }
  }
  Ranks::broadcast(data);
  file_.append(scidacRecordStart(geometry_.extents(), record) + data +
               scidacRecordEnd(data.size(), sumsOfAllBoxes(own, geometry_)));
}

}  // namespace detail

ScidacSummary shareScidacSummary(const std::string& path, const GaugeDims& lattice) {
  using namespace detail;
  ScidacSummary summary;
  summary.recordText = Ranks::fromFirst([&] {
    const InputFile file(path);
    requireLime(file);
    const LimeField lime(file);
    if (const auto dims = scidacDims(file, lime)) checkSameLattice(file, lattice, *dims);
    const std::string letter = lime.value(kScidacRecord, "precision");
    const std::uint64_t bytes = volumeOf(lattice) * (letter == "D" ? 8 : 4);
    if ((letter == "D" || letter == "F") && lime.data().length % bytes == 0) {
      summary.siteReals = lime.data().length / bytes;
    }
    return lime.text("scidac-record-xml");
  });
  Ranks::broadcast(&summary.siteReals, sizeof summary.siteReals);
  return summary;
}

}  // namespace latjit
