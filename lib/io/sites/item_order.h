// Files whose items, such as links, are not in the order of the sites. Each rank reads its own with
// plain calls; the first rank writes for all, in bounded pieces.
#pragma once

#include <latjit/io/gauge_file.h>
#include <latjit/io/site_file.h>

#include <functional>
#include <optional>

#include "lib/io/input_file.h"
#include "lib/io/sites/site_runs.h"

namespace latjit::detail {

struct ItemOrder {
  int itemsPerSite;
  std::size_t itemBytes;
  std::uint64_t items;  // in the file
  /// Where the file has an item of a site; nowhere if it leaves the site out.
  std::function<std::optional<std::uint64_t>(const GaugeDims& site, int item)> place;
};

// A slot is itemsPerSite * (the site's place in the box) + the item.

/// Hands `take` the items of some sites of a box, from several threads at once.
void readItems(const InputFile& file, std::uint64_t offset, const ItemOrder& order,
               const SiteBox& box, SiteRange sites,
               const std::function<void(std::uint64_t slot, const std::byte* stored)>& take);

/// Collective. `fill` must not throw.
void appendItems(SiteFileWriter& file, const Geometry& geometry, const ItemOrder& order,
                 const std::function<void(std::uint64_t slot, std::byte* stored)>& fill);

inline SiteBox boxOf(const Geometry& geometry) {
  return {geometry.extents(), geometry.localExtents(), geometry.localOrigin()};
}

/// Collective. Throws unless all ranks find the same file at `stored`. Messages name `path`.
void requireOnEveryRank(const std::string& path, const std::string& stored,
                        const Geometry& geometry);

}  // namespace latjit::detail
