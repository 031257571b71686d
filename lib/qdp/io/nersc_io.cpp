// NERSC archives under QDP++'s names: loadGaugeField reads them, and SiteFileWriter writes them.
#include <fmt/chrono.h>
#include <latjit/gauge/observables.h>
#include <latjit/gauge_files/load.h>
#include <latjit/io/site_file.h>
#include <latjit/qdp/nersc_io.h>
#include <latjit/ranks.h>

#include <cmath>
#include <cstring>

#include "../../io/gauge_formats.h"
#include "../../io/text.h"
#include "first_rank.h"
#include "numbers.h"

namespace QDP {
namespace {

using namespace latjit::detail;
using latjit::GaugeField;
using latjit::Nd;

constexpr int kLinkReals = 18;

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

void checkFormat(const ArchivGauge_t& header, const GaugeField& u, const std::string& path) {
  if ((header.mat_size != 12 && header.mat_size != 18) ||
      (header.float_size != 4 && header.float_size != 8) || header.boundary.size() != Nd) {
    failInFile(path, fmt::format("expected a mat_size of 12 or 18, a float_size of 4 or 8 and four "
                                 "boundaries, found {}, {} and {}; correct the header",
                                 header.mat_size, header.float_size, header.boundary.size()));
  }
  if (header.mat_size == kLinkReals) return;
  for (const latjit::LatticeColorMatrix& link : u) {
    const double distance = std::sqrt(toDouble(globalMax(
        localNorm2(adj(link) * link - 1) + localNorm2(colorContract(link, link, link) / 6 - 1))));
    if (distance < 1e-4) continue;
    failInFile(path, fmt::format("two rows can only store SU(3) links, and one is {:.2g} away; "
                                 "reunitarise them, or set mat_size to 18",
                                 distance));
  }
}

/// This rank's sites as stored.
template <class Word>
std::string packLinks(const GaugeField& u, std::size_t sites, std::size_t reals) {
  const std::size_t linkBytes = reals * sizeof(Word);
  std::string stored(sites * Nd * linkBytes, '\0');
  std::vector<Word> links(sites * kLinkReals);
  for (int mu = 0; mu < Nd; ++mu) {
    exportField(u[mu], links);
    for (std::size_t site = 0; site < sites; ++site) {
      std::memcpy(&stored[(site * Nd + mu) * linkBytes], &links[site * kLinkReals], linkBytes);
    }
  }
  swapBigEndian(stored.data(), sizeof(Word), stored.size() / sizeof(Word));
  return stored;
}

std::uint32_t wordSum(std::string_view stored) {
  std::uint32_t sum = 0;
  for (std::size_t at = 0; at < stored.size(); at += sizeof sum) {
    sum += loadNumber<std::uint32_t>(&stored[at], std::endian::big);
  }
  return sum;
}

std::uint32_t checksumOf(const std::string& stored, const latjit::Geometry& geometry) {
  const std::uint32_t own = wordSum(stored);
  if (geometry.localVolume() == geometry.volume()) return own;
  std::uint32_t sum = 0;
  for (const std::string& part : latjit::Ranks::gather(std::to_string(own)))
    sum += std::stoul(part);
  return sum;
}

std::string headerText(const ArchivGauge_t& header, const std::string& path) {
  constexpr std::size_t kLongestLine = 127;  // Chroma's limit
  std::string text = "BEGIN_HEADER\n";
  const auto add = [&](const std::string& key, const auto& value) {
    const std::string line = fmt::format("{} = {}", key, value);
    if (line.size() > kLongestLine || line.find_first_of("\r\n") != std::string::npos) {
      failInFile(path, fmt::format("expected a header line of at most {} characters with no line "
                                   "break, found {}; shorten it",
                                   kLongestLine, excerpt(line)));
    }
    text += line + '\n';
  };
  add("HDR_VERSION", "1.0");
  add("DATATYPE", header.mat_size == kLinkReals ? "4D_SU3_GAUGE_3x3" : "4D_SU3_GAUGE");
  add("STORAGE_FORMAT", "1.0");
  for (int mu = 0; mu < Nd; ++mu) add(fmt::format("DIMENSION_{}", mu + 1), header.nrow[mu]);
  add("LINK_TRACE", toDouble(header.link));
  add("PLAQUETTE", toDouble(header.w_plaq));
  for (int mu = 0; mu < Nd; ++mu) {
    add(fmt::format("BOUNDARY_{}", mu + 1), header.boundary[mu] < 0 ? "ANTIPERIODIC" : "PERIODIC");
  }
  add("CHECKSUM", fmt::format("{:x}", header.checksum));
  add("SEQUENCE_NUMBER", header.sequence_number);
  for (const auto [key, member] : kTexts) add(key, header.*member);
  add("FLOATING_POINT", header.float_size == 4 ? "IEEE32BIG" : "IEEE64BIG");
  return text + "END_HEADER\n";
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
  const latjit::Geometry geometry = latjit::geometryOf(u);
  header.nrow = geometry.extents();
  header.w_plaq = plaquettes(u).mean;
  header.link = linkTrace(u);
  if (!std::isfinite(toDouble(header.w_plaq + header.link))) {
    failInFile(path, "the links to be written are not finite; check what they were made of");
  }
  checkFormat(header, u, path);
  const auto pack = header.float_size == 4 ? packLinks<float> : packLinks<double>;
  const std::string stored = pack(u, geometry.localVolume(), header.mat_size);
  header.checksum = checksumOf(stored, geometry);

  const std::string text = headerText(header, path);
  const std::size_t siteBytes = Nd * header.mat_size * header.float_size;
  latjit::SiteFileWriter file(path, geometry);
  file.append(text);
  file.appendSites({siteBytes}, [&](const latjit::SiteRun& run) {
    std::memcpy(run.bytes.data(), &stored[run.local * siteBytes], run.bytes.size());
  });
  file.commit();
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
