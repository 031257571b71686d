// Kernels as text: a description that can be read back, and a formula for people.
#pragma once

#include <string>

#include "codegen/plan/program.h"

namespace latjit::detail {

/// One line for each node and statement.
std::string describe(const Program& kernel);
Program parseDescription(const std::string& text);

/// Such as "f1 = (s0 * f0) + f1", with fields f and host values s; cut at about `limit` characters.
std::string formula(const Program& kernel, std::size_t limit);

}  // namespace latjit::detail
