#include "lib/io/scidac/frame.h"

#include <fmt/format.h>

#include "lib/io/scidac/lime_field.h"

namespace latjit::detail {
namespace {

constexpr char kBegins = '\x80', kEnds = '\x40', kWithin = 0;
/// ILDG requires a name. This one does not depend on the path, so equal links give equal files.
constexpr const char* kUnregisteredName = "lfn://unregistered";

std::string padding(std::uint64_t length) { return std::string(-length % 8, '\0'); }

std::string limeHeader(std::string_view type, char flags, std::uint64_t length) {
  std::string head = std::string(kLimeMagic) + std::string{0, 1, flags, 0};
  for (int shift = 56; shift >= 0; shift -= 8) head += static_cast<char>(length >> shift);
  head.append(type).resize(kRecordHeaderBytes);
  return head;
}

std::string textRecord(std::string_view type, char flags, const std::string& text) {
  return limeHeader(type, flags, text.size() + 1) + text + '\0' + padding(text.size() + 1);
}

std::string privateRecord(std::string_view type, char flags, const std::string& root) {
  return textRecord(type, flags, R"(<?xml version="1.0" encoding="UTF-8"?>)" + root);
}

std::string ildgRecords(const std::vector<int>& extents, const ScidacRecord& record) {
  const std::string format = fmt::format(
      R"(<ildgFormat xmlns="http://www.lqcd.org/ildg" )"
      R"(xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" )"
      R"(xsi:schemaLocation="http://www.lqcd.org/ildg/filefmt.xsd"><version>1.0</version>)"
      "<field>su{}gauge</field><precision>{}</precision><lx>{}</lx><ly>{}</ly><lz>{}</lz>"
      "<lt>{}</lt></ildgFormat>",
      record.colours, 8 * record.shape.wordBytes(), extents[0], extents[1], extents[2], extents[3]);
  const std::string& name = record.logicalName;
  return privateRecord(kIldgFormat, kWithin, format) +
         textRecord("ildg-data-lfn", kWithin, name.empty() ? kUnregisteredName : name);
}

}  // namespace

std::string scidacFileStart(const std::vector<int>& extents, const std::string& userXml) {
  const std::string root = fmt::format(
      "<scidacFile><version>1.1</version><spacetime>{}</spacetime><dims>{} </dims>"
      "<volfmt>0</volfmt></scidacFile>",
      extents.size(), fmt::join(extents, " "));
  return privateRecord(kScidacFile, kBegins, root) + textRecord("scidac-file-xml", kEnds, userXml);
}

std::string scidacRecordStart(const std::vector<int>& extents, const ScidacRecord& record) {
  const RecordShape& shape = record.shape;
  std::uint64_t length = shape.siteBytes();
  const bool isBox = !record.lower.empty();
  for (std::size_t mu = 0; mu < extents.size() && shape.onLattice; ++mu)
    length *= isBox ? record.upper[mu] - record.lower[mu] + 1 : extents[mu];
  const std::string kind =
      isBox ? fmt::format(
                  "<recordtype>2</recordtype><spacetime>{}</spacetime><hyperlower>{} "
                  "</hyperlower><hyperupper>{} </hyperupper>",
                  extents.size(), fmt::join(record.lower, " "), fmt::join(record.upper, " "))
            : fmt::format("<recordtype>{}</recordtype>", shape.onLattice ? 0 : 1);
  const std::string root = fmt::format(
      "<scidacRecord><version>1.1</version>{}<datatype>{}</datatype>"
      "<precision>{}</precision><colors>{}</colors><spins>{}</spins><typesize>{}</typesize>"
      "<datacount>{}</datacount></scidacRecord>",
      kind, record.datatype, shape.precision, record.colours, record.spins, shape.memberBytes,
      shape.count);
  return privateRecord(kScidacRecord, kBegins, root) +
         textRecord("scidac-record-xml", kWithin, record.userXml) +
         (record.ildg ? ildgRecords(extents, record) : "") +
         limeHeader(record.ildg ? "ildg-binary-data" : "scidac-binary-data", kWithin, length);
}

std::string scidacRecordEnd(std::uint64_t dataBytes, const GaugeChecksum& sums) {
  const std::string root = fmt::format(
      "<scidacChecksum><version>1.0</version><suma>{:x}</suma><sumb>{:x}</sumb></scidacChecksum>",
      sums[0], sums[1]);
  return padding(dataBytes) + privateRecord(kScidacChecksum, kEnds, root);
}

}  // namespace latjit::detail
