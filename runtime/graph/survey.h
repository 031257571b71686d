// The terms of one statement, operands first, and what they have in common.
#pragma once

#include <memory>
#include <vector>

#include "runtime/graph/terms.h"

namespace latjit::detail {

class Survey {
 public:
  void start();
  /// Returns the root's place in `terms`.
  int add(Term* root);
  /// For a term that is used, but is no operand.
  void note(Term& term);
  /// The same for one whose values need not be there.
  void noteTarget(Term& field);
  /// Settles the geometry, and gives it to the fields that have none.
  void finish();
  /// Throws unless that geometry has what the shifts and bands need. Lifts and folds must hold
  /// none.
  void checkDirections() const;
  /// Throws unless the fields hold all that is read of them, when the terms at these places are
  /// evaluated on these parities. A place may be absent.
  void requireHeldOperands(std::initializer_list<int> roots, Parities parities);

  std::vector<Term*> terms;
  const std::shared_ptr<Lattice>* lattice = nullptr;
  int batchSize = 0;
  std::vector<int> active;
  /// Serial numbers of the batches that are used whole, and of those with a member as a plain
  /// field.
  std::vector<std::uint64_t> batches;
  std::vector<std::uint64_t> batchesOfMembers;
  bool awaitsSums = false;
  bool hasHalves = false;  // fields of one parity

 private:
  void noteOperand(Term& term);
  void noteField(FieldTerm& field);
  /// Finds the geometry of each term, where they are not all the same.
  void placeRelated();
  void place(PlacedTerm& term);
  void noteBatch(int size);

  std::uint64_t visit_ = 0;
  int lastShift_ = 0;
  std::vector<int> bandLayers_;
  const std::shared_ptr<Lattice>* second_ = nullptr;  // a geometry other than `lattice`
  bool relates_ = false;
  std::vector<const Term*> outermost_;  // the roots, and what is no operand
  std::vector<PlacedTerm*> unplaced_;
  std::vector<const FieldTerm*> tables_;
  std::vector<Term*> pending_;
  std::vector<Parities> needed_;
  bool readsOperand_ = true;
};

}  // namespace latjit::detail
