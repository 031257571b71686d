// How the commands print JSON. Keys keep their order, and bytes that are not UTF-8 are replaced.
#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

namespace latjit::cli {

using Json = nlohmann::ordered_json;

inline std::string jsonText(const Json& json, int indent = 1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

inline std::string jsonLine(const Json& json) { return jsonText(json, -1); }

/// Whole numbers are written without a point.
inline Json countOrNumber(double number) {
  if (number != std::floor(number) || std::fabs(number) > 0x1p53) return number;
  return static_cast<std::int64_t>(number);
}

}  // namespace latjit::cli
