#include "convert.h"

#include <fmt/format.h>
#include <latjit/gauge_files/load.h>
#include <latjit/gauge_files/save.h>
#include <latjit/io/output_file.h>
#include <latjit/io/suggestion.h>
#include <latjit/io/xml_writer.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <filesystem>
#include <iostream>

#include "info.h"
#include "lib/io/text.h"

namespace latjit::cli {
namespace {

GaugeFormat parseFormat(const std::string& word) {
  std::vector<std::string_view> names;
  for (const GaugeFormat format : {GaugeFormat::Ildg, GaugeFormat::Scidac, GaugeFormat::Nersc,
                                   GaugeFormat::Milc, GaugeFormat::Szin, GaugeFormat::OpenQcd}) {
    if (detail::lowerCase(word) == detail::lowerCase(formatName(format))) return format;
    names.push_back(formatName(format));
  }
  throw Error(fmt::format("--format: expected one of {}, found '{}'{}", fmt::join(names, ", "),
                          word, suggestion(word, names)));
}

int parsePrecision(const std::string& word) {
  if (word == "32" || word == "single") return 32;
  if (word == "64" || word == "double") return 64;
  throw Error(fmt::format("--precision: expected 32, single, 64 or double, found '{}'", word));
}

/// Passes on what the old file said about its links.
void describe(const GaugeHeader& old, GaugeForm& form) {
  XmlWriter record;
  writeGaugeRecord(record, old);
  form.recordXml = record.str();
  for (const auto& [key, value] : old.metadata) {
    if (form.format != GaugeFormat::Nersc || fitsNerscHeader(key, value))
      form.metadata.emplace_back(key, value);
  }
}

}  // namespace

void gaugeConvert(const GaugeConvertOptions& options) {
  GaugeForm form{.format = parseFormat(options.format), .rows = options.rows};
  const std::vector<int> precisions = storablePrecisions(form.format);
  form.precision = options.precision ? parsePrecision(*options.precision) : precisions.front();
  Ranks::onFirst([&] {
    std::error_code ignored;
    if (std::filesystem::equivalent(options.input, options.output, ignored)) {
      throw Error(options.output + ": this is the input too; give the output a name of its own");
    }
    checkWritable(options.output);
  });
  const AnyLoadedGaugeField file = loadOnOwnLattice(options.input, options.lattice);
  if (!options.precision && precisions.size() > 1) form.precision = file.header.precision;
  describe(file.header, form);
  const GaugeHeader written = saveGaugeField(options.output, file.links, form);
  if (!Ranks::primary()) return;
  std::cout << fmt::format(
      "{}: {}, {}, {} bits{}, plaquette {:.13f}\n", options.output, formatName(written.format),
      fmt::join(written.dims, "x"), written.precision,
      written.precision < file.header.precision ? " (rounded from 64)" : "", file.plaquette);
}

}  // namespace latjit::cli
