#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

Measurement readMeasurement(const XmlElement& input, Job& job) {
  struct Kind {
    const char* group;
    Reader* read;
  };
  const XmlElement name = input.child("Name");
  const Kind kind = name.choice<Kind>({
      {"ERASE_NAMED_OBJECT", {"erase_named_obj", readEraseObject}},
      {"HADRON_SPECTRUM", {"hadspec", readHadronSpectrum}},
      {"MAKE_SOURCE", {"make_source", readMakeSource}},
      {"PLAQUETTE", {"Plaquette", readPlaquette}},
      {"PROPAGATOR", {"propagator", readPropagator}},
      {"SINK_SMEAR", {"sink_smear", readSinkSmear}},
  });
  // Every frequency divides the number of the one update, 0.
  if (const auto frequency = input.optionalChild("Frequency")) frequency->positive<int>();

  const auto xmlFile = input.getOr<std::string>("xml_file", "");
  if (!xmlFile.empty()) {
    const XmlElement element = input.child("xml_file");
    const std::string role = "the xml_file of line " + std::to_string(element.line());
    blaming(element, [&] { job.files.addOutput(xmlFile, role); });
  }
  return {input, name.as<std::string>(), kind.group, xmlFile, kind.read(input, job)};
}

}  // namespace

std::string Measurement::run(XmlWriter& xml) const {
  const auto open = [&](XmlWriter& target) {
    target.push(group);
    target.write("update_no", 0);
  };
  return blaming(input, [&] {
    XmlWriter own;
    XmlWriter& target = xmlFile.empty() ? xml : own;
    open(target);
    std::string summary = action(target);
    target.pop();
    if (!xmlFile.empty()) {
      own.save(xmlFile);
      open(xml);
      xml.write("xml_file", xmlFile);
      xml.pop();
    }
    return summary;
  });
}

std::vector<Measurement> readMeasurements(const XmlElement& list, Job& job) {
  std::vector<Measurement> measurements;
  for (const XmlElement& input : listMembers(list, job.warnings)) {
    measurements.push_back(readMeasurement(input, job));
  }
  return measurements;
}

}  // namespace latjit::detail::chroma
