// Where the results of a job go, also when it does not get to its end.
#pragma once

#include <latjit/io/hdf5_file.h>
#include <latjit/io/xml_writer.h>

#include <chrono>
#include <optional>
#include <string>

#include "job.h"

namespace latjit::detail::chroma {

/// Whether two XML files agree apart from echoed input, records, dates and timings.
bool sameResults(const std::string& path, const std::string& other);

inline constexpr const char* kPartialEnding = ".partial";

/// The output XML. An unfinished document never replaces an earlier output: it then goes to the
/// same name with ".partial".
class OutputXml {
 public:
  /// In an ensemble, only a finished document ever gets the output's own name.
  OutputXml(std::string path, JobFiles& files, bool inEnsemble);

  /// Call it between steps. Now and then it saves the unfinished document, in case of a kill.
  void keep(const XmlWriter& xml);
  void finish(const XmlWriter& xml);
  /// Saves what there is, with a <Failure>, and returns the words that tell where. Not collective.
  std::string salvage(XmlWriter xml, const std::string& cause);

 private:
  void dropPartial();

  std::string path_;
  std::string partial_;  // empty if the output is a pipe or a device
  bool inEnsemble_;
  bool wrotePartial_ = false;
  std::chrono::steady_clock::time_point nextSave_;
};

/// The numbers of each measurement, as arrays.
class Hdf5Results {
 public:
  /// Does nothing at all if `path` is empty.
  Hdf5Results(std::string path, JobFiles& files);
  virtual ~Hdf5Results() = default;

  /// `results` gives the measurement's group, and `position` is its place in the list, from 1.
  void add(std::int64_t update, std::size_t position, const std::string& group,
           const std::function<ResultNode()>& results);
  /// With these attributes of the root.
  void finish(const XmlWriter::Attributes& attributes = {});
  /// As for OutputXml.
  virtual std::string salvage();

 protected:
  virtual void store(const std::string& group, const ResultNode& results);
  void markAsFailed();

  std::string path_;
  std::optional<Hdf5Writer> file_;  // on the first rank
};

}  // namespace latjit::detail::chroma
