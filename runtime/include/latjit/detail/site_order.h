// QDP++'s numbering of one rank's sites: the even ones first, each parity with x fastest. Parity is
// that of the coordinates in the whole lattice.
#pragma once

#include <latjit/geometry.h>

#include <vector>

namespace latjit::detail {

/// Its number on the rank that holds it.
int numberOfSite(const Geometry& geometry, const std::vector<int>& site);
std::vector<int> siteOfNumber(const Geometry& geometry, int rank, int number);

/// How many of this rank's sites are even.
int evenSites(const Geometry& geometry);

/// The number of each of this rank's sites, listed with x fastest.
std::vector<int> siteNumbers(const Geometry& geometry);

}  // namespace latjit::detail
