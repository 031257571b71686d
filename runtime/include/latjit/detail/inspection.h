// Reading the run-time graph.
#pragma once

#include <latjit/detail/graph.h>

namespace latjit::detail {

Op opOf(const Ref& node) noexcept;
SiteType typeOfNode(const Ref& node) noexcept;
int immOf(const Ref& node) noexcept;
/// Null if it has fewer.
Ref operandOf(const Ref& node, int k) noexcept;
/// All the sites that a field or batch holds.
Selection heldSites(const Ref& field);
/// A field of zeros for `members` = 0, and otherwise a batch.
Ref newFields(SiteType type, int members, const Geometry& geometry, const Selection& held);

}  // namespace latjit::detail
