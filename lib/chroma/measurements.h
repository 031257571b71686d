// <InlineMeasurements>. To add a measurement, write its reader in glue/, objects/ or quark/, and
// give it a line in the kinds.cpp there.
#pragma once

#include <latjit/io/xml_writer.h>

#include <functional>
#include <string>
#include <vector>

#include "job.h"

namespace latjit::detail::chroma {

/// Computes, writes into the measurement's open group, and returns a few words for the terminal.
using Action = std::function<std::string(XmlWriter& xml)>;

/// Checks one <elem> of the list and declares the objects that it makes. Computes nothing.
using Reader = Action(const XmlElement& input, Job& job);

/// What a <Name> stands for.
struct Kind {
  std::string name;
  std::string group;  // of its output
  std::function<Reader> read;
};

std::vector<Kind> glueKinds();
std::vector<Kind> objectKinds();
std::vector<Kind> quarkKinds();

/// Throws if the name is taken.
void addKind(const Kind& kind);
std::vector<std::string_view> measurementNames();

struct Measurement {
  XmlElement input;
  std::string name;
  std::string group;    // of its output
  std::string xmlFile;  // where that goes instead of the main output, unless empty
  Action action;

  /// Adds the group to `xml`, and returns what the action does.
  std::string run(XmlWriter& xml) const;
};

std::vector<Measurement> readMeasurements(const XmlElement& list, Job& job);

}  // namespace latjit::detail::chroma
