// QDP++'s XML input, read(xml, xpath, value), and through xml_writer.h its output. A path must
// match exactly one element. Opening is collective; after it each rank has the whole document.
#pragma once

#include <latjit/qdp/xml_writer.h>

#include <iosfwd>
#include <list>
#include <map>
#include <vector>

namespace latjit {
class XmlElement;
}

namespace QDP {

/// An element of a document. Readers keep their document alive.
class XMLReader {
 public:
  XMLReader() = default;
  explicit XMLReader(const std::string& path) { open(path); }
  explicit XMLReader(std::istream& in) { open(in); }
  explicit XMLReader(const XMLBufferWriter& buffer) { open(buffer); }
  XMLReader(const XMLReader& parent, const std::string& xpath);

  void open(const std::string& path);
  void open(std::istream& in);
  void open(const XMLBufferWriter& buffer);
  /// Takes a file's user record, which is parsed only when an element of it is asked for.
  void openRecord(const std::string& text, const std::string& source);
  void close() { state_.reset(); }
  bool is_open() const { return state_ != nullptr; }
  bool is_derived() const;

  int count(const std::string& xpath) const;
  /// The element itself, or the text of a record that is not XML.
  void print(std::ostream& out) const;
  /// What the element holds, for a reader that was made from a parent; otherwise as `print`.
  void printCurrentContext(std::ostream& out) const;

  template <class T>
  void get(const std::string& xpath, T& value) {
    read(*this, xpath, value);
  }
  template <class T>
  void getAttribute(const std::string& xpath, const std::string& name, T& value) const {
    attribute(xpath, name).get(".", value);
  }
  /// Replaces the value of an element that has no child elements, for all readers of the document.
  template <class T>
  void set(const std::string& xpath, const T& value) {
    XMLBufferWriter buffer;
    write(buffer, "value", value);
    replace(xpath, buffer);
  }

  /// Throws an XMLError that places `message` at this element.
  [[noreturn]] void fail(const std::string& message) const;

  // These read the reader's own element.
  std::string text() const;
  void readValue(latjit::detail::ValueType type, void* words) const;
  /// The bytes of a list of numbers.
  std::string readNumbers(latjit::detail::NumberType type) const;
  void readField(const latjit::detail::TypedField& field) const;
  /// The <elem> children of a list.
  std::vector<XMLReader> members() const;

 private:
  struct State;

  friend XMLWriter& operator<<(XMLWriter& xml, const XMLReader& reader);

  static XMLReader at(const latjit::XmlElement& element);
  State& state() const;
  const latjit::XmlElement& element() const;
  XMLReader attribute(const std::string& xpath, const std::string& name) const;
  void replace(const std::string& xpath, const XMLBufferWriter& value);

  std::shared_ptr<State> state_;
};

/// Embeds what `printCurrentContext` prints; a record that is not XML becomes escaped text.
XMLWriter& operator<<(XMLWriter& xml, const XMLReader& reader);
void write(XMLWriter& xml, const std::string& tag, const XMLReader& reader);

void read(XMLReader& xml, const std::string& xpath, std::string& text);
void read(XMLReader& xml, const std::string& xpath, latjit::Seed& seed);

template <latjit::detail::PlainValue T>
void read(XMLReader& xml, const std::string& xpath, T& value) {
  XMLReader(xml, xpath).readValue(latjit::detail::valueType<T>(), &value);
}

template <class T>
void read(XMLReader& xml, const std::string& xpath, latjit::OLattice<T>& field) {
  XMLReader(xml, xpath).readField(latjit::detail::typedField(field));
}

// The members of containers are read by unqualified calls, which find users' overloads.

template <latjit::detail::Sequence T>
void read(XMLReader& xml, const std::string& xpath, T& list) {
  using Member = latjit::detail::MemberOf<T>;
  const XMLReader top(xml, xpath);
  if constexpr (latjit::detail::SingleNumber<Member>) {
    const std::string bytes = top.readNumbers(latjit::detail::valueType<Member>().number);
    std::size_t at = 0;
    list.resize(static_cast<int>(bytes.size() / sizeof(Member)));
    latjit::detail::fillMembers(list, [&](Member& member) {
      at += bytes.copy(reinterpret_cast<char*>(&member), sizeof member, at);
    });
  } else {
    std::vector<XMLReader> members = top.members();
    XMLReader* next = members.data();
    list.resize(static_cast<int>(members.size()));
    for (Member& member : list) read(*next++, ".", member);
  }
}

template <class T>
void read(XMLReader& xml, const std::string& xpath, latjit::multi2d<T>& table) {
  latjit::multi1d<latjit::multi1d<T>> rows;
  read(xml, xpath, rows);
  table.resize(rows.size(), rows.size() > 0 ? rows[0].size() : 0);
  for (int row = 0; row < rows.size(); ++row) {
    if (rows[row].size() != table.ncols()) {
      XMLReader(xml, xpath).fail("the rows differ in length; give each as many as the first");
    }
    table[row] = rows[row];
  }
}

template <class T>
void read(XMLReader& xml, const std::string& xpath, Array1dO<T>& array) {
  read(xml, xpath, array.ref());
}

template <latjit::detail::Dictionary T>
void read(XMLReader& xml, const std::string& xpath, T& map) {
  map.clear();
  for (XMLReader& entry : XMLReader(xml, xpath).members()) {
    typename T::key_type key;
    read(entry, "Key", key);
    if (map.count(key) != 0) entry.fail("an earlier <elem> has the same <Key>; keep one");
    read(entry, "Val", map[key]);
  }
}

template <class A, class B>
void read(XMLReader& xml, const std::string& xpath, std::pair<A, B>& pair) {
  XMLReader top(xml, xpath);
  read(top, "First", pair.first);
  read(top, "Second", pair.second);
}

}  // namespace QDP
