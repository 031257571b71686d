#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/xml_to_hdf5.h>

#include <algorithm>
#include <map>

#include "lib/io/text.h"
#include "lib/io/xml/document.h"

namespace latjit {
namespace {

using SkipTest = std::function<bool(std::string_view)>;

struct NumberArray {
  Hdf5Shape shape;
  bool isComplex = false;
  std::vector<double> reals{};
};

/// What an element holds, by the path below it, which is empty or starts with a slash.
struct Harvest {
  std::map<std::string, NumberArray> arrays{};
  std::map<std::string, std::string> texts{};

  void adopt(const std::string& name, Harvest inner) {
    for (auto& [path, array] : inner.arrays) arrays['/' + name + path] = std::move(array);
    for (auto& [path, text] : inner.texts) texts['/' + name + path] = std::move(text);
  }

  bool stacksOn(const Harvest& other) const {
    const auto alike = [](const auto& a, const auto& b) {
      return a.first == b.first && a.second.shape == b.second.shape &&
             a.second.isComplex == b.second.isComplex;
    };
    return texts.empty() && std::ranges::equal(arrays, other.arrays, alike);
  }
};

Harvest harvestText(std::string_view text) {
  NumberArray array;
  for (const std::string_view word : detail::splitWords(text)) {
    const std::optional<double> number = detail::parseReal(word);
    if (!number) return {.texts = {{"", std::string(detail::trim(text))}}};
    array.reals.push_back(*number);
  }
  if (array.reals.empty()) return {};
  if (array.reals.size() > 1) array.shape = {array.reals.size()};
  return {.arrays = {{"", array}}};
}

Harvest stacked(const std::vector<Harvest>& members) {
  Harvest all;
  for (const auto& [path, first] : members.front().arrays) {
    NumberArray& array = all.arrays[path] = {first.shape, first.isComplex};
    array.shape.insert(array.shape.begin(), members.size());
    for (const Harvest& member : members) {
      const std::vector<double>& reals = member.arrays.at(path).reals;
      array.reals.insert(array.reals.end(), reals.begin(), reals.end());
    }
  }
  return all;
}

Harvest harvest(pugi::xml_node element, const SkipTest& skips) {
  if (!element.find_child(detail::isElement)) return harvestText(element.child_value());
  std::vector<std::string_view> tags;
  std::vector<Harvest> members;
  for (const pugi::xml_node child : element.children()) {
    if (!detail::isElement(child) || skips(child.name())) continue;
    tags.emplace_back(child.name());
    members.push_back(harvest(child, skips));
  }
  if (members.empty()) return {};

  const bool stacks = std::ranges::all_of(
      members, [&](const Harvest& member) { return member.stacksOn(members.front()); });
  if (stacks && std::ranges::count(tags, "elem") == std::ssize(tags)) return stacked(members);
  if (stacks && tags == std::vector<std::string_view>{"re", "im"} &&
      members[0].arrays.contains("") && members[0].arrays.at("").shape.empty()) {
    return {.arrays = {{"", {{}, true, stacked(members).arrays.at("").reals}}}};
  }
  Harvest all;
  std::map<std::string_view, int> seen;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    const int earlier = seen[tags[i]]++;
    all.adopt(tags[i] == "elem" ? std::to_string(earlier)
              : earlier == 0    ? std::string(tags[i])
                                : fmt::format("{}_{}", tags[i], earlier),
              std::move(members[i]));
  }
  return all;
}

}  // namespace

void copyXmlToHdf5(std::string_view xml, Hdf5Writer& file, const std::string& group,
                   const SkipTest& skips) {
  pugi::xml_document document;  // an XmlElement would have a limit on its size
  if (const auto parsed = document.load_buffer(xml.data(), xml.size()); !parsed) {
    throw Error(fmt::format("the XML for {} is not well formed: {}", group, parsed.description()));
  }
  const Harvest all = harvest(document.document_element(), skips);
  for (const auto& [path, array] : all.arrays) {
    if (array.isComplex) {
      const auto* numbers = reinterpret_cast<const std::complex<double>*>(array.reals.data());
      file.write(group + path, std::span(numbers, array.reals.size() / 2), array.shape);
    } else {
      file.write(group + path, array.reals, array.shape);
    }
  }
  for (const auto& [path, text] : all.texts) {
    const std::size_t slash = path.rfind('/');
    const std::string owner = group + path.substr(0, slash);
    file.makeGroup(owner);
    file.setAttribute(owner, path.empty() ? "text" : path.substr(slash + 1), text);
  }
}

}  // namespace latjit
