#include "measurements.h"

#include <fmt/format.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <utility>

#include "colours.h"
#include "ensemble/repeated_measurements.h"
#include "result_files.h"

namespace latjit::detail::chroma {
namespace {

std::vector<Kind>& kinds() {
  static std::vector<Kind> table = [] {
    std::vector<Kind> all;
    for (const auto& some : {distillationKinds(), glueKinds(), objectKinds(), quarkKinds()})
      all.insert(all.end(), some.begin(), some.end());
    std::ranges::sort(all, {}, &Kind::name);
    return all;
  }();
  return table;
}

}  // namespace

Measurement readMeasurement(const XmlElement& input, Job& job) {
  const Kind kind = kinds()[input.child("Name").choiceIndex(measurementNames())];
  checkColoursOfMeasurement(input.child("Name"));
  const int frequency = input.has("Frequency") ? input.child("Frequency").positive<int>() : 1;
  if (job.inChain) job.objects.setFrequency(frequency);

  const auto xmlFile = input.getOr<std::string>("xml_file", "");
  if (!xmlFile.empty()) job.readOutputName(input.child("xml_file"));
  const Action action = kind.read(input, job);
  return {
      input, kind.name, kind.group, xmlFile, frequency, action, job.objects.finishMeasurement()};
}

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

bool isUsersMeasurement(std::string_view name) {
  const auto kind = std::ranges::find(kinds(), name, &Kind::name);
  return kind != kinds().end() && kind->isUsers;
}

InlineMeasurements::InlineMeasurements(const XmlElement& list, const GaugeRecord& record,
                                       const PerDirection& extents, JobFiles& files,
                                       Warnings& warnings, Updates updates,
                                       const GaugeBoundary& boundary,
                                       const std::vector<XmlElement>& repeats)
    : gauge_(std::make_shared<GaugeObject>(GaugeObject{.record = record, .boundary = boundary})),
      objects_(gauge_),
      job_{extents, objects_, files, warnings, updates == Updates::Many} {
  if (!repeats.empty()) {
    measurements_ = readForEachSource(list, repeats, job_);
    return;
  }
  for (const XmlElement& input : listMembers(list, warnings)) {
    measurements_.push_back(readMeasurement(input, job_));
  }
}

MemorySteps InlineMeasurements::memoryUses() const {
  MemorySteps steps;
  for (const Measurement& one : measurements_)
    steps.emplace_back(fmt::format("line {:<6}{}", one.input.line(), one.name), one.memory);
  return steps;
}

void InlineMeasurements::run(AnyGaugeField u, std::int64_t update, XmlWriter& xml,
                             const Watcher& watcher, const std::optional<GaugeObservables>& known) {
  const auto isDue = [&](const Measurement& one) { return update % one.frequency == 0; };
  if (std::ranges::none_of(measurements_, isDue)) return;
  job_.update = update;
  gauge_->observables = known ? *known : gaugeObservables(u, gauge_->boundary);
  gauge_->links = std::exchange(u, {});  // so that erasing the object frees the memory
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

std::string InlineMeasurements::runOne(const Measurement& measurement, XmlWriter& xml) {
  const auto copy = [this, &measurement](const std::string& path, const auto& results) {
    if (copies_ == nullptr) return;
    copies_->add(job_.update, &measurement - measurements_.data() + 1, measurement.group + path,
                 results);
  };
  job_.keepArrays = [copy](const std::string& name, const auto& write) {
    copy('/' + name, [&] {
      XmlWriter numbers;
      numbers.push(name);
      write(numbers);
      numbers.pop();
      return numbers.newest();
    });
  };
  const auto open = [&](XmlWriter& target) {
    target.push(measurement.group);
    target.write("update_no", job_.update);
  };
  const XmlWriter::Mark before = xml.mark();
  try {
    xml.push("elem");
    XmlWriter own;
    XmlWriter& target = measurement.xmlFile.empty() ? xml : own;
    open(target);
    std::string summary = measurement.action(target);
    target.pop();
    copy("", [&] { return target.newest(); });
    if (!measurement.xmlFile.empty()) {
      const auto save = [&](const std::string& to) { Ranks::onFirst([&] { own.save(to); }); };
      const std::string path = job_.writeFile(measurement.xmlFile, save, sameResults);
      open(xml);
      xml.write("xml_file", path);
      xml.pop();
    }
    xml.pop();
    return summary;
  } catch (...) {
    xml.rewind(before);
    throw;
  }
}

}  // namespace latjit::detail::chroma
