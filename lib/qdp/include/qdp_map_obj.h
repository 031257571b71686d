// What QDP++'s tables of keys and values have in common. Keys and values are any types with `read`
// and `write` for binary streams, and two keys are equal if they write the same bytes.
#pragma once

#include <qdp.h>

namespace QDP {

/// The functions that return an int give 0 on success.
template <class K, class V>
class MapObject {
 public:
  virtual ~MapObject() = default;

  virtual int insert(const K& key, const V& value) = 0;
  virtual int get(const K& key, V& value) const = 0;
  virtual bool exist(const K& key) const = 0;
  virtual unsigned size() const = 0;
  /// Appends them to `found`.
  virtual void keys(std::vector<K>& found) const = 0;
  virtual void flush() = 0;
  virtual int insertUserdata(const std::string& text) = 0;
  virtual int getUserdata(std::string& text) const = 0;
};

namespace detail {

template <class T>
std::string bytesOf(const T& value) {
  BinaryBufferWriter bin;
  write(bin, value);
  return bin.str();
}

}  // namespace detail
}  // namespace QDP
