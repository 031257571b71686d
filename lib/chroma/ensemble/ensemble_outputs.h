// The outputs of an ensemble: that they have names of their own, and which are finished. Nothing
// here communicates.
#pragma once

#include <latjit/io/gauge_file.h>

#include "job.h"

namespace latjit::detail::chroma {

/// The element at the start of each output, whose attributes are its stamp.
inline constexpr const char* kStampTag = "Ensemble";

class EnsembleOutputs {
 public:
  /// `inputMark` is that of InputTemplate.
  EnsembleOutputs(ChromaFiles paths, std::string inputMark, const PerDirection& extents)
      : paths_(std::move(paths)), inputMark_(std::move(inputMark)), extents_(extents) {}

  /// Throws if two configurations would write one file, or one would replace an input. `results`
  /// are names with {config}, and their roles.
  void requireOwnNames(const std::vector<std::string>& configs,
                       const std::vector<std::pair<std::string, std::string>>& results) const;

  std::string xmlOf(const std::string& config) const;
  /// Says which input and field made an output.
  XmlWriter::Attributes stampOf(const GaugeHeader& field) const;
  /// Throws if something else has made one of its outputs.
  bool isFinished(const std::string& config) const;
  /// Removes what a killed or failed job has left beside a finished output.
  void tidy(const std::string& config) const;

 private:
  using Lookup = std::function<std::string(const std::string& name)>;

  void requireOwn(const std::string& output, const Lookup& stamp, const std::string& config) const;

  ChromaFiles paths_;
  std::string inputMark_;
  PerDirection extents_;
};

}  // namespace latjit::detail::chroma
