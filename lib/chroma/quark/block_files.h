// Chroma's binary files of building blocks, which docs/reference/files.md describes. One backward
// propagator has a file for each momentum, or for each class of momenta.
#pragma once

#include <latjit/measure/building_blocks.h>
#include <latjit/qdp/binary_io.h>

#include <list>

#include "job.h"

namespace latjit::detail::chroma {

struct BlockFilePlan {
  std::string name;
  std::vector<std::size_t> momenta;  // their places in the list of all
};

/// Names the files by `pattern`, and checks them against the job's others. With `canonical`,
/// momenta that differ only by signs and order share one.
std::vector<BlockFilePlan> planBlockFiles(const XmlElement& pattern,
                                          const std::vector<Momentum>& momenta, bool canonical,
                                          Job& job);

/// What ends each file.
struct BlockFooter {
  int flavour;
  std::string sequentialType;
  int gamma;
  int decayDirection;
  int maxLinks;
  std::vector<int> sinkMomentum;
};

/// Gathers the files in the memory of the first rank. All calls are collective.
class BlockFiles {
 public:
  BlockFiles(const std::vector<BlockFilePlan>& plans, std::vector<Momentum> momenta);

  /// The correlators are by gamma matrix, with their times in the order of the file.
  void add(const LinkPath& path, const std::vector<Correlator>& correlators);
  /// Returns the names that the files got.
  std::vector<std::string> save(const BlockFooter& footer, const Job& job);

 private:
  struct File {
    BlockFilePlan plan;
    QDP::BinaryBufferWriter bytes;
  };

  std::list<File> files_;
  std::vector<Momentum> momenta_;
  int paths_ = 0;
};

}  // namespace latjit::detail::chroma
