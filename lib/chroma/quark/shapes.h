// The parts of <Source> and <Sink> groups that smear and displace quarks.
#pragma once

#include <latjit/measure/smearing.h>

#include "glue/link_smearing.h"
#include "job.h"
#include "quark_record.h"

namespace latjit::detail::chroma {

struct Shape {
  QuarkShape quark;
  LinkSmearing links;  // gives the links that `quark` uses
};

/// Of a POINT_SOURCE, SHELL_SOURCE or RAND_ZN_WALL_SOURCE.
Shape readSourceShape(const XmlElement& group, Job& job);

using SinkOperator = std::function<LatticePropagator(const LatticePropagator&)>;

/// The result takes the plain links, and smears them once for all uses of the operator.
std::function<SinkOperator(const GaugeField&)> readSink(const SinkHeader& header, Job& job);

}  // namespace latjit::detail::chroma
