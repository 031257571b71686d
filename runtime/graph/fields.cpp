// Making, copying and exchanging fields and batches.
#include <fmt/format.h>
#include <latjit/detail/graph.h>
#include <latjit/detail/known_to_fit.h>
#include <latjit/error.h>

#include <algorithm>
#include <numeric>

#include "codegen/rules/codec_rules.h"
#include "runtime/graph/observer.h"
#include "runtime/graph/packing.h"
#include "runtime/graph/recorder.h"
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

/// Of zeros, on the same sites and stored in the same way.
Ref fieldLike(const FieldTerm& field) {
  Ref like(new FieldTerm(field.type, field.held));
  asField(like).lattice = field.lattice;
  asField(like).codec = field.codec;
  asField(like).stored = field.stored;
  asField(like).codecIsCopied = true;
  asField(like).blank = field.blank;
  asField(like).madeInRecording = recording();
  return like;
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
  if (!unused) flush();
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
  asField(field).madeInRecording = recording();
  return field;
}

Ref newField(SiteType type, const Geometry& geometry, const Selection& held) {
  Ref field = newField(type, held);
  asField(field).lattice = geometry.lattice();
  return field;
}

Ref snapshot(FieldTerm& field) {
  beforeReading(field);
  Ref copy = fieldLike(field);
  asField(copy).buffer = field.buffer;
  return copy;
}

Ref copyField(const Ref& field) {
  if (observer != nullptr) {
    if (Ref copy = observer->copy(field); copy.get() != nullptr) return copy;
  }
  const Turn turn;
  if (isBatch(field)) return copyBatch(field);
  FieldTerm& source = asField(field);
  if (!isPending(source)) return snapshot(source);
  if (source.encoded() && !recording()) {
    flush();  // encoding it again would round it again
    return snapshot(source);
  }
  Ref copy = fieldLike(source);
  assign(copy, field, {});
  return copy;
}

void assignField(const Ref& target, const Ref& source) {
  if (observer != nullptr && observer->assign(target, source, {})) return;
  const Turn turn;
  FieldTerm& to = asField(target);
  FieldTerm& from = asField(source);
  beforeReading(from);
  beforeWriting(to);
  const bool alike = to.held == from.held && to.codec == from.codec;
  const bool moves = to.lattice && from.lattice && to.lattice != from.lattice;
  if (moves || (alike && to.encoded() && !recording())) flush();
  if (!alike || isPending(to) || isPending(from)) return assign(target, source, {});
  if (from.lattice) to.lattice = from.lattice;
  to.buffer = from.buffer;
  to.blank = from.blank;
}

bool hasOtherOwners(const Ref& field) { return field.get()->owners_ > 1; }

void swapFields(const Ref& a, const Ref& b) {
  if (observer != nullptr && observer->swap(a, b)) return;
  const Turn turn;
  flush();
  beforeWriting(asField(a));
  beforeWriting(asField(b));
  std::swap(asField(a).lattice, asField(b).lattice);
  std::swap(asField(a).held, asField(b).held);
  std::swap(asField(a).codec, asField(b).codec);
  std::swap(asField(a).stored, asField(b).stored);
  std::swap(asField(a).codecIsCopied, asField(b).codecIsCopied);
  std::swap(asField(a).blank, asField(b).blank);
  std::swap(asField(a).buffer, asField(b).buffer);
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
