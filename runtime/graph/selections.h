// Subsets as kernels see them: a range of memory where the layout allows, and else a mask.
#pragma once

#include <latjit/detail/graph.h>

#include "codegen/plan/program.h"

namespace latjit::detail {

/// All sites, or those of one parity.
Selection selectionOf(Parities parities);
Sites sitesOf(const Selection& selection, const Lattice& lattice);

/// The integer field that numbers the subsets of the selection's partition.
Ref coloursOf(const Selection& selection, const Geometry& geometry);

/// The expression that is true on the subset.
Ref guardOf(const Selection& selection, const Geometry& geometry);

}  // namespace latjit::detail
