#pragma once

#include <latjit/qdp/keyed_file.h>
#include <qdp_map_obj.h>

namespace QDP {

/// Keeps its values in a file. The destructor closes it.
template <class K, class V>
class MapObjectDisk : public MapObject<K, V> {
 public:
  bool fileExists(const std::string& path) const { return detail::KeyedFile::exists(path); }
  void open(const std::string& path, std::ios::openmode mode = std::ios::in | std::ios::out) {
    using enum detail::KeyedFile::Mode;
    file_.open(path, (mode & std::ios::trunc) ? Replace : (mode & std::ios::out) ? Extend : Read);
  }
  void flush() override { file_.flush(); }
  void close() { file_.close(); }
  void setDebug(int /*level*/) {}

  int insert(const K& key, const V& value) override {
    file_.put(detail::bytesOf(key), detail::bytesOf(value));
    return 0;
  }
  int get(const K& key, V& value) const override {
    return file_.get(detail::bytesOf(key), [&](BinaryReader& bin) { read(bin, value); }) ? 0 : 1;
  }
  bool exist(const K& key) const override { return file_.has(detail::bytesOf(key)); }
  unsigned size() const override { return file_.size(); }
  void keys(std::vector<K>& found) const override {
    for (const std::string& bytes : file_.keys()) {
      BinaryBufferReader bin(bytes);
      read(bin, found.emplace_back());
    }
  }

  int insertUserdata(const std::string& text) override {
    file_.setUserdata(text);
    return 0;
  }
  int getUserdata(std::string& text) const override {
    text = file_.userdata();
    return 0;
  }

 private:
  detail::KeyedFile file_;
};

}  // namespace QDP
