#pragma once

#include <latjit/gauge_files/load.h>

namespace latjit::detail {

/// Measures the links that have been read, and throws unless they are sound.
void verifyLoadedLinks(AnyLoadedGaugeField& file);

}  // namespace latjit::detail
