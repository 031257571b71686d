#include "object_file.h"

#include <cmath>

namespace latjit::detail::chroma {

std::string_view familyName(FileFamily family) {
  constexpr std::array kNames{"QIO", "NERSC", "SZIN"};
  return kNames[static_cast<int>(family)];
}

ObjectType readStoredType(const XmlElement& ids, FileFamily family) {
  if (family == FileFamily::Nersc) return {FieldKind::Gauge};
  const XmlElement element = ids.child("object_type");
  const ObjectType type = readObjectType(element);
  if (family == FileFamily::Szin && type.kind != FieldKind::Gauge &&
      type.kind != FieldKind::Propagator) {
    element.fail("SZIN stores only Multi1dLatticeColorMatrix and LatticePropagator; use QIO");
  }
  return type;
}

void requireFiniteField(const AnyField& field, const std::string& path) {
  if (std::isfinite(toDouble(norm2(field)))) return;
  throw Error(path + ": the field is not finite; check what it was made of");
}

}  // namespace latjit::detail::chroma
