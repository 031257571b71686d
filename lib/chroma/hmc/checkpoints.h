// A checkpoint is the links and an input file that continues from them. The input file is written
// last, so a checkpoint exists whole or not at all. It never replaces other links.
#pragma once

#include <latjit/dsl.h>
#include <latjit/io/gauge_file.h>
#include <latjit/io/xml_writer.h>

#include <map>

#include "configuration.h"
#include "job.h"

namespace latjit::detail::chroma {

/// All that a chain carries from one update to the next.
struct ChainState {
  AnyGaugeField links;
  Seed seed;
  std::int64_t update = 0;       // the last that was finished
  std::int64_t warmUpsLeft = 0;  // of those that have their own numbers
};

/// Where Chroma's programs differ.
enum class ChainStyle {
  Hmc,      // <Cfg> and the measurements are in <MCControl>; warm-ups are numbered as updates
  Purgaug,  // they are beside it; warm-ups come before the update numbers
};

class Checkpoints {
 public:
  /// `algorithm` is the part of the input that is recorded with the links.
  Checkpoints(XmlElement root, XmlElement algorithm, ChainStyle style, Warnings& warnings);

  /// Throws if the checkpoints up to `last` cannot be written, or if one would replace one of
  /// `others`, which are files of the job.
  void check(std::int64_t first, std::int64_t last, const std::vector<std::string>& others,
             JobFiles& files) const;
  /// Finds out which chain a job belongs to that starts from `state` and ends at `last`. Throws if
  /// `cfg` names other links than the input was saved with, and as `refuseOtherChains`.
  void begin(const XmlElement& cfg, const Configuration& links, const ChainState& state,
             std::int64_t last, Warnings& warnings);
  /// Throws if the records show that checkpoints in this job's way are of another chain.
  void refuseOtherChains() const;

  const std::string& chainId() const { return own_.chain; }
  bool isDue(std::int64_t update) const { return update % interval_ == 0; }
  /// Returns the name of the input file.
  std::string save(const ChainState& state) const;

  /// What the links say about themselves. It does not depend on how the run was cut into jobs.
  void writeRecord(XmlWriter& xml, const ChainState& state) const;

 private:
  struct Names {
    std::string input;
    std::string links;
  };

  /// What a record says, in forms that can be compared. What it does not say is empty.
  struct Stamp {
    std::string update, generator, algorithm, chain;
  };

  Names namesOf(std::int64_t update, std::int64_t warmUpsLeft) const;
  /// The files of links on the disk that have the name of an update after the start.
  std::multimap<std::int64_t, std::string> laterFiles() const;
  Stamp stampOf(const GaugeRecord& record) const;
  /// Throws if the record of the links at `path` shows that they are not this chain's at `update`.
  GaugeHeader requireOwn(const std::string& path, std::int64_t update) const;
  void writeInput(XmlWriter& xml, const XmlElement& group, const ChainState& state,
                  const std::string& checksum) const;

  XmlElement root_;
  XmlElement algorithm_;
  ChainStyle style_;
  std::string prefix_;
  std::int64_t interval_;
  /// At the start. Its `chain` is a hash of the first job's start, which restarts inherit.
  Stamp own_;
  std::int64_t start_ = 0;
  std::int64_t last_ = 0;
  std::int64_t horizon_ = 0;  // checkpoints after this update may be of jobs with other settings
};

}  // namespace latjit::detail::chroma
