#include "object_file.h"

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

}  // namespace latjit::detail::chroma
