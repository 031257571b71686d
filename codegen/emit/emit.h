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

/// How many of the largest blocks the GPU's compiler must leave registers for, or 0 if it may
/// choose.
inline int leastBlocks(const ir::Function& function, const Target& target) {
  if (target.membersPerThread != 1) return 0;
  // Threads share the rows of a large tensor because there are too few to hide the wait for memory.
  // Registers should then be spent on loading ahead.
  if (std::ranges::count(function.instructions, ir::Op::LaneSwap, &ir::Instruction::op) != 0)
    return 1;
  // A stencil of about the Wilson term's size would load its messages far ahead, which gains less
  // than the threads that it costs.
  constexpr int kLeastFlops = 1200;
  constexpr int kMostFlops = 2500;
  const bool nearLimit = !function.wideFields && function.stackBytes == 0 &&
                         function.flops >= kLeastFlops && function.flops <= kMostFlops;
  return target.part == Part::Boundary && nearLimit ? 2 : 0;
}

}  // namespace latjit::detail
