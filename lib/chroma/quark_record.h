// The record that travels with a source or a propagator: the input of each step that made it, and
// the values that later steps take from that input. It is written and read as Chroma's files have
// it.
#pragma once

#include <latjit/dsl/any_field.h>
#include <latjit/fermion/boundary.h>
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "values.h"

namespace latjit::detail::chroma {

/// Writes the one element inside <Config_info>.
using GaugeRecord = std::function<void(XmlWriter&)>;

struct SourceHeader {
  XmlElement group;  // <Source>
  std::string type;
  std::string displacement;
  int decayDirection;
  int statedTime;          // off the lattice for noise on all slices
  PerDirection site;       // of a wall, 0 in space
  bool staggered = false;  // which a file says by its type, not in its record

  int time() const { return site[decayDirection]; }
  /// Of the source and of all that is made from it. Staggered ones are colour matrices.
  SiteType fieldType() const;
  void write(XmlWriter& xml, std::string_view name) const;
};

struct PropagatorHeader {
  XmlElement action;                        // <FermionAction>
  std::optional<XmlElement> outerBoundary;  // old versions keep <boundary> outside the action
  XmlElement inverter;                      // <InvertParam>
  std::string spinType;
  bool obsvP;
  double mass;
  PerDirection boundary;   // 0 if the input states none
  FermionBoundary phases;  // what the links were multiplied by

  void write(XmlWriter& xml, std::string_view name) const;
};

struct SinkHeader {
  XmlElement group;  // <Sink>
  std::string type;
  std::string displacement;
  int decayDirection;

  void write(XmlWriter& xml, std::string_view name) const;
};

struct SequentialHeader {
  XmlElement group;  // <SeqSource>, or in version 1 the group round it
  XmlElement type;
  int decayDirection;
  int sinkTime;
  std::vector<int> momentum;

  void write(XmlWriter& xml, std::string_view name) const;
};

struct QuarkRecord {
  /// What SEQSOURCE adds.
  struct Sequential {
    SequentialHeader header;
    SinkHeader sink;
    std::vector<QuarkRecord> forward;
  };

  GaugeRecord gauge;
  SourceHeader source;  // of a sequential object, that of its forward quarks
  std::optional<PropagatorHeader> propagator{};
  std::optional<SinkHeader> sink{};
  std::optional<Sequential> sequential{};

  /// MakeSource, Propagator, SinkSmear, SequentialSource or SequentialProp.
  std::string_view root() const;
  /// The root of a file's own XML, which holds an <id>: the output group of the last step.
  std::string_view fileRoot() const;
  /// A file's record is write(xml, root()).
  void write(XmlWriter& xml, std::string_view name) const;
};

/// From the root element of a file's record. Gives nothing if that is none of the five. The steps
/// that it names need not be ones that latjit can run.
std::optional<QuarkRecord> readQuarkRecord(const XmlElement& root, const PerDirection& extents,
                                           const GaugeGroup& colours);

/// Each takes the group that holds `version`, as a record or a measurement's <Param> has it.
SourceHeader readSourceHeader(const XmlElement& param, const PerDirection& extents);
SinkHeader readSinkHeader(const XmlElement& param);
SequentialHeader readSequentialHeader(const XmlElement& param, const PerDirection& extents);

void writeConfigInfo(XmlWriter& xml, const GaugeRecord& record);

}  // namespace latjit::detail::chroma
