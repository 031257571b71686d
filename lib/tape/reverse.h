// The reverse half of a tape. Adjoints stay formulas for as long as they can, so that all the
// contributions to a field are added in one statement.
#pragma once

#include "journal.h"

namespace latjit::detail::tape {

/// A formula over computed fields for each watched field, in their order.
Refs reverse(Journal& journal);

}  // namespace latjit::detail::tape
