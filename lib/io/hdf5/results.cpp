#include <fmt/format.h>
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_to_hdf5.h>

#include <algorithm>
#include <map>

#include "lib/io/text.h"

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

/// Text that spells numbers counts as those, since QDP++'s writers and embedded input give no more.
Harvest harvestLeaf(const ResultNode& leaf) {
  NumberArray array;
  std::string text;
  const auto take = [&]<class Value>(const Value& value) {
    if constexpr (std::same_as<Value, std::string>) {
      text += value;
    } else if constexpr (std::ranges::range<Value>) {
      array.reals.assign(value.begin(), value.end());
    }
  };
  std::visit(take, leaf.value);
  for (const ResultNode& piece : leaf.children) std::visit(take, piece.value);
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

Harvest harvest(const ResultNode& element, const SkipTest& skips) {
  if (std::ranges::all_of(element.children, &std::string::empty, &ResultNode::name))
    return harvestLeaf(element);
  std::vector<std::string_view> tags;
  std::vector<Harvest> members;
  for (const ResultNode& child : element.children) {
    if (child.name.empty() || skips(child.name)) continue;
    tags.emplace_back(child.name);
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

void copyToHdf5(const ResultNode& element, Hdf5Writer& file, const std::string& group,
                const SkipTest& skips) {
  const Harvest all = harvest(element, skips);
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

void copyXmlToHdf5(std::string_view xml, Hdf5Writer& file, const std::string& group,
                   const SkipTest& skips) {
  XmlWriter tree;
  tree.embed(XmlElement::parse(xml, "the XML for " + group));
  copyToHdf5(tree.newest(), file, group, skips);
}

}  // namespace latjit
