// Lattice fields. They are values: a copy shares memory until one side is written. A new field is
// zero, and takes its geometry from the first statement that uses it.
#pragma once

#include <latjit/detail/field_name.h>
#include <latjit/dsl/functions.h>
#include <latjit/dsl/subset.h>

namespace latjit {
namespace detail {

/// The assignments of a field, a batch or a subset of either. `Self` has `assignNode`.
template <class Self, class T>
class Assignable {
 public:
  using Site = T;
  static constexpr bool kOnLattice = true;

  // clang-format off
  template <Operand X> Self& operator+=(const X& x) { return set(whole(self()) + x); }
  template <Operand X> Self& operator-=(const X& x) { return set(whole(self()) - x); }
  template <Operand X> Self& operator*=(const X& x) { return set(whole(self()) * x); }
  template <Operand X> Self& operator/=(const X& x) { return set(whole(self()) / x); }
  template <Operand X> Self& operator%=(const X& x) { return set(whole(self()) % x); }
  template <Operand X> Self& operator&=(const X& x) { return set(whole(self()) & x); }
  template <Operand X> Self& operator|=(const X& x) { return set(whole(self()) | x); }
  template <Operand X> Self& operator^=(const X& x) { return set(whole(self()) ^ x); }
  template <Operand X> Self& operator<<=(const X& x) { return set(whole(self()) << x); }
  template <Operand X> Self& operator>>=(const X& x) { return set(whole(self()) >> x); }
  // clang-format on

  /// For code that has a field only as its base.
  const T& elem(int site) const
    requires std::is_same_v<Self, OLattice<T>>
  {
    return static_cast<const Self&>(*this).elem(site);
  }

 protected:
  template <AssignableTo<T> X>
  Self& set(const X& x) {
    self().assignNode(nodeAs<T>(x));
    return self();
  }

 private:
  friend Self;
  Assignable() = default;

  Self& self() { return static_cast<Self&>(*this); }
};

}  // namespace detail

/// `field[subset]`: assigning to it leaves the other sites as they are.
template <class T>
class OSubLattice : public detail::Assignable<OSubLattice<T>, T> {
 public:
  OSubLattice(detail::Ref field, Subset subset)
      : field_(std::move(field)), subset_(std::move(subset)) {}
  OSubLattice(const OSubLattice&) = default;

  OSubLattice& operator=(const OSubLattice& other) {
    this->set(detail::whole(other));
    return *this;
  }
  template <detail::AssignableTo<T> X>
  OSubLattice& operator=(const X& x) {
    this->set(x);
    return *this;
  }

  const Subset& subset() const { return subset_; }
  const detail::Ref& field() const { return field_; }
  /// A formula has no subset, so `norm2(a[even] - b[even])` would sum over all sites.
  const detail::Ref& node() const {
    static_assert(sizeof(T) == 0,
                  "field[subset] cannot stand in a formula: write the field, and give the subset "
                  "to the assignment or reduction");
    return field_;
  }
  void assignNode(const detail::Ref& value) {
    assign(field_, converted(value, typeOfNode(field_)), subset_.selection());
  }

 private:
  detail::Ref field_;
  Subset subset_;
};

template <class T>
class OLattice : public detail::Assignable<OLattice<T>, T> {
 public:
  OLattice() : field_(newField(detail::kSite<T>)) {}
  /// With rb[0] or rb[1], a field of half the size that holds that parity only.
  explicit OLattice(const Subset& held) : field_(newField(detail::kSite<T>, held.selection())) {}
  explicit OLattice(const Geometry& geometry, const Subset& held = Subset())
      : field_(newField(detail::kSite<T>, geometry, held.selection())) {}
  /// A second name for an existing field.
  explicit OLattice(detail::Ref field) : field_(std::move(field)) {}

  OLattice(const OLattice& other) : field_(copyField(other.node())) {}
  /// Formulas and recordings follow a field that moves, as those in a growing vector do.
  OLattice(OLattice&& other) noexcept : field_(std::move(other.field_)) {}
  template <detail::AssignableTo<T> X>
  OLattice(const X& x) : OLattice() {
    this->set(x);
  }

  /// A field that holds one parity takes those sites of the right side.
  OLattice& operator=(const OLattice& other) {
    if (this != &other) assignField(node(), other.node());
    return *this;
  }
  template <detail::AssignableTo<T> X>
  OLattice& operator=(const X& x) {
    this->set(x);
    return *this;
  }

  /// From something that holds some of a field's sites.
  template <class X>
    requires requires(const X& part, OLattice& field) { part.assignTo(field); }
  OLattice& operator=(const X& part) {
    part.assignTo(*this);
    return *this;
  }

  OSubLattice<T> operator[](const Subset& subset) { return {node(), subset}; }

  /// One of this rank's sites, in a copy on the host: the even sites come first, each parity with x
  /// fastest. A reference stays true to the field for as long as that keeps its geometry.
  T& elem(int site) { return *static_cast<T*>(mirroredSite(node(), site, true)); }
  const T& elem(int site) const { return *static_cast<T*>(mirroredSite(node(), site, false)); }
  T* getF() { return &elem(0); }
  const T* getF() const { return &elem(0); }

  /// A field that has not been used yet takes the default geometry here.
  Geometry geometry() const { return geometryOf(node()); }

  /// From now on the field is stored in this way; its values are converted. A copy made by
  /// construction has the same codec, whereas assignment keeps the target's. Values that the
  /// packing cannot hold are refused; only a copy takes them, and becomes plain.
  void storeAs(Codec codec) { setCodec(node(), codec); }
  Codec codec() const { return codecOf(node()); }

  // NOLINTNEXTLINE(performance-noexcept-swap): it may first run the statements that wait
  friend void swap(OLattice& a, OLattice& b) { swapFields(a.node(), b.node()); }

  const detail::Ref& node() const { return field_.get(); }
  void assignNode(const detail::Ref& value) { assign(node(), value, {}); }

 private:
  detail::FieldName field_;
};

}  // namespace latjit
