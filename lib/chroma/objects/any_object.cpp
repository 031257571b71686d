#include "any_object.h"

#include "colours.h"

namespace latjit::detail::chroma {
namespace {

/// By FieldKind, and then the other names.
constexpr std::pair<std::string_view, FieldKind> kObjectTypes[] = {
    {"Multi1dLatticeColorMatrix", FieldKind::Gauge},
    {"LatticePropagator", FieldKind::Propagator},
    {"LatticeFermion", FieldKind::Fermion},
    {"LatticeColorMatrix", FieldKind::ColourMatrix},
    {"LatticeStaggeredPropagator", FieldKind::Staggered},
    {"LatticeDiracPropagator", FieldKind::Propagator},
    {"LatticeDiracFermion", FieldKind::Fermion},
};

}  // namespace

ObjectType readObjectType(const XmlElement& element) {
  std::vector<std::string> names;
  for (const auto& [name, kind] : kObjectTypes) {
    for (const char* suffix : {"", "F", "D"}) names.push_back(std::string(name) + suffix);
  }
  const std::size_t index = element.choiceIndex({names.begin(), names.end()});
  return {kObjectTypes[index / 3].second, names[index].ends_with('F') ? 32 : 64};
}

std::string_view typeName(FieldKind kind) { return kObjectTypes[static_cast<int>(kind)].first; }

ExistingObject findObject(Job& job, const XmlElement& id, FieldKind kind) {
  if (kind == FieldKind::Gauge) {
    const auto gauge = job.objects.gauge(id);
    return {{gauge->record, {}, gauge->boundary},
            [gauge] { return ObjectField(gauge->links.begin(), gauge->links.end()); }};
  }
  const bool staggered = kind == FieldKind::Staggered;
  if ((staggered || kind == FieldKind::Propagator) && !job.objects.holdsField(id, kind)) {
    const auto quark = staggered ? job.objects.anyStaggeredQuark(id) : job.objects.anyQuark(id);
    return {ObjectRecord::of(quark->record),
            [quark, type = groupOf(id).fundamental(siteTypeOfKind(kind))] {
              AnyField stored(type, quark->field.value().geometry());
              stored = *quark->field;
              return ObjectField{stored};
            }};
  }
  const auto object = job.objects.field(id, kind);
  return {{object->record.write}, [object] { return ObjectField{object->field.value()}; }};
}

std::function<void(const ObjectField&)> declareObject(Job& job, const XmlElement& id,
                                                      FieldKind kind, const ObjectRecord& record) {
  if (kind == FieldKind::Gauge) {
    const auto gauge = job.objects.declareGauge(id, record.write);
    gauge->boundary = record.boundary;
    return [gauge](const ObjectField& fields) { gauge->fill(AnyGaugeField(fields)); };
  }
  if (record.quark) {
    const auto quark = job.objects.declare(id, *record.quark);
    return [quark](const ObjectField& fields) {
      quark->fill(quark->record.source.staggered ? AnyField(peekSpin(fields[0], 0, 0)) : fields[0]);
    };
  }
  const auto object = job.objects.declareField(id, kind, record);
  return [object](const ObjectField& fields) { object->field.emplace(fields[0]); };
}

}  // namespace latjit::detail::chroma
