// Groups that recur in Chroma's output.
#pragma once

#include <latjit/io/xml_writer.h>

#include "named_objects.h"

namespace latjit::detail::chroma {

/// <ProgramInfo>: the version, the date and the default geometry.
void writeProgramInfo(XmlWriter& xml);

/// <RNG>
void writeSeed(XmlWriter& xml, const Seed& seed);
/// The same for the generator's present state.
void writeRandomState(XmlWriter& xml);

/// <Output_version>
void writeOutputVersion(XmlWriter& xml, int version);

/// From <w_plaq> to <link>, in the open group.
void writePlaquettes(XmlWriter& xml, const GaugeObservables& observables);

/// <Observables>: the same, and the Polyakov loops.
void writeObservables(XmlWriter& xml, const GaugeObservables& observables,
                      std::string_view group = "Observables");

/// <Input> of a measurement whose <Param> is a header of the quark record.
template <class Header>
void writeInput(XmlWriter& xml, const Header& header, const XmlElement& namedObject) {
  xml.push("Input");
  header.write(xml, "Param");
  xml.embed(namedObject);
  xml.pop();
}

/// <group><name>, with the sum of |field|^2 on each slice along a direction.
void writeSliceNorms(XmlWriter& xml, std::string_view group, std::string_view name,
                     const AnyField& field, int direction);

/// <group>, with the record inside as a file has it.
void writeRecordIn(XmlWriter& xml, std::string_view group, const QuarkRecord& record);

/// <prefix_file_info> and <prefix_record_info>
void writeOriginAs(XmlWriter& xml, const std::string& prefix, const QuarkObject& quark);

/// <Source_file_info> and <Source_record_info> of a source; the same with Prop for a propagator.
void writeOrigin(XmlWriter& xml, const QuarkObject& quark);

/// <group><name>value</name></group>
template <class T>
void writeInGroup(XmlWriter& xml, std::string_view group, std::string_view name, const T& value) {
  xml.push(group);
  xml.write(name, value);
  xml.pop();
}

}  // namespace latjit::detail::chroma
