// An XML file that is written as a run goes on. After every call it is a well-formed document, and
// none of it stays in memory.
#pragma once

#include <latjit/io/xml_writer.h>

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "hmc/chain_files.h"

namespace latjit::detail::chroma {

/// A kill or a crash within a write tears the end of the file. This cuts it back to its last whole
/// piece, closes it, and returns true. It leaves any other file as it is. Not collective.
bool mendTornXml(const std::string& path, const std::string& root);

/// The first rank writes, and all calls are collective. With an empty path they do nothing.
class GrowingXml {
 public:
  /// The file must not exist. A pipe or a device gets its closing tags only from `pop`.
  GrowingXml(std::string path, const std::string& root);

  void push(const std::string& name);
  void pop();

  /// A writer inside the open element, for `append`.
  XmlWriter piece() const;
  void append(const XmlWriter& piece);

  /// Waits until the disk has it.
  void sync();

 private:
  /// Adds `text`, after which the document ends with `closing`.
  void extend(const std::string& text, const std::string& closing);

  std::string path_;
  std::vector<std::string> open_;
  std::string opening_;  // the tags of the open elements
  std::string closing_;
  std::optional<HeldFile> file_;
  std::ofstream
      stream_;  // held open, or the reader of a named pipe would see an end after each piece
  std::int64_t length_ = 0;  // without the closing tags
};

}  // namespace latjit::detail::chroma
