#include "measurements.h"

#include <latjit/ranks.h>

#include <algorithm>
#include <utility>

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

Measurement readMeasurement(const XmlElement& input, Job& job,
                            InlineMeasurements::Updates updates) {
  const Kind kind = kinds()[input.child("Name").choiceIndex(measurementNames())];
  const int frequency = input.has("Frequency") ? input.child("Frequency").positive<int>() : 1;
  if (updates == InlineMeasurements::Updates::Many) job.objects.setFrequency(frequency);

  const auto xmlFile = input.getOr<std::string>("xml_file", "");
  if (!xmlFile.empty()) {
    const XmlElement element = input.child("xml_file");
    const std::string role = "the xml_file of line " + std::to_string(element.line());
    blaming(element, [&] { job.files.addOutput(xmlFile, role); });
  }
  const Action action = kind.read(input, job);
  return {
      input, kind.name, kind.group, xmlFile, frequency, action, job.objects.finishMeasurement()};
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

InlineMeasurements::InlineMeasurements(const XmlElement& list, const GaugeRecord& record,
                                       const PerDirection& extents, JobFiles& files,
                                       Warnings& warnings, Updates updates)
    : gauge_(std::make_shared<GaugeObject>(GaugeObject{record})),
      objects_(gauge_),
      job_{extents, objects_, files, warnings} {
  for (const XmlElement& input : listMembers(list, warnings)) {
    measurements_.push_back(readMeasurement(input, job_, updates));
  }
}

void InlineMeasurements::run(GaugeField u, std::int64_t update, XmlWriter& xml,
                             const Watcher& watcher) {
  const auto isDue = [&](const Measurement& one) { return update % one.frequency == 0; };
  if (std::ranges::none_of(measurements_, isDue)) return;
  job_.update = update;
  gauge_->fill(std::exchange(u, {}));  // so that erasing the object frees the memory
  for (const Measurement& measurement : measurements_) {
    if (!isDue(measurement)) continue;
    const auto work = [&] {
      return blaming(measurement.input, [&] { return runOne(measurement, xml); });
    };
    if (watcher) {
      watcher(measurement.name, work);
    } else {
      work();
    }
  }
  objects_.releaseAll();
}

std::string InlineMeasurements::runOne(const Measurement& measurement, XmlWriter& xml) const {
  const auto open = [&](XmlWriter& target) {
    target.push(measurement.group);
    target.write("update_no", job_.update);
  };
  const XmlWriter::Mark before = xml.mark();
  try {
    xml.push("elem");
    open(xml);
    std::string summary;
    if (measurement.xmlFile.empty()) {
      summary = measurement.action(xml);
    } else {
      XmlWriter own;
      open(own);
      summary = measurement.action(own);
      own.pop();
      Ranks::onFirst([&] { own.save(measurement.xmlFile); });
      xml.write("xml_file", measurement.xmlFile);
    }
    xml.pop();
    xml.pop();
    return summary;
  } catch (...) {
    xml.rewind(before);
    throw;
  }
}

}  // namespace latjit::detail::chroma
