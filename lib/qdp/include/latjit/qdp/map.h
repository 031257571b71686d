// Shifts by any rule, across ranks too. A map is applied at once, through host memory, and returns
// a field: for neighbours `shift` is far quicker. Making and applying one are collective.
#pragma once

#include <latjit/qdp/arrays.h>
#include <latjit/qdp/names.h>

#include <memory>

namespace QDP {

/// For sign = +1, the site from which `site` reads; for -1, the inverse of that rule.
class MapFunc {
 public:
  virtual ~MapFunc() = default;
  virtual multi1d<int> operator()(const multi1d<int>& site, int sign) const = 0;
};

/// One such rule for each direction.
class ArrayMapFunc {
 public:
  virtual ~ArrayMapFunc() = default;
  virtual multi1d<int> operator()(const multi1d<int>& site, int sign, int direction) const = 0;
  virtual int numArray() const = 0;
};

class Map {
 public:
  Map() = default;
  explicit Map(const MapFunc& function) { make(function); }

  /// On the default geometry.
  void make(const MapFunc& function, int sign = FORWARD);

  /// The field whose value at x is e(function(x, sign)).
  template <latjit::LatticeValue X>
  OLattice<typename X::Site> operator()(const X& e) const {
    using Field = OLattice<typename X::Site>;
    return Field(apply(Field(e).node(), latjit::detail::typeOf<X>()));
  }

 private:
  struct Routes;
  latjit::detail::Ref apply(const latjit::detail::Ref& field, latjit::detail::SiteType type) const;

  std::shared_ptr<const Routes> routes_;
};

class BiDirectionalMap {
 public:
  BiDirectionalMap() = default;
  explicit BiDirectionalMap(const MapFunc& function) { make(function); }

  void make(const MapFunc& function);
  template <latjit::LatticeValue X>
  auto operator()(const X& e, int sign) const {
    return withSign(sign)(e);
  }

 private:
  const Map& withSign(int sign) const;

  Map forward_;
  Map backward_;
};

class ArrayMap {
 public:
  ArrayMap() = default;
  explicit ArrayMap(const ArrayMapFunc& function) { make(function); }

  void make(const ArrayMapFunc& function);
  template <latjit::LatticeValue X>
  auto operator()(const X& e, int direction) const {
    return maps_[direction](e);
  }

 private:
  multi1d<Map> maps_;
};

class ArrayBiDirectionalMap {
 public:
  ArrayBiDirectionalMap() = default;
  explicit ArrayBiDirectionalMap(const ArrayMapFunc& function) { make(function); }

  void make(const ArrayMapFunc& function);
  template <latjit::LatticeValue X>
  auto operator()(const X& e, int sign, int direction) const {
    return maps_[direction](e, sign);
  }

 private:
  multi1d<BiDirectionalMap> maps_;
};

}  // namespace QDP
