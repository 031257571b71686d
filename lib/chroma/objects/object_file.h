// What the measurements that write objects tell those that read them later in the same job.
#pragma once

#include "any_object.h"

namespace latjit::detail::chroma {

/// The first word of the measurement's name.
enum class FileFamily { Qio, Nersc, Szin };

/// A file that does not exist yet while the input is read.
struct PlannedFile {
  FileFamily family;
  FieldKind kind;
  std::optional<QuarkRecord> quark;
  bool wholeLattice;
  int frequency;
  int line;                // of its <file_name>
  GaugeBoundary boundary;  // that the file will show
};

std::string_view familyName(FileFamily family);

/// From the measurement's <NamedObject>. Refuses a type that the family cannot store.
ObjectType readStoredType(const XmlElement& ids, FileFamily family);

Action readReadObject(FileFamily family, const XmlElement& input, Job& job);
Action readWriteObject(FileFamily family, const XmlElement& input, Job& job);

/// Throws if the field holds NaN or infinity.
void requireFiniteField(const AnyField& field, const std::string& path);

}  // namespace latjit::detail::chroma
