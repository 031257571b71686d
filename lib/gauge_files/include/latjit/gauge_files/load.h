// Gauge files as fields:
//
//   const GaugeField u = loadGaugeField("config.lime").links;
//
// The checksum is verified, and so are the plaquette and the link trace where the header states
// them. Links are as stored, not reunitarised. A fault in the file is an Error that names it.
#pragma once

#include <latjit/gauge/boundary.h>
#include <latjit/io/gauge_file.h>

#include <optional>
#include <string>

namespace latjit {

template <class Links>
struct LoadedLinks {
  GaugeHeader header;
  Links links;
  double plaquette = 0;                ///< Measured: the mean of Re tr U_P / N.
  double linkTrace = 0;                ///< Measured: the mean of Re tr U / N.
  std::optional<std::string> warning;  ///< For the user: the file has no checksum.
  GaugeBoundary boundary;              ///< Periodic or open. The two means above know of it.
};

using LoadedGaugeField = LoadedLinks<GaugeField>;
using AnyLoadedGaugeField = LoadedLinks<AnyGaugeField>;

/// Links do not know their boundary, so a caller must say that it will look at the file's.
enum class OpenFields : bool { Refused, Accepted };

GaugeBoundary boundaryOf(const GaugeHeader& header);

/// The file must have this group and the lattice of `geometry`; readGaugeHeader tells both in
/// advance.
AnyLoadedGaugeField loadGaugeField(const std::string& path, const GaugeGroup& group,
                                   const Geometry& geometry = defaultGeometry(),
                                   OpenFields openFields = OpenFields::Refused);
/// Of SU(3).
LoadedGaugeField loadGaugeField(const std::string& path,
                                const Geometry& geometry = defaultGeometry(),
                                OpenFields openFields = OpenFields::Refused);

}  // namespace latjit
