#include "quark_record.h"

namespace latjit::detail::chroma {
namespace {

void requireZeroLength(const XmlElement& length) {
  if (length.as<int>() != 0) {
    length.fail("displaced sources and sinks are not supported; the only choice is 0");
  }
}

}  // namespace

void SourceHeader::write(XmlWriter& xml, std::string_view name) const {
  xml.push(name);
  xml.write("version", 6);
  xml.embed(group);
  xml.write("j_decay", decayDirection);
  xml.write("t_source", time());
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

void QuarkRecord::write(XmlWriter& xml, std::string_view name) const {
  xml.push(name);
  xml.write("version", 1);
  if (sink) sink->write(xml, "PropSink");
  if (propagator) propagator->write(xml, "ForwardProp");
  source.write(xml, "PropSource");
  writeConfigInfo(xml, gauge);
  xml.pop();
}

void writeConfigInfo(XmlWriter& xml, const GaugeRecord& record) {
  xml.push("Config_info");
  record(xml);
  xml.pop();
}

std::string readDisplacement(const XmlElement& group) {
  if (const auto length = group.optionalChild("disp_length")) requireZeroLength(*length);
  const auto displacement = group.optionalChild("Displacement");
  if (!displacement) return "NONE";
  const XmlElement type = displacement->child("DisplacementType");
  if (type.choice<bool>({{"NONE", false}, {"SIMPLE_DISPLACEMENT", true}})) {
    requireZeroLength(displacement->child("disp_length"));
  }
  return type.as<std::string>();
}

}  // namespace latjit::detail::chroma
