// Prints an IR function as source code. The entry point is always named `kKernelName`, and the code
// refers to no other symbol.
#pragma once

#include <algorithm>
#include <string>

#include "codegen/emit/target.h"
#include "codegen/ir/ir.h"

namespace latjit::detail {

inline constexpr const char* kKernelName = "latjit_kernel";
inline constexpr int kMaxBlockSize = 256;

/// CUDA C for NVRTC, which must be told not to fuse multiply-adds.
std::string emitCuda(const ir::Function& function, const Target& target);

/// The same kernel as LLVM IR.
std::string emitNvptx(const ir::Function& function, const Target& target);

/// What kernels for plain "x86-64" call in place of the instructions that it lacks.
struct SoftArithmetic {
  using Floats [[gnu::vector_size(16)]] = float;
  using Doubles [[gnu::vector_size(16)]] = double;
  template <class Vector>
  struct Routines {
    Vector (*fma)(Vector, Vector, Vector);
    Vector (*floor)(Vector);
    Vector (*trunc)(Vector);
  };

  Routines<Floats> floats;
  Routines<Doubles> doubles;
};

/// LLVM IR with explicit vectors: void(const void* arguments, int begin, int end, int worker,
/// const SoftArithmetic*), which runs the groups from `begin` up to `end`, at least one.
std::string emitSimd(const ir::Function& function, const Target& target);

/// Threads share the rows of a large tensor because there are too few to hide the wait for memory.
/// The GPU's compiler should then spend registers on loading ahead.
inline bool hasFewThreads(const ir::Function& function, const Target& target) {
  return target.membersPerThread == 1 &&
         std::ranges::count(function.instructions, ir::Op::LaneSwap, &ir::Instruction::op) != 0;
}

}  // namespace latjit::detail
