// Links whose number of colours is known only at run time. The library is compiled once, for these.
// Typed links convert to and from them as they are copied: the memory is shared until it is
// written.
#pragma once

#include <latjit/gauge/group.h>

#include <vector>

namespace latjit {

/// `GaugeField` is GaugeFieldN<3>.
template <int N>
using GaugeFieldN = multi1d<LatticeColorMatrixN<N>>;

/// The links U_mu(x) by direction, or their momenta. It is a value, like a `GaugeField`.
class AnyGaugeField {
 public:
  AnyGaugeField() = default;
  /// Of zeros.
  AnyGaugeField(const GaugeGroup& group, int directions, const Geometry& geometry);
  /// Throws unless they are all colour matrices of one group.
  explicit AnyGaugeField(std::vector<AnyField> links);
  template <int N>
  AnyGaugeField(const GaugeFieldN<N>& u) : links_(u.begin(), u.end()) {}
  AnyGaugeField(const AnyGaugeField&) = default;
  AnyGaugeField(AnyGaugeField&&) noexcept = default;

  /// Whatever refers to these links reads the new values, unless the size or the group changes.
  AnyGaugeField& operator=(AnyGaugeField other);

  /// Second names for the links of `u`: what changes one changes the other.
  template <int N>
  static AnyGaugeField namesOf(const GaugeFieldN<N>& u) {
    AnyGaugeField names;
    for (const LatticeColorMatrixN<N>& link : u) names.links_.emplace_back(link.node());
    return names;
  }

  /// Throws unless there are N colours.
  template <int N>
  operator GaugeFieldN<N>() const {
    requireColours(N);
    std::vector<LatticeColorMatrixN<N>> names;
    names.reserve(links_.size());
    for (const AnyField& link : links_) names.emplace_back(link.node());
    return names;
  }

  /// Throws if there are no links.
  GaugeGroup group() const;
  /// With the same group, directions and geometry.
  AnyGaugeField zeros() const;

  int size() const { return static_cast<int>(links_.size()); }
  AnyField& operator[](int mu) { return links_[checked(mu)]; }
  const AnyField& operator[](int mu) const { return links_[checked(mu)]; }
  auto begin() { return links_.begin(); }
  auto end() { return links_.end(); }
  auto begin() const { return links_.begin(); }
  auto end() const { return links_.end(); }

 private:
  int checked(int mu) const;
  void requireColours(int colours) const;

  std::vector<AnyField> links_;
};

/// The geometry of the links. Throws unless they are the four of a four-dimensional lattice.
Geometry geometryOf(const AnyGaugeField& u);

}  // namespace latjit
