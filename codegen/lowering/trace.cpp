#include "codegen/lowering/trace.h"

#include <algorithm>

#include "codegen/lowering/lower.h"

namespace latjit::detail {

void TracedWords::add(int statement, const Offset& at, SiteType type, ir::Value firstWord,
                      const std::vector<ir::Value>& block) {
  offsets.insert(at);
  looped |= type.looped() || !firstWord.isConstant();
  if (looped) return;
  std::vector<ir::Value>& words = values[{statement, at}];
  words.resize(type.words());
  std::ranges::copy(block, words.begin() + firstWord.bits);
}

bool Trace::uses(const TracedWords& words, int word) const {
  return words.looped || std::ranges::any_of(words.values, [&](const auto& evaluation) {
           const ir::Value& value = evaluation.second[word];
           return !value.isConstant() && live.contains(value.id());
         });
}

SiteWork siteWork(const Program& kernel) {
  const Signature signature(kernel);
  const Trace trace = traceLowering(kernel);
  std::vector<int> counts(signature.fields.size());
  for (const auto& [slot, words] : trace.fields) {
    for (int word = 0; word < signature.fields[slot].type.words(); ++word) {
      counts[slot] += trace.uses(words, word) ? 1 : 0;
    }
  }
  return {trace.flops, trace.codecFlops, counts};
}

}  // namespace latjit::detail
