// The code that puts a shift's words into its message, and takes them out on the other rank.
#pragma once

#include "codegen/lowering/site_walk.h"
#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {

/// How a word is held in fields and messages.
inline ir::Type storedType(Word word) { return word == Word::Bool ? ir::Type::I32 : irType(word); }

class Messages {
 public:
  /// There are none unless the part is the faces or the boundary.
  Messages(const Program& kernel, SiteWalk& walk, Part part);

  const std::vector<Halo>& halos() const { return halos_; }

  /// Stores these words of the halo's operand.
  void send(int index, ir::Value member, ir::Value firstBlock,
            const std::vector<ir::Value>& words) const;
  /// Replaces the words of a shift node where it leaves the rank.
  void receive(int node, ir::Value member, const Offset& at, ir::Value firstWord,
               std::vector<ir::Value>& words) const;

 private:
  /// Where a halo's outgoing or incoming message starts in this turn.
  ir::Value start(int index, bool incoming) const;

  const Program& kernel_;
  SiteWalk& walk_;
  ArgumentLayout arguments_;
  std::vector<Halo> halos_;
};

}  // namespace latjit::detail
