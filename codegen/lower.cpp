#include "codegen/lower.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "codegen/accumulator.h"
#include "codegen/codec_rules.h"
#include "codegen/passes.h"
#include "codegen/random_rules.h"
#include "codegen/scalar_rules.h"
#include "codegen/site_walk.h"
#include "codegen/tensor_rules.h"

namespace latjit::detail {
namespace {

using ir::Type;
using ir::Value;

Type storedType(Word word) { return word == Word::Bool ? Type::I32 : irType(word); }

ir::VectorRegisters vectorRegistersOf(const std::string& processor) {
  if (processor == "x86-64-v3") return {16, 32};
  return {32, processor == "x86-64-v4" ? 64 : 16};
}

class Lowering {
 public:
  Lowering(const Program& kernel, SiteWalk& walk, const Target& target = {})
      : kernel_(kernel),
        shares_(target.membersPerThread),
        spinsApart_(target.spinsApart),
        signature_(kernel),
        arguments_(signature_),
        walk_(walk),
        builder_(walk.builder()) {}

  ir::Function run(Part part, int face) {
    if (part == Part::Face || part == Part::Boundary) halos_ = planHalos(kernel_).halos;
    if (part == Part::Face) {
      walk_.forEachFaceSite(halos_[face], arguments_.bytes, arguments_.halo(face),
                            [&] { send(face); });
    } else if (walkNeeds(kernel_).runs) {
      walk_.forEachRun([&](Value first, Value end) { sumRun(first, end); });
    } else {
      walk_.forEachSite([&] {
        const Value interior = walk_.inInterior(arguments_.bytes);
        const Value wanted = part == Part::Interior ? interior : !interior;
        walk_.where(part == Part::Whole ? ir::boolean(true) : wanted, [&] { emitStatements(); });
      });
    }
    ir::Function function = builder_.finish();
    function.argumentBytes =
        part == Part::Whole ? arguments_.bytes : arguments_.halo(signature_.shifts);
    return function;
  }

  Trace trace;

 private:
  class NodeOperands : public Operands {
   public:
    NodeOperands(Lowering& lowering, const Node& node, const Offset& at)
        : lowering_(lowering), node_(node), at_(operandOffset(node, at)) {}

    SiteType type(int operand) const override {
      return lowering_.kernel_.nodes[node_.in[operand]].type;
    }
    Block block(int operand, const Spin& at) override {
      return lowering_.block(node_.in[operand], at_, at);
    }
    void sumOverSpin(int count, Block& sum, const Term& term) override {
      const bool looped = type(0).looped() || (node_.in[1] != kAbsent && type(1).looped());
      if (!looped && !node_.type.looped()) return Operands::sumOverSpin(count, sum, term);
      const SiteType sumType = node_.type;
      const auto body = [&](Value k, std::vector<Value>& state) {
        Block partial = blockOf(state, sumType);
        term(k, partial);
        state = wordsOf(partial, sumType.complex);
      };
      sum = blockOf(lowering_.builder_.repeat(count, wordsOf(sum, sumType.complex), body), sumType);
      lowering_.blocks_.clear();
    }

   private:
    Lowering& lowering_;
    const Node& node_;
    Offset at_;
  };

  /// What belongs to one of a thread's members. Fields outside the batch are the first share's.
  struct Share {
    std::vector<FieldAccess> fields;
    std::vector<std::vector<Value>> stored;  // what earlier statements wrote to each field
  };

  int shareOf(const Node& node) const { return node.batched ? share_ : 0; }

  template <class Body>
  void forEachShare(bool batched, const Body& body) {
    const int before = share_;
    for (share_ = 0; share_ < (batched ? std::ssize(shares_) : 1); ++share_) body();
    share_ = before;
  }

  Value member() {
    if (!kernel_.statements[0].batched) return ir::i32(0);
    return walk_.member() * static_cast<int>(shares_.size()) + share_ +
           walk_.frame(offsetof(Frame, firstMember));
  }

  /// The offset of this member's entry in an argument.
  Value entry(int offset, bool batched, int entryBytes) {
    return batched ? member() * entryBytes + offset : ir::i32(offset);
  }

  void bindFields() {
    forEachShare(true, [&] {
      for (std::size_t slot = 0; slot < signature_.fields.size(); ++slot) {
        const Slot& field = signature_.fields[slot];
        const Value offset = entry(arguments_.fields[slot], field.batched, 8);
        shares_[share_].fields.push_back({builder_.argument(Type::Pointer, offset), field.type,
                                          !field.written, !field.read, ir::kNone});
      }
      shares_[share_].stored.resize(signature_.fields.size());
    });
  }

  void emitStatements() {
    bindFields();
    siteDepth_ = builder_.depth();
    takeTotals();
    const int guard = kernel_.statements[0].guard;
    walk_.where(guard == kAbsent ? ir::boolean(true) : scalarAt(guard), [&] {
      siteDepth_ = builder_.depth();
      for (const Statement& statement : kernel_.statements) emit(statement);
    });
  }

  /// Reads all accumulators before it clears any, so that the loads overlap.
  void takeTotals() {
    std::vector<AccumulatorCopies> taken;
    for (int id = 0; id < std::ssize(kernel_.nodes); ++id) {
      const Node& node = kernel_.nodes[id];
      if (node.op != Op::Total) continue;
      const int entryBytes = node.type.words() * kAccumulatorBytes;
      const Value stride = convert(scalarAt(node.in[0]), Type::I64) * entryBytes;
      const Value entry = convert(walk_.coordinate({}, 0), Type::I64) * entryBytes;
      std::vector<Value> words;
      for (int i = 0; i < node.type.words(); ++i) {
        taken.push_back(
            {builder_.advance(shares_[0].fields[node.imm].base, entry + i * kAccumulatorBytes),
             scalarAt(node.in[1]), stride});
        builder_.uncounted([&] { words.push_back(taken.back().total(walk_)); });
      }
      totals_[id] = blockOf(words, node.type);
    }
    for (const AccumulatorCopies& copies : taken) copies.clear(walk_);
  }

  Block lookUp(const Node& node, const Offset& at) {
    const Value entry = node.in[0] == kAbsent ? ir::i32(0) : scalarAt(node.in[0], at);
    std::vector<Value> words(node.type.words());
    for (int i = 0; i < std::ssize(words); ++i) {
      words[i] =
          builder_.gather(storedType(node.type.word),
                          {shares_[0].fields[node.imm].base, i * storedBytes(node.type.word)},
                          entry * node.type.bytes());
    }
    return blockOf(words, node.type);
  }

  /// The blocks of a `where` whose first value is computed under a branch.
  std::vector<Block> rarelyTaken(const Node& node, const Offset& at) {
    const std::vector<Value> usual = allWords(node.in[2], at);
    const Value mask = scalarAt(node.in[0], at);
    const auto known = wholes_;
    const std::vector<Value> words = builder_.rarely(walk_.branchFor(mask), usual, [&] {
      const int outerDepth = std::exchange(siteDepth_, builder_.depth());
      ++rareBranches_;
      std::vector<Value> rare = allWords(node.in[1], at);
      --rareBranches_;
      siteDepth_ = outerDepth;
      for (std::size_t i = 0; i < rare.size(); ++i) rare[i] = select(mask, rare[i], usual[i]);
      return rare;
    });
    std::erase_if(wholes_, [&](const auto& value) { return !known.contains(value.first); });
    blocks_.clear();
    std::vector<Block> blocks;
    blocks.reserve(node.type.spin.count());
    for (int index = 0; index < node.type.spin.count(); ++index) {
      blocks.push_back(
          blockOf(std::span(words).subspan(index * node.type.blockWords()), node.type));
    }
    return blocks;
  }

  std::vector<Value> allWords(int id, const Offset& at) {
    Block all;
    for (const Block& part : whole(id, at)) all.insert(all.end(), part.begin(), part.end());
    return wordsOf(all, kernel_.nodes[id].type.complex);
  }

  Value scalarAt(int id, const Offset& at = {}) { return block(id, at, {})[0].re; }

  Block block(int id, const Offset& at, const Spin& spin) {
    const SiteType type = kernel_.nodes[id].type;
    if (!type.looped() && spin.isConstant()) return whole(id, at)[spin.index(type.spin).bits];
    const BlockKey key{{id, at, shareOf(kernel_.nodes[id])},
                       spin.row.builder,
                       spin.row.bits,
                       spin.column.builder,
                       spin.column.bits};
    if (const auto known = blocks_.find(key); known != blocks_.end()) return known->second;
    const Block result = compute(id, at, spin);
    return blocks_[key] = result;
  }

  bool onlyLoads(int id) const {
    const Node& node = kernel_.nodes[id];
    return node.op == Op::Field || node.op == Op::Decode ||
           (node.op == Op::Adj && onlyLoads(node.in[0]));
  }

  /// All blocks of a type that is not looped, computed once, ahead of any spin loop.
  const std::vector<Block>& whole(int id, const Offset& at) {
    const Node& node = kernel_.nodes[id];
    std::vector<Block>& blocks = wholes_[{id, at, shareOf(node)}];
    if (!blocks.empty()) return blocks;
    const bool rare = node.op == Op::Where && node.imm == kRarely;
    blocks_.clear();
    builder_.outside(siteDepth_, [&] {
      // Fields are loaded last, so that they are not live while the other operands are computed.
      for (const int operand : node.in) {
        if (rare || operand == kAbsent || kernel_.nodes[operand].type.looped()) continue;
        if (!onlyLoads(operand)) whole(operand, operandOffset(node, at));
      }
      // All members at once, so that what they share is soon dead.
      forEachShare(node.batched, [&] {
        std::vector<Block>& own = wholes_[{id, at, share_}];
        if (rare) own = rarelyTaken(node, at);
        for (int index = 0; index < node.type.spin.count() && !rare; ++index) {
          own.push_back(compute(id, at, Spin::ofIndex(node.type.spin, index)));
        }
      });
    });
    return blocks;
  }

  Block compute(int id, const Offset& at, const Spin& spin) {
    const Node& node = kernel_.nodes[id];
    NodeOperands operands(*this, node, at);
    switch (node.op) {
      case Op::Field: return field(node, at, spin.index(node.type.spin));
      case Op::Scalar: return hostValue(node, spin.index(node.type.spin));
      case Op::Lookup: return lookUp(node, at);
      case Op::Total: return totals_.at(id);
      case Op::Zero: return zeroBlock(node.type);
      case Op::Coordinate: return {{walk_.coordinate(at, node.imm), ir::i32(0)}};
      case Op::Shift: return shifted(id, at, spin, operands.block(0, spin));
      case Op::Uniform:
      case Op::Gaussian: return applyRandomRule(node, operands, spin);
      case Op::Rounded: return rounded(node, operands, spin);
      case Op::Decode:
      case Op::Encode: return coded(node, operands, spin);
      default: break;
    }
    if (node.op < Op::Less) return applyTensorRule(node, operands, spin);
    const Value a = scalarAt(node.in[0], at);
    const Value b = node.in[1] == kAbsent ? a : scalarAt(node.in[1], at);
    const Value result =
        node.op == Op::Fma ? fma(a, b, scalarAt(node.in[2], at)) : applyScalarRule(node, a, b);
    return blockOf({&result, 1}, node.type);
  }

  static Block rounded(const Node& node, Operands& operands, const Spin& spin) {
    const Block bounds = operands.block(1, {});
    std::vector<Value> words = wordsOf(operands.block(0, spin), node.type.complex);
    for (std::size_t i = 0; i < words.size(); ++i) {
      const Value offset = RoundedSum::offset(bounds[node.type.complex ? i / 2 : i].re);
      words[i] = RoundedSum::add(offset, words[i]) - offset;
    }
    return blockOf(words, node.type);
  }

  /// Goes to a group of a run, and returns what each lane's site is summed into, or -1.
  Value enterGroup(Value group) {
    const Statement& statement = kernel_.statements[0];
    Value counts = walk_.enterGroup(group);
    siteDepth_ = builder_.depth();
    wholes_.clear();
    blocks_.clear();
    if (statement.guard != kAbsent) counts = counts & scalarAt(statement.guard);
    return select(counts, scalarAt(statement.groups), ir::i32(-1));
  }

  /// Rounded terms add up exactly in registers, so the accumulators are needed only when a lane
  /// comes to another sum. The bounds are the same for all terms of one.
  void sumRun(Value first, Value end) {
    bindFields();
    ++statementsBegun_;
    const Statement& statement = kernel_.statements[0];
    const Node& root = kernel_.nodes[statement.root];
    builder_.loop({first}, 1, 1, [&](std::vector<Value>& start) {
      const Value mine = enterGroup(start[0]);
      const Block bounds = block(root.in[1], {}, {});
      std::vector<Value> offsets{start[0]};  // after the group, as in the loop's state
      for (int i = 0; i < root.type.words(); ++i) {
        const int colour = i % root.type.blockWords() / (root.type.complex ? 2 : 1);
        offsets.push_back(RoundedSum::offset(bounds[colour].re));
      }
      const auto sums = builder_.loop(offsets, 1, 1, [&](std::vector<Value>& state) {
        enterGroup(state[0]);
        const std::vector<Value> terms = allWords(root.in[0], {});
        for (std::size_t i = 0; i < terms.size(); ++i) {
          state[i + 1] = RoundedSum::add(state[i + 1], terms[i]);
        }
        state[0] = state[0] + 1;
        return (state[0] < end) & !walk_.anyLane(enterGroup(state[0]) != mine);
      });
      std::vector<Value> words;
      for (std::size_t i = 1; i < sums.size(); ++i) words.push_back(sums[i] - offsets[i]);
      builder_.when(walk_.anyLane(mine >= 0), [&] { reduce(statement, ir::i32(0), words, mine); });
      start[0] = sums[0];
      return start[0] < end;
    });
  }

  /// A codec is a way of loading and storing, so its arithmetic counts as no flops.
  Block coded(const Node& node, Operands& operands, const Spin& spin) {
    Block result;
    builder_.uncounted([&] { result = applyCodecRule(node, operands, spin); });
    return result;
  }

  Block field(const Node& node, const Offset& at, Value index) {
    const std::vector<Value>& stored = shares_[shareOf(node)].stored[node.imm];
    if (!stored.empty() && at == Offset{} && index.isConstant()) {
      return blockOf(std::span(stored).subspan(index.bits * node.type.blockWords()), node.type);
    }
    const std::vector<Value> words = walk_.load(shares_[shareOf(node)].fields[node.imm], at, index);
    if (rareBranches_ == 0) {
      trace.fields[node.imm].add(statementsBegun_, at, node.type, index * node.type.blockWords(),
                                 words);
    }
    return blockOf(words, node.type);
  }

  Block hostValue(const Node& node, Value index) {
    const int wordBytes = storedBytes(node.type.word);
    const Value first = entry(arguments_.scalars[node.imm], node.batched, node.type.bytes()) +
                        index * (node.type.blockWords() * wordBytes);
    std::vector<Value> words(node.type.blockWords());
    for (int i = 0; i < std::ssize(words); ++i) {
      words[i] = builder_.argument(storedType(node.type.word), first + i * wordBytes);
    }
    return blockOf(words, node.type);
  }

  Block shifted(int id, const Offset& at, const Spin& spin, const Block& block) {
    const Node& node = kernel_.nodes[id];
    std::vector<Value> words = wordsOf(block, node.type.complex);
    for (Value& word : words) word = walk_.shifted(word, at, shiftDirection(node), shiftSign(node));

    const Value firstWord = spin.index(node.type.spin) * node.type.blockWords();
    trace.shifts[id].add(statementsBegun_, at, node.type, firstWord, words);

    const auto halo = std::ranges::find(halos_, id, &Halo::node);
    if (halo != halos_.end() && halo->slots != 0)
      receive(static_cast<int>(halo - halos_.begin()), at, firstWord, words);
    return blockOf(words, node.type);
  }

  /// Where a word travels. Inside a spin loop every word has the slot of its own number.
  std::pair<Value, bool> slotOf(const Halo& halo, Value word) const {
    if (!word.isConstant()) return {word, false};
    return {ir::i32(halo.words[word.bits].slot), halo.words[word.bits].negated};
  }

  void receive(int index, const Offset& at, Value firstWord, std::vector<Value>& words) {
    const Halo& halo = halos_[index];
    const int argument = arguments_.halo(index);
    const Value base = walk_.frame(argument + offsetof(HaloArgument, receive), Type::Pointer);
    const Value outside = walk_.leavesRank(halo, arguments_.bytes, at);
    const Type type = storedType(kernel_.nodes[halo.node].type.word);
    for (int i = 0; i < std::ssize(words); ++i) {
      const auto [slot, negated] = slotOf(halo, firstWord + i);
      if (slot.isConstant() && slot.bits == kAbsent) continue;
      const ir::Address address = walk_.messageAddress(halo, argument, base, at, slot);
      words[i] = builder_.ghost(convert(words[i], type), outside, address,
                                walk_.edgeLanes(halo.direction, halo.sign), negated);
    }
  }

  void send(int index) {
    bindFields();
    siteDepth_ = builder_.depth();
    const Halo& halo = halos_[index];
    const int argument = arguments_.halo(index);
    const Value base = walk_.frame(argument + offsetof(HaloArgument, send), Type::Pointer);
    const Node& node = kernel_.nodes[halo.node];
    forEachPiece(node.in[0], [&](Value firstBlock, const std::vector<Value>& words) {
      builder_.when(walk_.active(), [&] {
        for (int i = 0, slotsSent = 0; i < std::ssize(words); ++i) {
          const Value slot = slotOf(halo, firstBlock * node.type.blockWords() + i).first;
          if (slot.isConstant() && slot.bits != slotsSent) continue;  // unused, or a repeat
          builder_.storeLanes(walk_.messageAddress(halo, argument, base, {}, slot),
                              convert(words[i], storedType(node.type.word)),
                              walk_.edgeLanes(halo.direction, -halo.sign));
          ++slotsSent;
        }
      });
    });
  }

  /// Hands `use` the words of a node: all at once, or in loops one block at a time.
  void forEachPiece(int id, const std::function<void(Value, const std::vector<Value>&)>& use) {
    const SiteType type = kernel_.nodes[id].type;
    if (!type.looped()) return use(ir::i32(0), allWords(id, {}));
    const auto useBlock = [&](const Spin& spin) {
      const Block result = block(id, {}, spin);
      use(spin.index(type.spin), wordsOf(result, type.complex));
    };
    if (spinsApart_) {
      const Value row = walk_.member() / type.spin.columns();
      return useBlock({row, walk_.member() - row * type.spin.columns()});
    }
    builder_.repeat(type.spin.rows(), {}, [&](Value row, auto&) {
      builder_.repeat(type.spin.columns(), {},
                      [&](Value column, auto&) { useBlock({row, column}); });
    });
  }

  void emit(const Statement& statement) {
    ++statementsBegun_;
    wholes_.clear();
    blocks_.clear();
    forEachShare(statement.batched, [&] {
      forEachPiece(statement.root, [&](Value firstBlock, const std::vector<Value>& words) {
        if (statement.action == Action::Assign) return assign(statement, firstBlock, words);
        const Value group = statement.groups == kAbsent ? ir::i32(0) : scalarAt(statement.groups);
        reduce(statement, firstBlock * kernel_.nodes[statement.root].type.blockWords(), words,
               group);
      });
    });
  }

  /// A message may change the sign of a zero, so a kernel with shifts stores every zero as +0.
  Value asStored(Value word, Type type) {
    word = convert(word, type);
    if (word.negated || word.isConstant() || !isFloat(type) || signature_.shifts == 0) {
      return builder_.settle(word);
    }
    builder_.uncounted(
        [&] { word = builder_.compute(ir::Op::Add, type, {word, ir::constant(type, 0)}); });
    return word;
  }

  void assign(const Statement& statement, Value firstBlock, std::vector<Value> words) {
    FieldAccess& target = shares_[share_].fields[statement.target];
    for (Value& word : words) word = asStored(word, storedType(target.type.word));
    if (!statement.transient) walk_.store(target, firstBlock, words);
    if (!target.type.looped()) shares_[share_].stored[statement.target] = words;
  }

  void reduce(const Statement& statement, Value firstWord, const std::vector<Value>& words,
              Value ownGroup) {
    const int argument = arguments_.reductions[statement.target];
    const Value groupCount = walk_.frame(argument + offsetof(ReductionArgument, memberGroups));
    const Value copy =
        walk_.accumulatorCopy(walk_.frame(argument + offsetof(ReductionArgument, copyMask)));
    const Value copyBytes =
        walk_.frame(argument + offsetof(ReductionArgument, copyBytes), Type::I64);
    const Value start = builder_.advance(walk_.frame(argument, Type::Pointer),
                                         convert(copy, Type::I64) * copyBytes);
    const int wordCount = kernel_.nodes[statement.root].type.words();
    const auto add = [&](Value group, Value active) {
      const Value first = (member() * groupCount + group) * wordCount + firstWord;
      for (int i = 0; i < std::ssize(words); ++i) {
        const Value bytes = convert(first + i, Type::I64) * kAccumulatorBytes;
        const auto emitOne = statement.action == Action::Sum ? emitSum : emitMax;
        emitOne(walk_, builder_.advance(start, bytes), convert(words[i], Type::F64), active);
      }
    };
    if (statement.groups == kAbsent) return add(ir::i32(0), walk_.active());

    // The lanes may belong to several groups: serve one after another, the highest first.
    const Value mine = select(walk_.active(), ownGroup, ir::i32(-1));
    const Value highest = walk_.acrossLanes(ir::Op::LaneMax, mine);
    builder_.loop({highest}, 1, 1, [&](std::vector<Value>& state) {
      const Value group = state[0];
      add(group, mine == group);
      state[0] = walk_.acrossLanes(ir::Op::LaneMax, select(mine < group, mine, ir::i32(-1)));
      return state[0] >= 0;
    });
  }

  using WholeKey = std::tuple<int, Offset, int>;  // node, offset and share
  using BlockKey =
      std::tuple<WholeKey, const ir::Builder*, std::int64_t, const ir::Builder*, std::int64_t>;

  const Program& kernel_;
  std::vector<Share> shares_;
  int share_ = 0;
  bool spinsApart_;
  Signature signature_;
  ArgumentLayout arguments_;
  SiteWalk& walk_;
  ir::Builder& builder_;
  int siteDepth_ = 0;
  int statementsBegun_ = 0;
  int rareBranches_ = 0;  // that are open; their loads count as no traffic
  std::map<int, Block> totals_;
  std::vector<Halo> halos_;  // empty unless this part uses messages
  std::map<WholeKey, std::vector<Block>> wholes_;
  std::map<BlockKey, Block> blocks_;  // valid until a loop is left
};

}  // namespace

Trace traceLowering(const Program& kernel) {
  const auto walk = makeGpuWalk({.dimensions = kMaxDimensions}, walkNeeds(kernel));
  Lowering lowering(kernel, *walk);
  const ir::Function function = lowering.run(Part::Whole, 0);
  lowering.trace.flops = function.flops;
  for (const ir::Region& region : function.regions) {
    lowering.trace.live.insert(region.body.begin(), region.body.end());
  }
  return std::move(lowering.trace);
}

ir::Function lower(const Program& kernel, const Target& target) {
  WalkNeeds needs = walkNeeds(kernel);
  needs.batched |= target.spinsApart;
  const auto walk = (target.gpu() ? makeGpuWalk : makeCpuWalk)(target.order, needs);
  ir::Function function = Lowering(kernel, *walk, target).run(target.part, target.face);
  if (!target.gpu()) arrangeForCpu(function, vectorRegistersOf(target.processor));
  return function;
}

}  // namespace latjit::detail
