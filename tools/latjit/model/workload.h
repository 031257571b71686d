// What a piece of code asks of a machine, in the compiler's counts. They are found by running it on
// a small lattice, and hold for every volume and back end.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace latjit::cli {

using Box = std::array<int, 4>;

/// The message of one shift, if its direction is split.
struct FaceCount {
  int direction;
  int sign;
  int phase;
  int words;       // for each site that is sent, and each member of a batch
  double bytes;    // for each site that is sent, with all members
  bool oneParity;  // only half of the face is sent
};

/// One step of a plan. Bytes and flops are for each site of the lattice, and 0 for work on tables.
struct KernelCount {
  std::string id;
  std::string formula;
  double launches = 1;  // a large batch takes several
  double bytes = 0;     // each word that it reads or writes, once
  double reloads = 0;   // the bytes that it reads again, from another site
  double flops = 0;
  double codecFlops = 0;   // beside those, to unpack and pack fields
  double conversions = 0;  // from and to 16 bits
  bool wide = false;       // in double precision
  bool oneParity = false;
  int sums = 0;
  bool sumsToHost = false;
  std::vector<FaceCount> faces{};
  Box reach{};  // the slices that need a message, forwards and backwards together
};

struct Workload {
  std::vector<KernelCount> kernels;
  double workingSet = 0;  // bytes for each site, in all the fields that they touch
  double footprint = 0;   // the same for all that the benchmark holds at once
  Box selfExchange{};     // 1 for a direction that has messages even on one rank
};

enum class Extent : bool { WholeCall, OneIteration };

/// Runs `call`, and counts all of it or the first replay of a recording.
Workload countWorkload(const std::function<void()>& call, Extent extent = Extent::WholeCall);

}  // namespace latjit::cli
