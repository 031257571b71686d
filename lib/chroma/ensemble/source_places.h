// --sources: where the sources go.
#pragma once

#include <cstdint>
#include <vector>

#include "values.h"

namespace latjit::detail::chroma {

inline constexpr int kMostSources = 1024;

/// Translations of everything in an input that has a place.
class SourcePlaces {
 public:
  /// They are evenly spaced in time, and each is as far as it can be from the earlier ones. Nothing
  /// moves along a direction that has ends. Throws unless the input's sources can move.
  SourcePlaces(const XmlElement& root, const PerDirection& extents, int count);

  int count() const { return static_cast<int>(offsets_.size()); }
  /// Moves an input's sources and sinks to place `source`. `seed` moves all places alike.
  void move(const XmlElement& root, int source, std::uint64_t seed) const;

 private:
  PerDirection extents_;
  PerDirection room_;  // the extents, or 1 where there are ends
  std::vector<PerDirection> offsets_;
};

}  // namespace latjit::detail::chroma
