// Help with misspelt names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace latjit {

/// The choice that `word` is most likely a slip for: one that, apart from case, differs in at most
/// one character in four, a swap counting as one.
std::optional<std::string_view> closestName(std::string_view word,
                                            const std::vector<std::string_view>& choices);

/// " (did you mean X?)", or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& choices);

}  // namespace latjit
