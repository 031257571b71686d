// Results as a tree of values, and as XML in Chroma's style, which is always well formed.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace latjit {

class XmlElement;

/// An element, or without a name a piece of text. Numbers stay numbers until a file is written.
struct ResultNode {
  using Attributes = std::vector<std::pair<std::string, std::string>>;
  using Value = std::variant<std::monostate, std::string, std::vector<double>, std::vector<float>,
                             std::vector<std::int64_t>, std::vector<std::uint64_t>>;

  std::string name{};
  Attributes attributes{};
  Value value{};
  std::vector<ResultNode> children{};
  bool amidText = false;  // so XML may add no spacing round it or in it
};

class XmlWriter {
 public:
  using Attributes = ResultNode::Attributes;

  /// A writer of a piece of a document, which may have text or several elements at its top.
  static XmlWriter fragment();

  /// Opens an element, which pop() closes.
  void push(std::string_view name, const Attributes& attributes = {});
  void pop();
  /// The number of open elements.
  int depth() const { return depth_; }
  /// Adds escaped text to the open element.
  void text(std::string_view content);

  /// One element that holds `value`:
  /// - a string, escaped; a bool, as true or false;
  /// - a number, with the fewest digits that read back exactly (NaN or infinity is an Error);
  /// - anything with real() and imag(), as <re> and <im>;
  /// - a container of numbers or bools (1 and 0) on one line; any other container as <elem>s.
  template <class T>
  void write(std::string_view name, const T& value, const Attributes& attributes = {}) {
    if constexpr (std::convertible_to<const T&, std::string_view>) {
      add({std::string(name), attributes, std::string(std::string_view(value))});
    } else if constexpr (std::same_as<T, bool>) {
      write(name, value ? "true" : "false", attributes);
    } else if constexpr (std::is_arithmetic_v<T>) {
      write(name, std::span(&value, 1), attributes);
    } else if constexpr (requires { value.imag(); }) {
      push(name, attributes);
      write("re", value.real());
      write("im", value.imag());
      pop();
    } else if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(*std::begin(value))>>) {
      std::vector<Stored<std::remove_cvref_t<decltype(*std::begin(value))>>> numbers(
          std::begin(value), std::end(value));
      add({std::string(name), attributes, std::move(numbers)});
    } else {
      push(name, attributes);
      for (const auto& member : value) write("elem", member);
      pop();
    }
  }

  /// Copies an element that was read, with all that it holds except comments.
  void embed(const XmlElement& element);
  /// The same without the element's own tags.
  void embedContents(const XmlElement& element);

  /// A point to come back to, while the elements that are open there have not been closed.
  struct Mark {
    int depth;
    std::size_t children;
  };
  Mark mark() const;
  /// The markup that was written since.
  std::string since(const Mark& mark) const;
  /// Takes back all that was written since.
  void rewind(const Mark& mark);

  /// The last thing in the open element, or at the top if none is open.
  const ResultNode& newest() const;
  /// What has been written so far, with no declaration, and with the open elements closed.
  std::string snapshot() const;

  /// The finished document, with its declaration. Every push must have had its pop.
  std::string str() const;
  /// Writes str() with writeWholeFile.
  void save(const std::string& path) const;

 private:
  template <class T>
  using Stored =
      std::conditional_t<std::is_floating_point_v<T>, T,
                         std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;

  void add(ResultNode node);
  std::string openPath() const;

  ResultNode top_;  // the open elements are its last child, the last child of that, and so on
  int depth_ = 0;
  bool fragment_ = false;
};

}  // namespace latjit
