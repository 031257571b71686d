#pragma once

#include <qdp_map_obj_disk.h>

#include <list>

namespace QDP {

/// Reads several files as one. A key's value comes from the first that has it.
template <class K, class V>
class MapObjectDiskMultiple {
 public:
  bool fileExists(const std::vector<std::string>& paths) const {
    return std::ranges::all_of(paths, detail::KeyedFile::exists);
  }
  void open(const std::vector<std::string>& paths) {
    close();
    for (const std::string& path : paths) files_.emplace_back().open(path, std::ios::in);
  }
  void flush() {}
  void close() { files_.clear(); }
  void setDebug(int /*level*/) {}

  int get(const K& key, V& value) const {
    for (const auto& file : files_) {
      if (file.get(key, value) == 0) return 0;
    }
    return 1;
  }
  bool exist(const K& key) const {
    return std::ranges::any_of(files_, [&](const auto& file) { return file.exist(key); });
  }
  void keys(std::vector<K>& found) const {
    for (const auto& file : files_) file.keys(found);
  }
  /// That of the first file.
  int getUserdata(std::string& text) const {
    return files_.empty() ? 1 : files_.front().getUserdata(text);
  }

 private:
  std::list<MapObjectDisk<K, V>> files_;
};

}  // namespace QDP
