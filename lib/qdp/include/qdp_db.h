// QDP++'s store of objects that turn themselves into bytes. Its file has the format of
// MapObjectDisk, not that of the library FileDB. Each value is a length and those bytes.
#pragma once

#include <fcntl.h>
#include <latjit/qdp/keyed_file.h>
#include <qdp.h>

struct FFDB_DBT;

// `throw(SerializeException)`, which C++17 removed, becomes `throw()`: an error there ends the job.
#define SerializeException

namespace FILEDB {

/// Keys and data have `writeObject(std::string&)` and `readObject(const std::string&)`.
class DBKey {};
class DBData {};

}  // namespace FILEDB

namespace QDP {

template <class K, class D>
class BinaryStoreDB {
 public:
  bool fileExists(const std::string& path) const { return detail::KeyedFile::exists(path); }
  /// `flags` are those of POSIX. The permissions follow the umask.
  void open(const std::string& path, int flags, int /*permissions*/) {
    using enum detail::KeyedFile::Mode;
    file_.open(path, (flags & O_TRUNC) ? Replace : (flags & O_ACCMODE) == O_RDONLY ? Read : Extend);
  }
  void flush() { file_.flush(); }
  void close() { file_.close(); }

  void setMaxUserInfoLen(unsigned /*bytes*/) {}
  void insertUserdata(const std::string& text) { file_.setUserdata(text); }
  void getUserdata(std::string& text) const { text = file_.userdata(); }

  void insert(const K& key, const D& data) {
    BinaryBufferWriter bin;
    bin.writeDesc(bytesOf(data));
    file_.put(bytesOf(key), bin.str());
  }
  /// Gives 0 if the key is there.
  int get(const K& key, D& data) const {
    std::string bytes;
    if (!file_.get(bytesOf(key), [&](BinaryReader& bin) { bin.readDesc(bytes); })) return 1;
    data.readObject(bytes);
    return 0;
  }
  bool exist(const K& key) const { return file_.has(bytesOf(key)); }
  void keys(std::vector<K>& found) const {
    for (const std::string& bytes : file_.keys()) found.emplace_back().readObject(bytes);
  }

 private:
  template <class T>
  static std::string bytesOf(const T& object) {
    std::string bytes;
    object.writeObject(bytes);
    return bytes;
  }

  detail::KeyedFile file_;
};

}  // namespace QDP
