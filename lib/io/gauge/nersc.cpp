// The NERSC header: lines of KEY = value between BEGIN_HEADER and END_HEADER.
#include <fmt/format.h>

#include <set>

#include "lib/io/gauge/formats.h"
#include "lib/io/text.h"

namespace latjit::detail {
namespace {

constexpr std::size_t kMaxHeaderBytes = 1 << 16;
constexpr std::size_t kLongestNerscLine = 127;  // that Chroma reads

/// Fills in the metadata and the payload's offset.
void readLines(const InputFile& file, GaugeHeader& header) {
  const std::string text = file.start(kMaxHeaderBytes);
  for (std::size_t at = 0, end = text.find('\n'); end != std::string::npos;
       at = end + 1, end = text.find('\n', at)) {
    const std::string_view line = trim(std::string_view(text).substr(at, end - at));
    if (line == "END_HEADER") {
      header.payloadOffset = end + 1;
      return;
    }
    if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
      header.metadata.emplace_back(trim(line.substr(0, equals)), trim(line.substr(equals + 1)));
    }
  }
  if (text.size() < kMaxHeaderBytes) {
    file.fail("the file is truncated: it ends before the line END_HEADER; copy it again");
  }
  failDamagedHeader(file, fmt::format("END_HEADER in the first {} bytes", kMaxHeaderBytes), "none");
}

class Fields {
 public:
  Fields(const InputFile& file, const GaugeHeader& header) : file_(file), header_(header) {}

  /// Empty if the key is absent.
  std::string_view text(std::string_view key) const {
    std::string_view found;
    for (const auto& [name, value] : header_.metadata) {
      if (name != key) continue;
      if (!found.empty() && found != value) {
        failDamagedHeader(file_, fmt::format("one {}", key),
                          fmt::format("{} and {}", excerpt(found), excerpt(value)));
      }
      found = value;
    }
    return found;
  }

  template <class T>
  std::optional<T> number(std::string_view key, std::optional<T> (*parse)(std::string_view),
                          bool required = false) const {
    const std::string_view value = text(key);
    const std::optional<T> parsed = parse(value);
    if (!parsed && (required || !value.empty())) {
      failDamagedHeader(file_, fmt::format("a number for {}", key), excerpt(value));
    }
    return parsed;
  }

 private:
  const InputFile& file_;
  const GaugeHeader& header_;
};

int storedRows(const InputFile& file, std::string_view type) {
  if (type == "4D_SU3_GAUGE") return 2;
  if (type == "4D_SU3_GAUGE_3x3" || type.empty()) return 3;
  failUnsupported(file, "NERSC with the DATATYPE " + excerpt(type),
                  "the choices are 4D_SU3_GAUGE and 4D_SU3_GAUGE_3x3");
}

}  // namespace

std::string nerscHeaderBytes(const GaugeHeader& header) {
  std::string text = "BEGIN_HEADER\n";
  std::set<std::string> keys;
  /// The first value of a key counts.
  const auto add = [&](const std::string& key, const auto& value) {
    if (!keys.insert(key).second) return;
    const std::string line = fmt::format("{} = {}", key, value);
    if (!fitsNerscHeader(key, fmt::to_string(value))) {
      failInFile(header.path, fmt::format("expected a header line of at most {} characters with no "
                                          "line break, found {}; shorten it",
                                          kLongestNerscLine, excerpt(line)));
    }
    text += line + '\n';
  };
  add("HDR_VERSION", "1.0");
  add("DATATYPE", header.rows == 3 ? "4D_SU3_GAUGE_3x3" : "4D_SU3_GAUGE");
  add("STORAGE_FORMAT", "1.0");
  for (int mu = 0; mu < 4; ++mu) add(fmt::format("DIMENSION_{}", mu + 1), header.dims[mu]);
  add("LINK_TRACE", *header.linkTrace);
  add("PLAQUETTE", *header.plaquette);
  add("CHECKSUM", checksumText(header));
  add("FLOATING_POINT", fmt::format("IEEE{}BIG", header.precision));
  for (const auto& [key, value] : header.metadata) add(key, value);
  for (int mu = 0; mu < 4; ++mu)
    add(fmt::format("BOUNDARY_{}", mu + 1), mu == header.openDirection ? "OPEN" : "PERIODIC");
  add("SEQUENCE_NUMBER", 1);
  add("ENSEMBLE_ID", "unnamed");
  add("CREATOR", "latjit");
  return text + "END_HEADER\n";
}

std::optional<GaugeHeader> parseNerscHeader(const InputFile& file) {
  if (!trim(file.start(64)).starts_with("BEGIN_HEADER")) return {};
  GaugeHeader header;
  header.format = GaugeFormat::Nersc;
  readLines(file, header);
  const Fields fields(file, header);

  ClaimedDims dims{};
  for (int mu = 0; mu < 4; ++mu) {
    dims[mu] = *fields.number(fmt::format("DIMENSION_{}", mu + 1), parseInteger, true);
  }
  header.dims = checkedDims(file, dims);
  header.rows = storedRows(file, fields.text("DATATYPE"));
  if (const auto sum = fields.number("CHECKSUM", parseHex)) header.checksum = {{*sum, 0}};
  header.plaquette = fields.number("PLAQUETTE", parseReal);
  header.linkTrace = fields.number("LINK_TRACE", parseReal);

  std::string_view numbers = fields.text("FLOATING_POINT");
  if (numbers.empty()) numbers = "IEEE32";
  const std::string_view width = numbers.substr(0, 6), order = numbers.substr(width.size());
  if ((width != "IEEE32" && width != "IEEE64") ||
      (!order.empty() && order != "BIG" && order != "LITTLE")) {
    failUnsupported(file, "NERSC with the FLOATING_POINT " + excerpt(numbers),
                    "the choices are IEEE32BIG, IEEE32LITTLE, IEEE64BIG and IEEE64LITTLE");
  }
  header.precision = width == "IEEE32" ? 32 : 64;
  checkPayloadEndsFile(file, header);
  if (order == "LITTLE") header.byteOrder = std::endian::little;
  if (order.empty()) header.byteOrder = unitaryByteOrder(file, header).value_or(std::endian::big);
  return header;
}

}  // namespace latjit::detail

bool latjit::fitsNerscHeader(std::string_view key, std::string_view value) {
  const std::string line = fmt::format("{} = {}", key, value);
  return line.size() <= detail::kLongestNerscLine &&
         line.find_first_of("\r\n") == std::string::npos;
}
