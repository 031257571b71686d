// Files that other programs wrote, against the values listed beside them in expected.tsv.
#include <cmath>
#include <map>

#include "gauge_builder.h"
#include "support.h"

using namespace latjit;
using namespace latjit::test;

namespace {

using Row = std::map<std::string, std::string>;

std::vector<Row> readTable(std::istream& table) {
  std::vector<Row> rows;
  std::string titles, title;
  std::getline(table, titles);
  for (std::string line; std::getline(table, line);) {
    std::istringstream keys(titles), cells(line);
    Row& row = rows.emplace_back();
    while (std::getline(keys, title, '\t')) std::getline(cells, row[title], '\t');
  }
  return rows;
}

void checkSample(const std::string& path, const Row& row) {
  GaugeDims dims{};
  char times = 0;
  std::istringstream(row.at("dims")) >> dims[0] >> times >> dims[1] >> times >> dims[2] >> times >>
      dims[3];
  const bool bare = row.at("format") == "bare LIME";
  const GaugeHeader header = readGaugeHeader(path, bare ? std::optional(dims) : std::nullopt);
  CHECK_HAS(row.at("format"), std::string(formatName(header.format)));
  CHECK(header.dims == dims);
  CHECK(header.precision == std::stoi(row.at("precision")));
  CHECK((header.checksum ? checksumText(header) : "-") == row.at("stored_checksum"));
  CHECK(header.plaquette.has_value() == row.at("verified_by").ends_with("header plaquette"));
  if (row.at("verified_by") == "checksum FAILS") {
    CHECK_HAS(ERROR_OF(readGaugeLinks<double>(header)), "wrong checksum");
    return;
  }
  const auto [links, warning] = readGaugeLinks<double>(header);
  CHECK(warning.has_value() == !header.checksum);
  const double plaquette = meanPlaquette(dims, links), trace = meanLinkTrace(links);
  CHECK(std::abs(plaquette - std::stod(row.at("plaquette"))) < 1e-12);
  CHECK(std::abs(meanPlaquette(dims, links, 3) - std::stod(row.at("plaquette_temporal"))) < 1e-12);
  CHECK(std::abs(trace - std::stod(row.at("link_trace"))) < 1e-12);
  CHECK_NOTHROW(verifyGaugeObservables(header, plaquette, trace));
}

}  // namespace

TEST_CASE("the shared gauge samples") {
  const std::string folder = LATJIT_SHARED_DIR "/gauge/";
  std::ifstream table(folder + "expected.tsv");
  if (!table) {
    MESSAGE("skipped: there is no ", folder);
    return;
  }
  const std::vector<Row> rows = readTable(table);
  CHECK(!rows.empty());
  for (const Row& row : rows) {
    const std::string path = folder + row.at("file"), &format = row.at("format");
    INFO(path);
    if (format == "DDalphaAMG") {
      const GaugeHeader header = readGaugeHeader(path);
      const double plaquette = meanPlaquette(header.dims, readGaugeLinks<double>(header).links);
      CHECK_HAS(ERROR_OF(verifyGaugeObservables(header, plaquette, 0)), "DDalphaAMG");
    } else {
      checkSample(path, row);
    }
  }
}
