// QDP++'s arrays beyond the language's multi1d and multi2d. Indices are checked, and `resize`
// discards the contents.
#pragma once

#include <latjit/dsl/array_algebra.h>

namespace QDP {

using latjit::concat, latjit::multi1d, latjit::multi2d;

namespace detail {

template <class T, int kRank>
class NestedArray;

template <class T, int kRank>
using NestedPart = std::conditional_t<kRank == 3, multi2d<T>, NestedArray<T, kRank - 1>>;

/// `a(i, j, k)` is `a[i][j][k]`, and `size1()` the last extent.
template <class T, int kRank>
class NestedArray : public latjit::detail::ArrayBlock<T, NestedPart<T, kRank>, kRank> {
 public:
  NestedArray() = default;
  template <class... Extent>
    requires(sizeof...(Extent) == kRank - 1)
  NestedArray(int first, Extent... rest) {
    this->resize(first, rest...);
  }

  /// Fills.
  template <class X>
    requires std::is_assignable_v<T&, const X&>
  NestedArray& operator=(const X& value) {
    this->fill(value);
    return *this;
  }

  // clang-format off
  int size3() const { return this->shape()[kRank - 3]; }
  int size4() const requires(kRank >= 4) { return this->shape()[kRank - 4]; }
  int size5() const requires(kRank >= 5) { return this->shape()[kRank - 5]; }
  // clang-format on
  int leftSize() const { return size3(); }
  int middleSize() const { return this->size2(); }
  int rightSize() const { return this->size1(); }
};

int volumeOfArray(const multi1d<int>& extents);
/// With the last index fastest.
int offsetInArray(const multi1d<int>& index, const multi1d<int>& extents);

}  // namespace detail

template <class T>
using multi3d = detail::NestedArray<T, 3>;
template <class T>
using multi4d = detail::NestedArray<T, 4>;
template <class T>
using multi5d = detail::NestedArray<T, 5>;

/// Of any rank, indexed by an array.
template <class T>
class multiNd {
 public:
  multiNd() = default;
  explicit multiNd(const multi1d<int>& extents) { resize(extents); }

  /// Fills.
  template <class X>
    requires std::is_assignable_v<T&, const X&>
  multiNd& operator=(const X& value) {
    for (T& member : members_) member = value;
    return *this;
  }

  void resize(const multi1d<int>& extents) {
    members_.resize(detail::volumeOfArray(extents));
    extents_ = extents;
  }

  const multi1d<int>& size() const { return extents_; }
  int size(int level) const { return extents_[level]; }
  int numElem() const { return members_.size(); }
  T& operator[](const multi1d<int>& index) { return getElem(offset(index)); }
  const T& operator[](const multi1d<int>& index) const { return getElem(offset(index)); }
  /// By place in memory, where the last index is fastest.
  T& getElem(int offset) { return members_[offset]; }
  const T& getElem(int offset) const { return members_[offset]; }

 private:
  int offset(const multi1d<int>& index) const { return detail::offsetInArray(index, extents_); }

  multi1d<int> extents_;
  multi1d<T> members_;
};

/// Counts from 1.
template <class T>
class Array1dO {
 public:
  Array1dO() = default;
  explicit Array1dO(int size) : members_(size) {}

  void resize(int size) { members_.resize(size); }
  int size() const { return members_.size(); }
  T& operator[](int i) { return members_[i - 1]; }
  const T& operator[](int i) const { return members_[i - 1]; }
  T& operator()(int i) { return members_[i - 1]; }
  const T& operator()(int i) const { return members_[i - 1]; }
  /// The same members, counted from 0.
  multi1d<T>& ref() { return members_; }
  const multi1d<T>& ref() const { return members_; }

 private:
  multi1d<T> members_;
};

/// A multi3d that counts from 1.
template <class T>
class Array3dO {
 public:
  Array3dO() = default;
  Array3dO(int first, int second, int third) { resize(first, second, third); }

  void resize(int first, int second, int third) { members_.resize(first, second, third); }
  int size1() const { return members_.size1(); }
  int size2() const { return members_.size2(); }
  int size3() const { return members_.size3(); }
  T& operator()(int i, int j, int k) { return members_(i - 1, j - 1, k - 1); }
  const T& operator()(int i, int j, int k) const { return members_(i - 1, j - 1, k - 1); }

 private:
  multi3d<T> members_;
};

}  // namespace QDP
