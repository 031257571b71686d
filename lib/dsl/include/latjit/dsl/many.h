// Many fields with many: their inner products and linear combinations, on the whole lattice or on
// each slice of a direction by itself. The work is cut into tiles, so that each field is read few
// times and one kernel serves any number of fields.
#pragma once

#include <latjit/dsl/names.h>

#include <complex>
#include <vector>

namespace latjit {

/// Stands for a direction where the lattice is not cut into slices, and so counts as one.
inline constexpr int kWholeLattice = -1;

/// A complex matrix for each slice, on the host. Every rank has all of them.
struct SliceMatrices {
  SliceMatrices() = default;
  /// Of zeros.
  SliceMatrices(int sliceCount, int rowCount, int columnCount);

  std::complex<double>& operator()(int slice, int row, int column) {
    return entries[(static_cast<std::size_t>(slice) * rows + row) * columns + column];
  }
  const std::complex<double>& operator()(int slice, int row, int column) const {
    return entries[(static_cast<std::size_t>(slice) * rows + row) * columns + column];
  }

  int slices = 0;
  int rows = 0;
  int columns = 0;
  std::vector<std::complex<double>> entries;  // the column is fastest
};

int sliceCount(const Geometry& geometry, int direction);
/// The number of each site's slice.
Expr<Integer::Site> sliceNumber(const Geometry& geometry, int direction);

namespace detail {

SliceMatrices productsOfMany(const std::vector<Ref>& left, const std::vector<Ref>& right,
                             int direction, const Subset& sites);
std::vector<Ref> combineMany(const std::vector<Ref>& fields, const SliceMatrices& coefficients,
                             int direction);

template <class Field>
std::vector<Ref> nodesOf(const std::vector<Field>& fields) {
  std::vector<Ref> nodes;
  nodes.reserve(fields.size());
  for (const Field& field : fields) nodes.push_back(field.node());
  return nodes;
}

}  // namespace detail

/// Entry (t, i, j) is the inner product of left[i] and right[j] on slice t. If only the right
/// fields have spin, the product is over colour, and spin s of right[j] is column s right.size() +
/// j.
///
/// The bits are the same everywhere, as those of all sums. With more than two fields on both sides,
/// each site's term is first rounded to 2^-50 of the product of the two norms on the slice.
template <class L, class R>
SliceMatrices innerProducts(const std::vector<OLattice<L>>& left,
                            const std::vector<OLattice<R>>& right, int direction = kWholeLattice,
                            const Subset& sites = all) {
  constexpr detail::SiteType kLeft = detail::kSite<L>, kRight = detail::kSite<R>;
  static_assert(
      kLeft.complex && (kLeft == kRight || (kRight.spin.vector() && kLeft == kRight.withSpin({}))),
      "innerProducts needs complex fields of one type, or on the left that type without spin");
  return detail::productsOfMany(detail::nodesOf(left), detail::nodesOf(right), direction, sites);
}

/// On slice t, result j is the sum over i of fields[i] coefficients(t, i, j). If a field holds one
/// parity, so do the results.
template <class T>
std::vector<OLattice<T>> linearCombinations(const std::vector<OLattice<T>>& fields,
                                            const SliceMatrices& coefficients,
                                            int direction = kWholeLattice) {
  static_assert(detail::kSite<T>.complex, "linearCombinations needs complex fields");
  const auto nodes = detail::combineMany(detail::nodesOf(fields), coefficients, direction);
  return std::vector<OLattice<T>>(nodes.begin(), nodes.end());
}

}  // namespace latjit
