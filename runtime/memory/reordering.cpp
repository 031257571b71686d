#include "runtime/memory/reordering.h"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/emit/emit.h"
#include "runtime/graph/recorder.h"
#include "runtime/lattice/lattice.h"
#include "runtime/memory/field_memory.h"

namespace latjit::detail {
namespace {

/// What one step along a direction adds.
struct ReorderAxis {
  std::int64_t inArray = 0;
  std::int64_t inField = 0;  // only layers move by a fixed distance
  std::uint32_t extent = 1;
  std::uint32_t rank = 0;
  std::uint32_t parity = 0;
};

struct ReorderWord {
  std::int64_t inArray;
  SiteMap::WordPlace inField;
};

/// Each thread moves one word. Neighbouring threads are neighbours in the array.
struct Reordering {
  char* field;
  void* array;
  const char* table;  // of ReorderWord
  std::int64_t parityBytes;
  std::int64_t blockStride;
  std::uint64_t words;
  std::uint64_t sites;
  std::uint32_t bothParities;
  std::uint32_t wide;  // 8 bytes rather than 4
  std::uint32_t toField;
  std::array<ReorderAxis, kMaxDimensions> axes{};
};

std::string axisCode(std::size_t at) {
  return fmt::format(R"(
  ld.param.u32 extent, [job + {}];
  rem.u32 place, site, extent;
  div.u32 site, site, extent;
  cvt.u64.u32 far, place;
  ld.param.u64 step, [job + {}];
  mad.lo.s64 array, far, step, array;
  ld.param.u64 step, [job + {}];
  mad.lo.s64 field, far, step, field;
  ld.param.u32 factor, [job + {}];
  mad.lo.u32 rank, place, factor, rank;
  ld.param.u32 factor, [job + {}];
  mad.lo.u32 parity, place, factor, parity;)",
                     at + offsetof(ReorderAxis, extent), at + offsetof(ReorderAxis, inArray),
                     at + offsetof(ReorderAxis, inField), at + offsetof(ReorderAxis, rank),
                     at + offsetof(ReorderAxis, parity));
}

std::string reorderingSource() {
  std::string axes;
  for (int i = 0; i < kMaxDimensions; ++i)
    axes += axisCode(offsetof(Reordering, axes) + i * sizeof(ReorderAxis));
  const auto at = [](const char* name, const std::size_t& offset) {
    return fmt::arg(name, offset);
  };
  return fmt::format(
      R"(.version 6.3
.target sm_60
.address_size 64
.visible .entry {name}(.param .align 8 .b8 job[{bytes}]) {{
  .reg .b32 thread, block, threads, site, extent, place, factor, rank, parity, both, lane, narrow;
  .reg .b64 index, count, word, far, step, field, array, entry, from, to, broad;
  .reg .pred holds;
  mov.u32 thread, %tid.x;
  mov.u32 block, %ctaid.x;
  mov.u32 threads, %ntid.x;
  cvt.u64.u32 index, thread;
  mad.wide.u32 index, block, threads, index;
  ld.param.u64 count, [job + {words}];
  rem.u64 word, index, count;
  div.u64 index, index, count;
  ld.param.u64 count, [job + {sites}];
  setp.ge.u64 holds, index, count;
  @holds ret;
  cvt.u32.u64 site, index;
  ld.param.u64 field, [job + {field}];
  ld.param.u64 array, [job + {array}];
  mov.u32 rank, 0;
  mov.u32 parity, 0;{axes}
  ld.param.u32 both, [job + {both}];
  and.b32 parity, parity, both;
  cvt.u64.u32 far, parity;
  ld.param.u64 step, [job + {parityBytes}];
  mad.lo.s64 field, far, step, field;
  shr.u32 rank, rank, both;
  rem.u32 lane, rank, {warp};
  div.u32 block, rank, {warp};
  cvt.u64.u32 far, block;
  ld.param.u64 step, [job + {blockStride}];
  mad.lo.s64 field, far, step, field;
  ld.param.u64 entry, [job + {table}];
  mad.lo.s64 entry, word, {entryBytes}, entry;
  ld.global.u64 step, [entry];
  add.s64 array, array, step;
  ld.global.v2.u32 {{place, factor}}, [entry + {inField}];
  mad.lo.u32 place, lane, factor, place;
  cvt.u64.u32 far, place;
  add.s64 field, field, far;
  ld.param.u32 factor, [job + {toField}];
  setp.ne.u32 holds, factor, 0;
  selp.b64 from, array, field, holds;
  selp.b64 to, field, array, holds;
  ld.param.u32 factor, [job + {wide}];
  setp.ne.u32 holds, factor, 0;
  @holds ld.global.u64 broad, [from];
  @holds st.global.u64 [to], broad;
  @!holds ld.global.u32 narrow, [from];
  @!holds st.global.u32 [to], narrow;
}}
)",
      fmt::arg("name", kKernelName), fmt::arg("axes", axes), fmt::arg("warp", kWarpSites),
      at("bytes", sizeof(Reordering)), at("entryBytes", sizeof(ReorderWord)),
      at("inField", offsetof(ReorderWord, inField)), at("field", offsetof(Reordering, field)),
      at("array", offsetof(Reordering, array)), at("table", offsetof(Reordering, table)),
      at("parityBytes", offsetof(Reordering, parityBytes)),
      at("blockStride", offsetof(Reordering, blockStride)),
      at("words", offsetof(Reordering, words)), at("sites", offsetof(Reordering, sites)),
      at("both", offsetof(Reordering, bothParities)), at("wide", offsetof(Reordering, wide)),
      at("toField", offsetof(Reordering, toField)));
}

std::size_t tableBytesOf(const FieldTerm& field) {
  return field.type.words() * sizeof(ReorderWord);
}

/// Within one operation of the pool.
void reorder(FieldTerm& field, const StridedArray& array, bool toField) {
  constexpr int kBlockSize = 256;
  const Lattice& lattice = *field.lattice;
  const SiteMap& map = lattice.map;
  PatientDevice& device = lattice.device();
  static const Code* const kernel =
      device.loadInOrder(reorderingSource(), "the reordering of an array", sizeof(Reordering))
          .release();

  std::vector<ReorderWord> words;
  for (const SiteMap::WordPlace& place : map.wordPlaces(field.type))
    words.push_back({array.wordOffsets.at(words.size()), place});
  Buffer table(lattice.pool(), tableBytesOf(field));
  char* const onDevice = lattice.pool().use(table, Use::Overwrite);
  device.copy(onDevice, words.data(), table.bytes());

  const Use use = toField ? Use::Overwrite : Use::Read;
  residentBase(field, use);
  const auto blockBytes = static_cast<std::int64_t>(map.blockBytes(field.type));
  Reordering job{.field = lattice.pool().use(*field.buffer, use),
                 .array = array.start,
                 .table = onDevice,
                 .parityBytes = static_cast<std::int64_t>(map.parityBytes(field.type)),
                 .blockStride = blockBytes * lattice.layers(),
                 .words = words.size(),
                 .sites = static_cast<std::uint64_t>(lattice.localVolume),
                 .bothParities = static_cast<std::uint32_t>(map.frame().bothParities),
                 .wide = storedBytes(field.type.word) == 8,
                 .toField = toField};
  for (int mu = 0; mu < std::ssize(lattice.localExtents); ++mu) {
    const bool isLayer = mu == map.order().dimensions;
    job.axes[mu] = {array.siteStrides.at(mu), isLayer ? blockBytes : 0,
                    static_cast<std::uint32_t>(lattice.localExtents[mu]),
                    isLayer ? 0U : map.frame().stride[mu], !isLayer};
  }
  std::ranges::sort(job.axes, {}, &ReorderAxis::inArray);
  if (toField && map.frame().paritySites % kWarpSites != 0)
    device.clear(job.field, storedBytes(field));
  const auto warps = static_cast<int>((job.sites * job.words + kWarpSites - 1) / kWarpSites);
  kernel->launch(&job, {.groups = warps, .blockSize = kBlockSize});
  device.synchronize();
}

/// Starts an operation of the pool that overwrites the field, with room for so much more.
void beginOverwriting(FieldTerm& field, std::size_t moreBytes) {
  const std::size_t bytes = storedBytes(field) + tableBytesOf(field) + moreBytes;
  beforeWriting(field);
  field.lattice->pool().begin(bytes);
  makeWritable(field, false);
}

}  // namespace

void reorderIntoField(FieldTerm& field, const StridedArray& array) {
  beginOverwriting(field, 0);
  reorder(field, array, true);
}

void reorderIntoArray(FieldTerm& field, const StridedArray& array) {
  field.lattice->pool().begin(storedBytes(field) + tableBytesOf(field));
  reorder(field, array, false);
}

bool canReorderFromHost(const FieldTerm& field, Word hostWord) {
  const Lattice& lattice = *field.lattice;
  return lattice.device().info().gpu && field.held == kBothParities &&
         hostWord == field.type.word && hostWord != Word::Bool &&
         2 * storedBytes(field) + tableBytesOf(field) <= lattice.pool().capacity();
}

void reorderFromHost(FieldTerm& field, const void* words) {
  const Lattice& lattice = *field.lattice;
  beginOverwriting(field, storedBytes(field));
  Buffer copy(lattice.pool(), storedBytes(field));  // a size that the pool can use again
  StridedArray array{lattice.pool().use(copy, Use::Overwrite), {}, {}};
  std::int64_t bytes = 0;
  for (; bytes < field.type.bytes(); bytes += storedBytes(field.type.word))
    array.wordOffsets.push_back(bytes);
  for (const int extent : lattice.localExtents) {
    array.siteStrides.push_back(bytes);
    bytes *= extent;
  }
  lattice.device().copy(array.start, words, bytes);
  reorder(field, array, true);
}

}  // namespace latjit::detail
