// Makes a user's reader into one like the built-in ones.
#include <fmt/format.h>
#include <latjit/chroma/measurement.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "measurements.h"
#include "named_objects.h"

namespace latjit {
namespace detail::chroma {

/// Shared by a user's measurement and the getters and setters that it holds.
struct UserState {
  void requireRunning(const XmlElement& id) const {
    if (running) return;
    id.fail(
        "this object was used while the input was being read; use it in the action that the "
        "reader returns");
  }

  bool running = false;
  std::set<std::string> made;      // the ids of its new objects
  std::set<std::string> unfilled;  // those that the present run has yet to set
};

struct UserReading {
  template <class Object, class Get>
  auto getter(const XmlElement& id, const std::shared_ptr<Object>& object, Get get) const {
    return [id, object, get, state = state] {
      state->requireRunning(id);
      if (state->unfilled.contains(readName(id))) id.fail("this object was read before it was set");
      return get(*object);
    };
  }

  template <class Object>
  auto setter(const XmlElement& id, const std::shared_ptr<Object>& object) const {
    state->made.insert(readName(id));
    return [id, object, state = state](const auto& field) {
      state->requireRunning(id);
      object->fill(field);
      state->unfilled.erase(readName(id));
    };
  }

  const XmlElement& input;
  NamedObjects& objects;
  std::shared_ptr<UserState> state = std::make_shared<UserState>();
};

namespace {

Action readUserMeasurement(const MeasurementReader& reader, const XmlElement& input, Job& job) {
  UserReading reading{input, job.objects};
  return [action = reader(MeasurementInput(reading)), state = reading.state](XmlWriter& xml) {
    state->running = true;
    state->unfilled = state->made;
    action(xml);
    if (state->unfilled.empty()) return "done";
    throw Error(fmt::format("the measurement did not set its new object \"{}\"; call its setter",
                            *state->unfilled.begin()));
  };
}

bool isTagName(const std::string& name) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '-'; };
  return std::isalpha(static_cast<unsigned char>(name[0])) && std::ranges::all_of(name, fits);
}

}  // namespace
}  // namespace detail::chroma

const XmlElement& MeasurementInput::xml() const { return reading_.input; }

ObjectGetter<GaugeField> MeasurementInput::gauge(std::string_view path) const {
  const XmlElement id = xml().child(path);
  return reading_.getter(id, reading_.objects.gauge(id),
                         [](const auto& gauge) { return GaugeField(gauge.links); });
}

ObjectGetter<LatticePropagator> MeasurementInput::propagator(std::string_view path) const {
  const XmlElement id = xml().child(path);
  return reading_.getter(id, reading_.objects.anyQuark(id),
                         [](const auto& quark) { return quark.dirac.value(); });
}

ObjectSetter<GaugeField> MeasurementInput::newGauge(std::string_view path,
                                                    std::string_view like) const {
  const XmlElement id = xml().child(path);
  const auto original = reading_.objects.gauge(xml().child(like));
  return reading_.setter(id, reading_.objects.declareGauge(id, original->record));
}

ObjectSetter<LatticePropagator> MeasurementInput::newPropagator(std::string_view path,
                                                                std::string_view like) const {
  const XmlElement id = xml().child(path);
  const auto original = reading_.objects.anyQuark(xml().child(like));
  return reading_.setter(id, reading_.objects.declare(id, original->record));
}

void registerMeasurement(const std::string& name, const MeasurementReader& reader) {
  using namespace detail::chroma;
  if (!isTagName(name)) {
    throw Error(
        fmt::format("a measurement cannot be called \"{}\": start with a letter, and go on with "
                    "letters, digits, _ and -",
                    name));
  }
  addKind({name, name, std::bind_front(readUserMeasurement, reader), true});
}

}  // namespace latjit
