// Finds the LIME records of one field. Values are found by scanning for their tags, since real
// files hold XML that is not well formed.
#pragma once

#include <fmt/core.h>

#include <map>

#include "lib/io/gauge/formats.h"
#include "lib/io/text.h"

namespace latjit::detail {

inline constexpr std::string_view kLimeMagic = "\x45\x67\x89\xab";
inline constexpr std::size_t kLengthAt = 8, kTypeAt = 16, kRecordHeaderBytes = 144;
inline constexpr std::uint64_t kMaxTextBytes = 64 << 20;
inline constexpr int kMaxRecords = 10000;

inline constexpr const char* kScidacFile = "scidac-private-file-xml";
inline constexpr const char* kScidacRecord = "scidac-private-record-xml";
inline constexpr const char* kScidacChecksum = "scidac-checksum";
inline constexpr const char* kIldgFormat = "ildg-format";
inline constexpr const char* kGridFormat = "grid-format";

struct LimeRecord {
  std::uint64_t offset, length;

  std::uint64_t end() const { return offset + (length + 7) / 8 * 8; }
};

/// The type and the place of the record whose header is at this byte.
inline std::pair<std::string, LimeRecord> readLimeRecord(const InputFile& file, std::uint64_t at) {
  const std::string head = file.read(at, kRecordHeaderBytes, "LIME record header");
  if (!head.starts_with(kLimeMagic))
    failDamagedHeader(file, fmt::format("a LIME record at byte {}", at), "other data");
  return {head.substr(kTypeAt, head.find('\0', kTypeAt) - kTypeAt),
          {at + kRecordHeaderBytes, loadNumber<std::uint64_t>(&head[kLengthAt], std::endian::big)}};
}

/// The records that describe the first field from byte `at` on.
class LimeField {
 public:
  explicit LimeField(const InputFile& file, std::uint64_t at = 0, bool needsData = true)
      : file_(file) {
    for (int count = 0; at < file.size() && !(data_ && has(kScidacChecksum)); ++count) {
      if (count == kMaxRecords) {
        failDamagedHeader(file, fmt::format("at most {} LIME records", kMaxRecords), "more");
      }
      const auto [type, record] = readLimeRecord(file, at);
      const bool binary = type == "ildg-binary-data" || type == "scidac-binary-data";
      if (data_ && (binary || type == kScidacRecord || (type == kIldgFormat && has(type)))) break;
      file.require(record.offset, record.length, "the record " + excerpt(type));
      if (binary) data_ = record;
      records_[type] = record;
      at = record.end();
    }
    end_ = at;
    if (needsData && !data_) {
      file.fail(
          "expected an ildg-binary-data or scidac-binary-data record, found none; the file is "
          "truncated or holds no field");
    }
  }

  const LimeRecord& data() const { return *data_; }
  /// Where the next field may start.
  std::uint64_t end() const { return end_; }
  bool has(const std::string& type) const { return records_.contains(type); }

  /// Empty if there is no such record.
  std::string text(const std::string& type) const {
    if (!has(type)) return {};
    const LimeRecord& record = records_.at(type);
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

  /// Separated by spaces, from SciDAC's file record or else from Grid's; empty if neither has any.
  std::string extents() const {
    if (has(kScidacFile)) return value(kScidacFile, "dims");
    const std::string xml = text(kGridFormat), opening = "<elem>";
    const std::size_t end = xml.find("</dimension>");
    std::string words;
    for (std::size_t at = xml.find("<dimension>"); (at = xml.find(opening, at)) < end;) {
      at += opening.size();
      words += xml.substr(at, xml.find('<', at) - at) + ' ';
    }
    return words;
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

  std::optional<GaugeChecksum> checksum() const {
    if (!has(kScidacChecksum)) return {};
    return GaugeChecksum{number(kScidacChecksum, "suma", parseHex),
                         number(kScidacChecksum, "sumb", parseHex)};
  }

 private:
  const InputFile& file_;
  std::uint64_t end_ = 0;
  std::optional<LimeRecord> data_;
  std::map<std::string, LimeRecord> records_;
};

/// Nothing if neither SciDAC's file record nor Grid's states them.
std::optional<GaugeDims> scidacDims(const InputFile& file, const LimeField& lime);

inline void requireLime(const InputFile& file) {
  if (file.start(kLimeMagic.size()) == kLimeMagic) return;
  file.fail(
      "expected a SciDAC or ILDG file, found no LIME record; check that it is the right file");
}

inline void requireSingleFile(const InputFile& file, const LimeField& lime) {
  const std::string volumes = lime.value(kScidacFile, "volfmt");
  const std::string files = lime.value(kScidacFile, "multifile");
  const bool isLaterVolume = lime.has("scidac-sitelist");
  if ((!volumes.empty() && volumes != "0") || (!files.empty() && files != "1") || isLaterVolume) {
    failUnsupported(file, "one part of a SciDAC file set",
                    "name the set as NAME, where its parts are NAME.vol0000 and so on");
  }
}

}  // namespace latjit::detail
