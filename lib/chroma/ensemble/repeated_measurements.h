// --sources: which measurements run for each source, and which only once.
#pragma once

#include "measurements.h"

namespace latjit::detail::chroma {

/// All of `list`, and then from each of `repeats` those that depend on a source. An object that
/// they share is made once, and erased after the last.
std::vector<Measurement> readForEachSource(const XmlElement& list,
                                           const std::vector<XmlElement>& repeats, Job& job);

}  // namespace latjit::detail::chroma
