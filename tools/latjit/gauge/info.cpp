#include "info.h"

#include <fmt/format.h>
#include <latjit/gauge_files/load.h>
#include <latjit/io/parallel.h>
#include <latjit/ranks.h>

#include <iostream>

#include "../json_text.h"
#include "../lattice_option.h"

namespace latjit::cli {
namespace {

std::string asJson(const AnyLoadedGaugeField& file) {
  const GaugeHeader& header = file.header;
  return jsonLine({{"format", formatName(header.format)},
                   {"dims", header.dims},
                   {"colours", header.colours},
                   {"precision", header.precision},
                   {"boundary", file.boundary.open() ? "open" : "periodic"},
                   {"plaquette", file.plaquette},
                   {"link_trace", file.linkTrace},
                   {"checksum", header.checksum ? Json(checksumText(header)) : Json()}});
}

std::string asTable(const AnyLoadedGaugeField& file) {
  const GaugeHeader& header = file.header;
  return fmt::format(
      "format      {}\n"
      "dims        {}\n"
      "{}"
      "precision   {}\n"
      "{}"
      "plaquette   {:.13f}\n"
      "link_trace  {:.13f}\n"
      "checksum    {}\n",
      formatName(header.format), fmt::join(header.dims, "x"),
      header.colours == Nc ? "" : fmt::format("colours     {}\n", header.colours), header.precision,
      file.boundary.open()
          ? fmt::format("boundary    open in direction {}\n", file.boundary.direction)
          : "",
      file.plaquette, file.linkTrace,
      header.checksum ? checksumText(header) + " (verified)" : "none");
}

}  // namespace

AnyLoadedGaugeField loadOnOwnLattice(const std::string& path,
                                     const std::optional<std::string>& lattice) {
  std::optional<GaugeDims> asked;
  if (lattice) asked = parseLattice(*lattice);
  const GaugeHeader header = shareGaugeHeader(path, asked, std::nullopt);
  const GaugeDims& dims = header.dims;
  AnyLoadedGaugeField file =
      loadGaugeField(path, GaugeGroup(header.colours),
                     Geometry(std::vector(dims.begin(), dims.end())), OpenFields::Accepted);
  if (file.warning && Ranks::primary()) std::cerr << "latjit: warning: " << *file.warning << '\n';
  return file;
}

void gaugeInfo(const GaugeInfoOptions& options) {
  const AnyLoadedGaugeField file = loadOnOwnLattice(options.file, options.lattice);
  if (!Ranks::primary()) return;
  std::cout << (options.json ? asJson(file) : asTable(file));
}

}  // namespace latjit::cli
