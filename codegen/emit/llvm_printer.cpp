#include "codegen/emit/llvm_printer.h"

#include <algorithm>
#include <numeric>

#include "codegen/ir/passes.h"

namespace latjit::detail {
namespace {

using ir::Instruction;
using ir::Type;

constexpr const char* kSeldom = ", !prof !{!\"branch_weights\", i32 1, i32 15}";

const char* wordName(Type type) {
  constexpr std::array kNames{"i1", "i32", "i64", "float", "double"};
  return kNames[static_cast<int>(type)];
}

/// `a` and `b` are typed.
std::string laneShuffle(const std::string& a, const std::string& b, const std::vector<int>& lanes) {
  return fmt::format("shufflevector {}, {}, <{} x i32> <i32 {}>", a, b, lanes.size(),
                     fmt::join(lanes, ", i32 "));
}

}  // namespace

LlvmPrinter::LlvmPrinter(const ir::Function& function, const Target& target,
                         const char* pointerType)
    : function_(function), target_(target), pointerType_(pointerType) {}

std::string LlvmPrinter::print() {
  text_ = opening() + " {\nentry:\n";
  if (function_.stackBytes != 0 && !target_.gpu())
    line("%stack = alloca i8, i64 {}, align {}", function_.stackBytes, ir::kStackAlignment);
  printBody(function_.regions[0]);
  line("ret void");
  return fmt::format("{}}}\n\n{}\n\n{}", text_, fmt::join(declarations_, "\n"), closing());
}

void LlvmPrinter::startBlock(const std::string& label) {
  text_ += label + ":\n";
  block_ = label;
}

std::string LlvmPrinter::literal(const Instruction& constant) const {
  // LLVM spells a float, too, as the bits of the double that equals it.
  const std::string word = isFloat(constant.type)
                               ? fmt::format("0x{:016X}", static_cast<std::uint64_t>(constant.imm))
                               : std::to_string(constant.imm);
  return constant.varying ? fmt::format("splat ({} {})", wordName(constant.type), word) : word;
}

std::string LlvmPrinter::name(int id) const {
  const Instruction& instruction = function_[id];
  if (instruction.op == ir::Op::Constant) return literal(instruction);
  if (instruction.op == ir::Op::LaneTable) {
    return fmt::format("<i32 {}>", fmt::join(function_.tables[instruction.imm], ", i32 "));
  }
  if (instruction.op == ir::Op::Shifted && instruction.in[1] == ir::kNone) {
    return name(instruction.in[0]);
  }
  if (instruction.op == ir::Op::Result) return fmt::format("%v{}.last", instruction.in[0]);
  return fmt::format("%v{}", id);
}

std::string LlvmPrinter::typeOf(int id) const {
  const Instruction& instruction = function_[id];
  if (instruction.op == ir::Op::Offset) return typeOf(instruction.in[0]);
  if (instruction.op == ir::Op::Stack && target_.gpu()) return "ptr addrspace(3)";
  if (instruction.type == Type::Pointer) return pointerType_;
  const int count = instruction.varying ? function_.lanes : instruction.width;
  const char* const word = wordName(instruction.type);
  return count == 1 ? word : fmt::format("<{} x {}>", count, word);
}

std::string LlvmPrinter::address(int id) {
  const Instruction& access = function_[id];
  const int pointer = access.in[access.op == ir::Op::Ghost ? 2 : 0];
  line("%v{}.at = getelementptr i8, {}, i64 {}", id, typed(pointer), access.imm);
  return fmt::format("{} %v{}.at", typeOf(pointer), id);
}

std::string LlvmPrinter::call(const std::string& result, const std::string& intrinsic,
                              const std::vector<std::string>& arguments) {
  std::vector<std::string> types;
  types.reserve(arguments.size());
  for (const std::string& argument : arguments) {
    const auto end = argument[0] == '<' ? argument.find('>') + 1 : argument.find(' ');
    types.push_back(argument.substr(0, end));
  }
  declarations_.insert(
      fmt::format("declare {} @llvm.{}({})", result, intrinsic, fmt::join(types, ", ")));
  return fmt::format("call {} @llvm.{}({})", result, intrinsic, fmt::join(arguments, ", "));
}

std::string LlvmPrinter::mathCall(int id, const char* intrinsic,
                                  const std::vector<std::string>& arguments) {
  const std::string lanes = function_[id].varying ? fmt::format("v{}", function_.lanes) : "";
  const int bits = 8 * bytesOf(function_[id].type);
  return call(typeOf(id), fmt::format("{}.{}f{}", intrinsic, lanes, bits), arguments);
}

void LlvmPrinter::printBody(const ir::Region& region) {
  for (std::span<const int> rest = region.body; !rest.empty();) {
    const Instruction& first = function_[rest[0]];
    const bool atEdges = runsAtEdges(first.op) && first.in[1] != ir::kNone;
    if (!atEdges && !printCommon(rest[0])) printOwn(rest[0]);
    rest = rest.subspan(atEdges ? printAtEdges(rest) : 1);
  }
}

/// All the values of one shift are permuted, or received, under one branch. Returns how many.
std::size_t LlvmPrinter::printAtEdges(std::span<const int> rest) {
  const int id = rest[0];
  const Instruction& first = function_[id];
  const std::size_t count = edgeRun(function_, rest, rest.size());

  const std::string before = block_;
  line("br {0}, label %edge{1}, label %after{1}{2}", typed(first.in[1]), id, kSeldom);
  startBlock(fmt::format("edge{}", id));
  std::vector<std::string> atEdge;
  for (const int value : rest.first(count)) {
    if (first.op == ir::Op::Ghost) {
      atEdge.push_back(ghostValue(value));
      continue;
    }
    atEdge.push_back(fmt::format("%v{}.edge", value));
    line("{} = {}", atEdge.back(),
         laneShuffle(typed(function_[value].in[0]), typeOf(value) + " poison",
                     function_.tables[function_[value].imm]));
  }
  line("br label %after{}", id);
  startBlock(fmt::format("after{}", id));
  for (std::size_t i = 0; i < count; ++i) {
    line("%v{} = phi {} [{}, %{}], [{}, %edge{}]", rest[i], typeOf(rest[i]),
         name(function_[rest[i]].in[0]), before, atEdge[i], id);
  }
  return count;
}

std::string LlvmPrinter::ghostValue(int id) {
  const Instruction& ghost = function_[id];
  const std::vector<int>& lanes = function_.tables[ghost.table];
  const int count = static_cast<int>(lanes.size());
  const std::string type =
      ghost.varying ? fmt::format("<{} x {}>", count, wordName(ghost.type)) : typeOf(id);
  const std::string from = address(id);
  std::string value = fmt::format("%v{}.sent", id);
  line("{} = load {}, {}, align {}", value, type, from, bytesOf(ghost.type));
  if (ghost.negated) {
    line("%v{}.minus = fneg {} {}", id, type, value);
    value = fmt::format("%v{}.minus", id);
  }
  if (count == function_.lanes) return value;

  std::vector<int> spread(function_.lanes);
  std::vector<int> merged(function_.lanes);
  std::iota(merged.begin(), merged.end(), 0);
  for (int i = 0; i < count; ++i) {
    spread[lanes[i]] = i;
    merged[lanes[i]] += function_.lanes;
  }
  line("%v{}.spread = {}", id, laneShuffle(type + ' ' + value, type + " poison", spread));
  line("%v{}.edge = {}", id,
       laneShuffle(typed(ghost.in[0]), fmt::format("{} %v{}.spread", typeOf(id), id), merged));
  return fmt::format("%v{}.edge", id);
}

bool LlvmPrinter::printCommon(int id) {
  const Instruction& instruction = function_[id];
  switch (instruction.op) {
    case ir::Op::LaneTable:
    case ir::Op::Result:
    case ir::Op::Shifted: break;
    case ir::Op::Loop: printLoop(id); break;
    case ir::Op::If: printIf(id); break;
    case ir::Op::Store: printStore(id); break;
    case ir::Op::Load: {
      const std::string from = address(id);
      // On the CPU, volatile keeps LLVM from merging the loads that `allocateRegisters` repeats.
      line("%v{} = load {}{}, {}, align {}{}", id, target_.gpu() ? "" : "volatile ", typeOf(id),
           from, function_.bytes(id),
           instruction.readOnly && target_.gpu() ? ", !invariant.load !{}" : "");
      break;
    }
    case ir::Op::Argument:
      line("%v{}.at = getelementptr i8, ptr %arguments, {}", id, typed(instruction.in[0]));
      line("%v{0} = load {1}, ptr %v{0}.at, align {2}", id, typeOf(id), bytesOf(instruction.type));
      break;
    default: {
      const std::string value = arithmetic(id);
      if (value.empty()) return false;
      line("%v{} = {}", id, value);
    }
  }
  return true;
}

void LlvmPrinter::printLoop(int id) {
  const ir::Region& loop = function_.regions[function_[id].imm];
  const std::string before = block_;
  line("br label %loop{}", id);
  startBlock(fmt::format("loop{}", id));
  for (const auto& [carry, next] : loop.carried) {
    line("%v{} = phi {} [{}, %{}], [{}, %latch{}]", carry, typeOf(carry),
         name(function_[carry].in[0]), before, name(next), id);
  }
  printBody(loop);
  line("br label %latch{}", id);
  startBlock(fmt::format("latch{}", id));
  line("br {0}, label %loop{1}, label %after{1}", typed(loop.condition), id);
  startBlock(fmt::format("after{}", id));
  for (const auto& [carry, next] : loop.carried) {
    line("%v{}.last = phi {} [{}, %latch{}]", carry, typeOf(carry), name(next), id);
  }
}

void LlvmPrinter::printIf(int id) {
  const ir::Region& region = function_.regions[function_[id].imm];
  const std::string before = block_;
  line("br {0}, label %then{1}, label %after{1}{2}", typed(region.condition), id,
       region.atEdge ? kSeldom : "");
  startBlock(fmt::format("then{}", id));
  printBody(region);
  const std::string inside = block_;
  line("br label %after{}", id);
  startBlock(fmt::format("after{}", id));
  for (const auto& [carry, next] : region.carried) {
    line("%v{}.last = phi {} [{}, %{}], [{}, %{}]", carry, typeOf(carry),
         name(function_[carry].in[0]), before, name(next), inside);
  }
}

void LlvmPrinter::printStore(int id) {
  const Instruction& store = function_[id];
  std::string value = store.width == 1 ? name(store.in[1]) : "poison";
  for (int k = 0; store.width > 1 && k < store.width; ++k) {
    line("%v{}.{} = insertelement {} {}, {}, i32 {}", id, k, typeOf(id), value,
         typed(store.in[k + 1]), k);
    value = fmt::format("%v{}.{}", id, k);
  }
  const std::string to = address(id);
  if (store.table != ir::kNone) {
    const std::vector<int>& lanes = function_.tables[store.table];
    line("%v{}.packed = {}", id, laneShuffle(typed(store.in[1]), typeOf(id) + " poison", lanes));
    return line("store <{} x {}> %v{}.packed, {}, align {}", lanes.size(), wordName(store.type), id,
                to, bytesOf(store.type));
  }
  line("store {}{} {}, {}, align {}{}",
       function_[store.in[0]].op == ir::Op::Stack ? "volatile " : "", typeOf(id), value, to,
       function_.bytes(id), store.streams ? ", !nontemporal !{i32 1}" : "");
}

std::string LlvmPrinter::conversion(int id) const {
  const Type to = function_[id].type;
  const Type from = function_[function_[id].in[0]].type;
  const char* opcode = to > from ? "sext" : "trunc";
  if (isFloat(to) && isFloat(from)) opcode = to > from ? "fpext" : "fptrunc";
  if (isFloat(to) != isFloat(from)) opcode = isFloat(to) ? "sitofp" : "fptosi";
  if (function_[id].op == ir::Op::Bitcast) opcode = "bitcast";
  return fmt::format("{} {} to {}", opcode, typed(function_[id].in[0]), typeOf(id));
}

std::string LlvmPrinter::arithmetic(int id) {
  const Instruction& instruction = function_[id];
  const auto in = [&](int k) { return typed(instruction.in[k]); };
  const auto binary = [&](const char* onIntegers, const char* onFloats = "") {
    const bool floats = isFloat(function_[instruction.in[0]].type);
    return fmt::format("{} {}, {}", floats ? onFloats : onIntegers, in(0), name(instruction.in[1]));
  };
  switch (instruction.op) {
    case ir::Op::Neg:
      return fmt::format("fsub {} zeroinitializer, {}", typeOf(id), name(instruction.in[0]));
    case ir::Op::Add: return binary("add", "fadd");
    case ir::Op::Sub: return binary("sub", "fsub");
    case ir::Op::Mul: return binary("mul", "fmul");
    case ir::Op::Div: return binary("sdiv", "fdiv");
    case ir::Op::Fma: return mathCall(id, "fma", {in(0), in(1), in(2)});
    case ir::Op::Fms:
      line("%v{}.minus = fneg {}", id, in(2));
      return mathCall(id, "fma", {in(0), in(1), fmt::format("{} %v{}.minus", typeOf(id), id)});
    case ir::Op::Sqrt: return mathCall(id, "sqrt", {in(0)});
    case ir::Op::Abs: return mathCall(id, "fabs", {in(0)});
    case ir::Op::Floor: return mathCall(id, "floor", {in(0)});
    case ir::Op::Trunc: return mathCall(id, "trunc", {in(0)});
    case ir::Op::And: return binary("and");
    case ir::Op::Or: return binary("or");
    case ir::Op::Xor: return binary("xor");
    case ir::Op::Shl: return binary("shl");
    case ir::Op::Shr: return binary("ashr");
    case ir::Op::ShrUnsigned: return binary("lshr");
    case ir::Op::Equal: return binary("icmp eq", "fcmp oeq");
    case ir::Op::NotEqual: return binary("icmp ne", "fcmp une");
    case ir::Op::Less: return binary("icmp slt", "fcmp olt");
    case ir::Op::LessEqual: return binary("icmp sle", "fcmp ole");
    case ir::Op::Select: return fmt::format("select {}, {}, {}", in(0), in(1), in(2));
    case ir::Op::Convert:
    case ir::Op::Bitcast: return conversion(id);
    case ir::Op::Offset: return fmt::format("getelementptr i8, {}, {}", in(0), in(1));
    case ir::Op::Permute:
      return laneShuffle(in(0), typeOf(id) + " poison", function_.tables[instruction.imm]);
    case ir::Op::Extract: return fmt::format("extractelement {}, i32 {}", in(0), instruction.imm);
    default: return {};
  }
}

}  // namespace latjit::detail
