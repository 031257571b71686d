#pragma once

#include <string>

namespace latjit::detail {

/// The innermost caller outside the runtime and the front end's templates: "function (file:line)",
/// or as much of that as the program's symbols and debugging information tell.
const std::string& callSite();

}  // namespace latjit::detail
