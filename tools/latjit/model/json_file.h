// JSON as people edit it: with a BOM, CRLF, comments (//, /* */ and #), trailing commas, and
// numbers such as +1, .5 and 1.0D-8.
#pragma once

#include <functional>
#include <string>

#include "../json_text.h"

namespace latjit::cli {

/// Gives `use` the file's object, which nests at most 16 deep and has no key twice. The first rank
/// reads it for all. Every Error, also one from `use`, starts with the path.
void readJsonObject(const std::string& path, std::size_t mostBytes,
                    const std::function<void(const Json&)>& use);

/// These throw if the member is of another type.
double numberBetween(const Json& object, const char* key, double least, double most);
std::string textOr(const Json& object, const char* key, const std::string& absent);

/// The start of a value, on one line.
std::string excerpt(const Json& value);

}  // namespace latjit::cli
