// The words after --configs, and the names that {config} stands for.
#pragma once

#include <string>
#include <vector>

namespace latjit::detail::chroma {

/// Without the folder, a last .vol0000, and an ending that has only letters.
std::string configName(const std::string& path);

/// The gauge files that the words name, or that the lists among them do. It is collective.
std::vector<std::string> listedConfigs(const std::vector<std::string>& words);

}  // namespace latjit::detail::chroma
