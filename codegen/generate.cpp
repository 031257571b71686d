#include "codegen/generate.h"

#include "codegen/emit.h"
#include "codegen/lower.h"

namespace latjit::detail {

Source generate(const Program& kernel, const Target& target) {
  const ir::Function function = lower(kernel, target);
  constexpr std::array kEmitters{emitSimd, emitCuda, emitNvptx};
  return {kEmitters[static_cast<int>(target.compiler)](function, target), function.flops};
}

}  // namespace latjit::detail
