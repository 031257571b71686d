#include "codegen/plan/temporaries.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "codegen/plan/accesses.h"
#include "codegen/plan/constants.h"
#include "codegen/plan/cost.h"

namespace latjit::detail {
namespace {

/// The sites on which a node's value is needed, as bits.
enum Need : std::uint8_t { kOnEven = 1, kOnOdd = 2, kEverywhere = 3, kUnderMask = 4 };

int needOf(Sites sites) {
  constexpr std::array kNeeds{kEverywhere, kOnEven, kOnOdd, kUnderMask};
  return kNeeds[static_cast<int>(sites)];
}

Sites sitesOf(int need) {
  if (need == kUnderMask) return Sites::Masked;
  if (need == kOnEven) return Sites::Even;
  return need == kOnOdd ? Sites::Odd : Sites::All;
}

int needOneStepAway(const Node& shift, int need) {
  if (need != kOnEven && need != kOnOdd) return kEverywhere;
  return shiftDirection(shift) == kLayerDirection ? need : need ^ kEverywhere;
}

/// Splits one statement, whose nodes it holds without repeats and numbered from 0.
class Splitter {
 public:
  Splitter(const Program& program, int firstNode, Statement statement) : statement_(statement) {
    const int last = std::max({statement.root, statement.guard, statement.groups});
    std::unordered_map<Node, int, NodeHash> known;
    std::vector<int> renamed;
    const auto rename = [&](int& id) { id = id == kAbsent ? id : renamed[id - firstNode]; };
    for (int id = firstNode; id <= last; ++id) {
      Node node = program.nodes[id];
      std::ranges::for_each(node.in, rename);
      const auto [entry, isNew] = known.try_emplace(node, count());
      if (isNew) nodes_.push_back(node);
      renamed.push_back(entry->second);
    }
    for (int* id : {&statement_.root, &statement_.guard, &statement_.groups}) rename(*id);
    stored_.resize(nodes_.size());
    related_.resize(nodes_.size());
    for (int id = count() - 1; id >= 0; --id) {
      if (!related_[id] && !joinsGeometries(nodes_[id].op)) continue;
      for (const int operand : operands(id)) related_[operand] = true;
    }
  }

  void appendTo(Program& program, int& nextSlot) {
    storeBandsThatCannotFuse();
    storeWhatShiftsRepeat();
    storeWhatLoopsRepeat();
    storeWhatIsTooLong();
    if (overwritesItsInput()) stored_[statement_.root] = true;
    emit(program, nextSlot);
  }

 private:
  int count() const { return static_cast<int>(nodes_.size()); }
  bool isLoaded(int id) const { return stored_[id] || nodes_[id].op == Op::Field; }

  std::vector<int> operands(int id) const {
    std::vector<int> result;
    std::ranges::copy_if(nodes_[id].in, std::back_inserter(result),
                         [](int operand) { return operand != kAbsent; });
    return result;
  }

  /// For each node, whether it or any node below it has the property, down to what is stored.
  template <class Property>
  std::vector<bool> holds(Property property) const {
    std::vector<bool> result(nodes_.size());
    for (int id = 0; id < count(); ++id) {
      result[id] = property(nodes_[id]) || std::ranges::any_of(operands(id), [&](int below) {
                     return result[below] && !stored_[below];
                   });
    }
    return result;
  }

  /// A sweep needs all layers of the very site that the kernel is at. A product with a field costs
  /// less at each neighbour than a pass through memory does, unless it has to be decoded.
  void storeBandsThatCannotFuse() {
    const bool loops = std::ranges::any_of(nodes_, [](const Node& n) { return n.type.looped(); });
    std::vector<bool> apart(nodes_.size());
    apart[statement_.root] = loops || statement_.guard != kAbsent;
    for (int id = count() - 1; id >= 0; --id) {
      const Node& node = nodes_[id];
      const bool cheap = loadsNeighbour(nodes_, node) && nodes_[node.in[0]].op == Op::Field;
      stored_[id] = apart[id] && node.op == Op::Band && !cheap;
      if (node.op != Op::Shift && (stored_[id] || !apart[id]) && !node.type.looped()) continue;
      for (const int operand : operands(id)) apart[operand] = true;
    }
  }

  void storeWhatShiftsRepeat() {
    const auto shifts = holds([](const Node& node) { return node.op == Op::Shift; });
    const auto computes =
        holds([](const Node& node) { return !onlyMoves(node.op) && node.op != Op::Decode; });
    std::vector<bool> constants;
    constants.reserve(nodes_.size());
    for (const Node& node : nodes_) constants.push_back(holdsConstants(nodes_, node, constants));
    const auto costly = [&](int id, std::size_t evaluations) {
      if (related_[id] || constants[id]) return false;
      return static_cast<double>(evaluations - 1) * costOf(nodes_, id, stored_).workPrice >
             2 * nodes_[id].type.bytes() + kLaunchPrice;
    };
    std::vector<std::set<Offset>> offsets(nodes_.size());
    offsets[statement_.root] = {Offset{}};
    for (int id = statement_.root; id >= 0; --id) {
      const bool repeated = offsets[id].size() > 1 && computes[id];
      if (stored_[id] || (repeated && (shifts[id] || costly(id, offsets[id].size())))) {
        stored_[id] = true;
        offsets[id] = {Offset{}};
      }
      for (const int operand : operands(id)) {
        for (const Offset& at : offsets[id]) offsets[operand].insert(operandOffset(nodes_[id], at));
      }
    }
  }

  bool contractsSpin(const Node& node) const {
    if (node.op == Op::QuarkContract || node.op == Op::Project || node.op == Op::Expand)
      return true;
    return node.op == Op::Mul && !nodes_[node.in[0]].type.spin.scalar() &&
           !nodes_[node.in[1]].type.spin.scalar();
  }

  /// Whether a node's own work on one block is more than a few operations a word.
  bool isHeavy(const Node& node) const {
    if (node.op == Op::Mul) {
      return contractsSpin(node) ||
             (!nodes_[node.in[0]].type.colour.scalar() && !nodes_[node.in[1]].type.colour.scalar());
    }
    return contractsSpin(node) || node.op == Op::Fold || node.op == Op::Uniform ||
           node.op == Op::Gaussian || node.op == Op::Reshape;
  }

  void storeWhatLoopsRepeat() {
    // Under a spin trace a product reads each block of its factors once, and otherwise 4 times.
    std::vector<bool> offDiagonal(nodes_.size());
    offDiagonal[statement_.root] = true;
    for (int id = 0; id < count(); ++id) {
      const bool traces = nodes_[id].op == Op::Trace && nodes_[id].type.spin.scalar();
      for (const int operand : operands(id)) offDiagonal[operand] = offDiagonal[operand] || !traces;
    }

    std::vector<bool> heavy(nodes_.size());     // looped, with a heavy operation in its loops
    std::vector<bool> computed(nodes_.size());  // has spin, and is not just moved from memory
    for (int id = 0; id < count(); ++id) {
      const Node& node = nodes_[id];
      const std::vector<int> below = operands(id);
      const bool loops = node.type.looped() || std::ranges::any_of(below, [&](int operand) {
                           return nodes_[operand].type.looped();
                         });
      const bool rereads =
          node.op == Op::Reshape || (contractsSpin(node) && offDiagonal[id] &&
                                     (node.type.spin.matrix() || node.type.tiled()));
      heavy[id] = node.type.looped() && isHeavy(node);
      computed[id] = !node.type.spin.scalar() && !onlyMoves(node.op);
      for (const int operand : below) {
        if (related_[operand]) continue;
        // Registers cannot be indexed, so a spin loop can only read a small tensor from memory.
        const bool small = !nodes_[operand].type.looped();
        if (small ? loops && computed[operand] : rereads && heavy[operand]) stored_[operand] = true;
        if (stored_[operand]) continue;
        heavy[id] = heavy[id] || (node.type.looped() && heavy[operand]);
        computed[id] = computed[id] || computed[operand];
      }
      computed[id] = computed[id] && !node.type.spin.scalar();
    }
  }

  void storeWhatIsTooLong() {
    const bool allFits = std::ranges::none_of(stored_, std::identity()) &&
                         statement_.groups == kAbsent &&
                         costOf(nodes_, statement_.root, stored_).fitsKernel();
    if (allFits) return;
    for (int id = 0; id < count(); ++id) {
      while (!costOf(nodes_, id, stored_).fitsKernel()) {
        int largest = kAbsent;
        double most = 0;
        for (const int operand : operands(id)) {
          const bool stays = isLoaded(operand) || related_[operand];
          const double load = stays ? 0 : costOf(nodes_, operand, stored_).load();
          if (load > most) largest = operand;
          most = std::max(most, load);
        }
        if (largest == kAbsent) break;
        stored_[largest] = true;
      }
    }
  }

  /// Whether a block of the node's value needs only that block of the operand.
  bool keepsSpinIndices(const Node& node, int operand) const {
    constexpr std::array kReindexing{Op::Adj, Op::TransposeSpin, Op::GammaLeft, Op::GammaRight,
                                     Op::QuarkContract};
    return node.type.spin == nodes_[operand].type.spin && !contractsSpin(node) &&
           std::ranges::find(kReindexing, node.op) == kReindexing.end();
  }

  bool overwritesItsInput() const {
    if (statement_.action != Action::Assign) return false;
    const bool looped = nodes_[statement_.root].type.looped();
    const bool tiled = nodes_[statement_.root].type.tiled();
    std::vector<std::set<std::pair<Offset, bool>>> reads(nodes_.size());  // and "other block"
    reads[statement_.root] = {{Offset{}, false}};
    for (int id = statement_.root; id >= 0; --id) {
      const Node& node = nodes_[id];
      if (stored_[id]) continue;
      for (const auto& [at, otherBlock] : reads[id]) {
        const bool isTarget = node.op == Op::Field && node.imm == statement_.target;
        if (isTarget && (otherBlock || meetsOtherSite(statement_.sites, at))) return true;
        if (node.op == Op::Lookup && node.imm == statement_.target) return true;
        for (const int operand : operands(id)) {
          // A spin scalar is complete before the loops begin, whatever it reads. But the threads
          // of other tiles do not wait for it.
          const bool moves = tiled ? otherBlock || !keepsSpinIndices(node, operand)
                                   : looped && !nodes_[operand].type.spin.scalar() &&
                                         (otherBlock || (!node.type.spin.scalar() &&
                                                         !keepsSpinIndices(node, operand)));
          reads[operand].emplace(operandOffset(node, at), moves);
          if (loadsNeighbour(nodes_, node)) reads[operand].emplace(inOtherLayer(at), moves);
        }
      }
    }
    return false;
  }

  void emit(Program& program, int& nextSlot) {
    std::vector<int> needs(nodes_.size());
    needs[statement_.root] = needOf(statement_.sites);
    for (int id = statement_.root; id >= 0; --id) {
      // Here and everywhere is everywhere.
      const bool allLayers = nodes_[id].op == Op::Band && needs[id] == kUnderMask;
      if (needs[id] > kUnderMask || allLayers) needs[id] = kEverywhere;
      const int need =
          nodes_[id].op == Op::Shift ? needOneStepAway(nodes_[id], needs[id]) : needs[id];
      for (const int operand : operands(id)) needs[operand] |= need;
    }

    std::vector<int> placed;
    const auto place = [&](int& id) { id = id == kAbsent ? id : placed[id]; };
    const auto append = [&](const Node& node) {
      program.nodes.push_back(node);
      return static_cast<int>(program.nodes.size()) - 1;
    };
    std::vector<Statement> statements;
    for (int id = 0; id < count(); ++id) {
      Node node = nodes_[id];
      std::ranges::for_each(node.in, place);
      placed.push_back(append(node));
      if (!stored_[id]) continue;
      const int slot = nextSlot++;
      const Sites sites = sitesOf(needs[id]);
      statements.push_back({.root = placed[id],
                            .target = slot,
                            .guard = sites == Sites::Masked ? statement_.guard : kAbsent,
                            .sites = sites,
                            .batched = node.batched});
      placed[id] =
          append({.op = Op::Field, .type = node.type, .batched = node.batched, .imm = slot});
    }
    place(statement_.root);
    statements.push_back(statement_);
    for (Statement& statement : statements) {
      place(statement.guard);
      place(statement.groups);
      program.statements.push_back(statement);
    }
  }

  std::vector<Node> nodes_;
  std::vector<bool> stored_;
  std::vector<bool> related_;  // inside a lift or fold
  Statement statement_;
};

}  // namespace

Program introduceTemporaries(const Program& program, int firstSlot) {
  Program output;
  int firstNode = 0;
  for (const Statement& statement : program.statements) {
    Splitter(program, firstNode, statement).appendTo(output, firstSlot);
    firstNode = std::max({statement.root, statement.guard, statement.groups}) + 1;
  }
  return output;
}

}  // namespace latjit::detail
