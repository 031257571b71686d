// Statements on one lattice that are planned together, as a program with numbered operands.
//
// A field is a *name* for a *value*, and the program's slots are values. Copies and swaps only
// change which value a name has. Each value lies in the memory of its *holder*, which is the field
// that brought it into the block. The names take their values' memory once the program has run.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/graph/survey.h"
#include "runtime/launch/bound_program.h"

namespace latjit::detail {

class StatementBlock {
 public:
  struct Name {
    Ref field;  // or batch; until `settle`, the block's only reference to it
    int value;
    bool changed = false;
    bool live = true;
  };

  bool empty() const { return names_.empty() && bound.program.statements.empty(); }
  const std::vector<Name>& names() const { return names_; }
  bool knows(const Term& field) const { return field.block == number_; }
  bool changes(const Term& field) const { return knows(field) && names_[field.slot].changed; }
  bool usesBatch(std::uint64_t serial) const;

  /// Slots tell fields apart, so a batch and its members as plain fields cannot share a block.
  bool canJoin(const Survey& survey) const;
  /// The statement's nodes are places in the survey. `result` is its target, or a ReductionTerm.
  void append(Statement statement, const Survey& survey, const Ref& result);

  /// These take two fields that are stored alike, and are in no batch.
  void copy(const Ref& target, const Ref& source);
  void swap(const Ref& a, const Ref& b);

  /// Ends the collecting. `isLive` says whether anything reads a field after the block.
  void markLive(const std::function<bool(const Ref& field)>& isLive);
  /// Binds the program's slots, and tells it which have died.
  void settle();
  /// Comes after each run of the program.
  void handOver();

  /// Keeps the vectors' memory.
  void clear();

  BoundProgram bound;
  std::shared_ptr<Lattice> lattice;  // null if there is no statement

 private:
  struct Value {
    Term* holder;
    Ref unnamed{};  // the holder, if it is no name
    int slot = kAbsent;
    int names = 1;
    bool live = false;
    bool staysWithHolder = false;
  };

  static std::uint64_t newNumber();
  Name& nameOf(Term& field);
  void rename(Name& name, int value);
  int slotOfValue(int value);
  int slotOf(Term& field) { return slotOfValue(nameOf(field).value); }
  int slotAmong(Term& term, std::vector<Ref>& slots) const;
  int operandSlot(Term& field, const Ref& result);
  /// Gives the field a value that no other name has. Returns the old one if it had to change.
  int makeOwn(Term& field);
  void copyIfShared(FieldTerm& field);

  std::uint64_t number_ = newNumber();
  std::vector<Name> names_;
  std::vector<Value> values_;
  int slots_ = 0;
  bool renames_ = false;
  std::vector<std::uint64_t> batches_;
  std::vector<std::uint64_t> batchesOfMembers_;
};

/// A field of zeros, on the same sites and stored in the same way.
Ref fieldLike(const FieldTerm& field);

}  // namespace latjit::detail
