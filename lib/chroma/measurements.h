// <InlineMeasurements>. To add a measurement, write its reader in the folder of its subject, and
// give it a line in the kinds.cpp there.
#pragma once

#include <latjit/io/xml_writer.h>

#include <functional>
#include <string>
#include <vector>

#include "job.h"
#include "named_objects.h"

namespace latjit::detail::chroma {

class Hdf5Results;

/// Computes, writes into the measurement's open group, and returns a few words for the terminal.
using Action = std::function<std::string(XmlWriter& xml)>;

/// Checks one <elem> of the list and declares the objects that it makes. Computes nothing.
using Reader = Action(const XmlElement& input, Job& job);

/// What a <Name> stands for.
struct Kind {
  std::string name;
  std::string group;  // of its output
  std::function<Reader> read;
  bool isUsers = false;
};

std::vector<Kind> distillationKinds();
std::vector<Kind> glueKinds();
std::vector<Kind> objectKinds();
std::vector<Kind> quarkKinds();

/// Throws if the name is taken.
void addKind(const Kind& kind);
std::vector<std::string_view> measurementNames();
bool isUsersMeasurement(std::string_view name);

struct Measurement {
  XmlElement input;
  std::string name;
  std::string group;    // of its output
  std::string xmlFile;  // where that goes instead of the main output, unless empty
  int frequency;
  Action action;
  MemoryUse memory;  // while it runs
};

/// Checks one <elem> of a list.
Measurement readMeasurement(const XmlElement& input, Job& job);

/// A list that has been read and checked, and can be run on one gauge field after another.
class InlineMeasurements {
 public:
  /// `chroma` measures the one update 0, so that <Frequency> means nothing there.
  enum class Updates { One, Many };

  /// Is given each measurement's name, and the work, which it must call. That returns a few words.
  using Watcher = std::function<void(const std::string&, const std::function<std::string()>&)>;

  /// `record` and `boundary` are those of `default_gauge_field`; the first may write something else
  /// at each update. `files` and `warnings` must outlive this. `repeats` are the same list with its
  /// sources at other places.
  InlineMeasurements(const XmlElement& list, const GaugeRecord& record, const PerDirection& extents,
                     JobFiles& files, Warnings& warnings, Updates updates,
                     const GaugeBoundary& boundary, const std::vector<XmlElement>& repeats = {});
  InlineMeasurements(const InlineMeasurements&) = delete;  // the actions refer to its parts

  const std::vector<Measurement>& all() const { return measurements_; }
  MemorySteps memoryUses() const;
  /// From now on `results` gets a copy of each measurement's output. It must outlive this.
  void copyTo(Hdf5Results& results) { copies_ = &results; }

  /// Adds an <elem> to the open group for each measurement whose <Frequency> divides `update`, with
  /// `u` as `default_gauge_field`. Then frees all objects. After an error `xml` has the finished
  /// ones, and the same open group. `known` spares measuring those of `u` again.
  void run(AnyGaugeField u, std::int64_t update, XmlWriter& xml, const Watcher& watcher = {},
           const std::optional<GaugeObservables>& known = {});

 private:
  std::string runOne(const Measurement& measurement, XmlWriter& xml);

  std::shared_ptr<GaugeObject> gauge_;
  NamedObjects objects_;
  Job job_;
  std::vector<Measurement> measurements_;
  Hdf5Results* copies_ = nullptr;
};

}  // namespace latjit::detail::chroma
