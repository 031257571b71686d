// The parts of <Source> and <Sink> groups that smear and displace quarks.
#pragma once

#include <latjit/measure/smearing.h>

#include "glue/link_smearing.h"
#include "job.h"
#include "quark_record.h"

namespace latjit::detail::chroma {

struct Shape {
  QuarkShape quark{};
  LinkSmearing links = [](const AnyGaugeField& u) {
    return u;
  };  // gives the links that `quark` uses
};

/// The length of a displacement or a derivative.
int readHops(const XmlElement& length);

/// Of a POINT_SOURCE, SHELL_SOURCE or RAND_ZN_WALL_SOURCE, for fields of this type.
Shape readSourceShape(const XmlElement& group, SiteType type, Job& job);

/// Of a source of MAKE_SOURCE_FERM, which is smeared and then displaced.
Shape readDilutedShape(const XmlElement& group, Job& job);

using SinkOperator = std::function<AnyField(const AnyField&)>;

/// The result takes the plain links, and smears them once for all uses of the operator.
std::function<SinkOperator(const AnyGaugeField&)> readSink(const SinkHeader& header, SiteType type,
                                                           Job& job);

}  // namespace latjit::detail::chroma
