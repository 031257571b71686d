// The job of `chroma` on one gauge field: the seed, the field and then each measurement once.
#pragma once

#include "configuration.h"
#include "measurements.h"
#include "result_files.h"

namespace latjit::detail::chroma {

struct JobInput {
  std::vector<XmlElement> roots;  // one for each place of the sources
  ChromaFiles paths;
  PerDirection extents;  // of the default geometry
  bool inEnsemble = false;
  XmlWriter::Attributes stamp{};  // of an ensemble's outputs, on the first rank
  GaugeLoader loader{};
};

class MeasuringJob {
 public:
  struct Watch {
    std::ostream& steps;
    std::ostream& warnings;
    double quietSeconds = 0;             // a shorter step is not printed
    std::function<void()> beforeStep{};  // may throw, to abandon the job
  };

  /// Checks everything, and computes nothing. `warnings` must outlive it.
  MeasuringJob(JobInput input, Warnings& warnings, JobFiles::Folders folders);

  const JobFiles& files() const { return files_; }
  /// What --check prints.
  std::string memory() const;
  void run(const Watch& watch);

 private:
  JobInput input_;
  Warnings& warnings_;
  JobFiles files_;
  OutputXml output_;
  Hdf5Results arrays_;
  Seed seed_;
  Configuration configuration_;
  InlineMeasurements measurements_;
};

}  // namespace latjit::detail::chroma
