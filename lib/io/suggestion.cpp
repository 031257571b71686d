#include <fmt/core.h>
#include <latjit/io/suggestion.h>

#include <algorithm>
#include <numeric>

#include "lib/io/text.h"

namespace latjit {
namespace {

/// The fewest insertions, deletions, changes and swaps of neighbours from `a` to `b`.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1), above(row), twoAbove(row);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    twoAbove.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> closestName(std::string_view word,
                                            const std::vector<std::string_view>& choices) {
  constexpr std::size_t kLongestName = 200;
  if (word.size() > kLongestName) return {};
  std::optional<std::string_view> best;
  std::size_t least = kLongestName;
  for (const std::string_view choice : choices) {
    if (choice.size() > kLongestName) continue;
    const std::size_t distance = editDistance(detail::lowerCase(word), detail::lowerCase(choice));
    if (distance >= least || 4 * distance > std::max(word.size(), choice.size())) continue;
    best = choice;
    least = distance;
  }
  return best;
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& choices) {
  const auto closest = closestName(word, choices);
  return closest ? fmt::format(" (did you mean {}?)", *closest) : "";
}

}  // namespace latjit
