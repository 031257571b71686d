// The lattice of an input, and how it is cut among ranks. With --check, one process may plan for
// any -geom: the default geometry is then one rank's box, and only Layout::lattSize has the whole.
#pragma once

#include <latjit/chroma/run.h>

#include <vector>

#include "job.h"

namespace latjit::detail::chroma {

/// Makes the default geometry, and returns the lattice's extents. Also checks the <Nc> beside it.
PerDirection createLattice(const XmlElement& nrow, const ChromaFiles& paths);

struct JobLattice {
  std::vector<int> extents;
  std::vector<int> grid;
  std::vector<int> box;  // of each rank
  bool planned;          // for ranks that do not exist
};

/// After `createLattice`.
JobLattice jobLattice();

}  // namespace latjit::detail::chroma
