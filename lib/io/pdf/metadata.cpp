#include "metadata.h"

#include <fmt/format.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <set>

#include "lib/io/text.h"

namespace latjit::detail {
namespace {

constexpr std::size_t kMostPartonBytes = 256 << 20;

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool quoted = text.size() > 1 && text.front() == text.back() &&
                      (text.front() == '"' || text.front() == '\'');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

PartonLines::PartonLines(std::string path) : path_(std::move(path)) {
  text_ = Ranks::fromFirst([&] {
    std::string text = readUpTo(path_, kMostPartonBytes);
    if (text.size() > kMostPartonBytes)
      failInFile(path_, "the file has more than 256 MB, which no grid of parton densities has");
    if (text.find('\0') != std::string::npos)
      failInFile(path_,
                 "expected text in ASCII or UTF-8: unpack the file, or save it in that form");
    return text;
  });
  if (text_.starts_with("\xef\xbb\xbf")) position_ = 3;
}

std::optional<std::string_view> PartonLines::next() {
  while (position_ < text_.size()) {
    const std::size_t end = std::min(text_.find_first_of("\r\n", position_), text_.size());
    std::string_view line = std::string_view(text_).substr(position_, end - position_);
    position_ = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++line_;
    line = line.substr(0, line.find('#'));
    if (!trim(line).empty()) return line;
  }
  return {};
}

std::string PartonLines::place() const { return fmt::format("{}:{}", path_, line_); }

bool PartonMetadata::read(PartonLines& lines) {
  std::set<std::string> seen;
  Entry* last = nullptr;
  std::size_t margin = std::string::npos;
  while (const std::optional<std::string_view> line = lines.next()) {
    if (endsPartonBlock(*line)) return true;
    const std::size_t indentation = line->find_first_not_of(kSpaces);
    margin = std::min(margin, indentation);
    const std::size_t colon = line->find(':');
    if (colon == std::string::npos || indentation > margin) {
      if (last == nullptr)
        lines.fail("expected an LHAPDF6 entry such as 'Format: lhagrid1', found " + excerpt(*line));
      last->value += fmt::format(" {}", *line);
      continue;
    }
    const std::string key(unquoted(line->substr(0, colon)));
    const std::string value(trim(line->substr(colon + 1)));
    if (!seen.insert(key).second && entries_[key].value != value)
      lines.fail(fmt::format("{} is given twice, with different values: keep one", excerpt(key)));
    last = &(entries_[key] = {lines.place(), value});
  }
  return false;
}

const PartonMetadata::Entry& PartonMetadata::entry(const std::string& key) const {
  if (!has(key)) failInFile(path_, fmt::format("the entry {} is missing: add it", key));
  return entries_.at(key);
}

void PartonMetadata::fail(const std::string& key, std::string_view expected) const {
  failInFile(entry(key).place,
             fmt::format("{} is {}: expected {}", key, excerpt(entry(key).value), expected));
}

std::string PartonMetadata::word(const std::string& key) const {
  return lowerCase(unquoted(entry(key).value));
}

double PartonMetadata::number(const std::string& key) const {
  const std::optional<double> value = parseReal(word(key));
  if (!value) fail(key, "a number");
  return *value;
}

std::vector<double> PartonMetadata::numbers(const std::string& key) const {
  std::string text = word(key);
  if (text.starts_with('[') != text.ends_with(']')) fail(key, "a list within [ and ]");
  std::ranges::replace_if(text, [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
  std::vector<double> values;
  for (const std::string_view item : splitWords(text)) {
    if (item == "-") continue;  // starts an item of a list that has a line for each
    const std::optional<double> value = parseReal(unquoted(item));
    if (!value) fail(key, "a list of numbers");
    values.push_back(*value);
  }
  return values;
}

bool areKnots(const std::vector<double>& numbers, bool thresholds) {
  const auto count = std::ssize(numbers);
  bool sound = count >= 2 && numbers[0] > 0;
  for (int i = 1; i < count; ++i) {
    const bool mayRepeat = thresholds && i > 1 && i + 1 < count && numbers[i - 2] < numbers[i];
    sound &= numbers[i - 1] < numbers[i] || (mayRepeat && numbers[i - 1] == numbers[i]);
  }
  return sound;
}

}  // namespace latjit::detail
