#include "named_objects.h"

#include <fmt/format.h>
#include <latjit/measure/propagator.h>

namespace latjit::detail::chroma {
namespace {

std::string_view describe(std::optional<ObjectKind> kind) {
  constexpr std::array kDescriptions{"a gauge field", "a source from MAKE_SOURCE",
                                     "a propagator from PROPAGATOR",
                                     "a propagator that has passed SINK_SMEAR"};
  return kind ? kDescriptions[static_cast<int>(*kind)] : "an object";
}

ObjectKind kindOf(const QuarkRecord& record) {
  if (record.sink) return ObjectKind::SinkPropagator;
  return record.propagator ? ObjectKind::Propagator : ObjectKind::Source;
}

}  // namespace

void GaugeObject::fill(const GaugeField& u) {
  links = u;
  observables = gaugeObservables(u);
}

void QuarkObject::fill(const LatticePropagator& s) {
  field.emplace(s);
  correlator = sliceNorms(s, record.source.decayDirection);
}

NamedObjects::NamedObjects(const std::shared_ptr<GaugeObject>& defaultGauge)
    : entries_{{"default_gauge_field", {ObjectKind::Gauge, defaultGauge}}} {}

std::shared_ptr<const GaugeObject> NamedObjects::gauge(const XmlElement& id) const {
  return std::get<std::shared_ptr<GaugeObject>>(find(id, ObjectKind::Gauge).object);
}

std::shared_ptr<const QuarkObject> NamedObjects::quark(const XmlElement& id,
                                                       ObjectKind kind) const {
  return std::get<std::shared_ptr<QuarkObject>>(find(id, kind).object);
}

std::shared_ptr<QuarkObject> NamedObjects::declare(const XmlElement& id,
                                                   const QuarkRecord& record) {
  auto object = std::make_shared<QuarkObject>(QuarkObject{readName(id), record});
  add(id, {kindOf(record), object});
  return object;
}

std::shared_ptr<const QuarkObject> NamedObjects::anyQuark(const XmlElement& id) const {
  const ObjectKind kind = find(id, {}).kind;
  return quark(id, kind == ObjectKind::Gauge ? ObjectKind::Propagator : kind);
}

std::shared_ptr<GaugeObject> NamedObjects::declareGauge(const XmlElement& id,
                                                        const GaugeRecord& record) {
  auto object = std::make_shared<GaugeObject>(GaugeObject{record});
  add(id, {ObjectKind::Gauge, object});
  return object;
}

void NamedObjects::add(const XmlElement& id, const Entry& entry) {
  const auto [known, isNew] = entries_.insert({readName(id), entry});
  if (isNew) return;
  id.fail(fmt::format(
      "expected a new id, found \"{}\", which is already {}; choose another, or free it with "
      "ERASE_NAMED_OBJECT",
      known->first, describe(known->second.kind)));
}

std::function<void()> NamedObjects::erase(const XmlElement& id) {
  const auto object = find(id, {}).object;
  entries_.erase(readName(id));
  erasedOnLine_[readName(id)] = id.line();
  return [object] { std::visit([](const auto& held) { held->release(); }, object); };
}

const NamedObjects::Entry& NamedObjects::find(const XmlElement& id,
                                              std::optional<ObjectKind> kind) const {
  const auto fits = [&](const Entry& entry) { return !kind || entry.kind == *kind; };
  const std::string name = readName(id);
  std::string fault = "no earlier measurement makes";
  if (const auto found = entries_.find(name); found != entries_.end()) {
    if (fits(found->second)) return found->second;
    fault = fmt::format("is {}", describe(found->second.kind));
  } else if (erasedOnLine_.contains(name)) {
    fault = fmt::format("was erased on line {}", erasedOnLine_.at(name));
  }
  std::vector<std::string_view> choices;
  for (const auto& [other, entry] : entries_) {
    if (fits(entry)) choices.push_back(other);
  }
  id.fail(fmt::format("expected the id of {}, found \"{}\", which {}; {}{}", describe(kind), name,
                      fault, choices.empty() ? "there is none at this point" : "the choices are ",
                      fmt::join(choices, ", ")));
}

}  // namespace latjit::detail::chroma
