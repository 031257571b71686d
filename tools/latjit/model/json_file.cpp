#include "json_file.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <set>

#include "lib/io/input_file.h"

namespace latjit::cli {
namespace {

constexpr int kDeepestJson = 16;
constexpr std::size_t kMostKeys = 10000;  // of one object
constexpr std::size_t kExcerptLength = 40;

std::size_t endOfString(std::string_view text, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

/// Whatever is no number is left for the parser to refuse.
std::string strictNumber(std::string number) {
  if (number.find_first_of("0123456789") >= number.find_first_of("dDeE")) return number;
  std::ranges::replace_if(number, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  if (number[0] == '+') number.erase(0, 1);
  const std::size_t point = number.find('.');
  if (point == std::string::npos) return number;
  if (std::isdigit(number[point + 1]) == 0) number.insert(point + 1, "0");
  if (point == 0 || number[point - 1] == '-') number.insert(point, "0");
  return number;
}

/// Lines keep their numbers.
std::string strictJson(std::string_view text) {
  std::string strict;
  std::size_t comma = std::string::npos;  // in `strict`, if only space has followed it
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const std::string_view rest = text.substr(at);
    end = at + 1;
    if (rest.starts_with('#') || rest.starts_with("//")) {
      end = text.find_first_of("\r\n", at);
    } else if (rest.starts_with("/*") && rest.find("*/", 2) != std::string::npos) {
      end = text.find("*/", at + 2) + 2;
      strict += ' ' + std::string(std::ranges::count(rest.substr(0, end - at), '\n'), '\n');
    } else if (rest.starts_with("/*")) {
      throw Error("a comment that starts with /* never ends");
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) {
      strict += rest[0];
    } else {
      if ((rest[0] == '}' || rest[0] == ']') && comma != std::string::npos) strict[comma] = ' ';
      comma = rest[0] == ',' ? strict.size() : std::string::npos;
      const bool number = std::string_view("+-.0123456789").find(rest[0]) != std::string::npos;
      if (rest[0] == '"') end = endOfString(text, at);
      if (number) end = text.find_first_not_of("+-.0123456789dDeE", at);
      const std::string token(rest.substr(0, end - at));
      strict += number ? strictNumber(token) : token;
    }
  }
  return strict;
}

Json parsedObject(const std::string& text) {
  std::vector<std::set<std::string>> keys;  // of each open object
  const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kDeepestJson) throw Error(fmt::format("it nests over {} deep", kDeepestJson));
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) return true;
    if (!keys.back().insert(value.get<std::string>()).second)
      throw Error(excerpt(value) + " is given twice; keep one");
    if (keys.back().size() > kMostKeys)
      throw Error(fmt::format("an object has over {} keys", kMostKeys));
    return true;
  };
  try {
    Json json = Json::parse(strictJson(text), check);
    if (!json.is_object()) throw Error("expected a JSON object, found " + excerpt(json));
    return json;
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw Error(fmt::format("expected JSON in UTF-8: {:.200}", cause.substr(cause.find(' ') + 1)));
  }
}

}  // namespace

void readJsonObject(const std::string& path, std::size_t mostBytes,
                    const std::function<void(const Json&)>& use) {
  const std::string text = Ranks::fromFirst([&] { return detail::readUpTo(path, mostBytes); });
  try {
    if (text.size() > mostBytes)
      throw Error(fmt::format("the file is larger than the limit of {} MiB", mostBytes >> 20));
    use(parsedObject(text));
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

double numberBetween(const Json& object, const char* key, double least, double most) {
  const bool present = object.contains(key);
  if (present && object[key].is_number()) {
    const double number = object[key];
    if (number >= least && number <= most) return number;
  }
  throw Error(fmt::format("\"{}\": expected a number from {:g} to {:g}, found {}", key, least, most,
                          present ? excerpt(object[key]) : "none"));
}

std::string textOr(const Json& object, const char* key, const std::string& absent) {
  if (!object.contains(key)) return absent;
  if (object[key].is_string()) return object[key];
  throw Error(fmt::format("\"{}\": expected text in quotes, found {}", key, excerpt(object[key])));
}

std::string excerpt(const Json& value) {
  const std::string text = value.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text.size() <= kExcerptLength ? text : text.substr(0, kExcerptLength) + "...";
}

}  // namespace latjit::cli
