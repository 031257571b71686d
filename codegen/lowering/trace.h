// What lowering made of a kernel's shifts and loads, for analyses that hold on every target.
#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "codegen/ir/value.h"
#include "codegen/plan/program.h"

namespace latjit::detail {

/// The words of one shift node, or of one field.
struct TracedWords {
  /// Notes a colour block that starts at `firstWord`.
  void add(int statement, const Offset& at, SiteType type, ir::Value firstWord,
           const std::vector<ir::Value>& block);

  std::set<Offset> offsets;
  bool looped = false;  // some spin index was not a constant, so every word counts as used
  std::map<std::pair<int, Offset>, std::vector<ir::Value>> values;  // by statement and offset
};

struct Trace {
  /// Whether any result depends on this word.
  bool uses(const TracedWords& words, int word) const;

  std::map<int, TracedWords> shifts;  // by node
  std::map<int, TracedWords> fields;  // by slot
  std::int64_t codecFlops = 0;
  std::int64_t flops = 0;  // for each site
  std::set<int> live;      // instructions
};

/// What a kernel does for each site.
struct SiteWork {
  std::int64_t flops;
  std::int64_t codecFlops;
  std::vector<int> wordsLoaded;  // for each field slot
};

SiteWork siteWork(const Program& kernel);

}  // namespace latjit::detail
