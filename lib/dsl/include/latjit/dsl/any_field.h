// Fields whose type is known only at run time. They stand in the same formulas as typed ones, so
// code that serves every type of field is written, and compiled, once.
#pragma once

#include <latjit/dsl/field.h>

#include <string>

namespace latjit {

using detail::SiteType;

template <class Field>
inline constexpr SiteType siteTypeOf = detail::typeOf<Field>();

/// Such as "LatticeFermionF".
std::string nameOf(SiteType type);

/// One field, or a batch of them. Like any field it is a value, and keeps its type.
class AnyField : public detail::Assignable<AnyField, AnySite> {
 public:
  /// Of zeros. `held` is all sites or one parity.
  AnyField(SiteType type, const Geometry& geometry, const Subset& held = Subset())
      : AnyField(0, type, geometry, held) {}
  /// A batch of zeros; with no members, one field.
  AnyField(int members, SiteType type, const Geometry& geometry, const Subset& held = Subset())
      : field_(newFields(type, members, geometry, held.selection())) {}
  /// A second name for an existing field or batch, as in `AnyField(psi.node())`.
  explicit AnyField(detail::Ref field) : field_(std::move(field)) {}
  AnyField(const AnyField& other) : field_(copyField(other.node())) {}
  AnyField(AnyField&&) noexcept = default;
  template <class T>
  AnyField(const OLattice<T>& other) : field_(copyField(other.node())) {}
  /// One field, of the formula's type.
  template <class T>
  AnyField(const Expr<T>& x) : field_(newField(typeOfNode(x.node()))) {
    set(x);
  }

  AnyField& operator=(const AnyField& other);
  template <detail::AssignableTo<AnySite> X>
  AnyField& operator=(const X& x) {
    set(x);
    return *this;
  }
  OSubLattice<AnySite> operator[](const Subset& subset) { return {node(), subset}; }

  SiteType type() const { return typeOfNode(node()); }
  Geometry geometry() const { return geometryOf(node()); }
  void storeAs(Codec codec) { setCodec(node(), codec); }
  Codec codec() const { return codecOf(node()); }

  /// Those of a batch, or 0.
  int members() const { return isBatch(node()) ? static_cast<int>(membersOf(node()).size()) : 0; }
  /// A second name for a member.
  AnyField operator[](int member) const;
  const std::vector<int>& active() const;
  void setActive(std::vector<int> members);

  /// A second name with a type, which must be this field's.
  template <class Field>
  Field as() const {
    return Field(
        nodeOfType(siteTypeOf<Field>, !std::is_same_v<Field, OLattice<typename Field::Site>>));
  }

  const detail::Ref& node() const { return field_.get(); }
  void assignNode(const detail::Ref& value) { assign(node(), converted(value, type()), {}); }

 private:
  const detail::Ref& nodeOfType(SiteType wanted, bool batch) const;
  const detail::Ref& batch() const { return nodeOfType(type(), true); }

  detail::FieldName field_;
};

/// The formula in the precision of another type: a double factor would promote a single field.
inline AnyExpr inPrecisionOf(SiteType model, const AnyExpr& x) {
  return AnyExpr(converted(x.node(), typeOfNode(x.node()).withWord(model.word)));
}

void gaussian(AnyField& field, const Subset& sites = all);

}  // namespace latjit
