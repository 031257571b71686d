#pragma once

#include <qdp_map_obj.h>

#include <list>
#include <unordered_map>

namespace QDP {

/// Keeps copies of its values, in the order in which their keys first came.
template <class K, class V>
class MapObjectMemory : public MapObject<K, V> {
 public:
  using value_type = std::pair<K, V>;
  using const_iterator = typename std::list<value_type>::const_iterator;

  MapObjectMemory() = default;
  MapObjectMemory(const MapObjectMemory& other) { *this = other; }
  MapObjectMemory& operator=(const MapObjectMemory& other) {
    if (this == &other) return *this;
    clear();
    for (const auto& [key, value] : other) (*this)[key] = value;
    userdata_ = other.userdata_;
    return *this;
  }

  int insert(const K& key, const V& value) override {
    (*this)[key] = value;
    return 0;
  }
  int get(const K& key, V& value) const override {
    if (!exist(key)) return 1;
    value = (*this)[key];
    return 0;
  }
  /// Adds a missing key.
  V& operator[](const K& key) {
    const auto [place, isNew] = places_.try_emplace(detail::bytesOf(key));
    if (isNew) place->second = entries_.emplace(entries_.end(), key, V());
    return place->second->second;
  }
  const V& operator[](const K& key) const {
    const auto place = places_.find(detail::bytesOf(key));
    if (place != places_.end()) return place->second->second;
    throw latjit::Error("a MapObjectMemory was asked for a key that it lacks; insert it first");
  }
  void erase(const K& key) {
    if (const auto place = places_.extract(detail::bytesOf(key))) entries_.erase(place.mapped());
  }
  void clear() {
    places_.clear();
    entries_.clear();
  }

  bool exist(const K& key) const override { return places_.contains(detail::bytesOf(key)); }
  unsigned size() const override { return entries_.size(); }
  void keys(std::vector<K>& found) const override {
    for (const value_type& entry : entries_) found.push_back(entry.first);
  }
  std::vector<K> keys() const {
    std::vector<K> found;
    keys(found);
    return found;
  }
  const_iterator begin() const { return entries_.begin(); }
  const_iterator end() const { return entries_.end(); }

  void flush() override {}
  int insertUserdata(const std::string& text) override {
    userdata_ = text;
    return 0;
  }
  int getUserdata(std::string& text) const override {
    text = userdata_;
    return 0;
  }

 private:
  std::list<value_type> entries_;
  std::unordered_map<std::string, typename std::list<value_type>::iterator> places_;
  std::string userdata_;
};

}  // namespace QDP
