// ERASE_NAMED_OBJECT: frees a field and its id.
#include "measurements.h"
#include "named_objects.h"

namespace latjit::detail::chroma {

Action readEraseObject(const XmlElement& input, Job& job) {
  const XmlElement id = input.child("NamedObject/object_id");
  return [name = readName(id), release = job.objects.erase(id)](XmlWriter& xml) {
    release();
    xml.write("object_id", name);
    return name;
  };
}

}  // namespace latjit::detail::chroma
