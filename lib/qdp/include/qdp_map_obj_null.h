#pragma once

#include <qdp_map_obj.h>

namespace QDP {

/// Takes values and keeps none.
template <class K, class V>
class MapObjectNull : public MapObject<K, V> {
 public:
  int insert(const K& /*key*/, const V& /*value*/) override { return 0; }
  int get(const K& /*key*/, V& /*value*/) const override {
    throw latjit::Error("a value was asked of a MapObjectNull, which keeps none; use another map");
  }
  bool exist(const K& /*key*/) const override { return false; }
  unsigned size() const override { return 0; }
  void keys(std::vector<K>& /*found*/) const override {}
  void flush() override {}
  int insertUserdata(const std::string& /*text*/) override { return 0; }
  int getUserdata(std::string& text) const override {
    text.clear();
    return 0;
  }
};

}  // namespace QDP
