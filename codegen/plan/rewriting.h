// A program while the planner rewrites it. Equal nodes are one, even between statements. A field's
// node stands for what the field holds when a statement reads it.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "codegen/plan/accesses.h"
#include "codegen/plan/program.h"

namespace latjit::detail {

/// All that a statement reads of one field.
struct FieldRead {
  int field;
  Parities parities = 0;
  int offsets = 0;         // how many different ones
  bool shifted = false;    // at any of them
  bool elsewhere = false;  // where another site of the statement would write it
  bool steers = false;     // in the guard or the groups
  bool lookedUp = false;   // as a table, for which no formula can stand
};

class Rewriting {
 public:
  explicit Rewriting(const Program& program);

  /// Each statement with nodes of its own, in an order that depends on nothing but its formula.
  Program program() const;

  const std::vector<Node>& nodes() const { return nodes_; }
  int add(const Node& node);

  /// The most shifts that are inside each other.
  int shiftDepth(int id) const { return shiftDepths_[id]; }
  bool holdsConstants(int id) const { return constants_[id]; }
  /// Whether it holds an operation around which kernels are built in a way of their own: on tiles,
  /// layers, other geometries or accumulators, or under a branch. Such formulas stay as they are.
  bool isRigid(int id) const { return rigid_[id]; }

  /// The node and those under it, operands first. Where `enters` refuses a node, it is left out
  /// with its operands.
  std::vector<int> below(int root, const std::function<bool(int)>& enters = {}) const;
  /// Builds those nodes again. `change` gets each with its new operands, and returns its
  /// substitute.
  int rebuilt(int root, const std::function<int(int, const Node&)>& change,
              const std::function<bool(int)>& enters = {});

  int fieldCount() const { return static_cast<int>(fields_.size()); }
  int bytesOf(int field) const { return fields_[field].type.bytes(); }
  /// Whether nothing reads the field after the program.
  bool dies(int field) const { return fields_[field].dies; }
  /// A slot for a value like the node's, which dies.
  int newTemporary(SiteType type);

  /// Sorted by field.
  std::vector<FieldRead> readsOf(const Statement& statement);

  std::vector<Statement> statements;

 private:
  struct FieldSlot {
    SiteType type;
    bool dies;
  };

  const std::vector<Access>& accessesBelow(int id);

  std::vector<Node> nodes_;
  std::unordered_map<Node, int, NodeHash> ids_;
  std::vector<int> shiftDepths_;
  std::vector<bool> constants_;
  std::vector<bool> rigid_;
  std::vector<FieldSlot> fields_;
  std::unordered_map<int, std::vector<Access>> accesses_;
  mutable std::vector<int> visits_;  // for each node, the last walk that saw it
  mutable int walks_ = 0;
  std::vector<int> substitutes_;
};

}  // namespace latjit::detail
