// `latjit plot`: hands over to `plot` of the Python package, which is installed with latjit.
#pragma once

#include <string>
#include <vector>

namespace latjit::cli {

/// Replaces this process, or throws.
int plot(const std::vector<std::string>& arguments);

}  // namespace latjit::cli
