// Lifts and folds between related geometries: the untyped side of <latjit/dsl/related.h>.
#pragma once

#include <latjit/detail/graph.h>

namespace latjit::detail {

/// That of a formula's fields, or else the default. Fields that had none get it.
Geometry geometryOfOperands(const Ref& formula);

/// The formula on that geometry, with each shift among layers along kLayerDirection.
Ref withLayerShifts(const Ref& formula, const Geometry& geometry);

/// These throw unless the geometries are related.
Ref lifted(const Ref& value, const Geometry& from, const Geometry& to);
Ref folded(const Ref& value, const Geometry& from, const Geometry& to, const Selection& sites);

}  // namespace latjit::detail
