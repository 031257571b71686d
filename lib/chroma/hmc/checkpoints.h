// A checkpoint is the links and an input file that continues from them. The input file is written
// last, so a checkpoint exists whole or not at all.
#pragma once

#include <latjit/dsl.h>
#include <latjit/io/xml_writer.h>

#include "job.h"
#include "quark_record.h"

namespace latjit::detail::chroma {

/// All that a chain carries from one update to the next.
struct ChainState {
  GaugeField links;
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
  bool isDue(std::int64_t update) const { return update % interval_ == 0; }
  /// Returns the name of the input file.
  std::string save(const ChainState& state) const;

  /// What the links say about themselves. It does not depend on how the run was cut into jobs.
  void writeRecord(XmlWriter& xml, const ChainState& state) const;
  /// Warns if the starting links are a checkpoint of this update, but with another seed.
  void compareWithRecord(const GaugeRecord& record, const ChainState& state,
                         Warnings& warnings) const;

 private:
  struct Names {
    std::string input;
    std::string links;
  };

  Names namesOf(std::int64_t update, std::int64_t warmUpsLeft) const;
  void writeInput(XmlWriter& xml, const XmlElement& group, const ChainState& state) const;

  XmlElement root_;
  XmlElement algorithm_;
  ChainStyle style_;
  std::string prefix_;
  std::int64_t interval_;
};

}  // namespace latjit::detail::chroma
