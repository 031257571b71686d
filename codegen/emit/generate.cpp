#include "codegen/emit/generate.h"

#include "codegen/emit/emit.h"
#include "codegen/lowering/lower.h"

namespace latjit::detail {

std::string emit(const ir::Function& function, const Target& target) {
  constexpr std::array kEmitters{emitSimd, emitCuda, emitNvptx};
  return kEmitters[static_cast<int>(target.compiler)](function, target);
}

Source generate(const Program& kernel, const Target& target) {
  const ir::Function function = lower(kernel, target);
  return {emit(function, target), function.flops};
}

}  // namespace latjit::detail
