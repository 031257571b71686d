#include <fmt/format.h>
#include <latjit/error.h>

#include <bit>
#include <cmath>

#include "codegen/emit/emit.h"

namespace latjit::detail {
namespace {

using ir::Instruction;
using ir::Type;

const char* typeName(Type type) {
  constexpr std::array kNames{"bool", "int", "long long", "float", "double", "char*"};
  return kNames[static_cast<int>(type)];
}

std::string vectorName(const Instruction& access) {
  if (access.width == 1) return typeName(access.type);
  return fmt::format("{}{}", access.type == Type::I64 ? "longlong" : typeName(access.type),
                     access.width);
}

std::string literal(const Instruction& constant) {
  const auto real = std::bit_cast<double>(constant.imm);
  switch (constant.type) {
    case Type::Bool: return constant.imm != 0 ? "true" : "false";
    case Type::I32: return (constant.imm < 0 ? "(int)" : "") + std::to_string(constant.imm);
    case Type::I64: return fmt::format("(long long){:#x}ull", std::uint64_t(constant.imm));
    default:
      if (std::isfinite(real))
        return fmt::format("({:a}{})", real, constant.type == Type::F32 ? "f" : "");
      return fmt::format("({})__longlong_as_double({:#x}ull)", typeName(constant.type),
                         std::uint64_t(constant.imm));
  }
}

class CudaPrinter {
 public:
  CudaPrinter(const ir::Function& function, const Target& target)
      : function_(function), target_(target) {}

  std::string print() {
    line("union Arguments {{");
    for (const Type type : {Type::I32, Type::I64, Type::F32, Type::F64, Type::Pointer}) {
      line("  {} of{}[{}];", typeName(type), static_cast<int>(type),
           function_.argumentBytes / bytesOf(type));
    }
    line("}};");
    const int blocks = leastBlocks(function_, target_);
    const std::string bound = target_.registerCap != 0
                                  ? fmt::format("__maxnreg__({})", target_.registerCap)
                                  : fmt::format("__launch_bounds__({}{})", kMaxBlockSize,
                                                blocks != 0 ? fmt::format(", {}", blocks) : "");
    line("extern \"C\" __global__ void {} {}(const __grid_constant__ Arguments a) {{", bound,
         kKernelName);
    if (function_.stackBytes != 0)
      line("  __shared__ __align__(16) char stack[{}];", function_.stackBytes);
    printBody(function_.regions[0]);
    line("}}");
    return std::move(text_);
  }

 private:
  template <class... Parts>
  void line(fmt::format_string<Parts...> format, Parts&&... parts) {
    text_.append(2 * depth_, ' ');
    text_ += fmt::format(format, std::forward<Parts>(parts)...);
    text_ += '\n';
  }

  std::string name(int id) const {
    const Instruction& instruction = function_[id];
    if (instruction.op == ir::Op::Constant) return literal(instruction);
    if (instruction.op == ir::Op::Shifted) return name(instruction.in[0]);
    if (instruction.op != ir::Op::Extract) return fmt::format("v{}", id);
    return fmt::format("v{}.{}", instruction.in[0], "xyzw"[instruction.imm]);
  }

  void printBody(const ir::Region& region) {
    ++depth_;
    for (const int id : region.body) printInstruction(id, function_[id]);
    --depth_;
  }

  void printInstruction(int id, const Instruction& instruction) {
    const auto in = [&](int k) { return name(instruction.in[k]); };
    switch (instruction.op) {
      case ir::Op::Shifted:
      case ir::Op::Extract: return;
      case ir::Op::Loop: return printLoop(function_.regions[instruction.imm]);
      case ir::Op::If: return printIf(function_.regions[instruction.imm]);
      case ir::Op::Store: {
        std::string words = in(1);
        for (int k = 2; k <= instruction.width; ++k) words += ", " + in(k);
        return line("*({}*)({} + {}) = {{{}}};", vectorName(instruction), in(0), instruction.imm,
                    words);
      }
      case ir::Op::Barrier: return line("__syncthreads();");
      case ir::Op::Prefetch:
        return line(R"(asm volatile("prefetch.global.L2 [%0];" :: "l"({}));)", in(0));
      case ir::Op::Accumulate:
      case ir::Op::RaiseTo:
        return line("{}((unsigned long long*){}, (unsigned long long){});",
                    instruction.op == ir::Op::RaiseTo ? "atomicMax" : "atomicAdd", in(0), in(1));
      case ir::Op::LaneMax:
      case ir::Op::LaneSum: return printAcrossLanes(id, instruction);
      default:
        line("{} const v{} = {};", vectorName(instruction), id, expression(instruction));
        if (instruction.op == ir::Op::Argument && instruction.type == Type::Pointer) {
          line("__builtin_assume(__isGlobal(v{}));", id);
        }
    }
  }

  void declareCarries(const ir::Region& region) {
    for (const auto& [carry, next] : region.carried) {
      line("{} n{} = {};", typeName(function_[carry].type), carry, name(function_[carry].in[0]));
    }
  }

  void printIf(const ir::Region& branch) {
    declareCarries(branch);
    line("if ({}) {{", name(branch.condition));
    printBody(branch);
    for (const auto& [carry, next] : branch.carried) line("  n{} = {};", carry, name(next));
    line("}}");
  }

  void printLoop(const ir::Region& loop) {
    declareCarries(loop);
    line("#pragma unroll 1");
    line("for (bool again = true; again;) {{");
    for (const auto& [carry, next] : loop.carried) {
      line("  {0} const v{1} = n{1};", typeName(function_[carry].type), carry);
    }
    printBody(loop);
    for (const auto& [carry, next] : loop.carried) line("  n{} = {};", carry, name(next));
    line("  again = {};", name(loop.condition));
    line("}}");
  }

  void printAcrossLanes(int id, const Instruction& instruction) {
    const bool sum = instruction.op == ir::Op::LaneSum;
    const std::string operand = name(instruction.in[0]);
    if (target_.computeCapability() >= 80) {
      return line("int const v{} = __reduce_{}_sync(~0u, {});", id, sum ? "add" : "max", operand);
    }
    line("int v{} = {};", id, operand);
    const std::string other = fmt::format("__shfl_xor_sync(~0u, v{}, k)", id);
    line("for (int k = 1; k < 32; k *= 2) v{} = {};", id,
         sum ? fmt::format("v{} + {}", id, other) : fmt::format("max(v{}, {})", id, other));
  }

  std::string expression(const Instruction& instruction) const {
    const auto in = [&](int k) { return name(instruction.in[k]); };
    const char* const type = typeName(instruction.type);
    const char* const single = instruction.type == Type::F32 ? "f" : "";
    const auto infix = [&](const char* sign) {
      return fmt::format("{} {} {}", in(0), sign, in(1));
    };
    // Unsigned, since the IR's integers wrap.
    const auto wrapping = [&](const char* sign) {
      if (isFloat(instruction.type)) return infix(sign);
      return fmt::format("(unsigned {0}){1} {2} (unsigned {0}){3}", type, in(0), sign, in(1));
    };
    const auto call = [&](const char* name) {
      return fmt::format("{}{}({})", name, single, in(0));
    };
    switch (instruction.op) {
      case ir::Op::Input:
        return std::array{"threadIdx.x", "blockIdx.x", "blockDim.x"}[instruction.imm];
      case ir::Op::Argument:
        return fmt::format("a.of{}[(unsigned){} / {}]", static_cast<int>(instruction.type), in(0),
                           bytesOf(instruction.type));
      case ir::Op::LaneSwap: return fmt::format("__shfl_xor_sync(~0u, {}, {})", in(0), in(1));
      case ir::Op::Neg: return "0 - " + in(0);
      case ir::Op::Add: return wrapping("+");
      case ir::Op::Sub: return wrapping("-");
      case ir::Op::Mul: return wrapping("*");
      case ir::Op::Div: return infix("/");
      case ir::Op::Fma: return fmt::format("fma{}({}, {}, {})", single, in(0), in(1), in(2));
      case ir::Op::Fms: return fmt::format("fma{}({}, {}, -{})", single, in(0), in(1), in(2));
      case ir::Op::Sqrt: return call("sqrt");
      case ir::Op::Abs: return call("fabs");
      case ir::Op::Floor: return call("floor");
      case ir::Op::Trunc: return call("trunc");
      case ir::Op::And: return infix("&");
      case ir::Op::Or: return infix("|");
      case ir::Op::Xor: return infix("^");
      case ir::Op::Shl: return wrapping("<<");
      case ir::Op::Shr: return infix(">>");
      case ir::Op::ShrUnsigned: return wrapping(">>");
      case ir::Op::LowHalf: return fmt::format("__byte_perm({}, {}, 0x7610)", in(1), in(0));
      case ir::Op::HighHalf: return fmt::format("__byte_perm({}, {}, 0x7632)", in(1), in(0));
      case ir::Op::Equal: return infix("==");
      case ir::Op::NotEqual: return infix("!=");
      case ir::Op::Less: return infix("<");
      case ir::Op::LessEqual: return infix("<=");
      case ir::Op::Select: return fmt::format("{} ? {} : {}", in(0), in(1), in(2));
      case ir::Op::Convert: return fmt::format("({}){}", type, in(0));
      case ir::Op::Bitcast: {
        constexpr std::array kCasts{"", "__float_as_int", "__double_as_longlong", "__int_as_float",
                                    "__longlong_as_double"};
        return fmt::format("{}({})", kCasts[static_cast<int>(instruction.type)], in(0));
      }
      case ir::Op::Stack: return fmt::format("stack + {}", instruction.imm);
      case ir::Op::Offset: return infix("+");
      case ir::Op::Load:
        return fmt::format("{}((const {}*)({} + {}))", instruction.readOnly ? "__ldg" : "*",
                           vectorName(instruction), in(0), instruction.imm);
      case ir::Op::Ghost:
        return fmt::format("{} ? {}*(const {}*)({} + {}) : {}", in(1),
                           instruction.negated ? "-" : "", type, in(2), instruction.imm, in(0));
      case ir::Op::Result: return fmt::format("n{}", instruction.in[0]);
      default: throw InternalError("an IR instruction has no CUDA form");
    }
  }

  const ir::Function& function_;
  const Target& target_;
  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string emitCuda(const ir::Function& function, const Target& target) {
  return CudaPrinter(function, target).print();
}

}  // namespace latjit::detail
