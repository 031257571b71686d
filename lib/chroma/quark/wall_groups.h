// What PROPAGATOR and MRES write of domain-wall quarks.
#pragma once

#include <latjit/measure/domain_wall.h>

#include "quark_record.h"

namespace latjit::detail::chroma {

/// Memory for the solve of one column, for each site and layer.
inline constexpr std::int64_t kWallSolveBytes = 14 * sizeof(Fermion);

/// In the open group, with time counted from the source.
void writeWallCorrelators(XmlWriter& xml, const WallCorrelators& correlators,
                          const SourceHeader& source);

}  // namespace latjit::detail::chroma
