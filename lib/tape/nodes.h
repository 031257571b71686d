// The nodes of a formula as a list, so that what is known of each can be kept in a plain vector.
#pragma once

#include <span>
#include <vector>

#include "runtime/graph/leaves.h"
#include "runtime/graph/term.h"

namespace latjit::detail::tape {

enum class Shifts : bool { AreLeaves, AreEntered };

/// Whether something holds, for each place of a list.
using Marks = std::vector<bool>;

/// Each node once, operands first, so the root is last.
class Nodes {
 public:
  Nodes(const Ref& root, Shifts shifts);

  int size() const { return static_cast<int>(terms_.size()); }
  Term* operator[](int place) const { return terms_[place]; }
  auto begin() const { return terms_.begin(); }
  auto end() const { return terms_.end(); }

  /// Their places. A leaf has none.
  std::span<const int> operands(int place) const {
    return std::span(operands_[place].places).first(operands_[place].count);
  }
  bool anyOperand(int place, const Marks& marks) const;
  /// The entries of `images` for a node's operands, and null for those that it lacks.
  std::array<Ref, 3> imagesOfOperands(int place, const std::vector<Ref>& images) const;

 private:
  struct Operands {
    std::array<int, 3> places{};
    int count = 0;
  };

  std::vector<Term*> terms_;
  std::vector<Operands> operands_;
};

}  // namespace latjit::detail::tape
