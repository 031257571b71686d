// What a kernel's shifts need from neighbouring ranks.
//
// Each shift has a message of its own: the shift's operand on the slice that the neighbour reads,
// but only the distinct words that the result depends on. For the Wilson term that is a half
// spinor. A shift inside that operand needs its own message first, so messages travel in phases,
// the innermost first, and nested shifts reach corners. One kernel packs all faces of a phase.
#pragma once

#include <vector>

#include "codegen/plan/program.h"

namespace latjit::detail {

struct Halo {
  struct Word {
    int slot = kAbsent;  // in the message; absent if nothing needs the word
    bool negated = false;
  };

  int node;
  int direction;
  int sign;
  int phase;
  bool batched;
  int wordBytes;
  bool fromSameParity = false;  // as the statement's sites
  bool fromOtherParity = false;
  int slots = 0;
  int chunkWords = 1;  // GPU: so many of a site's slots lie side by side
  std::vector<Word> words{};
};

struct HaloPlan {
  std::vector<Halo> halos;  // one for each shift node, in the order of the nodes
  Offset forwardReach{};    // the most steps that any read goes
  Offset backwardReach{};
};

}  // namespace latjit::detail
