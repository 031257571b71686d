// Decides where a long window ends, from the program's text alone.
//
// A cut after a fixed number of statements would fall at another place in each pass of a loop, and
// each place needs kernels of its own. So every place between two statements has a merit, which
// depends only on the text just before it, and a long window ends at the first place that is as
// good as the best that it has passed. In a loop that is the same place each time. Places are the
// better the more fields have just died, since a cut stores all that live.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "runtime/graph/statement_block.h"

namespace latjit::detail {

class WindowLength {
 public:
  /// Is asked once before each statement of the block.
  bool endsHere(const StatementBlock& block);
  void clear();

 private:
  using Merit = std::pair<int, std::uint64_t>;

  int countDeaths(const StatementBlock& block);
  void hashNewNodes(const Program& program);

  Merit best_;
  std::uint64_t recentText_ = 0;  // a hash of the last eight statements
  std::size_t hashedNodes_ = 0;
  std::size_t seenNames_ = 0;
  std::vector<const Term*> living_;
};

}  // namespace latjit::detail
