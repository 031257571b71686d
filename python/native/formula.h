// Formulas and fields as Python objects.
//
// A formula is lazy, as in C++, but Python's users expect a value. So before a field is written,
// the formulas that read it and still exist are stored. So is a large formula that is used again
// after a statement, or a loop like `x = x + a * p` would grow for ever.
#pragma once

#include <latjit/dsl/any_field.h>

#include <memory>
#include <optional>

namespace latjit::python {

using detail::Ref;

class Formula {
 public:
  /// Of which nothing is known.
  explicit Formula(Ref node);
  /// An operation on these, of which any may be null.
  Formula(Ref node, std::initializer_list<const Formula*> operands);
  Formula(const Formula&) = delete;
  Formula& operator=(const Formula&) = delete;
  virtual ~Formula();

  /// Throws if it has lost its value.
  const Ref& node();
  /// The same for a part of another formula.
  const Ref& operand();
  /// After `beforeWriting`: its stored value if it has one now, and else what it was before.
  const Ref& nodeIfKept(const Ref& before) const { return lost_ ? before : node_; }
  SiteType type() const { return typeOfNode(node_); }

  /// `fleeting`, if not null, is about to die. It is not stored, and so may lose its value.
  static void beforeWriting(const Ref& field, Formula* fleeting);
  static void noteStatement() { ++statements; }

 protected:
  struct Unlisted {};
  Formula(Ref field, Unlisted /*tag*/) : node_(std::move(field)) {}

 private:
  void store();
  void enlist();

  static inline std::uint64_t statements = 0;
  static inline Formula* youngest = nullptr;

  Ref node_;
  int size_ = 1;  // as a tree
  int depth_ = 1;
  std::uint64_t birth_ = statements;
  bool lost_ = false;
  Ref writtenMeanwhile_;
  bool listed_ = false;
  Formula* older_ = nullptr;
  Formula* younger_ = nullptr;
};

/// One field or a batch. No other Python object writes to it, except that a batch has members.
class Field final : public Formula {
 public:
  explicit Field(Ref field) : Formula(std::move(field), Unlisted{}) {}
};

/// A new field or batch with the formula's value: on `sites`, or else wherever it can be evaluated.
Ref storedCopy(const Ref& formula, const std::optional<Subset>& sites = {});

/// While the library is at work, a function that it calls may be traced rather than run. So nothing
/// is stored unasked.
class InLibrary {
 public:
  InLibrary();
  InLibrary(const InLibrary&) = delete;
  ~InLibrary();
};

}  // namespace latjit::python
