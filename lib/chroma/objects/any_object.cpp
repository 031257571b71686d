#include "any_object.h"

namespace latjit::detail::chroma {
namespace {

struct BarePropagatorObject : FieldObject<LatticePropagator> {
  static constexpr const char* kDescription = "a propagator without the record of its making";
};

struct TypeEntry {
  std::string_view name;
  FieldKind kind;
  std::int64_t bytes;
};

/// By FieldKind, and then the other names.
constexpr TypeEntry kObjectTypes[] = {
    {"Multi1dLatticeColorMatrix", FieldKind::Gauge, kGaugeBytes},
    {"LatticePropagator", FieldKind::Propagator, kPropagatorBytes},
    {"LatticeFermion", FieldKind::Fermion, sizeof(Fermion)},
    {"LatticeColorMatrix", FieldKind::ColourMatrix, kColourMatrixBytes},
    {"LatticeStaggeredPropagator", FieldKind::Staggered, sizeof(StaggeredPropagator)},
    {"LatticeDiracPropagator", FieldKind::Propagator, kPropagatorBytes},
    {"LatticeDiracFermion", FieldKind::Fermion, sizeof(Fermion)},
};

/// Calls `use` with an empty object that can hold a field of the kind, which is not a gauge field.
template <class Use>
auto withFieldObject(FieldKind kind, const Use& use) {
  switch (kind) {
    case FieldKind::Propagator: return use(BarePropagatorObject());
    case FieldKind::Fermion: return use(FermionObject());
    case FieldKind::ColourMatrix: return use(ColourMatrixObject());
    default: return use(StaggeredObject());
  }
}

template <class Field>
ObjectField asAny(const Field& field) {
  return ObjectField(std::in_place_type<Field>, field);
}

template <class Object>
using FieldIn = typename decltype(Object::field)::value_type;

}  // namespace

ObjectType readObjectType(const XmlElement& element) {
  std::vector<std::string> names;
  for (const TypeEntry& entry : kObjectTypes) {
    for (const char* suffix : {"", "F", "D"}) names.push_back(std::string(entry.name) + suffix);
  }
  const std::size_t index = element.choiceIndex({names.begin(), names.end()});
  return {kObjectTypes[index / 3].kind, names[index].ends_with('F') ? 32 : 64};
}

std::string_view typeName(FieldKind kind) { return kObjectTypes[static_cast<int>(kind)].name; }

std::int64_t bytesPerSite(FieldKind kind) { return kObjectTypes[static_cast<int>(kind)].bytes; }

ObjectField zeroField(FieldKind kind) {
  if (kind == FieldKind::Gauge) return asAny(GaugeField(Nd));
  return withFieldObject(kind,
                         []<class Object>(const Object&) { return asAny(FieldIn<Object>()); });
}

ExistingObject findObject(Job& job, const XmlElement& id, FieldKind kind) {
  if (kind == FieldKind::Gauge) {
    const auto gauge = job.objects.gauge(id);
    return {{gauge->record}, [gauge] { return asAny(gauge->links); }};
  }
  if (kind == FieldKind::Propagator && !job.objects.holds(id, BarePropagatorObject::kDescription)) {
    const auto quark = job.objects.anyQuark(id);
    const auto write = [quark](XmlWriter& xml) { quark->record.write(xml, quark->record.root()); };
    return {{write, quark->record}, [quark] { return asAny(quark->field.value()); }};
  }
  return withFieldObject(kind, [&]<class Object>(const Object&) -> ExistingObject {
    const auto object = job.objects.get<Object>(id);
    return {{object->record}, [object] { return asAny(object->field.value()); }};
  });
}

std::function<void(const ObjectField&)> declareObject(Job& job, const XmlElement& id, FieldKind kind,
                                                   const ObjectRecord& record) {
  using Setter = std::function<void(const ObjectField&)>;
  if (kind == FieldKind::Gauge) {
    return [gauge = job.objects.declareGauge(id, record.write)](const ObjectField& field) {
      gauge->fill(std::get<GaugeField>(field));
    };
  }
  if (record.quark) {
    return [quark = job.objects.declare(id, *record.quark)](const ObjectField& field) {
      quark->fill(std::get<LatticePropagator>(field));
    };
  }
  return withFieldObject(kind, [&]<class Object>(Object empty) -> Setter {
    empty.record = record.write;
    return [object = job.objects.declare(id, empty, bytesPerSite(kind))](const ObjectField& field) {
      object->field.emplace(std::get<FieldIn<Object>>(field));
    };
  });
}

}  // namespace latjit::detail::chroma
