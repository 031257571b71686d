// Splits a statement into statements that each fit one kernel and never read what they overwrite. A
// subexpression becomes a temporary field
//
//   - if it is used at several offsets, and holds shifts and arithmetic, or so much arithmetic that
//     a pass through memory costs less;
//   - if a spin loop would compute it again and again: a product of propagators inside another;
//   - if it is a costly band along the layers, and is shifted, masked or beside a spin loop;
//   - where the code would grow too long (cost.h);
//   - if it is the whole right side, and reads the target at another site or loop index.
//
// Nothing inside a lift or fold does, since it is on another geometry.
#pragma once

#include "codegen/plan/program.h"

namespace latjit::detail {

/// The nodes of each statement must be its own, and follow those of the statement before.
/// Temporaries take the field slots from `firstSlot` on.
Program introduceTemporaries(const Program& program, int firstSlot);

}  // namespace latjit::detail
