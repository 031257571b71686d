// QPROPADD: a weighted sum of two propagators or sources, with the record of the first.
#include <fmt/format.h>

#include "measurements.h"
#include "objects/any_object.h"

namespace latjit::detail::chroma {

Action readPropagatorSum(const XmlElement& input, Job& job) {
  const XmlElement ids = input.child("NamedObject");
  const ExistingObject a = findObject(job, ids.child("propA"), FieldKind::Propagator);
  const ExistingObject b = findObject(job, ids.child("propB"), FieldKind::Propagator);
  const auto factorA = ids.get<double>("factorA"), factorB = ids.get<double>("factorB");
  const auto fill = declareObject(job, ids.child("propApB"), FieldKind::Propagator, a.record);
  job.objects.reserveWork(2 * kPropagatorBytes);

  return [=](XmlWriter& xml) {
    fill({AnyField(factorA * a.field()[0] + factorB * b.field()[0])});
    xml.push("Input");
    xml.embed(ids);
    xml.pop();
    return readName(ids.child("propApB"));
  };
}

}  // namespace latjit::detail::chroma
