// XML output in Chroma's style. The document is built in memory and is always well formed.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace latjit {

class XmlElement;

class XmlWriter {
 public:
  using Attributes = std::vector<std::pair<std::string, std::string>>;

  /// A writer of a piece of a document, which may have text or several elements at its top.
  static XmlWriter fragment();

  /// Opens an element, which pop() closes.
  void push(std::string_view name, const Attributes& attributes = {});
  void pop();
  /// The number of open elements.
  int depth() const { return static_cast<int>(open_.size()); }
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
      leaf(name, attributes, value);
    } else if constexpr (std::same_as<T, bool>) {
      leaf(name, attributes, value ? "true" : "false");
    } else if constexpr (std::is_arithmetic_v<T>) {
      leaf(name, attributes, number(name, value));
    } else if constexpr (requires { value.imag(); }) {
      push(name, attributes);
      write("re", value.real());
      write("im", value.imag());
      pop();
    } else if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(*std::begin(value))>>) {
      std::string line;
      for (const auto member : value) line.append(line.empty() ? "" : " ") += number(name, member);
      leaf(name, attributes, line);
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
  struct Mark;
  Mark mark() const;
  /// The markup that was written since.
  std::string since(const Mark& mark) const;
  /// Takes back all that was written since.
  void rewind(const Mark& mark);

  /// What has been written so far, with no declaration, and with the open elements closed.
  std::string snapshot() const;

  /// The finished document, with its declaration. Every push must have had its pop.
  std::string str() const;
  /// Writes str() with writeWholeFile.
  void save(const std::string& path) const;

 private:
  template <class T>
  std::string number(std::string_view name, T value) const {
    if constexpr (std::is_integral_v<T>) {
      return std::to_string(+value);
    } else {
      return real(name, value);
    }
  }
  std::string real(std::string_view name, float value) const;
  std::string real(std::string_view name, double value) const;
  void leaf(std::string_view name, const Attributes& attributes, std::string_view text);
  void startText();
  void startLine(std::string_view name);
  [[noreturn]] void fail(std::string_view name, std::string_view message) const;

  enum class Last { Element, OpeningTag, Text };

  bool fragment_ = false;
  Last last_ = Last::Element;
  std::string body_;
  std::vector<std::string> open_;
};

struct XmlWriter::Mark {
  std::size_t bytes;
  std::vector<std::string> open;
  Last last;
};

}  // namespace latjit
