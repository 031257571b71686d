// Making, copying and exchanging fields and batches.
#include <fmt/format.h>
#include <latjit/detail/graph.h>
#include <latjit/detail/known_to_fit.h>
#include <latjit/error.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "codegen/rules/codec_rules.h"
#include "runtime/graph/observer.h"
#include "runtime/graph/packing.h"
#include "runtime/graph/recorder.h"
#include "runtime/graph/statement_block.h"
#include "runtime/graph/terms.h"
#include "runtime/lattice/lattice.h"
#include "runtime/memory/host_mirror.h"
#include "runtime/process/turn.h"

namespace latjit::detail {
namespace {

constexpr int kMaxBatchSize = 1 << 16;

Parities paritiesToHold(const Selection& held) {
  if (held.partition == Partition::Whole) return kBothParities;
  if (held.partition == Partition::Parity) return 1 << held.index;
  throw Error("a field was asked to hold a general subset: it can hold all, rb[0] or rb[1]");
}

/// Its codec can then change without waiting for collected statements.
bool isUnused(const FieldTerm& field) {
  return !field.buffer && field.block == 0 && field.mirror == nullptr && !inPendingBatch(field);
}

/// For a field that holds no values yet.
void adoptCodec(FieldTerm& field, Codec codec) {
  field.stored = encodedType(field.type, codec);
  field.codec = codec;
  field.codecIsCopied = false;
  field.blank = codec.packing == Packing::EightReals;
}

/// Whether a copy that cannot be a renaming should join the collected statements, rather than wait
/// for them and share memory. Encoding a value again would round it again.
bool copiesByStatement(const FieldTerm& field) {
  return recording() || (fusing() && !field.encoded());
}

Ref batchOf(SiteType type, std::vector<Ref> members) {
  Ref batch(new BatchTerm(type));
  static std::atomic<std::uint64_t> lastSerial = 0;
  asBatch(batch).serial = ++lastSerial;
  for (const Ref& member : members) asField(member).batch = asBatch(batch).serial;
  asBatch(batch).active.resize(members.size());
  std::iota(asBatch(batch).active.begin(), asBatch(batch).active.end(), 0);
  asBatch(batch).members = std::move(members);
  return batch;
}

Ref copyBatch(const Ref& source) {
  const BatchTerm& batch = asBatch(source);
  // A new batch is copied on its way out of a function, which must not end a kernel or a recording.
  const bool unused = std::ranges::all_of(
      batch.members, [](const Ref& member) { return isUnused(asField(member)); });
  const auto behind = [](const Ref& member) { return isBehind(asField(member)); };
  if (!unused && std::ranges::any_of(batch.members, behind)) flush();
  std::vector<Ref> members;
  members.reserve(batch.members.size());
  for (const Ref& member : batch.members) members.push_back(snapshot(asField(member)));
  Ref copy = batchOf(batch.type, std::move(members));
  asBatch(copy).active = batch.active;
  return copy;
}

}  // namespace

Ref newField(SiteType type, const Selection& held) {
  Ref field(new FieldTerm(type, paritiesToHold(held)));
  asField(field).trace = traceSerial();
  return field;
}

Ref newField(SiteType type, const Geometry& geometry, const Selection& held) {
  Ref field = newField(type, held);
  asField(field).lattice = geometry.lattice();
  return field;
}

Ref fieldLike(const FieldTerm& field) {
  Ref like(new FieldTerm(field.type, field.held));
  asField(like).lattice = field.lattice;
  asField(like).codec = field.codec;
  asField(like).stored = field.stored;
  asField(like).codecIsCopied = true;
  asField(like).blank = field.blank;
  asField(like).trace = traceSerial();
  return like;
}

Ref snapshot(FieldTerm& field) {
  beforeReading(field);
  Ref copy = fieldLike(field);
  asField(copy).buffer = field.buffer;
  asField(copy).contents = field.contents;
  return copy;
}

Ref copyField(const Ref& field) {
  if (observer != nullptr) {
    if (Ref copy = observer->copy(field); copy.get() != nullptr) return copy;
  }
  const Turn turn;
  if (isBatch(field)) return copyBatch(field);
  FieldTerm& source = asField(field);
  if (!isBehind(source)) return snapshot(source);
  Ref copy = fieldLike(source);
  beforeReading(source);
  if (copyByRenaming(copy, field)) {
    asField(copy).contents = source.contents;
    return copy;
  }
  if (copiesByStatement(source)) {
    assign(copy, field, {});
    return copy;
  }
  flush();
  return snapshot(source);
}

void assignField(const Ref& target, const Ref& source) {
  if (observer != nullptr && observer->assign(target, source, {})) return;
  const Turn turn;
  FieldTerm& to = asField(target);
  FieldTerm& from = asField(source);
  beforeReading(from);
  const bool alike = to.held == from.held && to.codec == from.codec;
  if (to.lattice && from.lattice && to.lattice != from.lattice) flush();  // it moves there
  if (!alike) return assign(target, source, {});
  const std::uint64_t contents = from.contents;
  beforeWriting(to);
  const bool waits = isPending(to) || isBehind(from);
  if (waits && !to.lattice) to.lattice = from.lattice;
  if (!waits || !copyByRenaming(target, source)) {
    if (waits && copiesByStatement(to)) return assign(target, source, {});
    if (waits) flush();
    if (from.lattice) to.lattice = from.lattice;
    to.buffer = from.buffer;
  }
  to.blank = from.blank;
  to.lost = false;
  to.contents = contents;
}

bool hasOtherOwners(const Ref& field) {
  return field.get()->owners() > (isHeldByWindow(*field.get()) ? 2 : 1);
}

void swapFields(const Ref& a, const Ref& b) {
  if (observer != nullptr && observer->swap(a, b)) return;
  const Turn turn;
  FieldTerm& first = asField(a);
  FieldTerm& second = asField(b);
  takeInMirror(first);
  takeInMirror(second);
  if (recording() && !first.lattice) first.lattice = second.lattice;
  if (recording() && !second.lattice) second.lattice = first.lattice;
  const bool waits = isPending(first) || isPending(second);
  if (!waits || !swapByRenaming(a, b)) {
    if (waits) flush();
    std::swap(first.lattice, second.lattice);
    std::swap(first.held, second.held);
    std::swap(first.codec, second.codec);
    std::swap(first.stored, second.stored);
    std::swap(first.buffer, second.buffer);
  }
  const std::pair contents{first.contents, second.contents};
  beforeWriting(first);
  beforeWriting(second);
  std::tie(second.contents, first.contents) = contents;
  std::swap(first.codecIsCopied, second.codecIsCopied);
  std::swap(first.blank, second.blank);
  std::swap(first.lost, second.lost);
}

Geometry geometryOf(const Ref& field) {
  const Turn turn(Waiting{});
  std::shared_ptr<Lattice>& lattice = memberOf(field, 0).lattice;
  if (!lattice) lattice = defaultGeometry().lattice();
  return Geometry(lattice);
}

void setCodec(const Ref& field, Codec codec) {
  if (observer != nullptr && observer->setCodec(field, codec)) return;
  const Turn turn;
  encodedType(field.get()->type, codec);  // refuses one that does not suit the type
  if (isPlain(codec)) codec = {};
  const std::vector<Ref> members = isBatch(field) ? membersOf(field) : std::vector{field};
  // All are tested before any changes.
  for (const Ref& member : members) {
    if (isUnused(asField(member))) continue;
    flush();
    beforeReading(asField(member));
    if (asField(member).buffer) requireFit(member, codec, heldSites(member));
  }
  const KnownToFit tested;
  for (const Ref& member : members) {
    if (isUnused(asField(member))) {
      adoptCodec(asField(member), codec);
      continue;
    }
    const Ref old = snapshot(asField(member));
    const Ref recoded = fieldLike(asField(member));
    adoptCodec(asField(recoded), codec);
    if (asField(old).buffer) assignField(recoded, old);
    swapFields(member, recoded);
  }
}

Codec codecOf(const Ref& field) { return memberOf(field, 0).codec; }

Ref constantField(const Geometry& geometry, Ref (*make)(const Geometry&)) {
  const Turn turn;
  Lattice* const lattice = geometry.lattice().get();
  Ref& field = lattice->constantFields[make];
  if (field.get() == nullptr) {
    field = make(geometry);
    asField(field).lattice = {std::shared_ptr<Lattice>(), lattice};
  }
  return field;
}

Ref newBatch(SiteType type, int size, const Selection& held) {
  if (size < 1 || size > kMaxBatchSize) {
    throw Error(
        fmt::format("a batch of {} fields was asked for: give 1 to {}", size, kMaxBatchSize));
  }
  std::vector<Ref> members(size);
  for (Ref& member : members) member = newField(type, held);
  return batchOf(type, std::move(members));
}

bool isBatch(const Ref& field) { return field.get()->batched; }
const std::vector<Ref>& membersOf(const Ref& batch) { return asBatch(batch).members; }
const std::vector<int>& activeMembers(const Ref& batch) { return asBatch(batch).active; }

void setActiveMembers(const Ref& batch, std::vector<int> active) {
  std::ranges::sort(active);
  const auto size = std::ssize(membersOf(batch));
  const bool inRange = active.empty() || (active.front() >= 0 && active.back() < size);
  if (!inRange || std::ranges::adjacent_find(active) != active.end()) {
    throw Error(
        fmt::format("the active members of a batch of {} were given as {}: name each at "
                    "most once, counting from 0",
                    size, fmt::join(active, " ")));
  }
  asBatch(batch).active = std::move(active);
}

}  // namespace latjit::detail
