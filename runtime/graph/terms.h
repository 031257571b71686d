// The nodes that hold more than a Term does.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "codegen/plan/program.h"
#include "runtime/graph/term.h"
#include "runtime/memory/pool.h"

namespace latjit::detail {

class Lattice;
struct HostMirror;

/// Op::Scalar. Its words are as kernels read them.
struct ValueTerm : Term {
  ValueTerm(SiteType type, const void* words, int count);
  const char* data() const { return large.empty() ? small.data() : large.data(); }

  int members;
  bool formal = false;  // each call of a traced function gives it other words
  alignas(double) std::array<char, 16> small{};
  std::vector<char> large;
};

/// The second operand of a lift or fold. Its words are a `Relation`.
struct RelationTerm : ValueTerm {
  using ValueTerm::ValueTerm;

  std::shared_ptr<Lattice> own;
  std::shared_ptr<Lattice> other;
};

inline const RelationTerm& relationIn(const Term& liftOrFold) {
  return static_cast<const RelationTerm&>(*liftOrFold.in[1]);
}

/// Op::Coordinate, and the base of a field.
struct PlacedTerm : Term {
  using Term::Term;
  std::shared_ptr<Lattice> lattice;  // null until a field is first used
};

/// Op::Field, not batched.
struct FieldTerm : PlacedTerm {
  FieldTerm(SiteType type, Parities held) : PlacedTerm(Op::Field, type), held(held), stored(type) {}
  ~FieldTerm() override;

  bool encoded() const { return stored != type; }

  Parities held;
  Codec codec;
  SiteType stored;             // the type of the words in memory
  std::uint64_t batch = 0;     // the serial number of its batch, if it is a member
  int entries = 0;             // if it is a table
  bool awaited = false;        // a table whose sum has been collected, but not yet its assignment
  bool codecIsCopied = false;  // and was not asked for by storeAs
  bool blank = false;          // never written, under a codec that cannot hold zero
  bool checksParity = true;    // where it stores both; a tape reads its versions under masks
  bool lost = false;           // a statement that had waited failed to give it its values
  std::uint64_t trace = 0;     // the serial number of the traced function whose body made it
  std::uint64_t contents = 0;  // a serial number of its values, which copies share; 0 if unwritten
  bool startedAsZero = false;  // a kernel needed its value when it had no buffer
  std::shared_ptr<Buffer> buffer;             // shared by copies; null means zero
  std::atomic<HostMirror*> mirror = nullptr;  // owned; made by the first `elem`
  std::shared_ptr<void> siteTables;           // if it holds the subset numbers of a set
};

/// Op::Field, batched.
struct BatchTerm : Term {
  explicit BatchTerm(SiteType type) : Term(Op::Field, type) { batched = true; }

  std::uint64_t serial = 0;
  std::vector<Ref> members;
  std::vector<int> active;
};

/// Op::Lookup and Op::Total. A table is a field on a short lattice of its own (tables.cpp).
struct TableTerm : Term {
  using Term::Term;

  Ref table;
  bool ownEntry = false;
};

struct ReductionTerm : Term {
  explicit ReductionTerm(SiteType type) : Term(Op::Zero, type) {}

  Action action = Action::Sum;
  int groups = 1;
  std::vector<double> result;                  // empty until it has run
  std::function<std::vector<double>()> fetch;  // waits for a result that is on its way

  // A sum into a table stays on the device, in this field: [copy][group][word].
  Ref accumulators;
  int copies = 0;
  bool overRanks = true;

  bool onDevice() const { return accumulators.get() != nullptr; }
};

inline FieldTerm& asField(const Ref& field) { return static_cast<FieldTerm&>(*field.get()); }
inline BatchTerm& asBatch(const Ref& batch) { return static_cast<BatchTerm&>(*batch.get()); }

inline const FieldTerm& firstMember(const Term& field) {
  if (field.batched) return asField(static_cast<const BatchTerm&>(field).members[0]);
  return static_cast<const FieldTerm&>(field);
}

/// Calls `use` for the field, or for each member of the batch.
template <class Use>
void forEachMember(const Ref& field, const Use& use) {
  if (!field.get()->batched) return use(asField(field));
  for (const Ref& member : asBatch(field).members) use(asField(member));
}

/// The field itself, or that member if it is a batch.
inline FieldTerm& memberOf(const Ref& field, int member) {
  return asField(field.get()->batched ? asBatch(field).members[member] : field);
}

}  // namespace latjit::detail
