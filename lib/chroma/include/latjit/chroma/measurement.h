// Inline measurements of one's own. An input file is taken in two phases: each measurement's reader
// checks its <elem> and returns an action, and only when all have been read do the actions run. So
// a misspelt tag stops the job before its first solve.
#pragma once

#include <latjit/dsl.h>
#include <latjit/io/xml_element.h>
#include <latjit/io/xml_writer.h>

#include <functional>
#include <string>
#include <string_view>

namespace latjit {
namespace detail::chroma {
struct UserReading;
}

/// Gives a named object to the action. Throws if it is called while the input is still being read.
template <class T>
using ObjectGetter = std::function<T()>;
/// Fills a new named object. The action must call it.
template <class T>
using ObjectSetter = std::function<void(const T&)>;

/// What a reader sees. Each path leads from the <elem> to an element that holds an object's id.
class MeasurementInput {
 public:
  explicit MeasurementInput(detail::chroma::UserReading& reading) : reading_(reading) {}
  MeasurementInput(const MeasurementInput&) = delete;  // no action may keep it

  /// The measurement's <elem>.
  const XmlElement& xml() const;

  ObjectGetter<GaugeField> gauge(std::string_view path = "NamedObject/gauge_id") const;
  /// A source or a propagator, before or after SINK_SMEAR.
  ObjectGetter<LatticePropagator> propagator(std::string_view path) const;

  /// Objects for later measurements. Each takes the record of the existing one at `like`: a changed
  /// source is still a source from the same site.
  ObjectSetter<GaugeField> newGauge(std::string_view path,
                                    std::string_view like = "NamedObject/gauge_id") const;
  ObjectSetter<LatticePropagator> newPropagator(std::string_view path, std::string_view like) const;

 private:
  detail::chroma::UserReading& reading_;
};

/// Runs on every rank, and writes into the measurement's group of the output.
using MeasurementAction = std::function<void(XmlWriter& xml)>;
/// Runs before the lattice is made, so it computes nothing.
using MeasurementReader = std::function<MeasurementAction(const MeasurementInput& input)>;

/// Lets input files give `name` as a <Name>; the output's group has that name too. <Frequency> and
/// <xml_file> work as for any other. Throws if the name is taken, or cannot be that of a tag.
void registerMeasurement(const std::string& name, const MeasurementReader& reader);

}  // namespace latjit
