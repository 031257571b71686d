// Text files and buffers. A complex number is "( re , im )", and a tensor is its entries in order.
#include <fmt/core.h>
#include <latjit/error.h>
#include <latjit/qdp/text_io.h>

#include <algorithm>
#include <sstream>

#include "first_rank.h"
#include "lib/io/text.h"
#include "numbers.h"

namespace QDP {
namespace {

using namespace latjit::detail;

constexpr std::size_t kMaxTextBytes = std::size_t{1} << 30;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr const char* kWordSeparators = " \t\r\n";
constexpr const char* kComplexSeparators = " \t\r\n(,)";

}  // namespace

void TextReader::start(const std::string& name, const std::string& text) {
  name_ = name;
  text_ = text;
  position_ = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

bool TextReader::atEnd() const {
  return text_.find_first_not_of(kWordSeparators, position_) == std::string::npos;
}

void TextReader::failToFind(const std::string& expected, const std::string& found) const {
  if (name_.empty()) throw latjit::Error("text input: the file is not open; open() it first");
  const auto line = 1 + std::ranges::count(std::string_view(text_).substr(0, position_), '\n');
  failInFile(fmt::format("{}:{}", name_, line),
             fmt::format("expected {}, found {}; correct the text", expected, found));
}

std::string TextReader::take(std::size_t longest, const char* separators,
                             const std::string& expected) {
  const std::size_t first = text_.find_first_not_of(separators, position_);
  if (first == std::string::npos) failToFind(expected, "the end");
  std::string word =
      text_.substr(first, std::min(longest, text_.find_first_of(separators, first) - first));
  position_ = first + word.size();
  return word;
}

void TextReader::read(std::string& word) {
  word = take(std::string::npos, kWordSeparators, "a word");
}

void TextReader::readValue(ValueType type, void* words) {
  const std::string expected = describe(type.number);
  const std::size_t longest = type.number.kind == NumberType::Kind::Char ? 1 : std::string::npos;
  std::string value(type.bytes(), '\0');
  for (std::size_t at = 0; at < value.size(); at += type.number.bytes) {
    const std::string word =
        take(longest, type.shape.complex ? kComplexSeparators : kWordSeparators, expected);
    if (!parseNumber(word, type.number, &value[at])) failToFind(expected, excerpt(word));
  }
  const std::size_t next = text_.find_first_not_of(kWordSeparators, position_);
  if (type.shape.complex && next != std::string::npos && text_[next] == ')') position_ = next + 1;
  value.copy(static_cast<char*>(words), value.size());
}

void TextFileReader::open(const std::string& path) {
  start(path, readOnFirstRank(path, kMaxTextBytes));
}

void TextWriter::write(const std::string& text) {
  if (!text_) throw latjit::Error("text output: the file is not open; open() it first");
  *text_ += text;
}

void TextWriter::writeValue(ValueType type, const void* words) {
  const auto number = [&](int i) {
    return numberText(type.number, static_cast<const char*>(words) + i * type.number.bytes);
  };
  for (int i = 0; i < type.shape.words(); i += type.shape.complex ? 2 : 1) {
    if (i > 0) write(" ");
    write(type.shape.complex ? fmt::format("( {} , {} )", number(i), number(i + 1)) : number(i));
  }
}

void TextWriter::flush() {
  if (file_) file_->flush();
}

void TextBufferWriter::open(const std::string& text) {
  text_ = std::make_shared<std::string>(text);
}

void TextFileWriter::open(const std::string& path) {
  close();
  const auto text = std::make_shared<std::string>();
  file_ = std::make_shared<PendingFile>(path, [text] { return *text; });
  text_ = text;
}

void TextFileWriter::close() {
  text_.reset();
  if (file_) std::exchange(file_, nullptr)->close();
}

TextWriter& operator<<(TextWriter& out, std::ostream& (*manipulator)(std::ostream&)) {
  std::ostringstream text;
  manipulator(text);
  return out << text.str();
}

}  // namespace QDP
