// XML input. An element knows where it came from, so every failure is one Error of the form
//   file:line: /path/to/element: what was expected, what was found, what to do
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace latjit {

namespace detail {
struct XmlDocument;
}

template <class T>
concept XmlNumber =
    std::same_as<T, int> || std::same_as<T, std::int64_t> || std::same_as<T, double>;

template <class T>
concept XmlValue = XmlNumber<T> || std::same_as<T, bool> || std::same_as<T, std::string>;

/// One element of a well-formed document. Copies are cheap and keep the document alive.
class XmlElement {
 public:
  static constexpr std::size_t kMaxBytes = std::size_t{64} << 20;
  static constexpr int kMaxDepth = 256;

  /// The root element of a file or a pipe.
  static XmlElement readFile(const std::string& path);
  /// The root element of a document in memory; `source` stands for the file name in messages.
  static XmlElement parse(std::string_view document, const std::string& source);
  /// The same, or nothing for a text that is not well formed, as a file's records may be.
  static std::optional<XmlElement> parseIfXml(std::string_view text, const std::string& source);

  std::string name() const;
  const std::string& file() const;
  int line() const;
  /// Such as /chroma/Param/InlineMeasurements/elem[2]/Name.
  std::string path() const;
  /// "file:line: /path", the start of every message.
  std::string where() const;
  /// Throws an Error that places `message` at this element.
  [[noreturn]] void fail(std::string_view message) const;

  /// The child that must appear exactly once. `name` may descend, as in "Param/version".
  XmlElement child(std::string_view name) const;
  /// The same for a child that may be absent.
  std::optional<XmlElement> optionalChild(std::string_view name) const;
  bool has(std::string_view name) const { return optionalChild(name).has_value(); }
  std::vector<XmlElement> children() const;
  /// The elements that an XPath 1.0 expression selects from here, in document order.
  std::vector<XmlElement> select(const std::string& xpath) const;
  /// The members of a list, which may hold nothing but <elem> children and those passed over.
  std::vector<XmlElement> elems(bool (*isPassedOver)(std::string_view name) = nullptr) const;
  /// Fails at the first child that has none of these names.
  void allowOnly(const std::vector<std::string_view>& names) const;
  std::optional<std::string> attribute(std::string_view name) const;

  /// The text with its spacing, without comments. Fails if there are child elements.
  std::string text() const;
  /// The text without the spaces round it, as one value. Numbers are finite and may have a leading
  /// + or a Fortran exponent (1.0D-8). A bool is true, false, 1 or 0.
  template <XmlValue T>
  T as() const;
  /// Values separated by spaces, or one in each <elem>; exactly `size` of them if that is given.
  template <XmlValue T>
  std::vector<T> list(std::optional<std::size_t> size = {}) const;

  /// A number with low <= value <= high.
  template <XmlNumber T>
  T inRange(T low, T high) const;
  template <XmlNumber T>
  T atLeast(T low) const;
  template <XmlNumber T>
  T positive() const;

  /// The position of the text among `names`; fails with the list of them.
  std::size_t choiceIndex(const std::vector<std::string_view>& names) const;
  /// The value that goes with the text: choice<Solver>({{"CG", cg}, {"BICGSTAB", bicgstab}}).
  template <class T>
  T choice(std::initializer_list<std::pair<std::string_view, T>> choices) const {
    std::vector<std::string_view> names;
    for (const auto& entry : choices) names.push_back(entry.first);
    return choices.begin()[choiceIndex(names)].second;
  }

  template <XmlValue T>
  T get(std::string_view name) const {
    return child(name).as<T>();
  }
  template <XmlValue T>
  T getOr(std::string_view name, const T& fallback) const {
    const auto element = optionalChild(name);
    return element ? element->as<T>() : fallback;
  }

  /// An element counts as read once it, or one inside it, has been found by name or asked for its
  /// text, or has been given to `markRead`.
  void markRead() const;
  /// The outermost elements inside this one that have not been read.
  std::vector<XmlElement> unread() const;
  /// A name close to this element's, which was looked for in its parent in vain.
  std::optional<std::string> intendedName() const;

  /// Replaces all that this element holds by a copy of what `source`, of another document, holds.
  /// Elements that were inside it must not be used again.
  void replaceContents(const XmlElement& source);
  /// The same with a text.
  void setText(std::string_view text) const;
  /// Appends an empty element, which counts as being on this one's line.
  XmlElement addChild(const std::string& name) const;
  /// Makes the whole document unread again.
  void forgetReading() const;

 private:
  friend class XmlWriter;

  XmlElement(std::shared_ptr<const detail::XmlDocument> document, void* node)
      : document_(std::move(document)), node_(node) {}

  std::shared_ptr<const detail::XmlDocument> document_;
  void* node_;
};

}  // namespace latjit
