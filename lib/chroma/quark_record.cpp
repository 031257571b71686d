#include "quark_record.h"

#include "boundary_input.h"
#include "fermion_action.h"

namespace latjit::detail::chroma {
namespace {

std::string displacementTypeOf(const XmlElement& group) {
  const bool old = group.getOr("version", 2) == 1;
  if (old && group.getOr("disp_length", 0) != 0) return "SIMPLE_DISPLACEMENT";
  if (old && group.getOr<std::string>("SourceType", "") == "POINT_SOURCE") return "NONE";
  return group.has("Displacement") ? group.get<std::string>("Displacement/DisplacementType")
                                   : "NONE";
}

/// Also of actions that latjit cannot solve. Chroma lets a periodic group hold any <boundary>.
FermionBoundary readPhases(const XmlElement& action, const std::vector<XmlElement>& boundaries,
                           const GaugeGroup& colours) {
  for (const XmlElement& group : action.select(".//FermionBC[FermBC]")) {
    if (const auto withEnds = readQuarkEnds(group, colours)) return *withEnds;
  }
  FermionBoundary phases;
  const auto periodic =
      action.select(".//*[self::FermBC or self::Name][contains(., 'PERIODIC_FERM')]");
  if (!boundaries.empty() && periodic.empty())
    phases.factors = readFour(boundaries[0], -1, {1, 1, 1, 1});
  for (const XmlElement& twisted : action.select(".//*[contains(FermBC, 'TWISTED_FERMBC')]"))
    readTwists(twisted, phases);
  return phases;
}

PropagatorHeader readPropagatorHeader(const XmlElement& param, const GaugeGroup& colours) {
  const XmlElement action = param.child("FermionAction");
  const auto outerBoundary = param.optionalChild("boundary");
  const std::vector<XmlElement> boundaries = param.select("boundary | FermionAction//boundary");
  const std::string oldSpinType = param.getOr("nonRelProp", false) ? "UPPER" : "FULL";
  return {
      .action = action,
      .outerBoundary = outerBoundary,
      .inverter = param.child("InvertParam"),
      .spinType = param.getOr("quarkSpinType", oldSpinType),
      .obsvP = param.getOr("obsvP", false),
      .mass = readQuarkMass(action),
      .boundary = boundaries.empty() ? PerDirection{} : readFour(boundaries[0], -1, {1, 1, 1, 1}),
      .phases = readPhases(action, boundaries, colours)};
}

GaugeRecord readGaugeRecordIn(const XmlElement& record) {
  return [info = record.optionalChild("Config_info")](XmlWriter& xml) {
    if (info) xml.embedContents(*info);
  };
}

/// The record of an object that has passed so many of MAKE_SOURCE, PROPAGATOR and SINK_SMEAR.
QuarkRecord readForwardRecord(const XmlElement& group, int steps, const PerDirection& extents,
                              const GaugeGroup& colours) {
  QuarkRecord record{readGaugeRecordIn(group),
                     readSourceHeader(group.child("PropSource"), extents)};
  if (steps >= 2) record.propagator = readPropagatorHeader(group.child("ForwardProp"), colours);
  if (steps >= 3) record.sink = readSinkHeader(group.child("PropSink"));
  return record;
}

QuarkRecord readSequentialRecord(const XmlElement& root, const PerDirection& extents,
                                 const GaugeGroup& colours) {
  QuarkRecord::Sequential sequential{readSequentialHeader(root.child("SeqSource"), extents),
                                     readSinkHeader(root.child("SeqSourceSinkSmear")),
                                     {}};
  const XmlElement list = root.child("ForwardProps");
  for (const XmlElement& quark : list.elems()) {
    sequential.forward.push_back(readForwardRecord(quark, 3, extents, colours));
  }
  if (sequential.forward.empty()) list.fail("expected an <elem> for each quark, found none");
  QuarkRecord record{readGaugeRecordIn(root), sequential.forward[0].source, {}, {}, sequential};
  if (root.name() == "SequentialProp") {
    record.propagator = readPropagatorHeader(root.child("SeqProp"), colours);
  }
  return record;
}

}  // namespace

SiteType SourceHeader::fieldType() const {
  return staggered ? siteTypeOf<LatticeColorMatrix> : siteTypeOf<LatticePropagator>;
}

void SourceHeader::write(XmlWriter& xml, std::string_view name) const {
  xml.push(name);
  xml.write("version", 6);
  xml.embed(group);
  xml.write("j_decay", decayDirection);
  xml.write("t_source", statedTime);
  xml.pop();
}

void PropagatorHeader::write(XmlWriter& xml, std::string_view name) const {
  xml.push(name);
  xml.write("version", 9);
  xml.write("quarkSpinType", spinType);
  xml.write("obsvP", obsvP);
  xml.push("FermionAction");
  for (const XmlElement& child : action.children()) xml.embed(child);
  if (outerBoundary) xml.embed(*outerBoundary);
  xml.pop();
  xml.embed(inverter);
  xml.pop();
}

void SinkHeader::write(XmlWriter& xml, std::string_view name) const {
  xml.push(name);
  xml.write("version", 5);
  xml.embed(group);
  xml.write("j_decay", decayDirection);
  xml.pop();
}

void SequentialHeader::write(XmlWriter& xml, std::string_view name) const {
  xml.push(name);
  xml.write("version", 2);
  if (type.name() == "SeqSourceType") {
    xml.embed(group);
  } else {
    xml.push("SeqSource");
    xml.write("version", 1);
    xml.write("SeqSourceType", type.as<std::string>());
    xml.write("sink_mom", momentum);
    xml.write("t_sink", sinkTime);
    xml.write("j_decay", decayDirection);
    xml.pop();
  }
  xml.pop();
}

std::string_view QuarkRecord::root() const {
  if (sequential) return propagator ? "SequentialProp" : "SequentialSource";
  if (sink) return "SinkSmear";
  return propagator ? "Propagator" : "MakeSource";
}

std::string_view QuarkRecord::fileRoot() const {
  if (sink) return "sink_smear";
  if (propagator) return "propagator";
  return sequential ? "seqsource" : "make_source";
}

void QuarkRecord::write(XmlWriter& xml, std::string_view name) const {
  xml.push(name);
  xml.write("version", 1);
  if (sink) sink->write(xml, "PropSink");
  if (propagator) propagator->write(xml, sequential ? "SeqProp" : "ForwardProp");
  if (sequential) {
    sequential->sink.write(xml, "SeqSourceSinkSmear");
    sequential->header.write(xml, "SeqSource");
    xml.push("ForwardProps");
    for (const QuarkRecord& quark : sequential->forward) quark.write(xml, "elem");
    xml.pop();
  } else {
    source.write(xml, "PropSource");
  }
  writeConfigInfo(xml, gauge);
  xml.pop();
}

std::optional<QuarkRecord> readQuarkRecord(const XmlElement& root, const PerDirection& extents,
                                           const GaugeGroup& colours) {
  const std::string name = root.name();
  if (name == "MakeSource") return readForwardRecord(root, 1, extents, colours);
  if (name == "Propagator") return readForwardRecord(root, 2, extents, colours);
  if (name == "SinkSmear") return readForwardRecord(root, 3, extents, colours);
  if (name != "SequentialSource" && name != "SequentialProp") return {};
  return readSequentialRecord(root, extents, colours);
}

SourceHeader readSourceHeader(const XmlElement& param, const PerDirection& extents) {
  readVersion(param, 6, 6);
  const XmlElement group = param.child("Source");
  const auto type = group.get<std::string>("SourceType");
  const int decay = readDirection(group.child("j_decay"));
  SourceHeader header{group, type, displacementTypeOf(group), decay, 0, {}};
  const bool isPoint =
      type == "POINT_SOURCE" || type == "SHELL_SOURCE" || type == "MOMENTUM_VOLUME_SOURCE";
  if (isPoint || (group.has("t_srce") && !group.has("t_source"))) {
    const PerDirection last{extents[0] - 1, extents[1] - 1, extents[2] - 1, extents[3] - 1};
    header.site = readFour(group.child("t_srce"), 0, last);
    header.statedTime = header.time();
  } else {
    header.statedTime = group.get<int>("t_source");
    header.site[decay] = (header.statedTime % extents[decay] + extents[decay]) % extents[decay];
  }
  return header;
}

SinkHeader readSinkHeader(const XmlElement& param) {
  readVersion(param, 5, 5);
  const XmlElement group = param.child("Sink");
  return {.group = group,
          .type = group.get<std::string>("SinkType"),
          .displacement = displacementTypeOf(group),
          .decayDirection = readDirection(group.child("j_decay"))};
}

SequentialHeader readSequentialHeader(const XmlElement& param, const PerDirection& extents) {
  const bool old = readVersion(param, 1, 2) == 1;
  const XmlElement group = old ? param : param.child("SeqSource");
  const int decay = old ? Nd - 1 : readDirection(group.child("j_decay"));
  return {.group = group,
          .type = group.child(old ? "seq_src" : "SeqSourceType"),
          .decayDirection = decay,
          .sinkTime = group.child("t_sink").inRange(0, extents[decay] - 1),
          .momentum = group.child("sink_mom").list<int>(Nd - 1)};
}

void writeConfigInfo(XmlWriter& xml, const GaugeRecord& record) {
  xml.push("Config_info");
  record(xml);
  xml.pop();
}

}  // namespace latjit::detail::chroma
