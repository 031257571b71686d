// The walk over sites, and what each statement does with its value there.
#include "codegen/lowering/lower.h"

#include "codegen/ir/passes.h"
#include "codegen/lowering/site_values.h"
#include "codegen/rules/accumulator.h"
#include "codegen/rules/scalar_rules.h"

namespace latjit::detail {
namespace {

using ir::Type;
using ir::Value;

class Lowering {
 public:
  Lowering(const Program& kernel, SiteWalk& walk, const Target& target)
      : kernel_(kernel),
        walk_(walk),
        builder_(walk.builder()),
        part_(target.part),
        phase_(target.phase),
        messages_(kernel, walk, part_),
        values_(kernel, walk, target, messages_),
        arguments_(values_.arguments) {}

  ir::Function run() {
    if (part_ == Part::Faces) {
      walk_.forEachFaceSite(messages_.halos(), phase_, arguments_, [&](int halo) { send(halo); });
    } else if (walkNeeds(kernel_).runs) {
      walk_.forEachRun([&](Value first, Value end) { sumRun(first, end); });
    } else {
      walk_.forEachSite([&] {
        const Value interior = walk_.inInterior(arguments_.bytes);
        const Value swapped = walk_.frame(arguments_.bytes + offsetof(HaloFrame, takesInterior));
        const Value wanted =
            part_ == Part::Interior ? interior : convert(interior, Type::I32) == swapped;
        walk_.where(part_ == Part::Whole ? ir::boolean(true) : wanted, [&] { emitStatements(); });
      });
    }
    ir::Function function = builder_.finish();
    function.argumentBytes =
        part_ == Part::Whole ? arguments_.bytes : arguments_.halo(values_.signature.shifts);
    return function;
  }

  Trace& trace() { return values_.trace; }

 private:
  void send(int halo) {
    values_.bindFields();
    values_.enterSite();
    values_.forEachPiece(kernel_.nodes[messages_.halos()[halo].node].in[0],
                         [&](Value firstBlock, const std::vector<Value>& words) {
                           messages_.send(halo, values_.member(), firstBlock, words);
                         });
  }

  void emitStatements() {
    values_.bindFields();
    values_.enterSite();
    values_.takeTotals();
    values_.sweepBands();
    const int guard = kernel_.statements[0].guard;
    walk_.forOwnLayers([&] {
      values_.enterSite();
      walk_.where(guard == kAbsent ? ir::boolean(true) : values_.scalarAt(guard), [&] {
        values_.forEachTurn([&] {
          for (const Statement& statement : kernel_.statements) emit(statement);
        });
      });
    });
  }

  /// Goes to a group of a run, and returns what each lane's site is summed into, or -1.
  Value enterGroup(Value group) {
    const Statement& statement = kernel_.statements[0];
    Value counts = walk_.enterGroup(group);
    values_.enterSite();
    if (statement.guard != kAbsent) counts = counts & values_.scalarAt(statement.guard);
    return select(counts, values_.scalarAt(statement.groups), ir::i32(-1));
  }

  /// Rounded terms add up exactly in registers, so the accumulators are needed only when a lane
  /// comes to another sum. The bounds are the same for all terms of one.
  void sumRun(Value first, Value end) {
    values_.bindFields();
    values_.beginStatement();
    const Statement& statement = kernel_.statements[0];
    const Node& root = kernel_.nodes[statement.root];
    builder_.loop({first}, 1, 1, [&](std::vector<Value>& start) {
      const Value mine = enterGroup(start[0]);
      const Block bounds = values_.block(root.in[1], {}, {});
      std::vector<Value> offsets{start[0]};  // after the group, as in the loop's state
      for (int i = 0; i < root.type.words(); ++i) {
        const int colour = i % root.type.blockWords() / (root.type.complex ? 2 : 1);
        offsets.push_back(RoundedSum::offset(bounds[colour].re));
      }
      const auto sums = builder_.loop(offsets, 1, 1, [&](std::vector<Value>& state) {
        enterGroup(state[0]);
        const std::vector<Value> terms = values_.allWords(root.in[0], {});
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

  void emit(const Statement& statement) {
    values_.beginStatement();
    values_.forEachShare(statement.batched, [&] {
      values_.forOwnPieces(statement, [&](Value firstBlock, const std::vector<Value>& words) {
        if (statement.action == Action::Assign) return assign(statement, firstBlock, words);
        const Value group =
            statement.groups == kAbsent ? ir::i32(0) : values_.scalarAt(statement.groups);
        reduce(statement, firstBlock * kernel_.nodes[statement.root].type.blockWords(), words,
               group);
      });
    });
  }

  /// Every zero that is computed is stored as +0. A copy keeps its bits, as when it shares memory.
  void assign(const Statement& statement, Value firstBlock, std::vector<Value> words) {
    FieldAccess& target = values_.field(statement.target);
    const bool copies = kernel_.nodes[statement.root].op == Op::Field;
    for (Value& word : words) {
      word = convert(word, storedType(target.type.word));
      if (!copies) word = word.isConstant() ? word + 0 : withPositiveZero(word);
    }
    if (!statement.transient) walk_.store(target, firstBlock, words);
    if (!target.type.looped()) values_.noteStored(statement.target, words);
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
      const Value first = (values_.member() * groupCount + group) * wordCount + firstWord;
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

  const Program& kernel_;
  SiteWalk& walk_;
  ir::Builder& builder_;
  Part part_;
  int phase_;
  Messages messages_;
  SiteValues values_;
  const ArgumentLayout& arguments_;
};

}  // namespace

Trace traceLowering(const Program& kernel) {
  WalkNeeds needs = walkNeeds(kernel);
  needs.stretches = 1;
  needs.layersTogether = takesLayersTogether(needs, true);
  const auto walk = makeGpuWalk({.dimensions = kMaxDimensions, .layered = true}, needs);
  Lowering lowering(kernel, *walk, {});
  const ir::Function function = lowering.run();
  lowering.trace().codecFlops = function.codecFlops * needs.tiles;
  lowering.trace().flops = function.flops * needs.tiles;
  for (const ir::Region& region : function.regions) {
    lowering.trace().live.insert(region.body.begin(), region.body.end());
  }
  return std::move(lowering.trace());
}

ir::Function lower(const Program& kernel, const Target& target) {
  WalkNeeds needs = walkNeeds(kernel);
  needs.batched = (needs.batched && !target.membersInTurn) || target.spinsApart;
  if (target.part == Part::Faces) needs.stretches = 1;
  if (target.part == Part::Faces) needs.team = {};
  needs.layersTogether = target.part != Part::Faces && takesLayersTogether(needs, target.gpu());
  needs.membersShareThreads = target.membersPerThread != 1;
  const auto walk = (target.gpu() ? makeGpuWalk : makeCpuWalk)(target.order, needs);
  ir::Function function = Lowering(kernel, *walk, target).run();
  function.wideFields = needs.wideWords;
  if (target.gpu()) {
    arrangeForGpu(function, offsetof(Frame, zero));
  } else {
    arrangeForCpu(function, vectorRegistersOf(target.processor));
  }
  return function;
}

}  // namespace latjit::detail
