// Between fields and host memory: single sites, and whole fields as plain arrays.
#pragma once

#include <latjit/dsl/field.h>

#include <span>

namespace latjit {

template <class T>
OScalar<T> peekSite(const OLattice<T>& field, const multi1d<int>& site) {
  OScalar<T> value;
  readSite(field.node(), site.toVector(), &value.elem());
  return value;
}

template <class T>
OScalar<T> peekSite(const Expr<T>& expression, const multi1d<int>& site) {
  return peekSite(OLattice<T>(expression), site);
}

template <class T>
OLattice<T>& pokeSite(OLattice<T>& field, const std::type_identity_t<OScalar<T>>& value,
                      const multi1d<int>& site) {
  writeSite(field.node(), site.toVector(), &value.elem());
  return field;
}

/// `words` is a contiguous array of float, double or int that holds the sites in rank order, x
/// fastest, each with its words in the order of `OScalar::words`. Numbers convert as in C++.
/// It holds the whole lattice, or only this rank's box.
template <class T, class Words>
void importField(OLattice<T>& field, const Words& words) {
  const std::span view(words);
  using W = typename decltype(view)::value_type;
  importSites(field.node(), view.data(), detail::kWordOf<W>, view.size());
}

/// The reverse, into an array of either size. Filling one of the whole lattice is collective.
template <class T, class Words>
void exportField(const OLattice<T>& field, Words&& words) {
  const std::span view(words);
  using W = typename decltype(view)::value_type;
  exportSites(field.node(), view.data(), detail::kWordOf<W>, view.size());
}

}  // namespace latjit
