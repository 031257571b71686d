// ILDG and SciDAC files: a sequence of LIME records, of which the first binary one holds the links.
#include <fmt/core.h>

#include <algorithm>

#include "lib/io/gauge/formats.h"
#include "lib/io/scidac/lime_field.h"
#include "lib/io/text.h"

namespace latjit::detail {
namespace {

/// What one family of records says; the other may say it too.
struct Shape {
  std::optional<GaugeDims> dims;
  std::optional<int> precision;
};

/// From ILDG's suNgauge, or else from SciDAC's record of matrices without spin. Three if neither
/// tells.
int statedColours(const InputFile& file, const LimeField& lime) {
  constexpr int kMostColours = 255;
  const std::string field = lime.value(kIldgFormat, "field");
  for (int n = 2; n <= kMostColours && !field.empty(); ++n) {
    if (field == fmt::format("su{}gauge", n)) return n;
  }
  if (!field.empty()) {
    failUnsupported(file, "an ILDG field of the kind " + excerpt(field),
                    "give an su3gauge field, or one of another SU(N)");
  }
  const auto number = [&](const char* tag) {
    return parseInteger(lime.value(kScidacRecord, tag)).value_or(0);
  };
  const std::int64_t colours = number("colors");
  return colours >= 2 && colours <= kMostColours && number("spins") <= 1 ? static_cast<int>(colours)
                                                                         : 3;
}

int storedRows(const InputFile& file, const LimeField& lime, int colours) {
  const std::string rows = lime.value(kIldgFormat, "rows");
  if (colours == 3) return rows == "2" ? 2 : 3;
  if (rows.empty() || rows == std::to_string(colours)) return colours;
  failUnsupported(file,
                  fmt::format("an SU({}) field with {} rows of each link", colours, excerpt(rows)),
                  "a row can be left out only for three colours, so store them all");
}

Shape ildgShape(const InputFile& file, const LimeField& lime) {
  if (!lime.has(kIldgFormat)) return {};
  const auto integer = [&](const char* tag) { return lime.number(kIldgFormat, tag, parseInteger); };
  const std::int64_t bits = integer("precision");
  if (bits != 32 && bits != 64) lime.failAt(kIldgFormat, "precision", "32 or 64");
  return {checkedDims(file, {integer("lx"), integer("ly"), integer("lz"), integer("lt")}),
          static_cast<int>(bits)};
}

std::optional<int> scidacPrecision(const InputFile& file, const LimeField& lime,
                                   const GaugeHeader& header) {
  if (!lime.has(kScidacRecord)) return {};
  const std::string letter = lime.value(kScidacRecord, "precision");
  const int bits = letter == "D" ? 64 : 32, linkBytes = 2 * header.colours * header.rows * bits / 8;
  const std::int64_t size = lime.number(kScidacRecord, "typesize", parseInteger);
  const std::int64_t count = lime.number(kScidacRecord, "datacount", parseInteger);
  // The product alone would not do: three fermions take as many bytes as four links.
  const bool fourLinks = (size == linkBytes && count == 4) || (size == 4 * linkBytes && count == 1);
  if (!fourLinks || (letter != "D" && letter != "F")) {
    file.fail(
        fmt::format("this is not a gauge configuration: expected four {}x{} matrices a site, found "
                    "{} x {} bytes "
                    "of the type {} in precision {}; check that it is the right file",
                    header.colours, header.colours, count, size,
                    excerpt(lime.value(kScidacRecord, "datatype")), excerpt(letter)));
  }
  return bits;
}

Shape statedShape(const InputFile& file, const LimeField& lime, const GaugeHeader& header) {
  const Shape ildg = ildgShape(file, lime);
  const Shape scidac{scidacDims(file, lime), scidacPrecision(file, lime, header)};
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
  header.colours = statedColours(file, lime);
  header.rows = storedRows(file, lime, header.colours);
  const Shape shape = statedShape(file, lime, header);
  if (!shape.dims && !lattice) {
    file.fail("this LIME file does not state its lattice; give the lattice size");
  }
  header.format = lime.has(kIldgFormat) ? GaugeFormat::Ildg
                  : shape.dims          ? GaugeFormat::Scidac
                                        : GaugeFormat::BareLime;
  header.dims =
      shape.dims ? *shape.dims
                 : checkedDims(file, {(*lattice)[0], (*lattice)[1], (*lattice)[2], (*lattice)[3]});
  const std::uint64_t length = lime.data().length,
                      reals = header.sites() * 8 * header.colours * header.rows;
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

std::optional<GaugeDims> scidacDims(const InputFile& file, const LimeField& lime) {
  const std::string text = lime.extents();
  requireSingleFile(file, lime);
  if (!lime.has(kScidacFile) && text.empty()) return {};
  const std::vector<std::string_view> words = splitWords(text);
  ClaimedDims dims{};
  for (int mu = 0; mu < 4; ++mu) {
    const auto extent = words.size() == 4 ? parseInteger(words[mu]) : std::nullopt;
    if (!extent && lime.has(kScidacFile)) lime.failAt(kScidacFile, "dims", "four extents");
    if (!extent) failDamagedHeader(file, "four extents in grid-format", excerpt(text));
    dims[mu] = *extent;
  }
  return checkedDims(file, dims);
}

std::optional<GaugeHeader> parseLimeHeader(const InputFile& file,
                                           const std::optional<GaugeDims>& lattice) {
  if (file.start(kLimeMagic.size()) != kLimeMagic) return {};
  const LimeField lime(file);
  GaugeHeader header;
  header.payloadOffset = lime.data().offset;
  findLayout(file, lime, lattice, header);
  header.checksum = lime.checksum();
  header.plaquette = xlfPlaquette(lime.text("xlf-info"));
  header.fileText = lime.text("scidac-file-xml");
  header.recordText = lime.text("scidac-record-xml");
  if (const std::string name = lime.text("ildg-data-lfn"); !name.empty()) {
    header.metadata.emplace_back("lfn", trim(name));
  }
  return header;
}

}  // namespace latjit::detail
