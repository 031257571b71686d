#include "metadata.h"

#include <fmt/format.h>
#include <latjit/ranks.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "lib/io/text.h"

namespace latjit::detail {
namespace {

constexpr std::size_t kMostPartonBytes = 256 << 20;
constexpr std::size_t kMostYamlBytes = 1 << 20;

/// Whatever nests deeper than a list is no word or number.
std::string flatText(const YAML::Node& node, bool inList = false) {
  if (inList || !node.IsSequence()) return node.IsScalar() || node.IsNull() ? node.Scalar() : "...";
  std::string text;
  for (const YAML::Node& item : node)
    if (text.size() <= kMostYamlBytes) text += flatText(item, true) + ' ';
  return text;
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

std::optional<std::string_view> PartonLines::next(std::string* passed) {
  while (position_ < text_.size()) {
    const std::size_t end = std::min(text_.find_first_of("\r\n", position_), text_.size());
    std::string_view line = std::string_view(text_).substr(position_, end - position_);
    position_ = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++line_;
    if (passed != nullptr && !endsPartonBlock(line)) passed->append(line) += '\n';
    line = line.substr(0, line.find('#'));
    if (!trim(line).empty()) return line;
  }
  return {};
}

bool PartonMetadata::read(PartonLines& lines) {
  const auto place = [&, first = lines.line() + 1](const YAML::Mark& mark) {
    return lines.place(first + mark.line);
  };
  std::string text;
  std::optional<std::string_view> line;
  while ((line = lines.next(&text)) && !endsPartonBlock(*line)) continue;
  if (text.size() > kMostYamlBytes) lines.fail("expected --- after at most 1 MiB of entries");
  try {
    const YAML::Node block = YAML::Load(text);
    if (!block.IsMap() && !block.IsNull()) throw YAML::Exception(block.Mark(), "it has no keys");
    std::set<std::string> seen;
    std::size_t bytes = 0;
    for (const auto& member : block) {
      const std::string& key = member.first.Scalar();
      const Entry entry{place(member.first.Mark()), std::string(trim(flatText(member.second)))};
      bytes += entry.value.size();
      if (bytes > kMostYamlBytes)
        failInFile(entry.place, "aliases make the entries larger than 1 MiB: remove them");
      if (!seen.insert(key).second && entries_[key].value != entry.value)
        failInFile(entry.place, excerpt(key) + " is given twice, with different values: keep one");
      entries_[key] = entry;
    }
  } catch (const YAML::Exception& error) {
    failInFile(place(error.mark), "expected YAML entries such as 'Format: lhagrid1': " + error.msg);
  }
  return line.has_value();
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
  return lowerCase(entry(key).value);
}

double PartonMetadata::number(const std::string& key) const {
  const std::optional<double> value = parseReal(word(key));
  if (!value) fail(key, "a number");
  return *value;
}

std::vector<double> PartonMetadata::numbers(const std::string& key) const {
  std::vector<double> values;
  for (const std::string_view item : splitWords(entry(key).value)) {
    const std::optional<double> value = parseReal(item);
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
