// The code generator from outside: a kernel and a target in, source code out.
#pragma once

#include <cstdint>
#include <string>

#include "codegen/program.h"
#include "codegen/target.h"

namespace latjit::detail {

struct Source {
  std::string text;    // CUDA C for NVRTC, else LLVM IR
  std::int64_t flops;  // for each site and batch member
};

Source generate(const Program& kernel, const Target& target);

}  // namespace latjit::detail
