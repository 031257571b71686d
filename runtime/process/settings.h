// What the environment asks of the runtime. A value that means nothing is an error.
#pragma once

#include <initializer_list>
#include <string>

namespace latjit::detail {

/// The variable's value, or "" if it is not set.
std::string environmentText(const char* variable);

/// The variable's value, which is one of `choices` or "".
std::string environmentChoice(const char* variable, std::initializer_list<const char*> choices);

/// LATJIT_COMPILER: "nvrtc", "llvm" or "".
std::string askedCompiler();
/// False with LATJIT_JIT=off.
bool mayCompile();
/// False with LATJIT_DEFER=off.
bool mayDefer();
/// False with LATJIT_TUNING=off.
bool mayTune();
/// False with LATJIT_TUNING=quick, which tries only settings that need no other binary.
bool mayTuneVariants();

}  // namespace latjit::detail
