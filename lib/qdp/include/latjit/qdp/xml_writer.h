// QDP++'s XML output: push(xml, tag), write(xml, tag, value) and pop(xml). Strings are escaped,
// and `writeXML` pastes markup. Every rank builds the document; the first one writes the file.
#pragma once

#include <latjit/error.h>
#include <latjit/qdp/io_values.h>

#include <memory>
#include <string>

namespace latjit {
class XmlWriter;
}

namespace QDP {

/// What XML readers and writers throw. It can be caught as either of its bases.
class XMLError : public latjit::Error, public std::string {
 public:
  explicit XMLError(const std::string& message) : latjit::Error(message), std::string(message) {}
};

class XMLWriter {
 public:
  XMLWriter(const XMLWriter&) = delete;
  XMLWriter& operator=(const XMLWriter&) = delete;
  virtual ~XMLWriter() = default;

  void openTag(const std::string& tag);
  void closeTag();
  void emptyTag(const std::string& tag);
  /// What `push` calls: openTag, except in an XMLArrayWriter.
  virtual void openStruct(const std::string& tag) { openTag(tag); }
  void closeStruct() { closeTag(); }

  /// Pastes markup: a document, or any run of elements and text. It must be well formed.
  void writeXML(const std::string& markup);
  /// Pastes what starts with < and ends with >, and writes all else as text.
  void writeMarkupOrText(const std::string& text);

  // These add to the open element, as `xml << value` does.
  void writeText(const std::string& text);
  void writeValue(latjit::detail::ValueType type, const void* words);
  /// The number at `position` of a list that is on one line.
  void writeListed(int position, latjit::detail::NumberType type, const void* word);
  /// Collective.
  void writeField(const latjit::detail::TypedField& field);

 protected:
  XMLWriter() = default;

  /// Throws if the writer is closed.
  latjit::XmlWriter& document() const;

  std::shared_ptr<latjit::XmlWriter> document_;

 private:
  friend class XMLArrayWriter;
};

/// Holds a document, or several elements to be embedded in one.
class XMLBufferWriter : public XMLWriter {
 public:
  XMLBufferWriter() { open(""); }
  explicit XMLBufferWriter(const std::string& markup) { open(markup); }

  /// Starts again from `markup`.
  void open(const std::string& markup);
  /// With the XML declaration. Elements that are still open are closed in the result.
  std::string str() const;
  /// The same without the declaration.
  std::string printCurrentContext() const;
  void flush() {}
  bool fail() const { return false; }
};

/// `open`, `flush` and `close` are collective. The destructor closes the file.
class XMLFileWriter : public XMLWriter {
 public:
  XMLFileWriter() = default;
  explicit XMLFileWriter(const std::string& path, bool declaration = true) {
    open(path, declaration);
  }

  void open(const std::string& path, bool declaration = true);
  bool is_open() const { return file_ != nullptr; }
  /// Replaces the file by the document so far, with its open elements closed.
  void flush();
  void close();
  /// Failures are thrown instead.
  bool fail() const { return false; }

 private:
  std::shared_ptr<latjit::detail::PendingFile> file_;
};

/// Writes into `parent`. The first `push` opens the list, and each one directly inside it an
/// <elem>.
class XMLArrayWriter : public XMLWriter {
 public:
  explicit XMLArrayWriter(XMLWriter& parent, int size = -1);

  int size() const { return size_; }
  void openStruct(const std::string& tag) override;

 private:
  int size_;
  int listDepth_ = -1;
};

inline void push(XMLWriter& xml, const std::string& tag) { xml.openStruct(tag); }
inline void push(XMLArrayWriter& xml) { xml.openStruct("elem"); }
inline void pop(XMLWriter& xml) { xml.closeStruct(); }

#ifdef LATJIT_AS_QDPXX
inline namespace pasting {
/// Programs for QDP++ keep groups of XML in strings, and write them so.
inline XMLWriter& operator<<(XMLWriter& xml, const std::string& markup) {
  xml.writeMarkupOrText(markup);
  return xml;
}
inline void write(XMLWriter& xml, const std::string& tag, const std::string& markup) {
  xml.openTag(tag);
  (xml << markup).closeTag();
}
}  // namespace pasting
#else
void write(XMLWriter& xml, const std::string& tag, const std::string& text);
XMLWriter& operator<<(XMLWriter& xml, const std::string& text);
#endif
XMLWriter& operator<<(XMLWriter& xml, const latjit::Seed& seed);
XMLWriter& operator<<(XMLWriter& xml, const XMLBufferWriter& buffer);

template <latjit::detail::PlainValue T>
XMLWriter& operator<<(XMLWriter& xml, const T& value) {
  xml.writeValue(latjit::detail::valueType<T>(), &value);
  return xml;
}

template <latjit::detail::FieldOrExpression T>
XMLWriter& operator<<(XMLWriter& xml, const T& field) {
  xml.writeField(latjit::detail::typedField(field));
  return xml;
}

void write(XMLWriter& xml, const std::string& tag, const latjit::Seed& seed);
void write(XMLWriter& xml, const std::string& tag, const XMLBufferWriter& buffer);
/// Also for an enumeration that has no `write` of its own.
void write(XMLWriter& xml, const std::string& tag, int number);

template <class T>
  requires(latjit::detail::PlainValue<T> || latjit::detail::FieldOrExpression<T>)
void write(XMLWriter& xml, const std::string& tag, const T& value) {
  xml.openTag(tag);
  (xml << value).closeTag();
}

// The members of containers are written by unqualified calls, which find users' overloads.

template <latjit::detail::Sequence T>
void write(XMLWriter& xml, const std::string& tag, const T& list) {
  using Member = latjit::detail::MemberOf<T>;
  xml.openTag(tag);
  if constexpr (latjit::detail::SingleNumber<Member>) {
    int position = 0;
    xml.writeText("");
    for (const Member& member : list) {
      xml.writeListed(position++, latjit::detail::valueType<Member>().number, &member);
    }
  } else {
    for (const Member& member : list) write(xml, "elem", member);
  }
  xml.closeTag();
}

template <class T>
void write(XMLWriter& xml, const std::string& tag, const latjit::multi2d<T>& table) {
  xml.openTag(tag);
  for (int row = 0; row < table.nrows(); ++row) write(xml, "elem", table[row]);
  xml.closeTag();
}

template <class T>
void write(XMLWriter& xml, const std::string& tag, const Array1dO<T>& array) {
  write(xml, tag, array.ref());
}

template <latjit::detail::Dictionary T>
void write(XMLWriter& xml, const std::string& tag, const T& map) {
  xml.openTag(tag);
  for (const auto& entry : map) {
    xml.openTag("elem");
    write(xml, "Key", entry.first);
    write(xml, "Val", entry.second);
    xml.closeTag();
  }
  xml.closeTag();
}

template <class A, class B>
void write(XMLWriter& xml, const std::string& tag, const std::pair<A, B>& pair) {
  xml.openTag(tag);
  write(xml, "First", pair.first);
  write(xml, "Second", pair.second);
  xml.closeTag();
}

}  // namespace QDP
