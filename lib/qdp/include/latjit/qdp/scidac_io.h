// SciDAC single files of fields and values, each with a record of XML. An array of four colour
// matrix fields is also ILDG. All calls are collective, and each rank moves only its own sites.
#pragma once

#include <latjit/dsl/any_field.h>
#include <latjit/qdp/binary_io.h>
#include <latjit/qdp/xml.h>

#include <memory>
#include <string>
#include <vector>

namespace QDP {

/// All of them give a single file.
enum QDP_volfmt_t { QDPIO_SINGLEFILE, QDPIO_MULTIFILE, QDPIO_PARTFILE };
/// Both are parallel.
enum QDP_serialparallel_t { QDPIO_SERIAL, QDPIO_PARALLEL };
/// The first two replace an old file.
enum QDP_filemode_t { QDPIO_CREATE, QDPIO_OPEN, QDPIO_APPEND };

namespace detail {

/// What one record holds: fields of one type, or values of one type that follow one another.
struct RecordData {
  latjit::detail::SiteType type;
  std::vector<latjit::detail::Ref> fields{};
  const void* values = nullptr;
  int count = 1;
};

template <latjit::detail::FieldOrExpression T>
RecordData recordData(const T& x) {
  const latjit::detail::TypedField typed = latjit::detail::typedField(x);
  return {typed.type, {typed.field}};
}
inline RecordData recordData(const latjit::AnyField& field) {
  return {field.type(), {field.node()}};
}
template <class T>
RecordData recordData(const latjit::multi1d<latjit::OLattice<T>>& array) {
  RecordData data{.type = latjit::detail::kSite<T>, .count = array.size()};
  for (const auto& field : array) data.fields.push_back(field.node());
  return data;
}
template <class T>
RecordData recordData(const latjit::OScalar<T>& value) {
  return {latjit::detail::kSite<T>, {}, &value};
}
template <class T>
RecordData recordData(const latjit::multi1d<latjit::OScalar<T>>& array) {
  return {latjit::detail::kSite<T>, {}, array.slice(), array.size()};
}

template <class T>
concept Recordable = requires(const T& x) { recordData(x); };

}  // namespace detail

/// The file appears on `close`, which the destructor calls.
class QDPFileWriter {
 public:
  QDPFileWriter() = default;
  /// `logicalName` is ILDG's name for the gauge fields in the file.
  QDPFileWriter(const XMLBufferWriter& fileXml, const std::string& path, QDP_volfmt_t format,
                QDP_serialparallel_t access = QDPIO_SERIAL, QDP_filemode_t mode = QDPIO_OPEN,
                const std::string& logicalName = "") {
    open(fileXml, path, format, access, mode, logicalName);
  }
  QDPFileWriter(const XMLBufferWriter& fileXml, const std::string& path, QDP_volfmt_t format,
                QDP_serialparallel_t access, const std::string& logicalName) {
    open(fileXml, path, format, access, logicalName);
  }

  /// Appending keeps the old file's XML.
  void open(const XMLBufferWriter& fileXml, const std::string& path, QDP_volfmt_t format,
            QDP_serialparallel_t access = QDPIO_SERIAL, QDP_filemode_t mode = QDPIO_OPEN,
            const std::string& logicalName = "");
  void open(const XMLBufferWriter& fileXml, const std::string& path, QDP_volfmt_t format,
            QDP_serialparallel_t access, const std::string& logicalName) {
    open(fileXml, path, format, access, QDPIO_OPEN, logicalName);
  }
  bool is_open() const { return state_ != nullptr; }
  void close();
  /// Failures are thrown instead.
  bool bad() const { return false; }

  /// A field, an expression, a value, or a multi1d of fields or values.
  template <detail::Recordable T>
  void write(const XMLBufferWriter& recordXml, const T& x) {
    writeRecord(recordXml, detail::recordData(x));
  }
  void write(const XMLBufferWriter& recordXml, const BinaryBufferWriter& bytes);
  /// Only the sites from one corner of a box to the other, inclusive.
  template <latjit::detail::FieldOrExpression T>
  void write(const XMLBufferWriter& recordXml, const T& x, const multi1d<int>& lower,
             const multi1d<int>& upper) {
    writeRecord(recordXml, detail::recordData(x), lower.toVector(), upper.toVector());
  }

 private:
  struct State;

  State& state() const;
  void writeRecord(const XMLBufferWriter& recordXml, const detail::RecordData& data,
                   const std::vector<int>& lower = {}, const std::vector<int>& upper = {});

  std::shared_ptr<State> state_;
};

/// Reads the records in order. The precision is converted, and checksums are verified before the
/// target changes.
class QDPFileReader {
 public:
  QDPFileReader() = default;
  QDPFileReader(XMLReader& fileXml, const std::string& path,
                QDP_serialparallel_t access = QDPIO_SERIAL) {
    open(fileXml, path, access);
  }

  void open(XMLReader& fileXml, const std::string& path,
            QDP_serialparallel_t access = QDPIO_SERIAL);
  bool is_open() const { return !path_.empty(); }
  void close() { path_.clear(); }
  /// Whether every record has been read.
  bool eof() const { return position_ >= size_; }
  /// Failures are thrown instead.
  bool bad() const { return false; }

  /// An array must already have its size.
  template <detail::Recordable T>
    requires(!std::is_const_v<T>)
  void read(XMLReader& recordXml, T& x) {
    readRecord(recordXml, detail::recordData(x));
  }
  void read(XMLReader& recordXml, BinaryBufferReader& bytes);

 private:
  void readRecord(XMLReader& recordXml, const detail::RecordData& data);

  std::string path_;
  std::vector<int> extents_;  ///< Empty if the file does not state them.
  std::uint64_t position_ = 0;
  std::uint64_t size_ = 0;
};

template <class T>
void write(QDPFileWriter& file, const XMLBufferWriter& recordXml, const T& x) {
  file.write(recordXml, x);
}
template <class T>
void write(QDPFileWriter& file, const XMLBufferWriter& recordXml, const T& x,
           const multi1d<int>& lower, const multi1d<int>& upper) {
  file.write(recordXml, x, lower, upper);
}
template <class T>
void read(QDPFileReader& file, XMLReader& recordXml, T& x) {
  file.read(recordXml, x);
}
inline void close(QDPFileWriter& file) { file.close(); }
inline void close(QDPFileReader& file) { file.close(); }
inline bool is_open(const QDPFileWriter& file) { return file.is_open(); }
inline bool is_open(const QDPFileReader& file) { return file.is_open(); }

}  // namespace QDP
