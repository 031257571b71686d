// What XML input and output share: the elements of a tensor and of a field, and the exception.
#pragma once

#include <latjit/io/xml_writer.h>
#include <latjit/qdp/xml_writer.h>

#include <string>
#include <vector>

namespace latjit::detail {

/// The outermost level of a tensor that is not a scalar: <tag> holds one <elem> for each entry.
struct OuterLevel {
  explicit OuterLevel(ValueType type) : entry(type) {
    const bool spin = !type.shape.spin.scalar();
    level = std::exchange(spin ? entry.shape.spin : entry.shape.colour, Level());
    tag = level.matrix() ? "Matrix" : spin ? "SpinVector" : "Vector";
  }

  XmlWriter::Attributes attributes(int index) const {
    XmlWriter::Attributes result{{"row", std::to_string(index / level.columns())}};
    if (level.matrix()) result.emplace_back("col", std::to_string(index % level.columns()));
    return result;
  }

  ValueType entry;
  Level level;
  const char* tag;
};

/// Runs `work`, and turns its Error into the one that QDP++ programs can catch.
template <class Work>
decltype(auto) withXmlErrors(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw QDP::XMLError(error.what());
  }
}

}  // namespace latjit::detail
