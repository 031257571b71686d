#include "codegen/lowering/site_values.h"

#include <algorithm>

#include "codegen/rules/accumulator.h"
#include "codegen/rules/codec_rules.h"
#include "codegen/rules/random_rules.h"
#include "codegen/rules/scalar_rules.h"

namespace latjit::detail {

using ir::Type;
using ir::Value;

namespace {

Block rounded(const Node& node, Operands& operands, const Spin& spin) {
  const Block bounds = operands.block(1, {});
  std::vector<Value> words = wordsOf(operands.block(0, spin), node.type.complex);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Value offset = RoundedSum::offset(bounds[node.type.complex ? i / 2 : i].re);
    words[i] = RoundedSum::add(offset, words[i]) - offset;
  }
  return blockOf(words, node.type);
}

}  // namespace

class SiteValues::NodeOperands : public Operands {
 public:
  NodeOperands(SiteValues& values, const Node& node, const Offset& at)
      : values_(values), node_(node), at_(operandOffset(node, at)) {}

  SiteType type(int operand) const override {
    return values_.kernel_.nodes[node_.in[operand]].type;
  }
  Block block(int operand, const Spin& at) override {
    return values_.block(node_.in[operand], at_, at);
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
    sum = blockOf(values_.builder_.repeat(count, wordsOf(sum, sumType.complex), body), sumType);
    values_.blocks_.clear();
  }

 private:
  SiteValues& values_;
  const Node& node_;
  Offset at_;
};

SiteValues::SiteValues(const Program& kernel, SiteWalk& walk, const Target& target,
                       const Messages& messages)
    : signature(kernel),
      arguments(signature),
      kernel_(kernel),
      walk_(walk),
      builder_(walk.builder()),
      messages_(messages),
      shares_(target.membersPerThread),
      inTurn_(target.membersInTurn),
      spinsApart_(target.spinsApart) {}

void SiteValues::enterSite() {
  depths_ = {builder_.depth() - (turn_ ? 1 : 0), builder_.depth()};
  wholes_.clear();
  blocks_.clear();
}

void SiteValues::beginStatement() {
  ++statementsBegun_;
  enterSite();
}

void SiteValues::forEachTurn(const std::function<void()>& body) {
  if (!inTurn_) return body();
  builder_.forEachMember(walk_.frame(offsetof(Frame, members)), [&](Value turn) {
    turn_ = turn;
    bindFields();
    body();
    turn_.reset();
  });
}

Value SiteValues::member() {
  if (!kernel_.statements[0].batched) return ir::i32(0);
  return turn_.value_or(walk_.member()) * static_cast<int>(shares_.size()) + share_ +
         walk_.frame(offsetof(Frame, firstMember));
}

Value SiteValues::entry(int offset, bool batched, int entryBytes) {
  return batched ? member() * entryBytes + offset : ir::i32(offset);
}

void SiteValues::bindFields() {
  forEachShare(true, [&] {
    shares_[share_].fields.clear();
    for (std::size_t slot = 0; slot < signature.fields.size(); ++slot) {
      const Slot& field = signature.fields[slot];
      const Value offset = entry(arguments.fields[slot], field.batched, 8);
      shares_[share_].fields.push_back({builder_.argument(Type::Pointer, offset), field.type,
                                        !field.written, !field.read, ir::kNone, !field.batched});
    }
    shares_[share_].stored.resize(signature.fields.size());
  });
}

void SiteValues::takeTotals() {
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

Block SiteValues::lookUp(const Node& node, const Offset& at) {
  const Value entry = node.in[0] == kAbsent ? ir::i32(0) : scalarAt(node.in[0], at);
  std::vector<Value> words(node.type.words());
  for (int i = 0; i < std::ssize(words); ++i) {
    words[i] = builder_.gather(storedType(node.type.word),
                               {shares_[0].fields[node.imm].base, i * storedBytes(node.type.word)},
                               entry * node.type.bytes());
  }
  return blockOf(words, node.type);
}

std::vector<Block> SiteValues::rarelyTaken(const Node& node, const Offset& at) {
  const std::vector<Value> usual = allWords(node.in[2], at);
  const Value mask = scalarAt(node.in[0], at);
  const auto known = wholes_;
  const std::vector<Value> words = builder_.rarely(walk_.branchFor(mask), usual, [&] {
    const auto outerDepths = std::exchange(depths_, {builder_.depth(), builder_.depth()});
    ++rareBranches_;
    std::vector<Value> rare = allWords(node.in[1], at);
    --rareBranches_;
    depths_ = outerDepths;
    for (std::size_t i = 0; i < rare.size(); ++i) rare[i] = select(mask, rare[i], usual[i]);
    return rare;
  });
  std::erase_if(wholes_, [&](const auto& value) { return !known.contains(value.first); });
  blocks_.clear();
  std::vector<Block> blocks;
  blocks.reserve(node.type.spin.count());
  for (int index = 0; index < node.type.spin.count(); ++index) {
    blocks.push_back(blockOf(std::span(words).subspan(index * node.type.blockWords()), node.type));
  }
  return blocks;
}

std::vector<Value> SiteValues::allWords(int id, const Offset& at) {
  Block all;
  for (const Block& part : whole(id, at)) all.insert(all.end(), part.begin(), part.end());
  return wordsOf(all, kernel_.nodes[id].type.complex);
}

Block SiteValues::block(int id, const Offset& at, const Spin& spin) {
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

bool SiteValues::onlyLoads(int id) const {
  const Node& node = kernel_.nodes[id];
  return node.op == Op::Field || node.op == Op::Decode ||
         (node.op == Op::Adj && onlyLoads(node.in[0]));
}

const std::vector<Block>& SiteValues::whole(int id, const Offset& at) {
  const Node& node = kernel_.nodes[id];
  std::vector<Block>& blocks = wholes_[{id, at, shareOf(node)}];
  if (!blocks.empty()) return blocks;
  const bool rare = node.op == Op::Where && node.imm == kRarely;
  blocks_.clear();
  builder_.outside(depths_[node.batched ? 1 : 0], [&] {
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

Block SiteValues::compute(int id, const Offset& at, const Spin& spin) {
  const Node& node = kernel_.nodes[id];
  NodeOperands operands(*this, node, at);
  switch (node.op) {
    case Op::Field: return load(node, at, spin.index(node.type.spin));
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

/// A codec is a way of loading and storing, so its arithmetic is counted apart.
Block SiteValues::coded(const Node& node, Operands& operands, const Spin& spin) {
  Block result;
  builder_.countAs(ir::Tally::Codec, [&] { result = applyCodecRule(node, operands, spin); });
  return result;
}

Block SiteValues::load(const Node& node, const Offset& at, Value index) {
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

Block SiteValues::hostValue(const Node& node, Value index) {
  const int wordBytes = storedBytes(node.type.word);
  const Value first = entry(arguments.scalars[node.imm], node.batched, node.type.bytes()) +
                      index * (node.type.blockWords() * wordBytes);
  std::vector<Value> words(node.type.blockWords());
  for (int i = 0; i < std::ssize(words); ++i) {
    words[i] = builder_.argument(storedType(node.type.word), first + i * wordBytes);
  }
  return blockOf(words, node.type);
}

Block SiteValues::shifted(int id, const Offset& at, const Spin& spin, const Block& block) {
  const Node& node = kernel_.nodes[id];
  std::vector<Value> words = wordsOf(block, node.type.complex);
  for (Value& word : words) word = walk_.shifted(word, at, shiftDirection(node), shiftSign(node));

  const Value firstWord = spin.index(node.type.spin) * node.type.blockWords();
  trace.shifts[id].add(statementsBegun_, at, node.type, firstWord, words);

  messages_.receive(id, at, firstWord, words);
  return blockOf(words, node.type);
}

void SiteValues::forEachPiece(int id,
                              const std::function<void(Value, const std::vector<Value>&)>& use) {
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
    builder_.repeat(type.spin.columns(), {}, [&](Value column, auto&) { useBlock({row, column}); });
  });
}

}  // namespace latjit::detail
