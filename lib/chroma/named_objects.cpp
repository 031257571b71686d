#include "named_objects.h"

#include <fmt/format.h>
#include <latjit/io/suggestion.h>
#include <latjit/measure/propagator.h>

#include <algorithm>

#include "boundary_input.h"

namespace latjit::detail::chroma {
namespace {

constexpr std::array<std::string_view, 5> kFieldDescriptions{
    "a gauge field", "a propagator without the record of its making", "a fermion field",
    "a colour matrix field", "a staggered propagator without the record of its making"};
constexpr std::array<std::string_view, 8> kQuarkDescriptions{
    "a source from MAKE_SOURCE",
    "a propagator from PROPAGATOR",
    "a propagator that has passed SINK_SMEAR",
    "a sequential source from SEQSOURCE",
    "a sequential propagator",
    "a source from MAKE_SOURCE_STAG",
    "a propagator from PROPAGATOR_STAG",
    "a propagator that has passed SINK_SMEAR_STAG"};

std::string_view describe(FieldKind kind) { return kFieldDescriptions[static_cast<int>(kind)]; }
std::string_view describe(ObjectKind kind) { return kQuarkDescriptions[static_cast<int>(kind)]; }

ObjectKind kindOf(const QuarkRecord& record) {
  if (record.source.staggered) {
    if (record.sink) return ObjectKind::StaggeredSinkPropagator;
    return record.propagator ? ObjectKind::StaggeredPropagator : ObjectKind::StaggeredSource;
  }
  if (record.sequential) {
    return record.propagator ? ObjectKind::SequentialPropagator : ObjectKind::SequentialSource;
  }
  if (record.sink) return ObjectKind::SinkPropagator;
  return record.propagator ? ObjectKind::Propagator : ObjectKind::Source;
}

}  // namespace

SiteType siteTypeOfKind(FieldKind kind) {
  constexpr std::array kTypes{siteTypeOf<LatticeColorMatrix>, siteTypeOf<LatticePropagator>,
                              siteTypeOf<LatticeFermion>, siteTypeOf<LatticeColorMatrix>,
                              siteTypeOf<LatticeStaggeredPropagator>};
  return kTypes[static_cast<int>(kind)];
}

std::int64_t bytesPerSite(FieldKind kind) {
  return kind == FieldKind::Gauge ? kGaugeBytes : siteTypeOfKind(kind).bytes();
}

void GaugeObject::fill(const AnyGaugeField& u) {
  links = u;
  observables = gaugeObservables(u, boundary);
}

void QuarkObject::fill(const AnyField& s) {
  field.emplace(s);
  if (s.type() == siteTypeOf<LatticePropagator>) dirac.emplace(field->as<LatticePropagator>());
  correlator = sliceNorms(s, record.source.decayDirection);
}

void QuarkObject::release() {
  dirac.reset();
  field.reset();
}

NamedObjects::NamedObjects(const std::shared_ptr<GaugeObject>& defaultGauge)
    : entries_{{"default_gauge_field",
                {describe(FieldKind::Gauge), defaultGauge,
                 [defaultGauge] { defaultGauge->release(); }, kGaugeBytes, 1}}} {}

std::shared_ptr<const GaugeObject> NamedObjects::gauge(const XmlElement& id) const {
  auto object = held<GaugeObject>(id, {describe(FieldKind::Gauge)});
  checkMeasurementSuits(id, object->boundary);
  return object;
}

std::shared_ptr<GaugeObject> NamedObjects::declareGauge(const XmlElement& id,
                                                        const GaugeRecord& record) {
  return hold(id, GaugeObject{record}, describe(FieldKind::Gauge), kGaugeBytes);
}

std::shared_ptr<const QuarkObject> NamedObjects::quark(const XmlElement& id,
                                                       ObjectKind kind) const {
  return held<QuarkObject>(id, {describe(kind)});
}

std::shared_ptr<const QuarkObject> NamedObjects::quark(const XmlElement& id,
                                                       const std::vector<ObjectKind>& kinds) const {
  Descriptions wanted;
  for (const ObjectKind kind : kinds) wanted.push_back(describe(kind));
  return held<QuarkObject>(id, wanted);
}

std::shared_ptr<const QuarkObject> NamedObjects::anyQuark(const XmlElement& id) const {
  using enum ObjectKind;
  return quark(id, {Source, Propagator, SinkPropagator, SequentialSource, SequentialPropagator});
}

std::shared_ptr<const QuarkObject> NamedObjects::anyStaggeredQuark(const XmlElement& id) const {
  using enum ObjectKind;
  return quark(id, {StaggeredSource, StaggeredPropagator, StaggeredSinkPropagator});
}

std::shared_ptr<QuarkObject> NamedObjects::declare(const XmlElement& id,
                                                   const QuarkRecord& record) {
  return hold(id, QuarkObject{readName(id), record}, describe(kindOf(record)),
              record.source.fieldType().bytes());
}

bool NamedObjects::holdsField(const XmlElement& id, FieldKind kind) const {
  return find(id, {}).description == describe(kind);
}

std::shared_ptr<const FieldObject> NamedObjects::field(const XmlElement& id, FieldKind kind) const {
  return held<FieldObject>(id, {describe(kind)});
}

std::shared_ptr<FieldObject> NamedObjects::declareField(const XmlElement& id, FieldKind kind,
                                                        const ObjectRecord& record) {
  return hold(id, FieldObject{record}, describe(kind), bytesPerSite(kind));
}

std::function<void()> NamedObjects::erase(const XmlElement& id) {
  find(id, {});
  erasedOnLine_[readName(id)] = id.line();
  return drop(readName(id));
}

std::function<void()> NamedObjects::drop(const std::string& id) {
  return entries_.extract(id).mapped().release;
}

void NamedObjects::releaseAll() const {
  for (const auto& [id, entry] : entries_) entry.release();
}

std::vector<std::string> NamedObjects::ids() const {
  std::vector<std::string> all;
  all.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) all.push_back(id);
  return all;
}

void NamedObjects::reserveWork(std::int64_t bytesPerSite) {
  reserved_.work = std::max(reserved_.work, bytesPerSite);
}

void NamedObjects::reserveShifts(std::int64_t bytesPerSite) {
  reserved_.face = std::max(reserved_.face, 2 * bytesPerSite);
}

void NamedObjects::reserveColumns(int columns, int vectors, std::int64_t vectorBytes) {
  reserved_.optional = vectorBytes * vectors * (columns - 1);
  reserveShifts(columns * vectorBytes / 2);  // a hop sends half spinors
}

MemoryUse NamedObjects::finishMeasurement() {
  MemoryUse use = std::exchange(reserved_, {});
  for (const auto& [id, entry] : entries_) use.objects += entry.bytesPerSite;
  return use;
}

void NamedObjects::add(const XmlElement& id, const Entry& entry) {
  const auto [known, isNew] = entries_.insert({readName(id), entry});
  if (isNew) return;
  id.fail(fmt::format(
      "expected a new id, found \"{}\", which is already {}; choose another, or free it with "
      "ERASE_NAMED_OBJECT",
      known->first, known->second.description));
}

const NamedObjects::Entry& NamedObjects::find(const XmlElement& id,
                                              const Descriptions& wanted) const {
  const auto fits = [&](const Entry& entry) {
    return wanted.empty() || std::ranges::count(wanted, entry.description) != 0;
  };
  const std::string name = readName(id);
  std::string fault = "no earlier measurement makes";
  if (const auto found = entries_.find(name); found != entries_.end()) {
    const Entry& entry = found->second;
    used_.insert(name);
    if (frequency_ % entry.frequency != 0) {
      id.fail(fmt::format(
          "\"{0}\" is made at every {1} updates, but wanted at every {2}; make this <Frequency> a "
          "multiple of {1}",
          name, entry.frequency, frequency_));
    }
    if (fits(entry)) return entry;
    fault = fmt::format("is {}", entry.description);
  } else if (erasedOnLine_.contains(name)) {
    fault = fmt::format("was erased on line {}", erasedOnLine_.at(name));
  }
  std::vector<std::string_view> choices;
  for (const auto& [other, entry] : entries_) {
    if (fits(entry)) choices.push_back(other);
  }
  id.fail(fmt::format("expected the id of {}, found \"{}\", which {}{}; {}{}",
                      wanted.empty() ? "an object" : fmt::to_string(fmt::join(wanted, " or ")),
                      name, fault, entries_.contains(name) ? "" : suggestion(name, choices),
                      choices.empty() ? "there is none at this point" : "the choices are ",
                      fmt::join(choices, ", ")));
}

}  // namespace latjit::detail::chroma
