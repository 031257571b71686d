// ERASE_, LIST_ and GAUSSIAN_INIT_NAMED_OBJECT: the measurements of objects that need no file.
#include <fmt/format.h>

#include "any_object.h"

namespace latjit::detail::chroma {

Action readEraseObject(const XmlElement& input, Job& job) {
  const XmlElement id = input.child("NamedObject/object_id");
  return [name = readName(id), release = job.objects.erase(id)](XmlWriter& xml) {
    release();
    xml.write("object_id", name);
    return name;
  };
}

Action readListObjects(const XmlElement& /*input*/, Job& job) {
  return [ids = job.objects.ids()](XmlWriter& xml) {
    xml.push("objects");
    for (const std::string& id : ids) xml.write("object_id", id);
    xml.pop();
    return fmt::to_string(fmt::join(ids, ", "));
  };
}

Action readGaussianObject(const XmlElement& input, Job& job) {
  const XmlElement id = input.child("NamedObject/object_id");
  const FieldKind kind = readObjectType(input.child("NamedObject/object_type")).kind;
  const auto fill =
      declareObject(job, id, kind, {[](XmlWriter& xml) { xml.write("gaussian", ""); }});
  return [=](XmlWriter& /*xml*/) {
    const auto draw = []<class Field>(Field& field) {
      if constexpr (std::same_as<Field, GaugeField>) {
        for (LatticeColorMatrix& link : field) gaussian(link);
      } else {
        gaussian(field);
      }
    };
    ObjectField field = zeroField(kind);
    std::visit(draw, field);
    fill(field);
    return readName(id);
  };
}

}  // namespace latjit::detail::chroma
