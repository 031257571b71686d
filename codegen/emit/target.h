// What a kernel is compiled for: the processor, and how fields lie in its memory. Extents are not
// part of it.
//
// Even sites come before odd ones, or, if an extent is odd, all sites are in lexicographic order.
//
// GPU: sites are in blocks of 32. Within a block, a site's words are cut into chunks of 16 bytes
// (and one shorter tail), and each chunk is stored for all 32 sites before the next. A looped type
// is cut one colour block at a time, so that no chunk crosses a loop index.
//
// CPU: the lattice is cut into equal sub-lattices, one per SIMD lane, and each word is stored for
// all lanes before the next. If the lanes of 8-byte words would fill two registers, those words are
// stored in two halves, which are neighbouring sub-lattices along `halvedDirection`.
//
// An extended lattice has the layout of its parent, with each block or vector of sites repeated for
// every layer before the next.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "codegen/plan/program.h"

namespace latjit::detail {

inline constexpr int kWarpSites = 32;
inline constexpr int kChunkBytes = 16;

using Extents = std::array<int, kMaxDimensions>;

struct SiteOrder {
  int dimensions = 4;
  bool evenOdd = true;
  Extents lanes{1, 1, 1, 1, 1};
  int halvedDirection = kAbsent;
  bool layered = false;  // there is one more direction, of which nothing above knows

  int laneCount() const;
  /// The lanes of one half: each spans two of these sub-lattices.
  SiteOrder half() const;
  /// Which sub-lattice along `direction` a lane holds.
  int laneCoordinate(int lane, int direction) const;
};

/// How the GPU cuts the words of a site.
struct Chunking {
  explicit constexpr Chunking(SiteType type)
      : wordBytes(storedBytes(type.word)),
        unitWords(type.looped() ? type.blockWords() : type.words()),
        chunkWords(kChunkBytes / wordBytes),
        tailWords(unitWords % chunkWords),
        tailStart(unitWords - tailWords) {}

  int wordBytes;
  int unitWords;
  int chunkWords;
  int tailWords;
  int tailStart;
};

enum class Compiler : std::uint8_t { HostLlvm, Nvrtc, GpuLlvm };

/// A kernel that shifts across ranks runs in parts (halo.h), whichever directions are split.
enum class Part : std::uint8_t {
  Whole,
  Faces,     // fills the messages of one phase
  Interior,  // the sites that need no message
  Boundary,  // the others, or all
};

struct VectorRegisters {
  int count;
  int bytes;
};

/// Of a CPU: "x86-64" (SSE2), "x86-64-v3" (AVX2), "x86-64-v4" (AVX-512) or "aarch64" (NEON).
VectorRegisters vectorRegistersOf(std::string_view processor);

struct Target {
  Compiler compiler = Compiler::HostLlvm;
  std::string processor;  // such as "x86-64-v3" or "sm_90"
  SiteOrder order;
  int registerCap = 0;  // GPU only; 0 leaves it to the compiler
  Part part = Part::Whole;
  int phase = 0;  // of the faces
  /// So many members of a batch are computed side by side, and load what they share once.
  int membersPerThread = 1;
  /// CPU: all members pass in a loop at each site, outside which what they share is made once.
  bool membersInTurn = false;
  /// Each block of a looped result has a thread of its own, as if it were a batch member.
  bool spinsApart = false;

  bool gpu() const { return compiler != Compiler::HostLlvm; }
  /// Whether only the tuner asks for it.
  bool tuned() const {
    return registerCap != 0 || membersPerThread != 1 || membersInTurn || spinsApart;
  }
  /// 90 for "sm_90".
  int computeCapability() const;
  /// Tells this target from every other, and is fit for a file name.
  std::string name() const;
};

}  // namespace latjit::detail
