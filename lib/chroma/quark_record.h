// The record that travels with a source or a propagator: the input of each step that made it, and
// the values that later steps take from that input.
#pragma once

#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "values.h"

namespace latjit::detail::chroma {

/// Writes the one element inside <Config_info>.
using GaugeRecord = std::function<void(XmlWriter&)>;

struct SourceHeader {
  XmlElement group;  // <Source>
  std::string type;
  std::string displacement;
  int decayDirection;
  PerDirection site;

  int time() const { return site[decayDirection]; }
  void write(XmlWriter& xml, std::string_view name) const;
};

struct PropagatorHeader {
  XmlElement action;                        // <FermionAction>
  std::optional<XmlElement> outerBoundary;  // old versions keep <boundary> outside the action
  XmlElement inverter;                      // <InvertParam>
  std::string spinType;
  bool obsvP;
  double mass;
  PerDirection boundary;  // 0 if the input states none

  void write(XmlWriter& xml, std::string_view name) const;
};

struct SinkHeader {
  XmlElement group;  // <Sink>
  std::string type;
  std::string displacement;
  int decayDirection;

  void write(XmlWriter& xml, std::string_view name) const;
};

struct QuarkRecord {
  GaugeRecord gauge;
  SourceHeader source;
  std::optional<PropagatorHeader> propagator{};
  std::optional<SinkHeader> sink{};

  void write(XmlWriter& xml, std::string_view name) const;
};

void writeConfigInfo(XmlWriter& xml, const GaugeRecord& record);

/// The DisplacementType of a source or sink. Refuses one that would move the quark; a LinkSmearing
/// beside it therefore has nothing to act on.
std::string readDisplacement(const XmlElement& group);

}  // namespace latjit::detail::chroma
