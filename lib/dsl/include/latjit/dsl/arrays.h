// QDP++'s arrays. Indices are checked.
#pragma once

#include <latjit/dsl/operand.h>

#include <initializer_list>
#include <utility>
#include <vector>

namespace latjit {

template <class T>
class OLattice;
template <class T>
class multi1d;

namespace detail {

template <class T>
inline constexpr bool kHoldsFields = false;
template <class T>
inline constexpr bool kHoldsFields<OLattice<T>> = true;
template <class T>
inline constexpr bool kHoldsFields<multi1d<T>> = kHoldsFields<T>;

/// Whether a formula, recording or tape knows the field, or one in the array.
template <class T>
bool isReferredTo(const OLattice<T>& field) {
  return hasOtherOwners(field.node());
}
template <class T>
bool isReferredTo(const multi1d<T>& array) {
  bool any = false;
  for (const T& member : array) any = any || isReferredTo(member);
  return any;
}

}  // namespace detail

template <class T>
class multi1d {
 public:
  multi1d() = default;
  explicit multi1d(int size) { resize(size); }
  multi1d(std::initializer_list<T> members) : multi1d(members.begin(), members.size()) {}
  multi1d(const std::vector<T>& members) : multi1d(members.begin(), members.size()) {}
  multi1d(const multi1d& other) : multi1d(other.begin(), other.size()) {}
  multi1d(multi1d&& other) noexcept { swap(other); }
  ~multi1d() { clear(); }

  /// Takes the other's size.
  multi1d& operator=(const multi1d& other) {
    if (size_ != other.size_) {
      multi1d(other).swap(*this);
    } else if (this != &other) {
      for (int i = 0; i < size_; ++i) members_[i] = other.members_[i];
    }
    return *this;
  }
  /// After `u = smear(u)`, whatever refers to the fields of u must read their new values.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): assigning fields may fail
  multi1d& operator=(multi1d&& other) noexcept(!detail::kHoldsFields<T>) {
    if constexpr (detail::kHoldsFields<T>) {
      if (size_ == other.size_ && detail::isReferredTo(*this)) return *this = other;
    }
    swap(other);
    return *this;
  }
  /// Fills.
  template <class X>
    requires(!std::is_convertible_v<const X&, multi1d> &&
             !std::is_convertible_v<const X&, const T*> && std::is_assignable_v<T&, const X&>)
  multi1d& operator=(const X& value) {
    for (T& member : *this) member = value;
    return *this;
  }
  /// Copies `size()` members.
  template <class Member>
    requires std::is_same_v<Member, T>
  multi1d& operator=(const Member* members) {
    for (T& member : *this) member = *members++;
    return *this;
  }

  /// Discards the contents.
  void resize(int size) {
    detail::checkIndex("array size", size, kMaxSize);
    multi1d fresh;
    fresh.fill(size, [](int) { return T(); });
    swap(fresh);
  }

  int size() const { return size_; }
  T& operator[](int i) { return members_[checked(i)]; }
  const T& operator[](int i) const { return members_[checked(i)]; }
  T& operator()(int i) { return (*this)[i]; }
  const T& operator()(int i) const { return (*this)[i]; }
  T* slice() { return members_; }
  const T* slice() const { return members_; }
  T* begin() { return members_; }
  T* end() { return members_ + size_; }
  const T* begin() const { return members_; }
  const T* end() const { return members_ + size_; }

  std::vector<T> toVector() const { return {begin(), end()}; }

 private:
  static constexpr int kMaxSize = 0x7fffffff;

  template <class Iterator>
  multi1d(Iterator first, std::size_t count) : multi1d() {
    fill(static_cast<int>(count), [&](int i) -> T { return first[i]; });
  }

  /// Members are constructed, not assigned, so that a copied field keeps its sites.
  template <class Make>
  void fill(int count, Make make) {
    members_ = static_cast<T*>(::operator new(sizeof(T) * count, std::align_val_t{alignof(T)}));
    for (; size_ < count; ++size_) new (members_ + size_) T(make(size_));
  }

  void clear() {
    for (T& member : *this) member.~T();
    ::operator delete(members_, std::align_val_t{alignof(T)});
  }

  void swap(multi1d& other) noexcept {
    std::swap(members_, other.members_);
    std::swap(size_, other.size_);
  }

  int checked(int i) const {
    if (i < 0 || i >= size_) detail::checkIndex("array index", i, size_);
    return i;
  }

  T* members_ = nullptr;
  int size_ = 0;
};

template <class T>
class multi2d {
 public:
  multi2d() = default;
  multi2d(int rows, int columns) { resize(rows, columns); }

  /// Fills.
  template <class X>
    requires std::is_assignable_v<T&, const X&>
  multi2d& operator=(const X& value) {
    for (multi1d<T>& row : rows_) row = value;
    return *this;
  }

  /// Discards the contents.
  void resize(int rows, int columns) {
    rows_.resize(rows);
    for (multi1d<T>& row : rows_) row.resize(columns);
    columns_ = columns;
  }

  int nrows() const { return rows_.size(); }
  int ncols() const { return columns_; }
  int size2() const { return nrows(); }
  int size1() const { return ncols(); }
  multi1d<T>& operator[](int row) { return rows_[row]; }
  const multi1d<T>& operator[](int row) const { return rows_[row]; }
  const T* slice(int row) const { return rows_[row].slice(); }
  T& operator()(int row, int column) { return rows_[row][column]; }
  const T& operator()(int row, int column) const { return rows_[row][column]; }

 private:
  multi1d<multi1d<T>> rows_;
  int columns_ = 0;
};

}  // namespace latjit
