// An XML file that is written as a run goes on. After every call it is a well-formed document, and
// none of it stays in memory.
#pragma once

#include <latjit/io/xml_writer.h>

#include <cstdint>
#include <string>
#include <vector>

namespace latjit::detail::chroma {

/// A kill or a crash within a write tears the end of the file. This cuts it back to its last whole
/// piece, closes it, and returns true. It leaves any other file as it is. Not collective.
bool mendTornXml(const std::string& path, const std::string& root);

/// The first rank writes, and all calls are collective. With an empty path they do nothing.
class GrowingXml {
 public:
  /// Replaces the file. A pipe or a device gets its closing tags only from `pop`.
  GrowingXml(std::string path, const std::string& root);
  GrowingXml(const GrowingXml&) = delete;
  ~GrowingXml();

  void push(const std::string& name);
  void pop();

  /// A writer inside the open element, for `append`.
  XmlWriter piece() const;
  void append(const XmlWriter& piece);

  /// Waits until the disk has it.
  void sync();

 private:
  void startFile(const std::string& text);
  /// Adds `text`, after which the document ends with `closing`.
  void extend(const std::string& text, const std::string& closing);

  std::string path_;
  std::vector<std::string> open_;
  std::string opening_;  // the tags of the open elements
  std::string closing_;
  int file_ = -1;
  bool isStream_ = false;
  std::int64_t length_ = 0;  // without the closing tags
};

}  // namespace latjit::detail::chroma
