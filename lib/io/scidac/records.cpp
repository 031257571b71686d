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
  for (const std::string_view word : splitWords(dims)) {
    const std::optional<std::int64_t> extent = parseInteger(word);
    start.extents.push_back(static_cast<int>(extent.value_or(0)));
    if (extent == start.extents.back()) continue;
    failInFile(path, fmt::format("expected the lattice's extents, found {}; the file is damaged, "
                                 "fetch it again",
                                 excerpt(dims)));
  }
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
  userText_ = Ranks::fromFirst([&] {
    const InputFile file(path_);
    if (position >= file.size())
      file.fail("a record was asked for, but the file has no further one");
    const LimeField lime(file, position);
    place_ = {lime.data().offset, lime.data().length, lime.end(), statedRecordShape(lime),
              lime.checksum()};
    return lime.text("scidac-record-xml");
  });
  Ranks::broadcast(&place_, sizeof place_);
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
  const std::vector<int>& extents = geometry_.extents();
  const auto holds = [&](const std::vector<int>& site) {
    bool inside = site.size() == extents.size();
    for (std::size_t mu = 0; inside && mu < extents.size(); ++mu)
      inside = std::max(record.lower[mu], 0) <= site[mu] &&
               site[mu] <= std::min(record.upper[mu], extents[mu] - 1);
    return inside;
  };
  if (record.lower.size() != record.upper.size() || !holds(record.lower) || !holds(record.upper)) {
    failInFile(path_,
               fmt::format("a record was asked for the sites from {} to {}; give two corners "
                           "on the lattice, the lower first",
                           fmt::join(record.lower, " "), fmt::join(record.upper, " ")));
  }
  const std::size_t bytes = record.shape.memberBytes;
  swapMembers(members, record.shape);
  // Each site goes to the first rank with its number before it. The checksum uses those numbers.
  std::vector<std::string> outgoing(Ranks::count());
  std::vector<int> site = geometry_.localOrigin();
  for (std::int64_t i = 0; i < geometry_.localVolume(); ++i, geometry_.nextLocalSite(site)) {
    if (!holds(site)) continue;
    const std::int64_t number = geometry_.indexOfSite(site);
    outgoing[0].append(reinterpret_cast<const char*>(&number), sizeof number);
    for (const std::vector<char>& member : members) outgoing[0].append(&member[i * bytes], bytes);
  }
  std::map<std::int64_t, std::string> sites;
  for (const std::string& part : Ranks::exchange(outgoing)) {
    for (std::size_t at = 0; at < part.size();
         at += sizeof(std::int64_t) + record.shape.siteBytes()) {
      sites[loadNumber<std::int64_t>(&part[at], std::endian::native)] =
          part.substr(at + sizeof(std::int64_t), record.shape.siteBytes());
    }
  }
  file_.append(Ranks::fromFirst([&] {
    std::string data;
    GaugeChecksum sums{};
    for (auto& [number, words] : sites) {
      addSites(sums, number, std::as_writable_bytes(std::span(words)), words.size());
      data += words;
    }
    return scidacRecordStart(extents, record) + data + scidacRecordEnd(data.size(), sums);
  }));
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
