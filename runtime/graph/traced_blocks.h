// The blocks of a traced function.
#pragma once

#include <latjit/detail/traced_function.h>

#include "runtime/graph/statement_block.h"

namespace latjit::detail {

struct TracedBlocks {
  /// Once the body has returned: finds out which fields each block is the last to use, and settles
  /// the blocks.
  void settle();

  TracedFunction::Memory memory;
  std::uint64_t serial;  // which the fields that the body makes have too
  std::vector<StatementBlock> blocks{};
};

}  // namespace latjit::detail
