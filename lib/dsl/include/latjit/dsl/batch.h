// Several fields of one type that statements treat together, in one kernel, sharing the loads of
// their other operands. In `chi = u * psi` with two batches, member i of chi comes from member i of
// psi. A statement runs for the members that are active in all of its batches.
#pragma once

#include <latjit/dsl/field.h>

#include <memory>
#include <vector>

namespace latjit {

template <class Field>
class Batch : public detail::Assignable<Batch<Field>, typename Field::Site> {
  using T = typename Field::Site;

 public:
  /// `held` is as for a field.
  explicit Batch(int size, const Subset& held = Subset())
      : Batch(newBatch(detail::kSite<T>, size, held.selection())) {}
  /// A second name for an existing batch.
  explicit Batch(detail::Ref batch) : batch_(std::move(batch)) {
    const std::vector<detail::Ref>& members = membersOf(node());
    members_.reserve(members.size());
    for (const detail::Ref& member : members) members_.emplace_back(member);
  }
  Batch(const Batch& other) : Batch(copyField(other.node())) {}
  Batch(Batch&& other) noexcept : batch_(std::move(other.batch_)) {
    members_.reserve(other.members_.size());
    for (const Field& member : other.members_) members_.emplace_back(member.node());
  }

  Batch& operator=(const Batch& other) {
    if (this != &other) this->set(other);
    return *this;
  }
  template <detail::AssignableTo<T> X>
  Batch& operator=(const X& x) {
    this->set(x);
    return *this;
  }

  int size() const { return static_cast<int>(members_.size()); }
  /// A member is an ordinary field.
  Field& operator[](int i) { return member(i); }
  const Field& operator[](int i) const { return member(i); }
  OSubLattice<T> operator[](const Subset& subset) { return {node(), subset}; }

  /// As for a field, on every member.
  void storeAs(Codec codec) { setCodec(node(), codec); }

  /// In rising order; at first all.
  const std::vector<int>& active() const { return activeMembers(node()); }
  void setActive(std::vector<int> members) { setActiveMembers(node(), std::move(members)); }

  const detail::Ref& node() const { return batch_.get(); }
  void assignNode(const detail::Ref& value) { assign(node(), value, {}); }

 private:
  Field& member(int i) const {
    detail::checkIndex("batch member", i, size());
    const detail::Ref& present = membersOf(node())[i];
    if (members_[i].node().get() != present.get()) {  // a move has turned into a copy
      std::destroy_at(&members_[i]);
      std::construct_at(&members_[i], present);
    }
    return members_[i];
  }

  detail::FieldName batch_;
  mutable std::vector<Field> members_;
};

/// A host value that differs between the members of a batch: `x += perMember(alpha) * p`.
template <class T>
Expr<T> perMember(const multi1d<OScalar<T>>& values) {
  return Expr<T>(hostValues(detail::kSite<T>, values.slice(), values.size()));
}

}  // namespace latjit
