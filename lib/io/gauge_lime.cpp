// ILDG and SciDAC files: a sequence of LIME records, of which the first binary one holds the links.
// Values are found by scanning for their tags, since real files hold XML that is not well formed.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "gauge_formats.h"
#include "text.h"

namespace latjit::detail {
namespace {

constexpr std::string_view kMagic = "\x45\x67\x89\xab";
constexpr std::size_t kLengthAt = 8, kTypeAt = 16, kRecordHeaderBytes = 144;
constexpr std::uint64_t kMaxTextBytes = 64 << 20;
constexpr int kMaxRecords = 10000;

constexpr const char* kScidacFile = "scidac-private-file-xml";
constexpr const char* kScidacRecord = "scidac-private-record-xml";
constexpr const char* kScidacChecksum = "scidac-checksum";
constexpr const char* kIldgFormat = "ildg-format";

struct Record {
  std::uint64_t offset, length;
};

/// The records that describe the first field of a file.
class LimeField {
 public:
  explicit LimeField(const InputFile& file) : file_(file) {
    std::uint64_t at = 0;
    for (int count = 0; at < file.size() && !(links_ && has(kScidacChecksum)); ++count) {
      if (count == kMaxRecords) {
        failDamagedHeader(file, fmt::format("at most {} LIME records", kMaxRecords), "more");
      }
      const std::string head = file.read(at, kRecordHeaderBytes, "LIME record header");
      if (!head.starts_with(kMagic)) {
        failDamagedHeader(file, fmt::format("a LIME record at byte {}", at), "other data");
      }
      const std::string type = head.substr(kTypeAt, head.find('\0', kTypeAt) - kTypeAt);
      const Record record{at + kRecordHeaderBytes,
                          loadNumber<std::uint64_t>(&head[kLengthAt], std::endian::big)};
      const bool binary = type == "ildg-binary-data" || type == "scidac-binary-data";
      if (links_ && (binary || type == kScidacRecord || (type == kIldgFormat && has(type)))) break;
      file.require(record.offset, record.length, "the record " + excerpt(type));
      if (binary) links_ = record;
      records_[type] = record;
      at = record.offset + (record.length + 7) / 8 * 8;
    }
    if (!links_) {
      file.fail(
          "expected an ildg-binary-data or scidac-binary-data record, found none; the file is "
          "truncated or is no gauge configuration");
    }
  }

  const Record& links() const { return *links_; }
  bool has(const std::string& type) const { return records_.contains(type); }

  /// Empty if there is no such record.
  std::string text(const std::string& type) const {
    if (!has(type)) return {};
    const Record& record = records_.at(type);
    if (record.length > kMaxTextBytes) {
      failDamagedHeader(file_, fmt::format("at most {} bytes in {}", kMaxTextBytes, type),
                        std::to_string(record.length));
    }
    const std::string bytes = file_.read(record.offset, record.length, type);
    return bytes.substr(0, bytes.find('\0'));
  }

  /// What follows <tag> in a record; empty if either is absent.
  std::string value(const std::string& type, std::string_view tag) const {
    const std::string xml = text(type), opening = fmt::format("<{}>", tag);
    const std::size_t at = xml.find(opening);
    if (at == std::string::npos) return {};
    const std::string_view rest = std::string_view(xml).substr(at + opening.size());
    return std::string(trim(rest.substr(0, rest.find('<'))));
  }

  [[noreturn]] void failAt(const char* type, std::string_view tag, std::string_view kind) const {
    failDamagedHeader(file_, fmt::format("{} for <{}> in {}", kind, tag, type),
                      excerpt(value(type, tag)));
  }

  template <class T>
  T number(const char* type, std::string_view tag,
           std::optional<T> (*parse)(std::string_view)) const {
    const std::optional<T> parsed = parse(value(type, tag));
    if (!parsed) failAt(type, tag, "a number");
    return *parsed;
  }

 private:
  const InputFile& file_;
  std::optional<Record> links_;
  std::map<std::string, Record> records_;
};

/// What one family of records says; the other may say it too.
struct Shape {
  std::optional<GaugeDims> dims;
  std::optional<int> precision;
};

Shape ildgShape(const InputFile& file, const LimeField& lime) {
  if (!lime.has(kIldgFormat)) return {};
  const std::string field = lime.value(kIldgFormat, "field");
  if (!field.empty() && field != "su3gauge") {
    failUnsupported(file, "an ILDG field of the kind " + excerpt(field), "give an su3gauge field");
  }
  const auto integer = [&](const char* tag) { return lime.number(kIldgFormat, tag, parseInteger); };
  const std::int64_t bits = integer("precision");
  if (bits != 32 && bits != 64) lime.failAt(kIldgFormat, "precision", "32 or 64");
  return {checkedDims(file, {integer("lx"), integer("ly"), integer("lz"), integer("lt")}),
          static_cast<int>(bits)};
}

std::optional<GaugeDims> scidacDims(const InputFile& file, const LimeField& lime) {
  if (!lime.has(kScidacFile)) return {};
  const std::string volumes = lime.value(kScidacFile, "volfmt");
  const std::string files = lime.value(kScidacFile, "multifile");
  if ((!volumes.empty() && volumes != "0") || (!files.empty() && files != "1")) {
    failUnsupported(file, "one part of a SciDAC file set", "join the parts into a single file");
  }
  const std::string text = lime.value(kScidacFile, "dims");
  const std::vector<std::string_view> words = splitWords(text);
  ClaimedDims dims{};
  for (int mu = 0; mu < 4; ++mu) {
    const auto extent = words.size() == 4 ? parseInteger(words[mu]) : std::nullopt;
    if (!extent) lime.failAt(kScidacFile, "dims", "four extents");
    dims[mu] = *extent;
  }
  return checkedDims(file, dims);
}

std::optional<int> scidacPrecision(const InputFile& file, const LimeField& lime, int rows) {
  if (!lime.has(kScidacRecord)) return {};
  const std::string letter = lime.value(kScidacRecord, "precision");
  const int bits = letter == "D" ? 64 : 32, linkBytes = 6 * rows * bits / 8;
  const std::int64_t size = lime.number(kScidacRecord, "typesize", parseInteger);
  const std::int64_t count = lime.number(kScidacRecord, "datacount", parseInteger);
  // The product alone would not do: three fermions take as many bytes as four links.
  const bool fourLinks = (size == linkBytes && count == 4) || (size == 4 * linkBytes && count == 1);
  if (!fourLinks || (letter != "D" && letter != "F")) {
    file.fail(fmt::format(
        "this is not a gauge configuration: expected four 3x3 matrices a site, found {} x {} bytes "
        "of the type {} in precision {}; check that it is the right file",
        count, size, excerpt(lime.value(kScidacRecord, "datatype")), excerpt(letter)));
  }
  return bits;
}

Shape statedShape(const InputFile& file, const LimeField& lime, int rows) {
  const Shape ildg = ildgShape(file, lime);
  const Shape scidac{scidacDims(file, lime), scidacPrecision(file, lime, rows)};
  if (ildg.dims && scidac.dims && ildg.dims != scidac.dims) {
    failDamagedHeader(file, "one lattice", dimsText(*ildg.dims) + " and " + dimsText(*scidac.dims));
  }
  if (ildg.precision && scidac.precision && ildg.precision != scidac.precision) {
    failDamagedHeader(file, "one precision", "both 32 and 64 bits");
  }
  return ildg.dims ? ildg : scidac;
}

/// tmLQCD's xlf-info record has a line "plaquette = 0.628".
std::optional<double> xlfPlaquette(const std::string& info) {
  const std::vector<std::string_view> words = splitWords(info);
  const auto key = std::find(words.begin(), words.end(), "plaquette");
  if (words.end() - key < 3 || key[1] != "=") return {};
  return parseReal(key[2]);
}

/// Sets the extents, precision and byte order. What the records leave open follows from `lattice`
/// and the payload's size. Links of 32 bits on twice the volume are just as long as links of 64
/// bits, so that guess must also give a unitary link.
void findLayout(const InputFile& file, const LimeField& lime,
                const std::optional<GaugeDims>& lattice, GaugeHeader& header) {
  header.rows = lime.value(kIldgFormat, "rows") == "2" ? 2 : 3;
  const Shape shape = statedShape(file, lime, header.rows);
  if (!shape.dims && !lattice) {
    file.fail("this LIME file does not state its lattice; give the lattice size");
  }
  header.format = lime.has(kIldgFormat) ? GaugeFormat::Ildg
                  : shape.dims          ? GaugeFormat::Scidac
                                        : GaugeFormat::BareLime;
  header.dims =
      shape.dims ? *shape.dims
                 : checkedDims(file, {(*lattice)[0], (*lattice)[1], (*lattice)[2], (*lattice)[3]});
  const std::uint64_t length = lime.links().length, reals = header.sites() * 24 * header.rows;
  header.precision = shape.precision.value_or(length == 8 * reals ? 64 : 32);
  const bool fits = length == header.sites() * header.siteBytes();
  const auto order = fits ? unitaryByteOrder(file, header) : std::nullopt;
  if (shape.dims && !fits) {
    failDamagedHeader(
        file,
        fmt::format("{} bytes of {}-bit links for {}", header.sites() * header.siteBytes(),
                    header.precision, dimsText(header.dims)),
        std::to_string(length));
  }
  if (!fits || (!shape.precision && !order)) {
    file.fail(fmt::format(
        "the lattice differs: {} was asked for, but the file's {} bytes are not its unitary links "
        "in 32 or 64 bits; change the lattice size or the file",
        dimsText(header.dims), length));
  }
  header.byteOrder = order.value_or(std::endian::big);
}

}  // namespace

std::optional<GaugeHeader> parseLimeHeader(const InputFile& file,
                                           const std::optional<GaugeDims>& lattice) {
  if (file.start(kMagic.size()) != kMagic) return {};
  const LimeField lime(file);
  GaugeHeader header;
  header.payloadOffset = lime.links().offset;
  findLayout(file, lime, lattice, header);
  if (lime.has(kScidacChecksum)) {
    header.checksum = GaugeChecksum{lime.number(kScidacChecksum, "suma", parseHex),
                                    lime.number(kScidacChecksum, "sumb", parseHex)};
  }
  header.plaquette = xlfPlaquette(lime.text("xlf-info"));
  header.fileText = lime.text("scidac-file-xml");
  header.recordText = lime.text("scidac-record-xml");
  if (const std::string name = lime.text("ildg-data-lfn"); !name.empty()) {
    header.metadata.emplace_back("lfn", trim(name));
  }
  return header;
}

}  // namespace latjit::detail
