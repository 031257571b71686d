// ERASE_, LIST_ and GAUSSIAN_INIT_NAMED_OBJECT: the measurements of objects that need no file.
#include <fmt/format.h>

#include "any_object.h"
#include "colours.h"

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
    ObjectField fields;
    for (int i = 0; i < (kind == FieldKind::Gauge ? Nd : 1); ++i)
      gaussian(
          fields.emplace_back(groupOf(id).fundamental(siteTypeOfKind(kind)), defaultGeometry()));
    fill(fields);
    return readName(id);
  };
}

}  // namespace latjit::detail::chroma
