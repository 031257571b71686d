// A shift permutes lanes only at the edge of a sub-lattice. These passes make it free elsewhere.
#include <algorithm>
#include <span>

#include "codegen/ir/passes.h"

namespace latjit::ir {
namespace {

bool permutes(const Instruction& instruction) {
  return instruction.op == Op::Shifted && instruction.in[1] != kNone;
}

/// How many of these instructions are one shift of read-only words behind one pointer.
std::size_t shiftedLoads(const Function& function, std::span<const int> body) {
  const auto belongs = [&](int id) {
    const Instruction& shift = function[id];
    const Instruction& first = function[body[0]];
    return permutes(shift) && function[shift.in[0]].readOnly && shift.in[1] == first.in[1] &&
           shift.imm == first.imm && function[shift.in[0]].in[0] == function[first.in[0]].in[0];
  };
  return std::ranges::find_if_not(body, belongs) - body.begin();
}

/// Turns the shifts into loads, and appends what must come before them.
void copyAtEdge(Function& function, int region, std::span<const int> shifts,
                std::vector<int>& body) {
  const auto offsetOf = [&](int shift) { return function[function[shift].in[0]].imm; };
  const auto [lowest, highest] = std::ranges::minmax(shifts, {}, offsetOf);
  const std::int64_t first = offsetOf(lowest);
  const std::int64_t start =
      function.reserveStack(offsetOf(highest) + function.bytes(highest) - first);

  Region edge{.parent = region, .condition = function[shifts[0]].in[1], .trips = 0, .atEdge = true};
  const int copy = function.add({.op = Op::Stack, .type = Type::Pointer, .imm = start - first});
  const int pointer = function.add(Instruction{.op = Op::Carry, .type = Type::Pointer}.of(
      function[function[lowest].in[0]].in[0]));
  const int chosen = function.add(Instruction{.op = Op::Result, .type = Type::Pointer}.of(pointer));
  edge.body.push_back(copy);
  edge.carried.push_back({pointer, copy});
  for (const int id : shifts) {
    Instruction load = function[function[id].in[0]];
    const Instruction word{.type = load.type, .varying = true};
    Instruction permute = word.of(function.add(load));
    permute.op = Op::Permute;
    permute.imm = function[id].imm;
    Instruction store = word.of(copy, function.add(permute));
    store.op = Op::Store;
    store.imm = load.imm;
    edge.body.insert(edge.body.end(), {permute.in[0], store.in[1], function.add(store)});
    load.in[0] = chosen;
    function.instructions[id] = load;
  }
  body.push_back(function.add({.op = Op::If, .imm = std::ssize(function.regions)}));
  body.push_back(chosen);
  function.regions.push_back(std::move(edge));
}

}  // namespace

void dropIdleShifts(Function& function) {
  const auto skip = [&](int& id) {
    while (id != kNone && function[id].op == Op::Shifted && !permutes(function[id]))
      id = function[id].in[0];
  };
  for (Instruction& instruction : function.instructions)
    std::ranges::for_each(instruction.in, skip);
  for (Region& region : function.regions) {
    skip(region.condition);
    for (Region::Carried& carried : region.carried) skip(carried.next);
  }
  removeDeadCode(function);
}

void shiftInMemory(Function& function) {
  for (int region = 0, count = static_cast<int>(function.regions.size()); region < count;
       ++region) {
    const std::vector<int> old = std::move(function.regions[region].body);
    std::vector<int> body;
    for (std::span<const int> rest = old; !rest.empty();) {
      const std::size_t shifts = shiftedLoads(function, rest);
      if (shifts != 0) copyAtEdge(function, region, rest.first(shifts), body);
      const std::size_t taken = std::max<std::size_t>(shifts, 1);
      body.insert(body.end(), rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(taken));
      rest = rest.subspan(taken);
    }
    function.regions[region].body = std::move(body);
  }
}

}  // namespace latjit::ir
