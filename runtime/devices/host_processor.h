// Which CPU this process runs on.
#pragma once

#include <string>

namespace latjit::detail {

/// The widest instruction set that it runs, or a narrower one that LATJIT_CPU names. Images are
/// stored under this name, so none is ever run where its instructions are lacking.
std::string hostProcessor();

/// For people, and to tell one machine's tuning results from another's.
std::string hostModelName();

}  // namespace latjit::detail
