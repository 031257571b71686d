// Named objects by their <object_type>, for the measurements that take objects of every kind.
#pragma once

#include "measurements.h"

namespace latjit::detail::chroma {

/// One field, or the four of a gauge field.
using ObjectField = std::vector<AnyField>;

struct ObjectType {
  FieldKind kind;
  int precision = 64;  // of its file
};

ObjectType readObjectType(const XmlElement& element);
/// Chroma's name, without a precision.
std::string_view typeName(FieldKind kind);

struct ExistingObject {
  ObjectRecord record;
  std::function<ObjectField()> field;  // for the action
};

ExistingObject findObject(Job& job, const XmlElement& id, FieldKind kind);

/// Returns what the action calls to fill it. No measurement of quarks takes a propagator whose
/// record has no `quark`.
std::function<void(const ObjectField&)> declareObject(Job& job, const XmlElement& id,
                                                      FieldKind kind, const ObjectRecord& record);

}  // namespace latjit::detail::chroma
