// Builds an IR function. A pure instruction is made only once, and goes into the outermost loop
// that defines its operands; nothing moves out of a conditional.
#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <unordered_map>
#include <vector>

#include "codegen/ir/ir.h"
#include "codegen/ir/value.h"

namespace latjit::ir {

/// A place in memory: `pointer` + `offset` bytes.
struct Address {
  Value pointer;
  std::int64_t offset = 0;
  int stride = 0;  // bytes to the same word of the next site, if that is worth prefetching
};

enum class Tally : std::uint8_t { Flops, Codec, None };

class Builder {
 public:
  /// With more than one lane, the values that differ between sites are vectors.
  explicit Builder(int lanes);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  /// An operation that acts on each lane by itself. Use the operators of value.h, which fold.
  Value compute(Op op, Type type, std::initializer_list<Value> operands);
  /// The value with its sign applied, as it would be stored.
  Value settle(Value value);

  bool isVarying(const Value& value) const;

  Value input(Input which);
  Value argument(Type type, Value byteOffset);
  Value laneTable(const std::vector<int>& entries);
  /// A barrier that marks the result of a shift. Where `wraps`, lane i takes lane `from[i]`.
  Value shifted(Value value, Value wraps, const std::vector<int>& from);
  /// Where `outside` holds, the given lanes take consecutive words from memory, negated if asked.
  Value ghost(Value value, Value outside, const Address& address, const std::vector<int>& lanes,
              bool negated);
  Value acrossLanes(Op op, Value value);

  Value advance(Value pointer, Value bytes);
  /// Word `index` of `width` adjacent words, read at once. `after` is the last store to the field.
  Value load(Type type, const Address& address, int width, int index, bool readOnly, int after);
  /// The word `bytes` after the address, in memory that the kernel does not write.
  Value gather(Type type, const Address& address, Value bytes);
  /// Returns the store's id.
  int store(const Address& address, std::span<const Value> words, bool streams = false);
  /// As `store`, but packs the given lanes into consecutive words.
  void storeLanes(const Address& address, std::span<const Value> words,
                  const std::vector<int>& lanes);
  void prefetch(Value pointer);
  /// The address of so many new bytes of the function's own memory.
  Value reserveStack(std::int64_t bytes);
  /// Returns its id, which loads can follow as they follow a store.
  int barrier();
  /// Op::Accumulate or Op::RaiseTo.
  void update(Op op, Value pointer, Value operand);

  void when(Value condition, const std::function<void()>& body);
  /// What `body` returns if the condition holds, and else `otherwise`. Its flops are not counted.
  std::vector<Value> rarely(Value condition, std::vector<Value> otherwise,
                            const std::function<std::vector<Value>()>& body);

  /// Runs `body` at least once. It updates the state, and returns whether to go on. The first
  /// `uniform` members of the state are the same in all lanes. Returns the final state.
  std::vector<Value> loop(std::vector<Value> state, int uniform, int trips,
                          const std::function<Value(std::vector<Value>&)>& body);
  /// The same for an index from 0 to count - 1; the state differs between lanes.
  std::vector<Value> repeat(int count, std::vector<Value> state,
                            const std::function<void(Value, std::vector<Value>&)>& body);

  /// Runs `body` for each of the `count` members of a batch, given the member's number.
  void forEachMember(Value count, const std::function<void(Value)>& body);

  int depth() const { return static_cast<int>(open_.size()); }
  /// Emits `body` ahead of the loops that were opened since `depth()` was `outerDepth`.
  void outside(int outerDepth, const std::function<void()>& body);
  /// Where the flops of `body` are counted.
  void countAs(Tally tally, const std::function<void()>& body);
  void uncounted(const std::function<void()>& body) { countAs(Tally::None, body); }

  /// Removes what no store depends on, and counts the flops.
  Function finish();

 private:
  struct Hash {
    std::size_t operator()(const Instruction& instruction) const;
  };
  struct Origin {
    int region;
    Tally tally;
  };

  Value valueOf(int id) { return {this, id, function_[id].type, false}; }
  int operand(Value value, bool varying);
  int table(const std::vector<int>& entries);
  int levelOf(int region) const;
  int pure(const Instruction& instruction);
  int define(const Instruction& instruction, int region);
  int append(const Instruction& instruction, int region);
  Value resultOf(int carry);
  int openRegion();
  void closeRegion(Op op);

  Function function_;
  std::vector<Origin> origins_;
  std::unordered_map<Instruction, int, Hash> known_;
  std::vector<int> open_;
  int floor_ = 0;  // the level of the innermost conditional
  Tally tally_ = Tally::Flops;
};

}  // namespace latjit::ir
