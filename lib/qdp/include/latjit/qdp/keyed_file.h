// A file of values by key, in the format of QDP++'s MapObjectDisk. All calls are collective, and
// the first rank reads and writes.
//
// Nothing stored is overwritten. Values are appended, and `flush` appends an index and then points
// the header to it. So after a kill the file holds what it did at the last flush.
#pragma once

#include <latjit/qdp/binary_io.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace QDP::detail {

class KeyedFile {
 public:
  enum class Mode : std::uint8_t { Read, Extend, Replace };

  KeyedFile();
  ~KeyedFile();

  static bool exists(const std::string& path);
  /// To extend a file that is absent creates it.
  void open(const std::string& path, Mode mode);
  void flush();
  void close();

  /// It can change until the file has a value.
  void setUserdata(const std::string& text);
  const std::string& userdata() const { return userdata_; }

  void put(const std::string& key, const std::string& value);
  bool has(const std::string& key) const;
  /// False if the key is absent. Otherwise `take` reads the value, whose checksum is then verified.
  bool get(const std::string& key, const std::function<void(BinaryReader&)>& take) const;
  std::vector<std::string> keys() const;
  unsigned size() const;

 private:
  struct State;

  State& state() const;

  std::string userdata_;
  std::unique_ptr<State> state_;
};

}  // namespace QDP::detail
