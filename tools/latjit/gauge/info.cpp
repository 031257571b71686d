#include "info.h"

#include <fmt/format.h>
#include <latjit/gauge_files/load.h>
#include <latjit/io/parallel.h>
#include <latjit/ranks.h>

#include <iostream>

#include "../lattice_option.h"

namespace latjit::cli {
namespace {

std::string asJson(const LoadedGaugeField& file) {
  const GaugeHeader& header = file.header;
  return fmt::format(
      R"({{"format": "{}", "dims": [{}], "precision": {}, "plaquette": {}, "link_trace": {}, )"
      R"("checksum": {}}})",
      formatName(header.format), fmt::join(header.dims, ", "), header.precision, file.plaquette,
      file.linkTrace, header.checksum ? '"' + checksumText(header) + '"' : "null");
}

std::string asTable(const LoadedGaugeField& file) {
  const GaugeHeader& header = file.header;
  return fmt::format(
      "format      {}\n"
      "dims        {}\n"
      "precision   {}\n"
      "plaquette   {:.13f}\n"
      "link_trace  {:.13f}\n"
      "checksum    {}",
      formatName(header.format), fmt::join(header.dims, "x"), header.precision, file.plaquette,
      file.linkTrace, header.checksum ? checksumText(header) + " (verified)" : "none");
}

}  // namespace

LoadedGaugeField loadOnOwnLattice(const std::string& path,
                                  const std::optional<std::string>& lattice) {
  std::optional<GaugeDims> asked;
  if (lattice) asked = parseLattice(*lattice);
  const GaugeDims dims = shareGaugeHeader(path, asked).dims;
  LoadedGaugeField file = loadGaugeField(path, Geometry(std::vector(dims.begin(), dims.end())));
  if (file.warning && Ranks::primary()) std::cerr << "latjit: warning: " << *file.warning << '\n';
  return file;
}

void gaugeInfo(const GaugeInfoOptions& options) {
  const LoadedGaugeField file = loadOnOwnLattice(options.file, options.lattice);
  if (!Ranks::primary()) return;
  std::cout << (options.json ? asJson(file) : asTable(file)) << '\n';
}

}  // namespace latjit::cli
