// The code generator from outside: a kernel and a target in, source code out.
#pragma once

#include <cstdint>
#include <string>

#include "codegen/emit/target.h"
#include "codegen/ir/ir.h"
#include "codegen/plan/program.h"

namespace latjit::detail {

struct Source {
  std::string text;    // CUDA C for NVRTC, else LLVM IR
  std::int64_t flops;  // for each site and batch member
};

/// In the language of the target's compiler.
std::string emit(const ir::Function& function, const Target& target);

Source generate(const Program& kernel, const Target& target);

}  // namespace latjit::detail
