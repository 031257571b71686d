#include "measurements.h"

#include <latjit/ranks.h>

#include <algorithm>

namespace latjit::detail::chroma {
namespace {

std::vector<Kind>& kinds() {
  static std::vector<Kind> table = [] {
    std::vector<Kind> all;
    for (const auto& some : {glueKinds(), objectKinds(), quarkKinds()})
      all.insert(all.end(), some.begin(), some.end());
    std::ranges::sort(all, {}, &Kind::name);
    return all;
  }();
  return table;
}

Measurement readMeasurement(const XmlElement& input, Job& job) {
  const Kind kind = kinds()[input.child("Name").choiceIndex(measurementNames())];
  // Every frequency divides the number of the one update, 0.
  if (const auto frequency = input.optionalChild("Frequency")) frequency->positive<int>();

  const auto xmlFile = input.getOr<std::string>("xml_file", "");
  if (!xmlFile.empty()) {
    const XmlElement element = input.child("xml_file");
    const std::string role = "the xml_file of line " + std::to_string(element.line());
    blaming(element, [&] { job.files.addOutput(xmlFile, role); });
  }
  return {input, kind.name, kind.group, xmlFile, kind.read(input, job)};
}

}  // namespace

void addKind(const Kind& kind) {
  if (std::ranges::count(kinds(), kind.name, &Kind::name) != 0) {
    throw Error("there is already a measurement called \"" + kind.name + "\"; choose another name");
  }
  kinds().push_back(kind);
}

std::vector<std::string_view> measurementNames() {
  std::vector<std::string_view> names;
  for (const Kind& kind : kinds()) names.push_back(kind.name);
  return names;
}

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
      Ranks::onFirst([&] { own.save(xmlFile); });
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
