// `latjit plot` and `latjit analyse`: hands over to the Python package, which is installed with
// latjit.
#pragma once

#include <string>
#include <vector>

namespace latjit::cli {

/// `arguments` start with the command's name. Replaces this process, or throws.
int runPythonCommand(const std::vector<std::string>& arguments);

}  // namespace latjit::cli
