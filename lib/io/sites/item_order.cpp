#include "lib/io/sites/item_order.h"

#include <latjit/ranks.h>

#include <algorithm>
#include <cstring>

#include "lib/io/threads.h"

namespace latjit::detail {
namespace {

struct PlacedItem {
  std::uint64_t place, slot;
};

/// In the order of the file.
std::vector<PlacedItem> placeItems(const ItemOrder& order, const SiteBox& box, SiteRange sites) {
  std::vector<PlacedItem> items;
  items.reserve(sites.count * order.itemsPerSite);
  for (std::uint64_t local = sites.first; local < sites.first + sites.count; ++local) {
    GaugeDims site{};
    std::uint64_t rest = local;
    for (int mu = 0; mu < 4; rest /= box.extents[mu++]) {
      site[mu] = box.origin[mu] + static_cast<int>(rest % box.extents[mu]);
    }
    for (int item = 0; item < order.itemsPerSite; ++item) {
      if (const auto place = order.place(site, item))
        items.push_back({*place, local * order.itemsPerSite + item});
    }
  }
  std::ranges::sort(items, {}, &PlacedItem::place);
  return items;
}

}  // namespace

void readItems(const InputFile& file, std::uint64_t offset, const ItemOrder& order,
               const SiteBox& box, SiteRange sites,
               const std::function<void(std::uint64_t, const std::byte*)>& take) {
  constexpr std::size_t kWindowBytes = 1 << 18, kWidestGap = 1 << 13;
  const std::size_t bytes = order.itemBytes;
  // All these formats have the time slowest within their large blocks.
  const std::uint64_t slice = std::uint64_t{1} * box.extents[0] * box.extents[1] * box.extents[2];
  inThreads(sites.count, slice, [&](std::uint64_t first, std::uint64_t count) {
    const std::vector<PlacedItem> items = placeItems(order, box, {sites.first + first, count});
    std::vector<std::byte> window(kWindowBytes + bytes);
    for (auto item = items.begin(); item != items.end();) {
      const std::uint64_t start = item->place;
      auto last = item;
      while (last + 1 != items.end() && (last[1].place - start) * bytes <= kWindowBytes &&
             (last[1].place - last->place) * bytes <= kWidestGap) {
        ++last;
      }
      file.read(offset + start * bytes, {window.data(), (last->place - start + 1) * bytes}, "data");
      for (; item <= last; ++item) take(item->slot, &window[(item->place - start) * bytes]);
    }
  });
}

void appendItems(SiteFileWriter& file, const Geometry& geometry, const ItemOrder& order,
                 const std::function<void(std::uint64_t, std::byte*)>& fill) {
  const std::size_t bytes = order.itemBytes, letterBytes = sizeof(std::uint64_t) + bytes;
  const std::uint64_t pieceItems = SiteRecords().pieceBytes / bytes;
  const bool split = geometry.localVolume() != geometry.volume();
  const std::vector<PlacedItem> items =
      placeItems(order, boxOf(geometry), {0, static_cast<std::uint64_t>(geometry.localVolume())});
  auto item = items.begin();
  for (std::uint64_t first = 0; first < order.items; first += pieceItems) {
    std::vector<std::string> letters(split ? Ranks::count() : 1);  // each item after its place
    for (std::string& own = letters[0]; item != items.end() && item->place < first + pieceItems;
         ++item) {
      own.append(reinterpret_cast<const char*>(&item->place), sizeof item->place).append(bytes, 0);
      fill(item->slot, reinterpret_cast<std::byte*>(&own[own.size() - bytes]));
    }
    if (split) letters = Ranks::exchange(letters);
    std::string piece(std::min(pieceItems, order.items - first) * bytes, '\0');
    for (const std::string& letter : letters) {
      for (std::size_t at = 0; at < letter.size(); at += letterBytes) {
        std::uint64_t place = 0;
        std::memcpy(&place, &letter[at], sizeof place);
        std::memcpy(&piece[(place - first) * bytes], &letter[at + sizeof place], bytes);
      }
    }
    file.append(piece);
  }
}

}  // namespace latjit::detail
