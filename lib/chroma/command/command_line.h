// The command line of `latjit chroma` and of a user's own `chroma` program.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace latjit::detail {

/// The exit status for a command line that cannot be used.
inline constexpr int kBadUsage = 2;

using Words = std::vector<std::string>;

/// A whole `main`: initialises latjit, gives `run` the words after the program's name, and turns an
/// exception into one message and the status 1, for all ranks.
int runProgram(int argc, const char* const* argv, const std::function<int(const Words&)>& run);

/// `words` is a name from programs.h and its options, as takeJobFlags leaves them. Help calls it
/// `command`.
int runChromaCommand(const std::string& command, const Words& words);

}  // namespace latjit::detail
