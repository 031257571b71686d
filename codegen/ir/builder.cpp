#include "codegen/ir/builder.h"

#include <algorithm>
#include <map>
#include <utility>

#include "codegen/ir/passes.h"

namespace latjit::ir {
namespace {

int flopsOf(const Instruction& instruction) {
  if (!isFloat(instruction.type)) return 0;
  switch (instruction.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
    case Op::Sqrt: return 1;
    case Op::Fma:
    case Op::Fms: return 2;
    default: return 0;
  }
}

}  // namespace

std::size_t Builder::Hash::operator()(const Instruction& instruction) const {
  auto hash = static_cast<std::size_t>(instruction.imm) * 64 + static_cast<int>(instruction.op);
  for (const int id : instruction.in) hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + id;
  return hash;
}

Builder::Builder(int lanes) : open_{0} {
  function_.lanes = lanes;
  function_.regions.emplace_back();
}

bool Builder::isVarying(const Value& value) const {
  return !value.isConstant() && function_[value.id()].varying;
}

Value Builder::settle(Value value) {
  if (!value.negated) return value;
  return compute(Op::Neg, value.type, {-value});
}

int Builder::operand(Value value, bool varying) {
  if (value.isConstant()) {
    return pure({.op = Op::Constant, .type = value.type, .varying = varying, .imm = value.bits});
  }
  const int id = settle(value).id();
  if (!varying || function_[id].varying) return id;
  Instruction splat{.op = Op::Splat, .type = value.type, .varying = true};
  splat.in[0] = id;
  return pure(splat);
}

int Builder::table(const std::vector<int>& entries) {
  auto& tables = function_.tables;
  const auto index = std::ranges::find(tables, entries) - tables.begin();
  if (index == std::ssize(tables)) tables.push_back(entries);
  return static_cast<int>(index);
}

int Builder::levelOf(int region) const {
  const auto found = std::ranges::find(open_, region);
  return found == open_.end() ? kNone : static_cast<int>(found - open_.begin());
}

int Builder::pure(const Instruction& instruction) {
  const auto [entry, isNew] = known_.try_emplace(instruction, kNone);
  if (!isNew && levelOf(origins_[entry->second].region) != kNone) return entry->second;
  if (instruction.op == Op::Constant) return entry->second = define(instruction, 0);
  int level = floor_;
  for (const int id : instruction.in) {
    if (id == kNone) continue;
    // Only the store that a load follows can lie in a closed region.
    int region = origins_[id].region;
    while (levelOf(region) == kNone) region = function_.regions[region].parent;
    level = std::max(level, levelOf(region));
  }
  return entry->second = append(instruction, open_[level]);
}

int Builder::define(const Instruction& instruction, int region) {
  function_.instructions.push_back(instruction);
  origins_.push_back({region, tally_});
  return static_cast<int>(origins_.size()) - 1;
}

int Builder::append(const Instruction& instruction, int region) {
  const int id = define(instruction, region);
  function_.regions[region].body.push_back(id);
  return id;
}

Value Builder::compute(Op op, Type type, std::initializer_list<Value> operands) {
  Instruction instruction{.op = op, .type = type};
  instruction.varying = std::ranges::any_of(operands, [&](auto& x) { return isVarying(x); });
  int count = 0;
  for (const Value& value : operands) instruction.in[count++] = operand(value, instruction.varying);
  return valueOf(pure(instruction));
}

Value Builder::input(Input which) {
  return valueOf(pure({.op = Op::Input, .type = Type::I32, .imm = static_cast<int>(which)}));
}

Value Builder::argument(Type type, Value byteOffset) {
  return compute(Op::Argument, type, {byteOffset});
}

Value Builder::laneTable(const std::vector<int>& entries) {
  if (function_.lanes == 1) return i32(entries[0]);
  const int index = table(entries);
  return valueOf(pure({.op = Op::LaneTable, .type = Type::I32, .varying = true, .imm = index}));
}

Value Builder::shifted(Value value, Value wraps, const std::vector<int>& from) {
  if (value.isConstant()) return value;
  Instruction instruction{.op = Op::Shifted, .type = value.type, .varying = isVarying(value)};
  instruction.in[0] = value.id();
  if (instruction.varying && !std::ranges::is_sorted(from)) {
    instruction.in[1] = operand(wraps, false);
    instruction.imm = table(from);
  } else {
    // Two shifts of one value stay two values, as they are on a back end that permutes.
    instruction.in[2] = operand(wraps, false);
  }
  Value result = valueOf(pure(instruction));
  result.negated = value.negated;
  return result;
}

Value Builder::ghost(Value value, Value outside, const Address& address,
                     const std::vector<int>& lanes, bool negated) {
  const bool varying = function_.lanes > 1;
  const int inside = operand(value.negated ? -value : value, varying);
  Value result =
      valueOf(pure({.op = Op::Ghost,
                    .type = value.type,
                    .varying = varying,
                    .negated = negated != value.negated,
                    .in = {inside, operand(outside, false), address.pointer.id(), kNone, kNone},
                    .imm = address.offset,
                    .table = table(lanes)}));
  result.negated = value.negated;
  return result;
}

Value Builder::acrossLanes(Op op, Value value) {
  Instruction instruction{.op = op, .type = Type::I32};
  instruction.in[0] = operand(value, function_.lanes > 1);
  return valueOf(pure(instruction));
}

Value Builder::advance(Value pointer, Value bytes) {
  if (bytes.isConstant() && bytes.bits == 0) return pointer;
  return compute(Op::Offset, Type::Pointer, {pointer, convert(bytes, Type::I64)});
}

Value Builder::load(Type type, const Address& address, int width, int index, bool readOnly,
                    int after) {
  const int words = pure({.op = Op::Load,
                          .type = type,
                          .varying = function_.lanes > 1,
                          .readOnly = readOnly,
                          .width = static_cast<std::uint8_t>(width),
                          .in = {address.pointer.id(), after, kNone, kNone, kNone},
                          .imm = address.offset,
                          .stride = address.stride});
  if (width == 1) return valueOf(words);
  Instruction extract{.op = Op::Extract, .type = type, .imm = index};
  extract.in[0] = words;
  return valueOf(pure(extract));
}

Value Builder::gather(Type type, const Address& address, Value bytes) {
  Instruction instruction{.op = Op::Load, .type = type, .imm = address.offset};
  if (isVarying(bytes)) {
    instruction.op = Op::Gather;
    instruction.varying = true;
    instruction.in[0] = address.pointer.id();
    instruction.in[1] = bytes.id();
  } else {
    instruction.readOnly = function_.lanes == 1;  // beside vectors it is loaded just once
    instruction.in[0] = advance(address.pointer, bytes).id();
  }
  return valueOf(pure(instruction));
}

int Builder::store(const Address& address, std::span<const Value> words, bool streams) {
  Instruction instruction{.op = Op::Store,
                          .type = words[0].type,
                          .varying = function_.lanes > 1,
                          .streams = streams,
                          .width = static_cast<std::uint8_t>(words.size()),
                          .imm = address.offset,
                          .stride = streams ? 0 : address.stride};
  int count = 0;
  instruction.in[count++] = address.pointer.id();
  for (const Value& word : words) instruction.in[count++] = operand(word, instruction.varying);
  return append(instruction, open_.back());
}

void Builder::storeLanes(const Address& address, std::span<const Value> words,
                         const std::vector<int>& lanes) {
  const int id = store(address, words);
  if (std::ssize(lanes) != function_.lanes) function_.instructions[id].table = table(lanes);
}

void Builder::prefetch(Value pointer) {
  append(Instruction{.op = Op::Prefetch}.of(pointer.id()), open_.back());
}

Value Builder::reserveStack(std::int64_t bytes) {
  return valueOf(
      pure({.op = Op::Stack, .type = Type::Pointer, .imm = function_.reserveStack(bytes)}));
}

int Builder::barrier() { return append({.op = Op::Barrier}, open_.back()); }

void Builder::update(Op op, Value pointer, Value operand) {
  Instruction instruction{.op = op};
  instruction.in[0] = pointer.id();
  instruction.in[1] = this->operand(operand, false);
  append(instruction, open_.back());
}

int Builder::openRegion() {
  function_.regions.emplace_back().parent = open_.back();
  open_.push_back(static_cast<int>(function_.regions.size()) - 1);
  return open_.back();
}

void Builder::closeRegion(Op op) {
  const int region = open_.back();
  open_.pop_back();
  append({.op = op, .imm = region}, open_.back());
}

void Builder::when(Value condition, const std::function<void()>& body) {
  if (condition.isConstant()) {
    if (condition.bits != 0) body();
    return;
  }
  const int region = openRegion();
  function_.regions[region].condition = condition.id();
  const int outerFloor = std::exchange(floor_, depth() - 1);
  body();
  floor_ = outerFloor;
  closeRegion(Op::If);
}

std::vector<Value> Builder::rarely(Value condition, std::vector<Value> otherwise,
                                   const std::function<std::vector<Value>()>& body) {
  if (condition.isConstant()) return condition.bits != 0 ? body() : otherwise;
  const bool varying = function_.lanes > 1;
  std::vector<int> starts;
  starts.reserve(otherwise.size());
  for (const Value& value : otherwise)
    starts.push_back(operand(value.negated ? -value : value, varying));
  std::vector<int> carries;
  when(condition, [&] {
    const int region = open_.back();
    function_.regions[region].trips = 0;
    // Words that are equal up to their sign stay so.
    std::map<std::pair<int, int>, int> known;
    const std::vector<Value> values = body();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const int next = operand(otherwise[i].negated ? -values[i] : values[i], varying);
      const auto [entry, isNew] = known.try_emplace({starts[i], next}, kNone);
      if (isNew) {
        Instruction carry{.op = Op::Carry, .type = values[i].type, .varying = varying};
        carry.in[0] = starts[i];
        entry->second = define(carry, region);
        function_.regions[region].carried.push_back({entry->second, next});
      }
      carries.push_back(entry->second);
    }
  });
  std::map<int, Value> results;
  for (std::size_t i = 0; i < carries.size(); ++i) {
    if (!results.contains(carries[i])) results[carries[i]] = resultOf(carries[i]);
    otherwise[i] = otherwise[i].negated ? -results[carries[i]] : results[carries[i]];
  }
  return otherwise;
}

Value Builder::resultOf(int carry) {
  Instruction result = function_[carry];
  result.op = Op::Result;
  result.in[0] = carry;
  return valueOf(append(result, open_.back()));
}

std::vector<Value> Builder::loop(std::vector<Value> state, int uniform, int trips,
                                 const std::function<Value(std::vector<Value>&)>& body) {
  const int region = openRegion();
  std::vector<Region::Carried> carried;
  for (Value& value : state) {
    const bool varying = function_.lanes > 1 && std::ssize(carried) >= uniform;
    Instruction carry{.op = Op::Carry, .type = value.type, .varying = varying};
    carry.in[0] = operand(value, varying);
    value = valueOf(define(carry, region));
    carried.push_back({value.id(), kNone});
  }
  const int condition = operand(body(state), false);
  for (std::size_t i = 0; i < state.size(); ++i) {
    carried[i].next = operand(state[i], function_[carried[i].carry].varying);
  }
  Region& finished = function_.regions[region];
  finished.condition = condition;
  finished.trips = trips;
  finished.carried = carried;
  closeRegion(Op::Loop);
  for (std::size_t i = 0; i < state.size(); ++i) state[i] = resultOf(carried[i].carry);
  return state;
}

std::vector<Value> Builder::repeat(int count, std::vector<Value> state,
                                   const std::function<void(Value, std::vector<Value>&)>& body) {
  state.insert(state.begin(), i32(0));
  state = loop(state, 1, count, [&](std::vector<Value>& all) {
    std::vector<Value> rest(all.begin() + 1, all.end());
    body(all[0], rest);
    std::ranges::copy(rest, all.begin() + 1);
    all[0] = all[0] + 1;
    return all[0] < count;
  });
  state.erase(state.begin());
  return state;
}

void Builder::forEachMember(Value count, const std::function<void(Value)>& body) {
  loop({i32(0)}, 1, 1, [&](std::vector<Value>& member) {
    function_.regions[open_.back()].members = count.id();
    const Value next = member[0] + 1;
    const Value more = next < count;  // ahead of the body, whose prefetches need both
    body(std::exchange(member[0], next));
    return more;
  });
}

void Builder::outside(int outerDepth, const std::function<void()>& body) {
  const std::vector<int> suspended(open_.begin() + outerDepth, open_.end());
  open_.resize(outerDepth);
  body();
  open_.insert(open_.end(), suspended.begin(), suspended.end());
}

void Builder::countAs(Tally tally, const std::function<void()>& body) {
  const Tally before = std::exchange(tally_, tally);
  body();
  tally_ = before;
}

Function Builder::finish() {
  removeDeadCode(function_);
  for (const Region& region : function_.regions) {
    std::int64_t trips = region.trips;
    for (int outer = region.parent; outer != kNone; outer = function_.regions[outer].parent) {
      trips *= function_.regions[outer].trips;
    }
    for (const int id : region.body) {
      const Tally tally = origins_[id].tally;
      if (tally == Tally::None) continue;
      (tally == Tally::Codec ? function_.codecFlops : function_.flops) +=
          trips * flopsOf(function_[id]);
    }
  }
  return std::move(function_);
}

}  // namespace latjit::ir
