// The planner's first half: splits a statement into statements that each fit one kernel and never
// read what they overwrite. A subexpression becomes a temporary field
//
//   - if it holds shifts and arithmetic, and is used at several offsets;
//   - if a spin loop would compute it again and again: a product of propagators inside another;
//   - if it is a costly band along the layers, and is shifted, masked or beside a spin loop;
//   - where the code would grow too long (cost.h);
//   - if it is the whole right side, and reads the target at another site or loop index.
//
// Nothing inside a lift or fold does, since it is on another geometry.
#pragma once

#include <vector>

#include "codegen/plan/program.h"

namespace latjit::detail {

struct Temporary {
  SiteType type;
  bool batched;
  Sites sites;  // never Masked
};

/// Temporaries take the field slots after those of the program.
struct SplitProgram {
  Program program;
  int firstTemporary = 0;
  std::vector<Temporary> temporaries;
};

/// The nodes of each statement must be its own, and follow those of the statement before.
SplitProgram introduceTemporaries(const Program& program);

/// One read of a field by a statement.
struct Access {
  int field;
  Offset offset;
  bool shifted;          // even if the shifts cancel, or by a band
  Parities related = 0;  // if the field is on a related geometry: what is read of it

  auto operator<=>(const Access&) const = default;
};

std::vector<Access> accessesOf(const std::vector<Node>& nodes, const Statement& statement);

/// Whether a statement on `sites` that reads at `offset` may meet what another site writes.
constexpr bool meetsOtherSite(Sites sites, const Offset& offset) {
  const bool oneParity = sites == Sites::Even || sites == Sites::Odd;
  return offset != Offset{} && !(oneParity && isOdd(offset));
}

}  // namespace latjit::detail
