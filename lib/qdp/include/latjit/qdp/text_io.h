// QDP++'s text files and buffers, with << and >>. All ranks make the same calls, and the first
// one reads or writes the file.
#pragma once

#include <latjit/qdp/io_values.h>

#include <iosfwd>
#include <memory>
#include <string>

namespace QDP {

/// Reads words that are separated by spaces or line breaks. A missing or wrong value is an Error.
class TextReader {
 public:
  virtual ~TextReader() = default;

  void read(std::string& word);
  template <latjit::detail::PlainValue T>
  void read(T& value) {
    readValue(latjit::detail::valueType<T>(), &value);
  }
  /// Whether only spaces are left.
  bool atEnd() const;
  /// Failures are thrown instead.
  bool fail() const { return false; }

 protected:
  TextReader() = default;

  void start(const std::string& name, const std::string& text);

  std::string name_;  ///< Empty when closed.
  std::string text_;

 private:
  void readValue(latjit::detail::ValueType type, void* words);
  std::string take(std::size_t longest, const char* separators, const std::string& expected);
  [[noreturn]] void failToFind(const std::string& expected, const std::string& found) const;

  std::size_t position_ = 0;
};

class TextBufferReader : public TextReader {
 public:
  explicit TextBufferReader(const std::string& text = "") { open(text); }

  void open(const std::string& text) { start("text buffer", text); }
  std::string str() const { return text_; }
};

class TextFileReader : public TextReader {
 public:
  TextFileReader() = default;
  explicit TextFileReader(const std::string& path) { open(path); }

  void open(const std::string& path);
  bool is_open() const { return !name_.empty(); }
  void close() { start("", ""); }
};

/// Numbers have 7 or 15 significant digits, and nothing is put between two values.
class TextWriter {
 public:
  TextWriter(const TextWriter&) = delete;
  TextWriter& operator=(const TextWriter&) = delete;
  virtual ~TextWriter() = default;

  void write(const std::string& text);
  template <latjit::detail::PlainValue T>
  void write(const T& value) {
    writeValue(latjit::detail::valueType<T>(), &value);
  }
  /// Replaces the file, if there is one, by all that has been written so far.
  void flush();
  /// Failures are thrown instead.
  bool fail() const { return false; }

 protected:
  TextWriter() = default;

  std::shared_ptr<std::string> text_;
  std::shared_ptr<latjit::detail::PendingFile> file_;

 private:
  void writeValue(latjit::detail::ValueType type, const void* words);
};

class TextBufferWriter : public TextWriter {
 public:
  explicit TextBufferWriter(const std::string& text = "") { open(text); }

  void open(const std::string& text);
  std::string str() const { return *text_; }
};

/// The file appears on `close`, which the destructor calls.
class TextFileWriter : public TextWriter {
 public:
  TextFileWriter() = default;
  explicit TextFileWriter(const std::string& path) { open(path); }

  void open(const std::string& path);
  bool is_open() const { return file_ != nullptr; }
  void close();
};

template <class T>
  requires requires(TextReader& in, T& value) { in.read(value); }
TextReader& operator>>(TextReader& in, T& value) {
  in.read(value);
  return in;
}

template <class T>
  requires requires(TextWriter& out, const T& value) { out.write(value); }
TextWriter& operator<<(TextWriter& out, const T& value) {
  out.write(value);
  return out;
}

/// For std::endl, which adds a newline and does not flush.
TextWriter& operator<<(TextWriter& out, std::ostream& (*manipulator)(std::ostream&));

}  // namespace QDP
