// SciDAC input. The first rank reads the text records; all ranks read their own sites.
#include <fmt/core.h>
#include <latjit/gauge_files/load.h>
#include <latjit/io/site_file.h>
#include <latjit/ranks.h>

#include "../../io/lime_field.h"
#include "first_rank.h"
#include "numbers.h"
#include "scidac_records.h"

namespace latjit::detail {

ScidacStart readScidacStart(const std::string& path) {
  ScidacStart start;
  std::string dims;
  Ranks::onFirst([&] {
    const InputFile file(path);
    requireLime(file);
    const LimeField lime(file, 0, false);
    requireSingleFile(file, lime);
    dims = lime.value(kScidacFile, "dims");
    if (!lime.has(kScidacFile) && lime.has(kIldgFormat)) {
      for (const char* tag : {"lx", "ly", "lz", "lt"}) dims += lime.value(kIldgFormat, tag) + ' ';
    }
    start.userText = lime.text("scidac-file-xml");
    start.size = file.size();
  });
  Ranks::broadcast(dims);
  Ranks::broadcast(start.userText);
  Ranks::broadcast(&start.size, sizeof start.size);
  for (const std::string_view word : splitWords(dims)) {
    if (parseNumber(word, valueType<int>().number, &start.extents.emplace_back())) continue;
    failInFile(path, fmt::format("expected the lattice's extents, found {}; the file is damaged, "
                                 "fetch it again",
                                 excerpt(dims)));
  }
  return start;
}

}  // namespace latjit::detail

namespace QDP {
namespace {

using namespace latjit;
using namespace latjit::detail;

/// Where a record's data is, and what the file says of it.
struct Found {
  LimeRecord data{};
  std::uint64_t end = 0;
  std::optional<RecordShape> shape{};  ///< Absent in a file that is only ILDG.
  std::optional<GaugeChecksum> checksum{};
};

std::optional<RecordShape> statedShape(const LimeField& lime) {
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

Found findRecord(const std::string& path, std::uint64_t position, std::string& userText) {
  if (path.empty()) throw latjit::Error("the QDPFileReader is not open; open() it first");
  Found found;
  Ranks::onFirst([&] {
    const InputFile file(path);
    if (position >= file.size())
      file.fail("a record was asked for, but the file has no further one");
    const LimeField lime(file, position);
    found = {lime.data(), lime.end(), statedShape(lime)};
    if (lime.has(kScidacChecksum)) {
      found.checksum = GaugeChecksum{lime.number(kScidacChecksum, "suma", parseHex),
                                     lime.number(kScidacChecksum, "sumb", parseHex)};
    }
    userText = lime.text("scidac-record-xml");
  });
  Ranks::broadcast(&found, sizeof found);
  Ranks::broadcast(userText);
  return found;
}

std::string shapeText(const RecordShape& shape) {
  return fmt::format("{} of {} x {} bytes in precision {}", shape.onLattice ? "a field" : "a value",
                     shape.count, shape.memberBytes, shape.precision);
}

void checkShape(const std::string& path, const Found& found, const RecordShape& wanted,
                std::uint64_t sites) {
  if (!found.shape || shapeText(*found.shape) != shapeText(wanted)) {
    failInFile(
        path, fmt::format("expected a record with {}, found {}; read it into the type, and "
                          "the array size, that it was written from",
                          shapeText(wanted), found.shape ? shapeText(*found.shape) : "ILDG links"));
  }
  if (found.data.length != sites * wanted.siteBytes()) {
    failInFile(path, fmt::format("expected {} bytes of data, found {}; the file is damaged, or is "
                                 "of another lattice",
                                 sites * wanted.siteBytes(), found.data.length));
  }
}

void verify(const std::string& path, const Found& found, const GaugeChecksum& sums) {
  if (!found.checksum) return warn(path + ": a record has no checksum, so damage may go unnoticed");
  if (sums == *found.checksum) return;
  failInFile(path,
             fmt::format("the checksum is wrong: the file states {:x} {:x}, but its data give "
                         "{:x} {:x}; it is damaged, fetch it again",
                         (*found.checksum)[0], (*found.checksum)[1], sums[0], sums[1]));
}

/// In the host's byte order.
std::string readValues(const std::string& path, const Found& found, const RecordShape& shape) {
  checkShape(path, found, shape, 1);
  std::string words = Ranks::fromFirst(
      [&] { return InputFile(path).read(found.data.offset, found.data.length, "data"); });
  GaugeChecksum sums{};
  addSites(sums, 0, std::as_bytes(std::span(words)), words.size());
  verify(path, found, sums);
  swapBigEndian(words.data(), shape.wordBytes(), words.size() / shape.wordBytes());
  return words;
}

void readFields(const std::string& path, const Found& found, const RecordShape& shape,
                const Geometry& geometry, const std::vector<Ref>& fields) {
  checkShape(path, found, shape, geometry.volume());
  const std::size_t bytes = shape.memberBytes;
  const std::size_t words = geometry.localVolume() * bytes / shape.wordBytes();
  std::vector<std::vector<char>> members(fields.size());
  for (std::vector<char>& member : members) member.resize(words * shape.wordBytes());
  GaugeChecksum sums{};
  readSiteRecords(path, found.data.offset, geometry, {shape.siteBytes()},
                  [&](const latjit::SiteRun& run) {
                    addSites(sums, run.site, run.bytes, shape.siteBytes());
                    for (std::size_t i = 0; i < run.bytes.size() / bytes; ++i) {
                      std::memcpy(&members[i % shape.count][(run.local + i / shape.count) * bytes],
                                  &run.bytes[i * bytes], bytes);
                    }
                  });
  verify(path, found, combineRanks(sums, geometry));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::vector<char> member = std::move(members[i]);
    swapBigEndian(member.data(), shape.wordBytes(), words);
    importSites(fields[i], member.data(), wordOf(shape), words);
  }
}

/// The gauge reader also knows the variants of ILDG, and checks that the links are finite.
void readLinks(const std::string& path, const Geometry& geometry, const detail::RecordData& data) {
  const latjit::LoadedGaugeField file = loadGaugeField(path, geometry);
  if (file.warning) warn(*file.warning);
  for (int mu = 0; mu < data.count; ++mu) {
    const latjit::LatticeColorMatrix& link = file.links[mu];
    assign(
        data.fields[mu],
        data.type.word == Word::F64 ? link.node() : apply(Op::Convert, data.type, 0, link.node()),
        {});
  }
}

}  // namespace

void QDPFileReader::open(XMLReader& fileXml, const std::string& path, QDP_serialparallel_t) {
  close();
  const ScidacStart start = readScidacStart(path);
  fileXml.openRecord(start.userText, path + " (file record)");
  path_ = path;
  extents_ = start.extents;
  position_ = 0;
  size_ = start.size;
}

void QDPFileReader::readRecord(XMLReader& recordXml, const detail::RecordData& data) {
  std::string userText;
  const Found found = findRecord(path_, position_, userText);
  const Geometry geometry = geometryOf(data, path_);
  const RecordShape shape = shapeOf(data, found.shape ? found.shape->precision : '?');
  if (!shape.onLattice) {
    // `read` takes no constant, so the values may be written.
    convertWords(readValues(path_, found, shape).data(), wordOf(shape),
                 const_cast<void*>(data.values), data.type.word,
                 shape.siteBytes() / shape.wordBytes());
  } else if (position_ == 0 && isGaugeField(data)) {
    readLinks(path_, geometry, data);
  } else {
    checkLattice(path_, extents_, geometry);
    readFields(path_, found, shape, geometry, data.fields);
  }
  recordXml.openRecord(userText, path_ + " (record)");
  position_ = found.end;
}

void QDPFileReader::read(XMLReader& recordXml, BinaryBufferReader& bytes) {
  std::string userText;
  const Found found = findRecord(path_, position_, userText);
  bytes.open(
      readValues(path_, found, {false, 'U', 1, static_cast<std::int64_t>(found.data.length)}));
  recordXml.openRecord(userText, path_ + " (record)");
  position_ = found.end;
}

}  // namespace QDP
