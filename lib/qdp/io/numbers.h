// Numbers of any C++ type as text and as big-endian bytes.
#pragma once

#include <latjit/qdp/io_values.h>

#include <string>
#include <string_view>

namespace latjit::detail {

/// A real has 7 or 15 significant digits; a bool is 1 or 0.
std::string numberText(NumberType type, const void* word);

/// False, with `word` untouched, unless all of `text` is a finite value that the type can hold.
bool parseNumber(std::string_view text, NumberType type, void* word);

/// What parseNumber takes, for a message: "an integer that fits in 32 bits".
std::string describe(NumberType type);

}  // namespace latjit::detail
