// Lattice files on every grid.
#include <latjit/gauge_files/load.h>
#include <latjit/gauge_files/save.h>
#include <latjit/io/site_file.h>

#include <cstring>

#include "grids.h"
#include "tests/dsl/backends.h"
#include "tests/io/gauge_builder.h"
#include "tests/io/support.h"

namespace latjit::test {
namespace {

const std::vector<int> kExtents{6, 2, 3, 4};
const GaugeDims kDims{6, 2, 3, 4};

/// A file in the first rank's scratch folder.
struct CommonFile {
  explicit CommonFile(const std::string& bytes, const std::string& name = "a:file")
      : path(Ranks::fromFirst([&] { return scratch.write(bytes, name); })) {}
  ~CommonFile() { Ranks::barrier(); }

  Scratch scratch;
  std::string path;
};

/// Each site holds its own number.
void number(const SiteRun& run) {
  for (std::uint64_t i = 0, site = run.site; i < run.bytes.size(); i += sizeof site, ++site) {
    std::memcpy(&run.bytes[i], &site, sizeof site);
  }
}

TEST_CASE("site records in pieces of 1 kB, also beyond 4 GiB") {
  constexpr SiteRecords kRecords{8, 1000};
  constexpr std::uint64_t kFar = (std::uint64_t{1} << 32) + 3;
  for (const Geometry& geometry : everySplit({6, 5, 6, 8})) {
    std::string sites(8 * geometry.volume(), '\0');
    number({0, 0, std::as_writable_bytes(std::span(sites))});
    const CommonFile file("old");
    SiteFileWriter writer(file.path, geometry);
    writer.append("head:");
    writer.appendSites(kRecords, number);
    writer.append(":tail");
    CHECK(contentsOf(file.path) == "old");
    writer.commit();
    CHECK(contentsOf(file.path) == "head:" + sites + ":tail");

    Ranks::barrier();
    Ranks::onFirst([&] { std::ofstream(file.path).seekp(kFar) << sites; });
    std::vector<int> site = geometry.localOrigin();
    std::int64_t right = 0;
    readSiteRecords(file.path, kFar, geometry, kRecords, [&](const SiteRun& run) {
      for (std::size_t i = 0; i < run.bytes.size(); i += 8, geometry.nextLocalSite(site)) {
        if (std::memcmp(&run.bytes[i], &sites[8 * geometry.indexOfSite(site)], 8) == 0) ++right;
      }
    });
    CHECK(right == geometry.localVolume());
    CHECK_HAS(ERROR_OF(readSiteRecords(file.path, kFar + 1, geometry, kRecords, number)),
              "truncated");
  }
}

TEST_CASE("a failure on the last rank reaches all, and leaves the old file") {
  const CommonFile file("old");
  {
    SiteFileWriter writer(file.path, Geometry(kExtents));
    const auto fill = [](const SiteRun& /*run*/) {
      if (Ranks::self() == Ranks::count() - 1) throw Error("no data");
    };
    CHECK(ERROR_OF(writer.appendSites({8}, fill)) == "no data");
    CHECK_HAS(ERROR_OF(writer.commit()), "has failed");
  }
  CHECK(contentsOf(file.path) == "old");
  CHECK(file.scratch.entries() == (Ranks::primary() ? 1 : 0));
}

TEST_CASE("every gauge format, and damage in the last rank's part") {
  GaugeBuilder built(kDims);
  for (const GaugeFormat format : kChecksummedFormats) {
    std::string bytes = built.file(format);
    if (format == GaugeFormat::Nersc) {  // the builder's header states arbitrary values
      bytes = replaced(replaced(bytes, "PLAQUETTE", "UNUSED_1"), "LINK_TRACE", "UNUSED_2");
    }
    const CommonFile file(bytes);
    const LoadedGaugeField whole = loadGaugeField(file.path, wholeOnEachRank(kExtents));
    for (const Geometry& geometry : everySplit(kExtents)) {
      const LoadedGaugeField split = loadGaugeField(file.path, geometry);
      for (int mu = 0; mu < Nd; ++mu) CHECK(::test::same(split.links[mu], whole.links[mu]));
      CHECK(split.header.metadata == whole.header.metadata);
    }
    bytes[whole.header.payloadOffset + whole.header.sites() * whole.header.siteBytes() - 1] ^= 1;
    const CommonFile damaged(bytes);
    CHECK_HAS(ERROR_OF(loadGaugeField(damaged.path, Geometry(kExtents))), "wrong checksum");
  }
}

TEST_CASE("a saved gauge field is the same file on every grid, and reads back on another") {
  GaugeBuilder built(kDims);
  const std::vector<Geometry> splits = everySplit(kExtents);
  for (const int precision : {32, 64}) {
    built.precision = precision;
    const CommonFile original(built.file(GaugeFormat::Ildg));
    const CommonFile saved("");
    std::string first;
    for (const Geometry& geometry : splits) {
      const LoadedGaugeField loaded = loadGaugeField(original.path, geometry);
      saveGaugeField(saved.path, loaded.links, precision);
      if (first.empty()) first = contentsOf(saved.path);
      CHECK(contentsOf(saved.path) == first);
      const LoadedGaugeField back = loadGaugeField(saved.path, splits.back());
      CHECK(back.header.checksum == loaded.header.checksum);
      CHECK(back.plaquette == loaded.plaquette);
    }
    CHECK(first.find(built.payload()) != std::string::npos);
  }
}

}  // namespace
}  // namespace latjit::test
