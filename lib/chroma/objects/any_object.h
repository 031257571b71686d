// Named objects by their <object_type>, for the measurements that take objects of every kind.
#pragma once

#include <variant>

#include "measurements.h"

namespace latjit::detail::chroma {

using ObjectField = std::variant<GaugeField, LatticePropagator, LatticeFermion, LatticeColorMatrix,
                              LatticeStaggeredPropagator>;
/// In the same order.
enum class FieldKind { Gauge, Propagator, Fermion, ColourMatrix, Staggered };

struct ObjectType {
  FieldKind kind;
  int precision = 64;  // of its file
};

ObjectType readObjectType(const XmlElement& element);
/// Chroma's name, without a precision.
std::string_view typeName(FieldKind kind);
std::int64_t bytesPerSite(FieldKind kind);
ObjectField zeroField(FieldKind kind);

/// What travels with a field.
struct ObjectRecord {
  GaugeRecord write;                   // one element
  std::optional<QuarkRecord> quark{};  // without it, no measurement of quarks takes a propagator
};

struct ExistingObject {
  ObjectRecord record;
  std::function<ObjectField()> field;  // for the action
};

ExistingObject findObject(Job& job, const XmlElement& id, FieldKind kind);

/// Returns what the action calls to fill it.
std::function<void(const ObjectField&)> declareObject(Job& job, const XmlElement& id, FieldKind kind,
                                                   const ObjectRecord& record);

}  // namespace latjit::detail::chroma
