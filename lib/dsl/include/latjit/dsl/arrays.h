// QDP++'s arrays. Indices are checked.
#pragma once

#include <latjit/dsl/operand.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace latjit {

template <class T>
class OLattice;
template <class T>
class multi1d;

namespace detail {

template <class T, class Part, int kRank>
class ArrayBlock;

inline constexpr int kMaxArraySize = 0x7fffffff;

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
  multi1d(multi1d&& other) noexcept {  // NOLINT(bugprone-exception-escape): for lack of memory
    if constexpr (std::is_move_constructible_v<T>) {
      if (other.borrowed_) fill(other.size_, other.movedMembers());
    }
    if (members_ == nullptr) swap(other);
  }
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
  // NOLINTNEXTLINE(*-noexcept-move-constructor,*-exception-escape): assigning fields may fail
  multi1d& operator=(multi1d&& other) noexcept(!detail::kHoldsFields<T>) {
    if constexpr (detail::kHoldsFields<T>) {
      if (size_ == other.size_ && detail::isReferredTo(*this)) return *this = other;
    }
    multi1d taken(std::move(other));
    if constexpr (std::is_move_constructible_v<T>) {
      if (borrowed_ && size_ == taken.size_) return rebuild(taken.movedMembers()), *this;
    }
    swap(taken);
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
    detail::checkIndex("array size", size, detail::kMaxArraySize);
    if (borrowed_ && size == size_) return rebuild([](int) { return T(); });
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
  template <class, class, int>
  friend class detail::ArrayBlock;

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

  template <class Make>
  void rebuild(Make make) noexcept {  // NOLINT(bugprone-exception-escape): for lack of memory
    for (int i = 0; i < size_; ++i) {
      members_[i].~T();
      new (members_ + i) T(make(i));
    }
  }

  auto movedMembers() {
    return [this](int i) -> T { return std::move(members_[i]); };
  }

  void borrow(T* first, const int* size) {
    members_ = first;
    size_ = *size;
    borrowed_ = true;
  }
  void copyInPlace(const multi1d& other) { *this = multi1d(other); }

  void clear() {
    if (borrowed_) return;
    for (T& member : *this) member.~T();
    ::operator delete(members_, std::align_val_t{alignof(T)});
  }

  void swap(multi1d& other) noexcept {
    std::swap(members_, other.members_);
    std::swap(size_, other.size_);
    std::swap(borrowed_, other.borrowed_);
  }

  int checked(int i) const {
    if (i < 0 || i >= size_) detail::checkIndex("array index", i, size_);
    return i;
  }

  T* members_ = nullptr;
  int size_ = 0;
  bool borrowed_ = false;  // it is a row of a larger array
};

namespace detail {

/// An array of arrays of one shape. Its members are one block with the last index fastest, since
/// programs give LAPACK the address of the first. A part that gets another shape leaves the block.
template <class T, class Part, int kRank>
class ArrayBlock {
 public:
  using Shape = std::array<int, kRank>;

  ArrayBlock() = default;
  ArrayBlock(const ArrayBlock& other) { copyInPlace(other); }
  // NOLINTNEXTLINE(bugprone-exception-escape): for lack of memory
  ArrayBlock(ArrayBlock&& other) noexcept {
    if (other.borrowed_) {
      blank(other.shape_).swap(*this);
      std::move(other.parts_.begin(), other.parts_.end(), parts_.begin());
    } else {
      swap(other);
    }
  }
  ~ArrayBlock() = default;

  /// Takes the other's shape.
  ArrayBlock& operator=(const ArrayBlock& other) {
    if (shape_ != other.shape_) {
      ArrayBlock(other).swap(*this);
    } else if (this != &other) {
      parts_ = other.parts_;
    }
    return *this;
  }
  // NOLINTNEXTLINE(*-noexcept-move-constructor,*-exception-escape): assigning fields may fail
  ArrayBlock& operator=(ArrayBlock&& other) noexcept(!kHoldsFields<T>) {
    if (shape_ == other.shape_ && (borrowed_ || kHoldsFields<T>)) {
      std::move(other.parts_.begin(), other.parts_.end(), parts_.begin());
    } else {
      ArrayBlock(std::move(other)).swap(*this);
    }
    return *this;
  }

  /// Its extents, the first index's first.
  const Shape& shape() const { return shape_; }
  int size1() const { return shape_[kRank - 1]; }
  int size2() const { return shape_[kRank - 2]; }

  /// Discards the contents.
  template <class... Extent>
    requires(sizeof...(Extent) == kRank - 1)
  void resize(int first, Extent... rest) {
    const Shape shape{first, static_cast<int>(rest)...};
    if (!borrowed_ || shape != shape_) return blank(shape).swap(*this);
    for (Part& part : parts_) part.resize(rest...);
  }

  Part& operator[](int i) { return parts_[i]; }
  const Part& operator[](int i) const { return parts_[i]; }
  template <class... Index>
  T& operator()(int first, Index... rest) {
    return parts_[first](rest...);
  }
  template <class... Index>
  const T& operator()(int first, Index... rest) const {
    return parts_[first](rest...);
  }

 protected:
  template <class X>
  void fill(const X& value) {
    for (Part& part : parts_) part = value;
  }

 private:
  template <class, class, int>
  friend class ArrayBlock;

  static ArrayBlock blank(const Shape& shape) {
    std::int64_t count = 1;
    for (const int extent : shape) {
      checkIndex("array size", extent, kMaxArraySize);
      count = std::min<std::int64_t>(count * extent, kMaxArraySize);
    }
    ArrayBlock block;
    block.members_.resize(static_cast<int>(count));
    block.borrow(block.members_.slice(), shape.data());
    block.borrowed_ = false;
    return block;
  }

  void borrow(T* first, const int* shape) {
    std::copy_n(shape, kRank, shape_.begin());
    std::size_t stride = 1;
    for (int level = 1; level < kRank; ++level) stride *= shape[level];
    parts_.resize(shape[0]);
    for (int i = 0; i < shape[0]; ++i) parts_[i].borrow(first + i * stride, shape + 1);
    borrowed_ = true;
  }

  /// Members are constructed, as in the copy of a multi1d.
  void copyInPlace(const ArrayBlock& other) {
    if (shape_ != other.shape_) blank(other.shape_).swap(*this);
    for (int i = 0; i < shape_[0]; ++i) parts_[i].copyInPlace(other.parts_[i]);
  }

  void swap(ArrayBlock& other) noexcept {
    members_.swap(other.members_);
    parts_.swap(other.parts_);
    std::swap(shape_, other.shape_);
    std::swap(borrowed_, other.borrowed_);
  }

  multi1d<T> members_;  // empty in a part
  multi1d<Part> parts_;
  Shape shape_{};
  bool borrowed_ = false;
};

}  // namespace detail

template <class T>
class multi2d : public detail::ArrayBlock<T, multi1d<T>, 2> {
 public:
  multi2d() = default;
  multi2d(int rows, int columns) { this->resize(rows, columns); }

  /// Fills.
  template <class X>
    requires std::is_assignable_v<T&, const X&>
  multi2d& operator=(const X& value) {
    this->fill(value);
    return *this;
  }

  int nrows() const { return this->size2(); }
  int ncols() const { return this->size1(); }
  const T* slice(int row) const { return (*this)[row].slice(); }
};

}  // namespace latjit
