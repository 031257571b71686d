#include <latjit/error.h>

#include <numeric>
#include <string_view>

#include "codegen/emit/emit.h"
#include "codegen/emit/llvm_printer.h"

namespace latjit::detail {
namespace {

/// The lanes from `first` on, for shufflevector. None is beyond `last`.
std::string laneRange(int first, int count, int last) {
  std::vector<int> lanes(count);
  std::iota(lanes.begin(), lanes.end(), first);
  for (int& lane : lanes) lane = std::min(lane, last);
  return fmt::format("<{} x i32> <i32 {}>", count, fmt::join(lanes, ", i32 "));
}

class SimdPrinter : public LlvmPrinter {
 public:
  SimdPrinter(const ir::Function& function, const Target& target)
      : LlvmPrinter(function, target, "ptr") {}

 private:
  std::string opening() const override {
    return fmt::format(
        "define void @{}(ptr noalias readonly %arguments, i32 %begin, i32 %end, i32 %worker, "
        "ptr %soft) #0",
        kKernelName);
  }

  /// Without a frame pointer LLVM does not align the vectors that it spills.
  std::string closing() const override {
    return fmt::format(
        R"(attributes #0 = {{ nounwind "frame-pointer"="all" "probe-stack"="inline-asm" {} }}{})",
        target_.processor == "aarch64"
            ? R"("tune-cpu"="neoverse-v2")"
            : R"("min-legal-vector-width"="512" "prefer-vector-width"="512")",
        '\n');
  }

  std::string mathCall(int id, const char* intrinsic,
                       const std::vector<std::string>& arguments) override {
    constexpr std::array<std::string_view, 3> kRoutines{"fma", "floor", "trunc"};
    const auto routine = std::ranges::find(kRoutines, intrinsic) - kRoutines.begin();
    if (target_.processor != "x86-64" || routine == std::ssize(kRoutines))
      return LlvmPrinter::mathCall(id, intrinsic, arguments);
    const auto first = function_[id].type == ir::Type::F32 ? 0 : std::ssize(kRoutines);
    line("%v{}.slot = getelementptr ptr, ptr %soft, i64 {}", id, first + routine);
    line("%v{0}.routine = load ptr, ptr %v{0}.slot", id);
    return softCall(id, arguments);
  }

  /// A routine takes one register: fewer lanes are padded with zeros, and more fill two.
  std::string softCall(int id, const std::vector<std::string>& arguments) {
    const bool single = function_[id].type == ir::Type::F32;
    const int width = single ? 4 : 2;
    const std::string type = single ? "<4 x float>" : "<2 x double>";
    const int lanes = function_[id].varying ? function_.lanes : 1;
    int first = 0;
    for (; first < lanes; first += width) {
      std::vector<std::string> pieces;
      for (const std::string& argument : arguments) {
        const std::string piece = fmt::format("%v{}.in{}.{}", id, first, pieces.size());
        if (lanes == 1) {
          line("{} = insertelement {} zeroinitializer, {}, i32 0", piece, type, argument);
        } else {
          line("{} = shufflevector {}, {} zeroinitializer, {}", piece, argument, typeOf(id),
               laneRange(first, width, lanes));
        }
        pieces.push_back(fmt::format("{} {}", type, piece));
      }
      line("%v{0}.out{1} = call {2} %v{0}.routine({3})", id, first, type, fmt::join(pieces, ", "));
    }
    if (lanes == 1) return fmt::format("extractelement {} %v{}.out0, i32 0", type, id);
    return fmt::format("shufflevector {0} %v{1}.out0, {0} %v{1}.out{2}, {3}", type, id,
                       first - width, laneRange(0, lanes, lanes));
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
        // Into the first cache: on a Zen 5, stencils are 5 % slower if it stops at the second.
        line("{}", call("void", "prefetch.p0", {address(id), "i32 0", "i32 3", "i32 1"}));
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
