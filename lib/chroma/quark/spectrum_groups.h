// What the measurements of correlators share, in input and output.
#pragma once

#include <latjit/measure/hadrons.h>
#include <latjit/measure/momenta.h>

#include "measurements.h"

namespace latjit::detail::chroma {

using Quark = std::shared_ptr<const QuarkObject>;

/// Along the decay direction; 0 if the action states none.
int timeBoundary(const QuarkRecord& record);

/// `u` with the boundary condition of each quark.
LinksOfPair linksOfPair(const AnyGaugeField& u, const QuarkRecord& first,
                        const QuarkRecord& second);

/// Fails at `element` unless the sources share j_decay and their time, and if asked the quarks
/// their time boundary. Warns if the sources are on different sites, and if `second` is a
/// sequential propagator whose twisted mass has the sign of the first one's.
void checkPartners(const XmlElement& element, const QuarkObject& first, const QuarkObject& second,
                   bool sameBoundary, Warnings& warnings);

struct SinkPair {
  Quark first;
  Quark second;
};

/// <first_id> and <second_id>
SinkPair readSinkPair(const XmlElement& element, Job& job);

/// The members of a list, of which there must be some. `what` is in each.
std::vector<XmlElement> readSome(const XmlElement& list, std::string_view what, Warnings& warnings);

/// <mom2_max> and <avg_equiv_mom>
MomentumParams readMomenta(const XmlElement& param);

/// With phases and times that count from the quark's source.
MomentumProjector projectorFrom(const SourceHeader& source, MomentumParams params);

/// Reserves the memory of a projector and of so many propagators.
void reserveContractions(Job& job, const MomentumParams& params, int propagators);

/// From <ProgramInfo> to <Observables>. `input` writes what <Input> holds.
void writeOpening(XmlWriter& xml, const GaugeObject& gauge, int outputVersion,
                  const std::function<void()>& input);
/// The same for an <Input> that repeats <Param>, <NamedObject> and <xml_file>.
void writeOpening(XmlWriter& xml, const GaugeObject& gauge, int outputVersion,
                  const XmlElement& measurement);

/// <prefixXML> and <prefixRecordXML>, and as <prefixCheck> the quark's norm on each slice of t.
void writeCheckedQuark(XmlWriter& xml, const std::string& prefix, const QuarkObject& quark);

/// For a binary file. Throws if it does not fit.
std::complex<float> inSinglePrecision(std::complex<double> value);

/// From <Mass_1> to <SourceSinkType>. With `asList`, each pair has an <elem> in each group.
void writePairHeaders(XmlWriter& xml, const std::vector<SinkPair>& pairs, bool asList);

/// <group>, with an <elem> for each member: its number as <index>, then what `write` adds.
void writeNumbered(XmlWriter& xml, std::string_view group, std::string_view index,
                   std::size_t count, const std::function<void(std::size_t)>& write);

/// <momenta>, with each one's values as <name>.
void writeByMomentum(XmlWriter& xml, std::string_view name, const Correlator& correlator,
                     const MomentumProjector& projector);

}  // namespace latjit::detail::chroma
