// How a program starts: <nrow>, <RNG>, and <Cfg>, where the first gauge field comes from.
#pragma once

#include <latjit/gauge_files/load.h>

#include <functional>
#include <string>

#include "job.h"
#include "quark_record.h"

namespace latjit::detail::chroma {

/// An <RNG>. With the <Generator> PHILOX its <Seed> is the key, and <Draws> have been made.
Seed readSeed(const XmlElement& rng);

struct Configuration {
  std::string name;  // the file, or the kind of generated field
  GaugeRecord record;
  std::function<AnyGaugeField()> make;  // on the default geometry
  GaugeBoundary boundary{};
};

/// The cfg_type that reads a format. SCIDAC reads every LIME file.
std::string_view cfgTypeOf(GaugeFormat format);

using GaugeLoader = std::function<AnyLoadedGaugeField(const GaugeHeader&)>;

/// Checks a file's header against cfg_type, the extents and the group. `loader` may replace
/// loadGaugeField.
Configuration readConfiguration(const XmlElement& cfg, const PerDirection& extents, JobFiles& files,
                                Warnings& warnings, const GaugeLoader& loader = {});

}  // namespace latjit::detail::chroma
