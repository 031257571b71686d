// The values of a kernel's nodes at the present site, as scalar IR. Each is computed on demand,
// once for each offset and batch member.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "codegen/lowering/messages.h"
#include "codegen/lowering/trace.h"
#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {

class SiteValues {
 public:
  using Value = ir::Value;
  using UsePiece = std::function<void(Value, const std::vector<Value>&)>;

  /// Shifts take from `messages` what comes from other ranks.
  SiteValues(const Program& kernel, SiteWalk& walk, const Target& target, const Messages& messages);

  /// Once the walk knows the batch member.
  void bindFields();
  /// Forgets all values. New ones are computed in the present region, even for a loop inside it.
  void enterSite();
  void beginStatement();
  /// Of sums into tables. Reads all accumulators before it clears any, so that the loads overlap.
  void takeTotals();
  /// Computes the bands that sweep, for all layers of the site and ahead of the statements.
  void sweepBands();

  /// Calls `body` for each batch member of the thread, or just once.
  template <class Body>
  void forEachShare(bool batched, const Body& body) {
    const int before = share_;
    for (share_ = 0; share_ < (batched ? std::ssize(shares_) : 1); ++share_) body();
    share_ = before;
  }
  /// Emits `body` in a loop over all members if the target has one, and else just once.
  void forEachTurn(const std::function<void()>& body);
  Value member();

  Block block(int id, const Offset& at, const Spin& spin);
  Value scalarAt(int id, const Offset& at = {}) { return block(id, at, {})[0].re; }
  std::vector<Value> allWords(int id, const Offset& at);
  /// Hands `use` the first block's number and the words of a node: all at once, or in loops one
  /// block at a time.
  void forEachPiece(int id, const UsePiece& use);
  /// The same for those blocks of a statement's value that this thread has to compute.
  void forOwnPieces(const Statement& statement, const UsePiece& use);

  FieldAccess& field(int slot) { return shares_[share_].fields[slot]; }
  /// Later statements take these for the field, instead of loading it.
  void noteStored(int slot, std::vector<Value> words) {
    shares_[share_].stored[slot] = asLoaded(std::move(words));
  }

  const Signature signature;
  const ArgumentLayout arguments;
  Trace trace;

 private:
  class NodeOperands;

  /// What belongs to one of a thread's members. Fields outside the batch are the first share's.
  struct Share {
    std::vector<FieldAccess> fields;
    std::vector<std::vector<Value>> stored;  // what earlier statements wrote to each field
  };

  int shareOf(const Node& node) const { return node.batched ? share_ : 0; }
  /// The offset of this member's entry in an argument.
  Value entry(int offset, bool batched, int entryBytes);
  bool onlyLoads(int id) const;
  /// The same words, none of which is known any more: see plan/constants.h.
  std::vector<Value> asLoaded(std::vector<Value> words);

  /// All blocks of a type that is not looped, computed once, ahead of any spin loop.
  const std::vector<Block>& whole(int id, const Offset& at);
  /// The blocks of a `where` whose first value is computed under a branch.
  std::vector<Block> rarelyTaken(const Node& node, const Offset& at);
  /// The words of a lift or fold, member after member: of one block, or else all.
  std::vector<Value> related(const Node& node, const Offset& at, const std::optional<Spin>& spin);
  /// Evaluates on the other geometry. The values that are made there are then forgotten.
  std::vector<Value> visit(const RelatedSite& site,
                           const std::function<std::vector<Value>()>& body);
  /// Applies a band, and those that sweep directly under it, to one word of all layers.
  std::vector<Value> swept(int id, int half, std::vector<Value> column);
  Block banded(int id, const Offset& at, const Spin& spin);
  Block withNeighbour(const Node& band, const Offset& at, const Spin& spin);
  Block chosenBlock(int id, const Offset& at, const Spin& spin);
  /// For each of the thread's members at once, so that their loops are one.
  std::vector<Block> computeForAll(int id, const Offset& at, const Spin& spin);
  Block compute(int id, const Offset& at, const Spin& spin);
  Block load(const Node& node, const Offset& at, Value index);
  Block hostValue(const Node& node, Value index);
  Block lookUp(const Node& node, const Offset& at);
  Block shifted(int id, const Offset& at, const Spin& spin, const Block& block);
  Block coded(const Node& node, Operands& operands, const Spin& spin);

  using WholeKey = std::tuple<int, Offset, int>;  // node, offset and share
  using BlockKey =
      std::tuple<WholeKey, const ir::Builder*, std::int64_t, const ir::Builder*, std::int64_t>;

  const Program& kernel_;
  SiteWalk& walk_;
  ir::Builder& builder_;
  const Messages& messages_;
  std::vector<Share> shares_;
  int share_ = 0;
  bool inTurn_;
  bool spinsApart_;
  bool unrolls_;            // loops over tiles, so that more loads are under way at once
  bool inStretch_ = false;  // where the lanes of a site are at different tiles
  const RelatedSite* visited_ = nullptr;
  std::optional<Value> turn_;  // inside the loop over members
  /// Where whole values are made: those that the members share, and a member's own.
  std::array<int, 2> depths_{};
  int statementsBegun_ = 0;
  int rareBranches_ = 0;  // that are open; their loads count as no traffic
  std::map<int, Block> totals_;
  std::map<int, std::pair<SiteWalk::Scratch, int>> bands_;  // and what their loads follow
  std::map<WholeKey, std::vector<Block>> wholes_;
  std::map<BlockKey, Block> blocks_;  // of the open regions
};

}  // namespace latjit::detail
