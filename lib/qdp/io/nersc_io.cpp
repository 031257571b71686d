// NERSC archives under QDP++'s names: loadGaugeField reads them, and saveGaugeField writes them.
#include <fmt/chrono.h>
#include <latjit/gauge_files/load.h>
#include <latjit/gauge_files/save.h>
#include <latjit/qdp/nersc_io.h>

#include "first_rank.h"
#include "lib/io/gauge/formats.h"
#include "lib/io/text.h"
#include "numbers.h"

namespace QDP {
namespace {

using namespace latjit::detail;
using latjit::GaugeField;
using latjit::Nd;

struct TextMember {
  const char* key;
  std::string ArchivGauge_t::* member;
};

/// The XML tag of each is its key in lower case.
constexpr TextMember kTexts[] = {{"ENSEMBLE_ID", &ArchivGauge_t::ensemble_id},
                                 {"ENSEMBLE_LABEL", &ArchivGauge_t::ensemble_label},
                                 {"CREATOR", &ArchivGauge_t::creator},
                                 {"CREATOR_HARDWARE", &ArchivGauge_t::creator_hardware},
                                 {"CREATION_DATE", &ArchivGauge_t::creation_date},
                                 {"ARCHIVE_DATE", &ArchivGauge_t::archive_date}};

/// Calls `visit(tag, member)` for all but the checksum, which is hexadecimal in XML.
template <class Header, class Visit>
void forEachMember(Header& header, const Visit& visit) {
  visit("mat_size", header.mat_size);
  visit("float_size", header.float_size);
  visit("nrow", header.nrow);
  visit("boundary", header.boundary);
  visit("w_plaq", header.w_plaq);
  visit("link", header.link);
  for (const auto [key, member] : kTexts) visit(lowerCase(key), header.*member);
  visit("sequence_number", header.sequence_number);
}

latjit::GaugeForm formOf(const ArchivGauge_t& header, const std::string& path) {
  if ((header.mat_size != 12 && header.mat_size != 18) ||
      (header.float_size != 4 && header.float_size != 8) || header.boundary.size() != Nd) {
    failInFile(path, fmt::format("expected a mat_size of 12 or 18, a float_size of 4 or 8 and four "
                                 "boundaries, found {}, {} and {}; correct the header",
                                 header.mat_size, header.float_size, header.boundary.size()));
  }
  latjit::GaugeForm form{latjit::GaugeFormat::Nersc, static_cast<int>(8 * header.float_size),
                         static_cast<int>(header.mat_size / 6)};
  for (int mu = 0; mu < Nd; ++mu) {
    form.metadata.emplace_back(fmt::format("BOUNDARY_{}", mu + 1),
                               header.boundary[mu] < 0 ? "ANTIPERIODIC" : "PERIODIC");
  }
  form.metadata.emplace_back("SEQUENCE_NUMBER", std::to_string(header.sequence_number));
  for (const auto [key, member] : kTexts) form.metadata.emplace_back(key, header.*member);
  return form;
}

std::string dateText() {
  return fmt::format("{:%a %b %e %H:%M:%S %Y} UTC", fmt::gmtime(std::time(nullptr)));
}

void takeLine(ArchivGauge_t& header, const std::string& key, const std::string& value) {
  for (const TextMember& text : kTexts) {
    if (key == text.key) header.*text.member = value;
  }
  for (int mu = 0; mu < Nd; ++mu) {
    if (key == fmt::format("BOUNDARY_{}", mu + 1) && value == "ANTIPERIODIC")
      header.boundary[mu] = -1;
  }
  if (key == "SEQUENCE_NUMBER")
    parseNumber(value, valueType<int>().number, &header.sequence_number);
}

}  // namespace

ArchivGauge_t::ArchivGauge_t()
    : nrow(latjit::Layout::lattSize()), creation_date(dateText()), archive_date(creation_date) {}

void read(XMLReader& xml, const std::string& xpath, ArchivGauge_t& header) {
  XMLReader top(xml, xpath);
  forEachMember(header, [&](const std::string& tag, auto& member) {
    if (top.count(tag) > 0) read(top, tag, member);
  });
  if (top.count("checksum") == 0) return;
  const XMLReader element(top, "checksum");
  const auto sum = parseHex(trim(element.text()));
  if (!sum) element.fail("expected a hexadecimal number; correct the value");
  header.checksum = *sum;
}

void write(XMLWriter& xml, const std::string& tag, const ArchivGauge_t& header) {
  xml.openTag(tag);
  forEachMember(header,
                [&](const std::string& name, const auto& member) { write(xml, name, member); });
  write(xml, "checksum", fmt::format("{:x}", header.checksum));
  xml.closeTag();
}

void readArchiv(ArchivGauge_t& header, GaugeField& u, const std::string& path) {
  const latjit::LoadedGaugeField file = latjit::loadGaugeField(path);
  if (file.header.format != latjit::GaugeFormat::Nersc) {
    failInFile(path, fmt::format("expected a NERSC archive, found a {} file; use its own reader",
                                 formatName(file.header.format)));
  }
  if (file.warning) warn(*file.warning);
  header = ArchivGauge_t();
  for (const auto [key, member] : kTexts) (header.*member).clear();
  for (const auto& [key, value] : file.header.metadata) takeLine(header, key, value);
  header.w_plaq = file.plaquette;
  header.link = file.linkTrace;
  header.mat_size = 6 * file.header.rows;
  header.float_size = file.header.precision / 8;
  header.checksum = file.header.checksum.value_or(latjit::GaugeChecksum())[0];
  u = file.links;
}

void readArchiv(XMLReader& header, GaugeField& u, const std::string& path) {
  ArchivGauge_t found;
  readArchiv(found, u, path);
  XMLBufferWriter buffer;
  write(buffer, "NERSC", found);
  header.open(buffer);
}

void readArchiv(GaugeField& u, const std::string& path) {
  ArchivGauge_t ignored;
  readArchiv(ignored, u, path);
}

void writeArchiv(ArchivGauge_t& header, const GaugeField& u, const std::string& path) {
  const latjit::GaugeHeader written = saveGaugeField(path, u, formOf(header, path));
  header.nrow = std::vector(written.dims.begin(), written.dims.end());
  header.w_plaq = *written.plaquette;
  header.link = *written.linkTrace;
  header.checksum = (*written.checksum)[0];
}

void writeArchiv(const XMLBufferWriter& header, const GaugeField& u, const std::string& path) {
  XMLReader xml(header);
  ArchivGauge_t given;
  read(xml, ".", given);
  writeArchiv(given, u, path);
}

void writeArchiv(const GaugeField& u, const std::string& path) {
  ArchivGauge_t header;
  writeArchiv(header, u, path);
}

}  // namespace QDP
