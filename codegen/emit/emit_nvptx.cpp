#include <latjit/error.h>

#include "codegen/emit/emit.h"
#include "codegen/emit/llvm_printer.h"

namespace latjit::detail {
namespace {

class NvptxPrinter : public LlvmPrinter {
 public:
  NvptxPrinter(const ir::Function& function, const Target& target)
      : LlvmPrinter(function, target, "ptr addrspace(1)") {}

 private:
  std::string opening() const override {
    const std::string shared =
        function_.stackBytes == 0
            ? ""
            : fmt::format("@stack = internal addrspace(3) global [{} x i8] undef, align 16\n\n",
                          function_.stackBytes);
    return fmt::format(
        "target triple = \"nvptx64-nvidia-cuda\"\n\n{}"
        "define void @{}(ptr byval([{} x i64]) align 8 %arguments) convergent nounwind",
        shared, kKernelName, function_.argumentBytes / 8);
  }

  std::string closing() const override {
    const bool capped = target_.registerCap != 0;
    const int blocks = capped ? 0 : leastBlocks(function_, target_);
    return fmt::format(
        "!nvvm.annotations = !{{!0, !1}}\n"
        "!0 = !{{ptr @{0}, !\"kernel\", i32 1}}\n"
        "!1 = !{{ptr @{0}, !\"{1}\", i32 {2}{3}}}\n",
        kKernelName, capped ? "maxnreg" : "maxntidx", capped ? target_.registerCap : kMaxBlockSize,
        blocks != 0 ? fmt::format(R"(, !"minctasm", i32 {})", blocks) : "");
  }

  void printOwn(int id) override {
    const ir::Instruction& instruction = function_[id];
    switch (instruction.op) {
      case ir::Op::Input: {
        const char* const source = std::array{"tid", "ctaid", "ntid"}[instruction.imm];
        line("%v{} = {}", id, call("i32", fmt::format("nvvm.read.ptx.sreg.{}.x", source), {}));
        break;
      }
      case ir::Op::LowHalf:
      case ir::Op::HighHalf:
        line("%v{} = {}", id,
             call("i32", "nvvm.prmt",
                  {typed(instruction.in[1]), typed(instruction.in[0]),
                   fmt::format("i32 {}", instruction.op == ir::Op::LowHalf ? 0x7610 : 0x7632)}));
        break;
      case ir::Op::LaneMax:
      case ir::Op::LaneSum: printAcrossLanes(id); break;
      case ir::Op::LaneSwap:
        line("%v{} = {}", id,
             call("float", "nvvm.shfl.sync.bfly.f32",
                  {"i32 -1", typed(instruction.in[0]), typed(instruction.in[1]), "i32 31"}));
        break;
      case ir::Op::Stack:
        line("%v{} = getelementptr i8, ptr addrspace(3) @stack, i64 {}", id, instruction.imm);
        break;
      case ir::Op::Barrier: line("{}", call("void", "nvvm.barrier0", {})); break;
      case ir::Op::Prefetch:
        line(R"(call void asm sideeffect "prefetch.global.L2 [$0];", "l"({}))",
             typed(instruction.in[0]));
        break;
      case ir::Op::Accumulate:
      case ir::Op::RaiseTo:
        line("%v{} = atomicrmw {} {}, {} monotonic", id,
             instruction.op == ir::Op::RaiseTo ? "umax" : "add", typed(instruction.in[0]),
             typed(instruction.in[1]));
        break;
      default: throw InternalError("an IR instruction has no NVPTX form");
    }
  }

  void printAcrossLanes(int id) {
    const bool sum = function_[id].op == ir::Op::LaneSum;
    std::string value = typed(function_[id].in[0]);
    if (target_.computeCapability() >= 80) {
      const char* const intrinsic = sum ? "nvvm.redux.sync.add" : "nvvm.redux.sync.max";
      return line("%v{} = {}", id, call("i32", intrinsic, {value, "i32 -1"}));
    }
    for (int k = kWarpSites / 2; k > 0; k /= 2) {
      const std::string other = fmt::format("%v{}.other{}", id, k);
      const std::string next = k == 1 ? name(id) : fmt::format("%v{}.{}", id, k);
      line("{} = {}", other,
           call("i32", "nvvm.shfl.sync.bfly.i32",
                {"i32 -1", value, fmt::format("i32 {}", k), "i32 31"}));
      line("{} = {}", next,
           sum ? fmt::format("add {}, {}", value, other)
               : call("i32", "smax.i32", {value, "i32 " + other}));
      value = "i32 " + next;
    }
  }
};

}  // namespace

std::string emitNvptx(const ir::Function& function, const Target& target) {
  return NvptxPrinter(function, target).print();
}

}  // namespace latjit::detail
