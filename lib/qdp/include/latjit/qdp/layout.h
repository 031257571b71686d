// The default geometry and its ranks, which QDP++ calls nodes. A rank numbers its sites from 0: the
// even ones first, each parity with x fastest.
#pragma once

#include <latjit/qdp/arrays.h>
#include <latjit/qdp/names.h>

namespace QDP::Layout {

using latjit::Layout::create, latjit::Layout::lattSize, latjit::Layout::setLattSize;

int vol();
LatticeInteger latticeCoordinate(int direction);

int numNodes();
int nodeNumber();
bool primaryNode();
/// Ranks along each direction, and this rank's place among them.
const multi1d<int>& logicalSize();
const multi1d<int>& nodeCoord();

const multi1d<int>& subgridLattSize();
int sitesOnNode();

/// The rank that holds a site, and the site's number there.
int nodeNumber(const multi1d<int>& site);
int linearSiteIndex(const multi1d<int>& site);
multi1d<int> siteCoords(int node, int index);

/// Files are never split over a grid of writers.
inline bool isIOGridDefined() { return false; }
inline int numIONodeGrid() { return 1; }

}  // namespace QDP::Layout
