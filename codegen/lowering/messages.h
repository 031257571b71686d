// The code that puts a shift's words into its message, and takes them out on the other rank.
#pragma once

#include "codegen/lowering/site_walk.h"
#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {

/// How a word is held in fields and messages.
inline ir::Type storedType(Word word) { return word == Word::Bool ? ir::Type::I32 : irType(word); }

class Messages {
 public:
  /// There are none unless the part is a face or the boundary.
  Messages(const Program& kernel, SiteWalk& walk, Part part);

  const Halo& halo(int index) const { return halos_[index]; }

  /// Stores these words of the halo's operand.
  void send(int index, ir::Value firstBlock, const std::vector<ir::Value>& words) const;
  /// Replaces the words of a shift node where it leaves the rank.
  void receive(int node, const Offset& at, ir::Value firstWord,
               std::vector<ir::Value>& words) const;

 private:
  const Program& kernel_;
  SiteWalk& walk_;
  ArgumentLayout arguments_;
  std::vector<Halo> halos_;
};

}  // namespace latjit::detail
