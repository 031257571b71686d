// The formal parameters of a traced function. For the time of a call, the formal fields borrow the
// memory of the actual ones, and the formal host values have the actual words.
#pragma once

#include <latjit/detail/traced_function.h>

#include <unordered_set>

#include "runtime/graph/terms.h"

namespace latjit::detail {

class FormalParameters {
 public:
  /// Makes formal parameters that are like these.
  FormalParameters(const Refs& fields, const Refs& scalars);

  const Refs& fields() const { return fields_; }
  const Refs& scalars() const { return scalars_; }
  /// Of each field that the body uses, formal or not.
  void noteUse(const FieldTerm& field, bool written);
  bool accept(const Refs& fields) const;

  class Call {
   public:
    /// Throws if the actual parameters do not fit.
    Call(FormalParameters& formal, const Refs& fields, const Refs& scalars);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();

    /// Whether the memory and the numbers are those of the last call.
    bool repeats() const { return repeats_; }

   private:
    FormalParameters& formal_;
    const Refs& fields_;
    bool repeats_ = true;
  };

 private:
  void check(const Refs& fields, const Refs& scalars) const;

  Refs fields_;
  Refs scalars_;
  std::vector<bool> results_;
  std::unordered_set<const Term*> used_;
  std::vector<const Buffer*> lastBuffers_;  // only to compare
};

}  // namespace latjit::detail
