#include <latjit/error.h>

#include "codegen/emit/emit.h"
#include "codegen/emit/llvm_printer.h"

namespace latjit::detail {
namespace {

class SimdPrinter : public LlvmPrinter {
 public:
  SimdPrinter(const ir::Function& function, const Target& target)
      : LlvmPrinter(function, target, "ptr") {}

 private:
  std::string opening() const override {
    return fmt::format(
        "define void @{}(ptr noalias readonly %arguments, i32 %begin, i32 %end, i32 %worker) #0",
        kKernelName);
  }

  /// Without a frame pointer LLVM does not align the vectors that it spills.
  std::string closing() const override {
    return "attributes #0 = { nounwind \"frame-pointer\"=\"all\" "
           "\"min-legal-vector-width\"=\"512\" "
           "\"prefer-vector-width\"=\"512\" \"probe-stack\"=\"inline-asm\" }\n";
  }

  void printOwn(int id) override {
    const ir::Instruction& instruction = function_[id];
    switch (instruction.op) {
      case ir::Op::Input: {
        const auto which = instruction.imm - static_cast<int>(ir::Input::Begin);
        line("%v{} = add i32 %{}, 0", id, std::array{"begin", "end", "worker"}[which]);
        break;
      }
      case ir::Op::Splat:
        line("%v{}.one = insertelement {} poison, {}, i32 0", id, typeOf(id),
             typed(instruction.in[0]));
        line("%v{0} = shufflevector {1} %v{0}.one, {1} poison, <{2} x i32> zeroinitializer", id,
             typeOf(id), function_.lanes);
        break;
      case ir::Op::LowHalf:
      case ir::Op::HighHalf: printHalf(id); break;
      case ir::Op::Stack:
        if (function_.stackBytes != 0)
          line("%v{} = getelementptr i8, ptr %stack, i64 {}", id, instruction.imm);
        break;
      case ir::Op::Gather: printGather(id); break;
      case ir::Op::LaneMax:
      case ir::Op::LaneSum: printAcrossLanes(id); break;
      case ir::Op::Accumulate:
      case ir::Op::RaiseTo: printUpdate(id); break;
      case ir::Op::Prefetch: {
        // Into the second cache, which can wait for more lines at once than the first.
        line("{}", call("void", "prefetch.p0", {address(id), "i32 0", "i32 2", "i32 1"}));
        break;
      }
      default: throw InternalError("an IR instruction has no SIMD form");
    }
  }

  void printHalf(int id) {
    const ir::Instruction& join = function_[id];
    const auto number = [&](int n) {
      return join.varying ? fmt::format("splat (i32 {})", n) : std::to_string(n);
    };
    const bool low = join.op == ir::Op::LowHalf;
    line("%v{}.low = {} {}, {}", id, low ? "and" : "lshr", typed(join.in[1]),
         number(low ? 0xffff : 16));
    line("%v{}.high = and {}, {}", id, typed(join.in[0]), number(~0xffff));
    line("%v{0} = or {1} %v{0}.low, %v{0}.high", id, typeOf(id));
  }

  void printGather(int id) {
    const ir::Instruction& gather = function_[id];
    const std::string start = address(id);
    line("%v{}.each = getelementptr i8, {}, {}", id, start, typed(gather.in[1]));
    const int lanes = function_.lanes;
    const std::string intrinsic =
        fmt::format("masked.gather.v{0}{1}{2}.v{0}p0", lanes, isFloat(gather.type) ? 'f' : 'i',
                    8 * bytesOf(gather.type));
    line("%v{} = {}", id,
         call(typeOf(id), intrinsic,
              {fmt::format("<{} x ptr> %v{}.each", lanes, id), "i32 4",
               fmt::format("<{} x i1> splat (i1 true)", lanes), typeOf(id) + " poison"}));
  }

  void printAcrossLanes(int id) {
    const std::string value = typed(function_[id].in[0]);
    if (function_.lanes == 1) return line("%v{} = add {}, 0", id, value);
    const char* const operation = function_[id].op == ir::Op::LaneSum ? "add" : "smax";
    const std::string intrinsic =
        fmt::format("vector.reduce.{}.v{}i32", operation, function_.lanes);
    line("%v{} = {}", id, call("i32", intrinsic, {value}));
  }

  /// Each worker has accumulators of its own.
  void printUpdate(int id) {
    const ir::Instruction& update = function_[id];
    const std::string old = fmt::format("i64 %v{}.old", id);
    line("%v{}.old = load i64, {}, align 8", id, typed(update.in[0]));
    line("%v{} = {}", id,
         update.op == ir::Op::RaiseTo ? call("i64", "umax.i64", {old, typed(update.in[1])})
                                      : fmt::format("add {}, {}", old, name(update.in[1])));
    line("store i64 %v{}, {}, align 8", id, typed(update.in[0]));
  }
};

}  // namespace

std::string emitSimd(const ir::Function& function, const Target& target) {
  return SimdPrinter(function, target).print();
}

}  // namespace latjit::detail
