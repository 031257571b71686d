// Numbers that stay on the device: tables that sites look up, and coefficients that come from sums
// without a wait for the host. Every rank has the whole of a table.
#pragma once

#include <latjit/detail/device_graph.h>
#include <latjit/dsl/names.h>
#include <latjit/dsl/reductions.h>

#include <limits>

namespace latjit {

/// The value in the word W: a double coefficient would promote single-precision fields.
template <class W, LatticeValue X>
auto inPrecision(const X& x) {
  using Result = detail::SiteOf<detail::typeOf<X>().withWord(detail::kWordOf<W>)>;
  return Expr<Result>(detail::nodeAs<Result>(x));
}

/// `Value` is a real, complex or integer host scalar. In a formula, a table stands for its only
/// entry, or for the entry of each batch member; it is read when the formula is assigned.
template <class Value>
class Table {
 public:
  using Site = typename Value::Site;
  static constexpr bool kOnLattice = true;
  static_assert(detail::kSite<Site>.scalar(), "a table holds scalars");

  /// Of zeros, for statements on the device of that geometry.
  explicit Table(int size = 1, const Geometry& geometry = defaultGeometry())
      : table_(newTable(detail::kSite<Site>, size, geometry.backend())) {}
  explicit Table(const multi1d<Value>& values, const Geometry& geometry = defaultGeometry())
      : table_(newTable(detail::kSite<Site>, values.size(), geometry.backend(), values.slice())) {}
  explicit Table(detail::Ref table) : table_(std::move(table)) {}
  Table(const Table& other)
      : table_(newTable(detail::kSite<Site>, other.size(), backendOfTable(other.table_))) {
    *this = other;
  }
  Table(Table&&) noexcept = default;

  Table& operator=(const Table& other) {
    if (this != &other) assignTable(table_, other.node());
    return *this;
  }
  /// Entry by entry, from host values and from tables of this size or of one entry.
  template <detail::AssignableTo<Site> X>
  Table& operator=(const X& x) {
    assignTable(table_, detail::nodeAs<Site>(x));
    return *this;
  }

  int size() const { return entriesOf(table_); }

  /// The entry that an integer, or an integer expression, names. Outside the table it is NaN, or 0
  /// for integers.
  template <Operand Index>
  Expr<Site> operator[](const Index& index) const {
    const auto entry = Expr<Integer::Site>(detail::nodeAs<Integer::Site>(index));
    const auto inside = entry >= 0 && entry < size();
    const Expr<Site> found(lookUp(table_, where(inside, entry, zero).node()));
    return where(inside, found,
                 Value(std::numeric_limits<detail::WordOf<detail::kSite<Site>.word>>::quiet_NaN()));
  }

  /// The same without the test, for an index that is inside the table at every site.
  Expr<Site> unchecked(const Expr<Integer::Site>& index) const {
    return Expr<Site>(lookUp(table_, index.node()));
  }

  /// Starts a copy of the entries to the host. Waiting for it does not wait for later statements.
  Pending<multi1d<Value>> read() const { return Pending<multi1d<Value>>(startReading(table_)); }

  detail::Ref node() const { return ownEntry(table_); }
  const detail::Ref& storage() const { return table_; }

 private:
  detail::Ref table_;
};

/// One number, or one for each member of a batch.
template <class Value>
using DeviceScalar = Table<Value>;

/// Sums whose results stay on the device. They have the same bits everywhere, as all sums do, but
/// the last may differ from that of a sum to the host.
namespace onDevice {

template <class X>
using TableOfSums = Table<OScalar<detail::SiteOf<detail::typeOf<X>().withWord(detail::Word::F64)>>>;

/// Of a scalar. A batched expression has one sum for each member, which is 0 unless it is active.
template <LatticeValue X>
TableOfSums<X> sum(const X& x, const Subset& sites = all) {
  return TableOfSums<X>(sumIntoTable(x.node(), {}, 0, sites.selection(), true));
}

template <LatticeValue X>
auto norm2(const X& x, const Subset& sites = all) {
  return onDevice::sum(localNorm2(x), sites);
}

template <Tensor A, Tensor B>
auto innerProduct(const A& a, const B& b, const Subset& sites = all) {
  return onDevice::sum(localInnerProduct(a, b), sites);
}

/// Adds each site's value to the entry that it names, and drops it if there is no such entry.
template <LatticeValue X>
TableOfSums<X> sumByEntry(const X& x, const Expr<Integer::Site>& entry, int entries,
                          const Subset& sites = all) {
  const auto place = where(entry >= 0 && entry < entries, entry, entries);
  return TableOfSums<X>(sumIntoTable(x.node(), place.node(), entries, sites.selection(), true));
}

}  // namespace onDevice

/// The number of each member in a batch of this size.
inline Expr<Integer::Site> memberNumber(int members) {
  return Expr<Integer::Site>(detail::memberNumbers(members));
}

}  // namespace latjit
