#include "codegen/lowering/site_values.h"

#include <algorithm>

#include "codegen/plan/constants.h"
#include "codegen/rules/accumulator.h"
#include "codegen/rules/codec_rules.h"
#include "codegen/rules/random_rules.h"
#include "codegen/rules/scalar_rules.h"

namespace latjit::detail {

using ir::Type;
using ir::Value;

namespace {

/// The words that one pass of an unrolled loop loads, at most.
constexpr int kUnrolledWords = 128;

std::vector<Block> blocksOf(std::span<const Value> words, SiteType type) {
  std::vector<Block> blocks;
  blocks.reserve(type.spin.count());
  for (int index = 0; index < type.spin.count(); ++index)
    blocks.push_back(blockOf(words.subspan(index * type.blockWords()), type));
  return blocks;
}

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
    if (!sharesTiles(values_.kernel_.nodes, node_)) return sumInLoops(count, sum, term);
    const auto size = std::ssize(sum);
    ofAllShares.assign(size * values_.shares_.size(), sum[0]);
    sumInLoops(count, ofAllShares, [&](Value k, Block& partial) {
      values_.forEachShare(true, [&] {
        const auto first = partial.begin() + size * values_.share_;
        Block own(first, first + size);
        term(k, own);
        std::ranges::copy(own, first);
      });
    });
  }

  /// If the node shares its tiles, one loop makes the results of all members, and leaves them here.
  Block ofAllShares;

 private:
  Block entriesOf(std::span<const Value> words) const {
    Block entries;
    for (; !words.empty(); words = words.subspan(node_.type.blockWords()))
      std::ranges::copy(blockOf(words, node_.type), std::back_inserter(entries));
    return entries;
  }

  void sumInLoops(int count, Block& sum, const Term& term) {
    if (!sumsInStretches(values_.kernel_.nodes, node_))
      return sumStretch(ir::i32(0), count, sum, term);
    const int length = count / kRowStretches;
    const std::optional<Value> own = values_.inStretch_ ? std::nullopt : values_.walk_.stretch();
    if (!own) return addPairs(ir::i32(0), count, length, sum, term);
    values_.inStretch_ = true;
    sumStretch(*own * length, length, sum, term);
    values_.inStretch_ = false;
    std::vector<Value> words = wordsOf(sum, node_.type.complex);
    for (int lanes = kWarpSites / kRowStretches; lanes < kWarpSites; lanes *= 2) {
      for (Value& word : words)
        word = word + values_.builder_.compute(ir::Op::LaneSwap, word.type, {word, ir::i32(lanes)});
    }
    sum = entriesOf(words);
  }

  void repeat(int count, Block& sum, const Term& term) {
    if (count == 1) return term(ir::i32(0), sum);
    const bool complex = node_.type.complex;
    const auto body = [&](Value k, std::vector<Value>& state) {
      Block partial = entriesOf(state);
      term(k, partial);
      state = wordsOf(partial, complex);
    };
    auto outer = values_.blocks_;
    sum = entriesOf(values_.builder_.repeat(count, wordsOf(sum, complex), body));
    values_.blocks_ = std::move(outer);
  }

  void sumStretch(Value first, int count, Block& sum, const Term& term) {
    int unrolled = 1;
    if (values_.unrolls_ && type(0).tiled())
      unrolled = std::max(1, kUnrolledWords / type(0).blockWords());
    while (count % unrolled != 0) --unrolled;
    repeat(count / unrolled, sum, [&](Value k, Block& partial) {
      for (int i = 0; i < unrolled; ++i) term(first + k * unrolled + i, partial);
    });
  }

  /// What the threads of a row's stretches do, in one.
  void addPairs(Value first, int count, int length, Block& sum, const Term& term) {
    if (count == length) return sumStretch(first, count, sum, term);
    repeat(2, sum, [&](Value half, Block& both) {
      Block one(both.size(), zeroBlock(node_.type)[0]);
      addPairs(first + half * (count / 2), count / 2, length, one, term);
      for (std::size_t i = 0; i < one.size(); ++i)
        both[i] = {both[i].re + one[i].re, both[i].im + one[i].im};
    });
  }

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
      spinsApart_(target.spinsApart),
      unrolls_(target.gpu() && target.membersPerThread == 1) {}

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
  std::vector<std::pair<AccumulatorCopies, Value>> taken;
  for (int id = 0; id < std::ssize(kernel_.nodes); ++id) {
    const Node& node = kernel_.nodes[id];
    if (node.op != Op::Total) continue;
    const int entryBytes = node.type.words() * kAccumulatorBytes;
    const Value stride = convert(scalarAt(node.in[0]), Type::I64) * entryBytes;
    const Value entry = convert(walk_.coordinate({}, 0), Type::I64) * entryBytes;
    std::vector<Value> words;
    for (int i = 0; i < node.type.words(); ++i) {
      const AccumulatorCopies copies{
          builder_.advance(shares_[0].fields[node.imm].base, entry + i * kAccumulatorBytes),
          scalarAt(node.in[1]), stride};
      builder_.uncounted([&] { words.push_back(copies.total(walk_)); });
      taken.emplace_back(copies, scalarAt(node.in[2]) != 0);
    }
    totals_[id] = blockOf(words, node.type);
  }
  for (const auto& sum : taken) builder_.when(sum.second, [&] { sum.first.clear(walk_); });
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
  auto outer = blocks_;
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
  blocks_ = std::move(outer);
  return blocksOf(words, node.type);
}

std::vector<Value> SiteValues::visit(const RelatedSite& site,
                                     const std::function<std::vector<Value>()>& body) {
  auto outer = std::tuple(std::exchange(wholes_, {}), std::exchange(blocks_, {}),
                          std::exchange(depths_, {builder_.depth(), builder_.depth()}),
                          std::exchange(visited_, &site));
  std::vector<Value> words = body();
  std::tie(wholes_, blocks_, depths_, visited_) = std::move(outer);
  return words;
}

std::vector<Value> SiteValues::related(const Node& node, const Offset& at,
                                       const std::optional<Spin>& spin) {
  const auto wordsAt = [&](const RelatedSite& site, int id) {
    return visit(site, [&] {
      std::vector<Value> words;
      forEachShare(node.batched, [&] {
        std::ranges::copy(
            spin ? wordsOf(block(id, {}, *spin), node.type.complex) : allWords(id, {}),
            std::back_inserter(words));
      });
      return words;
    });
  };
  // A fold skips the sites at which where(mask, x, zero) is zero.
  const Node& operand = kernel_.nodes[node.in[0]];
  const bool masked = operand.op == Op::Where && kernel_.nodes[operand.in[2]].op == Op::Zero &&
                      !kernel_.nodes[operand.in[0]].batched;
  const auto add = [&](const RelatedSite& site, const std::vector<Value>& sums) {
    const Value mask =
        masked ? visit(site, [&] { return allWords(operand.in[0], {}); })[0] : ir::boolean(true);
    return builder_.rarely(masked ? walk_.branchFor(mask) : mask, sums, [&] {
      std::vector<Value> next = wordsAt(site, masked ? operand.in[1] : node.in[0]);
      for (std::size_t i = 0; i < next.size(); ++i)
        next[i] = select(site.counts & mask, sums[i] + next[i], sums[i]);
      return next;
    });
  };
  const std::vector<Value> zeros(
      (spin ? node.type.blockWords() : node.type.words()) * (node.batched ? shares_.size() : 1),
      ir::constant(irType(node.type.word), 0));
  const int relation = arguments.scalars[kernel_.nodes[node.in[1]].imm];
  if (node.op == Op::LiftLayers) return wordsAt(walk_.parentSite(at), node.in[0]);
  if (node.op == Op::FoldLayers)
    return walk_.overLayers(relation, at, static_cast<Parities>(node.imm), zeros, add);
  return walk_.onRoute(relation, zeros, [&](const Route& route) {
    if (node.op == Op::Lift) return wordsAt(walk_.coarserSite(route, at), node.in[0]);
    return walk_.overFinerSites(route, at, static_cast<Parities>(node.imm), zeros, add);
  });
}

/// The planner cannot put a value of another geometry into memory, where a loop could index it.
Block SiteValues::chosenBlock(int id, const Offset& at, const Spin& spin) {
  const SiteType type = kernel_.nodes[id].type;
  std::vector<Value> words = allWords(id, at);
  for (int i = type.blockWords(); i < type.words(); ++i) {
    Value& chosen = words[i % type.blockWords()];
    chosen = select(spin.index(type.spin) == i / type.blockWords(), words[i], chosen);
  }
  return blockOf(words, type);
}

std::vector<Value> SiteValues::allWords(int id, const Offset& at) {
  Block all;
  for (const Block& part : whole(id, at)) all.insert(all.end(), part.begin(), part.end());
  return wordsOf(all, kernel_.nodes[id].type.complex);
}

Block SiteValues::block(int id, const Offset& at, const Spin& spin) {
  const SiteType type = kernel_.nodes[id].type;
  if (!type.looped() && spin.isConstant()) return whole(id, at)[spin.index(type.spin).bits];
  if (!type.looped() && visited_ != nullptr) return chosenBlock(id, at, spin);
  const auto key = [&](int share) {
    return BlockKey{
        {id, at, share}, spin.row.builder, spin.row.bits, spin.column.builder, spin.column.bits};
  };
  const BlockKey own = key(shareOf(kernel_.nodes[id]));
  if (!blocks_.contains(own)) {
    int share = 0;
    for (Block& result : computeForAll(id, at, spin)) blocks_[key(share++)] = std::move(result);
  }
  return blocks_.at(own);
}

std::vector<Block> SiteValues::computeForAll(int id, const Offset& at, const Spin& spin) {
  const Node& node = kernel_.nodes[id];
  std::vector<Value> words;
  if (joinsGeometries(node.op)) {
    words = related(node, at, spin);
  } else if (sharesTiles(kernel_.nodes, node)) {
    NodeOperands operands(*this, node, at);
    applyTensorRule(node, operands, spin);
    words = wordsOf(operands.ofAllShares, node.type.complex);
  }
  std::vector<Block> blocks;
  forEachShare(node.batched, [&] {
    blocks.push_back(
        words.empty()
            ? compute(id, at, spin)
            : blockOf(std::span(words).subspan(share_ * node.type.blockWords()), node.type));
  });
  return blocks;
}

bool SiteValues::onlyLoads(int id) const {
  const Node& node = kernel_.nodes[id];
  return node.op == Op::Field || node.op == Op::Decode || node.op == Op::LiftLayers ||
         node.op == Op::Band || (node.op == Op::Adj && onlyLoads(node.in[0]));
}

std::vector<Value> SiteValues::asLoaded(std::vector<Value> words) {
  for (Value& word : words) {
    if (!word.isConstant()) continue;
    const Type type = word.type;
    const Type integer = type == Type::F64 || type == Type::I64 ? Type::I64 : Type::I32;
    const Value zero = walk_.frame(offsetof(Frame, zero), integer);
    word = isFloat(type) ? bitcast(zero | bitcast(word + 0, integer), type)
                         : convert(zero | convert(word, integer), type);
  }
  return words;
}

const std::vector<Block>& SiteValues::whole(int id, const Offset& at) {
  const Node& node = kernel_.nodes[id];
  std::vector<Block>& blocks = wholes_[{id, at, shareOf(node)}];
  if (!blocks.empty()) return blocks;
  const bool rare = node.op == Op::Where && node.imm == kRarely;
  const bool atOnce = rare || joinsGeometries(node.op);
  auto inner = std::exchange(blocks_, {});
  builder_.outside(depths_[node.batched ? 1 : 0], [&] {
    // Fields are loaded last, so that they are not live while the other operands are computed.
    for (const int operand : node.in) {
      if (atOnce || operand == kAbsent || kernel_.nodes[operand].type.looped()) continue;
      if (node.op == Op::Band) break;
      if (!onlyLoads(operand)) whole(operand, operandOffset(node, at));
    }
    // All members at once, so that what they share is soon dead.
    for (int index = 0; index < node.type.spin.count() && !atOnce; ++index) {
      int share = 0;
      for (Block& block : computeForAll(id, at, Spin::ofIndex(node.type.spin, index)))
        wholes_[{id, at, share++}].push_back(std::move(block));
    }
    if (!atOnce) return;
    const std::vector<Value> words = rare ? std::vector<Value>() : related(node, at, {});
    forEachShare(node.batched, [&] {
      wholes_[{id, at, share_}] =
          rare ? rarelyTaken(node, at)
               : blocksOf(std::span(words).subspan(share_ * node.type.words()), node.type);
    });
  });
  blocks_ = std::move(inner);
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
    case Op::Coordinate:
      return {{visited_ != nullptr ? visited_->global[node.imm] : walk_.coordinate(at, node.imm),
               ir::i32(0)}};
    case Op::Convert:
      if (node.imm != kAsLoaded) break;
      return blockOf(asLoaded(wordsOf(operands.block(0, spin), node.type.complex)), node.type);
    case Op::Band: return banded(id, at, spin);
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
  const FieldAccess& field = shares_[shareOf(node)].fields[node.imm];
  const std::vector<Value> words =
      visited_ != nullptr ? walk_.load(field, *visited_, index) : walk_.load(field, at, index);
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

  messages_.receive(id, node.batched ? member() : ir::i32(0), at, firstWord, words);
  return blockOf(words, node.type);
}

void SiteValues::forOwnPieces(const Statement& statement, const UsePiece& use) {
  const SiteType type = kernel_.nodes[statement.root].type;
  if (statement.action != Action::Assign || !type.tiled()) return forEachPiece(statement.root, use);
  Spin spin;
  if (const int poked = pokedTile(kernel_.nodes, statement); poked != kAbsent) {
    spin = {scalarAt(poked) >> 8, scalarAt(poked) & 255};
  } else if (type.spin.vector()) {
    spin.row = walk_.tile();
  } else {
    spin.row = walk_.tile() / type.spin.size;
    spin.column = walk_.tile() - spin.row * type.spin.size;
  }
  use(spin.index(type.spin), wordsOf(block(statement.root, {}, spin), type.complex));
}

void SiteValues::forEachPiece(int id, const UsePiece& use) {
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
