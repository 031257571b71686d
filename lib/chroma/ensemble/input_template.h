// An input that serves many configurations and sources, and the plain inputs that are made from it.
#pragma once

#include <latjit/io/gauge_file.h>

#include <optional>

#include "ensemble/source_places.h"
#include "measuring_job.h"

namespace latjit::detail::chroma {

inline constexpr std::string_view kConfigMark = "{config}";

/// A name with `config` in place of each {config}.
std::string withConfig(std::string name, const std::string& config);

class InputTemplate {
 public:
  /// Reads the input, and makes the default geometry.
  explicit InputTemplate(ChromaFiles paths);

  const PerDirection& extents() const { return extents_; }
  int colours() const;
  /// A hash of all that decides the results. The gauge file, the spacing and comments do not count.
  std::string mark() const;

  /// For the field of its own <Cfg>.
  JobInput alone() const;
  JobInput on(const GaugeHeader& field) const { return made(&field, false); }
  /// The same, except that {config} stays in the names of outputs.
  JobInput plannedOn(const GaugeHeader& field) const { return made(&field, true); }

 private:
  XmlElement parsed() const { return XmlElement::parse(text_, paths_.input); }
  JobInput made(const GaugeHeader* field, bool keepsOutputs) const;

  ChromaFiles paths_;
  std::string text_;
  PerDirection extents_{};
  std::optional<SourcePlaces> places_;
};

}  // namespace latjit::detail::chroma
