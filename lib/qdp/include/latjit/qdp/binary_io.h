// QDP++'s plain binary files and buffers: big-endian words with no header or padding.
// A container is its length as an int, then its members; a field is its sites, x fastest.
// All ranks make the same calls, and the first one reads or writes the file.
#pragma once

#include <latjit/qdp/io_values.h>

#include <algorithm>
#include <cstdint>
#include <ios>
#include <memory>
#include <string>
#include <tuple>

namespace latjit::detail {
class SharedInput;
}

namespace QDP {

namespace QDPUtil {
using n_uint32_t = std::uint32_t;
}
using QDPUtil::n_uint32_t;

/// The bytes, position and checksum that readers and writers have.
class BinaryStream {
 public:
  using pos_type = std::streampos;
  using off_type = std::streamoff;

  BinaryStream(const BinaryStream&) = delete;
  BinaryStream& operator=(const BinaryStream&) = delete;
  virtual ~BinaryStream() = default;

  /// The CRC-32 of the bytes that were read or written since opening, or since the last seek.
  n_uint32_t getChecksum() const { return checksum_; }
  void resetChecksum() { checksum_ = 0; }

  pos_type currentPosition() const { return static_cast<off_type>(position_); }
  void seek(pos_type position) { seekBegin(position); }
  void seekBegin(off_type offset);
  void seekRelative(off_type offset) { seekBegin(static_cast<off_type>(position_) + offset); }
  /// Goes `offset` bytes back from the end.
  void seekEnd(off_type offset) { seekBegin(static_cast<off_type>(size()) - offset); }
  void rewind() { seekBegin(0); }
  /// Failures are thrown instead.
  bool fail() const { return false; }

 protected:
  BinaryStream() = default;

  /// Closes what was open, and starts at the beginning of `bytes`.
  void start(const std::string& name, const std::string& bytes);
  void startOutput(const std::string& path, const std::string& bytes);
  void finish();
  std::uint64_t size() const;
  /// Throws if the stream is closed.
  std::string& bytes() const;
  void advance(const char* stored, std::size_t count);

  std::string name_;
  std::uint64_t position_ = 0;
  n_uint32_t checksum_ = 0;
  std::shared_ptr<std::string> bytes_;
  std::shared_ptr<latjit::detail::SharedInput> input_;  ///< If set, it stands for `bytes_`.
  std::shared_ptr<latjit::detail::PendingFile> output_;
};

class BinaryReader : public virtual BinaryStream {
 public:
  /// Reads `count` numbers of `wordBytes` each.
  void readArray(char* words, std::size_t wordBytes, std::size_t count);
  /// The same for little-endian words. All ranks get them from either.
  void readArrayLittleEndian(char* words, std::size_t wordBytes, std::size_t count);
  void readArrayPrimaryNodeLittleEndian(char* words, std::size_t wordBytes, std::size_t count) {
    readArrayLittleEndian(words, wordBytes, count);
  }
  /// The characters up to a newline, which must come within `maxBytes`.
  void read(std::string& text, std::size_t maxBytes);
  /// A length, then the characters.
  void readDesc(std::string& text);
  template <latjit::detail::PlainValue T>
  void read(T& value) {
    readValue(latjit::detail::valueType<T>(), &value);
  }

  void readValue(latjit::detail::ValueType type, void* words);
  void readField(const latjit::detail::TypedField& field);
  /// Of the last direction.
  void readSlice(const latjit::detail::TypedField& field, int slice);
  /// The length of a container, checked against what is left for `copies` of them.
  int readLength(int copies = 1);
};

class BinaryWriter : public virtual BinaryStream {
 public:
  /// Writes `count` numbers of `wordBytes` each.
  void writeArray(const char* words, std::size_t wordBytes, std::size_t count);
  /// The characters, then a newline.
  void write(const std::string& text);
  /// A length, then the characters.
  void writeDesc(const std::string& text);
  template <latjit::detail::PlainValue T>
  void write(const T& value) {
    writeValue(latjit::detail::valueType<T>(), &value);
  }
  /// Replaces the file, if there is one, by all that has been written so far.
  void flush();

  void writeValue(latjit::detail::ValueType type, const void* words);
  void writeField(const latjit::detail::TypedField& field);
  void writeSlice(const latjit::detail::TypedField& field, int slice);
  void writeLength(std::size_t length);
};

class BinaryReaderWriter : public BinaryReader, public BinaryWriter {};

/// A reader, a writer or both on bytes in memory.
template <class Access>
class BinaryBuffer : public Access {
 public:
  BinaryBuffer() { clear(); }
  explicit BinaryBuffer(const std::string& bytes) { open(bytes); }

  void open(const std::string& bytes) { this->start("binary buffer", bytes); }
  void clear() { open(""); }
  std::string str() const { return this->bytes(); }
  std::string strPrimaryNode() const { return str(); }
};

using BinaryBufferReader = BinaryBuffer<BinaryReader>;
using BinaryBufferWriter = BinaryBuffer<BinaryWriter>;
using BinaryBufferReaderWriter = BinaryBuffer<BinaryReaderWriter>;

/// The same on a file. One that is written appears on `close`, which the destructor calls.
template <class Access>
class BinaryFile : public Access {
 public:
  BinaryFile() = default;
  explicit BinaryFile(const std::string& path) { open(path); }

  /// A writer starts empty; a reader-writer starts with the file, if it exists.
  void open(const std::string& path);
  bool is_open() const { return this->bytes_ != nullptr; }
  void close() { this->finish(); }
};

using BinaryFileReader = BinaryFile<BinaryReader>;
using BinaryFileWriter = BinaryFile<BinaryWriter>;
using BinaryFileReaderWriter = BinaryFile<BinaryReaderWriter>;

template <>
void BinaryFileReader::open(const std::string& path);
template <>
void BinaryFileWriter::open(const std::string& path);
template <>
void BinaryFileReaderWriter::open(const std::string& path);

inline void write(BinaryWriter& bin, const std::string& text) { bin.write(text); }
inline void writeDesc(BinaryWriter& bin, const std::string& text) { bin.writeDesc(text); }
/// Also for an enumeration that has no `write` of its own.
inline void write(BinaryWriter& bin, int number) { bin.write(number); }
void write(BinaryWriter& bin, const latjit::Seed& seed);

inline void read(BinaryReader& bin, std::string& text, std::size_t maxBytes = std::string::npos) {
  bin.read(text, maxBytes);
}
inline void readDesc(BinaryReader& bin, std::string& text) { bin.readDesc(text); }
void read(BinaryReader& bin, latjit::Seed& seed);

template <latjit::detail::PlainValue T>
void write(BinaryWriter& bin, const T& value) {
  bin.write(value);
}
template <latjit::detail::PlainValue T>
void read(BinaryReader& bin, T& value) {
  bin.read(value);
}

template <latjit::detail::FieldOrExpression T>
void write(BinaryWriter& bin, const T& field) {
  bin.writeField(latjit::detail::typedField(field));
}
template <class T>
void read(BinaryReader& bin, latjit::OLattice<T>& field) {
  bin.readField(latjit::detail::typedField(field));
}

/// One site.
template <latjit::detail::FieldOrExpression T>
void write(BinaryWriter& bin, const T& field, const latjit::multi1d<int>& site) {
  latjit::OScalar<typename T::Site> value;
  readSite(latjit::detail::typedField(field).field, site.toVector(), &value);
  bin.write(value);
}
template <class T>
void read(BinaryReader& bin, latjit::OLattice<T>& field, const latjit::multi1d<int>& site) {
  latjit::OScalar<T> value;
  bin.read(value);
  writeSite(field.node(), site.toVector(), &value);
}

// The members of containers go through unqualified calls, which find users' overloads.

template <class T>
  requires(latjit::detail::Sequence<T> || latjit::detail::Dictionary<T>)
void write(BinaryWriter& bin, const T& container) {
  bin.writeLength(container.size());
  for (const auto& member : container) write(bin, member);
}
template <latjit::detail::Sequence T>
void read(BinaryReader& bin, T& list) {
  list.resize(bin.readLength());
  latjit::detail::fillMembers(list, [&](auto& member) { read(bin, member); });
}
template <latjit::detail::Dictionary T>
void read(BinaryReader& bin, T& map) {
  map.clear();
  for (int left = bin.readLength(); left > 0; --left) {
    typename T::key_type key;
    read(bin, key);
    read(bin, map[key]);
  }
}

template <class T>
void write(BinaryWriter& bin, const Array1dO<T>& array) {
  write(bin, array.ref());
}
template <class T>
void read(BinaryReader& bin, Array1dO<T>& array) {
  read(bin, array.ref());
}

/// The first `count` members, with no length.
template <class T>
void write(BinaryWriter& bin, const latjit::multi1d<T>& array, int count) {
  for (int i = 0; i < count; ++i) write(bin, array[i]);
}
template <class T>
void read(BinaryReader& bin, latjit::multi1d<T>& array, int count) {
  if (array.size() < count) array.resize(count);
  for (int i = 0; i < count; ++i) read(bin, array[i]);
}

/// Both extents, then the members with the first index fastest.
template <class T>
void write(BinaryWriter& bin, const latjit::multi2d<T>& table) {
  bin.writeLength(table.nrows());
  bin.writeLength(table.ncols());
  for (int column = 0; column < table.ncols(); ++column) {
    for (int row = 0; row < table.nrows(); ++row) write(bin, table(row, column));
  }
}
template <class T>
void read(BinaryReader& bin, latjit::multi2d<T>& table) {
  const int rows = bin.readLength(0);
  table.resize(rows, bin.readLength(rows));
  for (int column = 0; column < table.ncols(); ++column) {
    for (int row = 0; row < rows; ++row) read(bin, table(row, column));
  }
}

namespace detail {

/// With the first index fastest.
template <class Array, class Visit>
void forEachMember(Array& array, const Visit& visit) {
  const auto shape = array.shape();
  if (std::ranges::count(shape, 0) != 0) return;
  std::size_t level = 0;
  for (std::remove_const_t<decltype(shape)> index{}; level < shape.size();) {
    visit(std::apply(array, index));
    for (level = 0; level < shape.size() && ++index[level] == shape[level]; ++level)
      index[level] = 0;
  }
}

}  // namespace detail

/// Likewise for multi3d to multi5d.
template <class T, int kRank>
void write(BinaryWriter& bin, const detail::NestedArray<T, kRank>& array) {
  for (const int extent : array.shape()) bin.writeLength(extent);
  detail::forEachMember(array, [&](const T& member) { write(bin, member); });
}
template <class T, int kRank>
void read(BinaryReader& bin, detail::NestedArray<T, kRank>& array) {
  std::array<int, kRank> shape{};
  int members = 1;
  for (int& extent : shape) members *= extent = bin.readLength(members);
  std::apply([&](auto... extents) { array.resize(extents...); }, shape);
  detail::forEachMember(array, [&](T& member) { read(bin, member); });
}

template <class A, class B>
void write(BinaryWriter& bin, const std::pair<A, B>& pair) {
  write(bin, pair.first);
  write(bin, pair.second);
}
template <class A, class B>
void read(BinaryReader& bin, std::pair<A, B>& pair) {
  read(bin, pair.first);
  read(bin, pair.second);
}

template <class T>
BinaryWriter& operator<<(BinaryWriter& bin, const T& value) {
  write(bin, value);
  return bin;
}
template <class T>
BinaryReader& operator>>(BinaryReader& bin, T& value) {
  read(bin, value);
  return bin;
}

}  // namespace QDP
