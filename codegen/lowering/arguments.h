// The one block of bytes that a kernel receives: a `Frame`, then its fields, reductions and host
// values, and for a kernel that runs in parts a `HaloFrame` and its halos. The runtime fills it and
// generated code reads it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "codegen/emit/target.h"

namespace latjit::detail {

/// The smallest limit of any supported GPU.
inline constexpr int kMaxArgumentBytes = 4096;
/// A batch with more active members takes several launches.
inline constexpr int kMaxMembers = 16;

/// n / value = n multiplier >> shift, for 0 <= n < 2^31.
struct Divisor {
  explicit Divisor(int divisor = 1);

  std::int32_t value;
  std::uint32_t multiplier;
  std::int32_t shift;
};

/// Which sites a launch visits, and in what order. Extents are those of one lane's sub-lattice.
///
/// Work is counted in groups: a warp, or one vector of lanes. The batch member varies fastest from
/// group to group, then the layer, the tile of a large result, the parity and the position.
/// Positions run through a tile of one slice of the last direction, through that tile of every
/// other slice, and on to the next tile.
struct alignas(8) Frame {
  Extents extent{};
  Extents stride{};
  Extents origin{};                          // of this rank
  std::array<Divisor, kMaxDimensions> rows;  // `extent`, but counting one parity along direction 0
  std::int32_t paritySites = 0;
  std::int32_t firstParity = 0;
  std::int32_t bothParities = 0;
  Divisor members;  // or sets of members, or spin blocks: what different groups take
  std::int32_t firstMember = 0;
  std::int32_t stretchShift = 0;  // 2^stretchShift groups of sites pass before the member changes
  std::int32_t mirror = 0;        // GPU: thread block b does the work of |mirror - b|
  Divisor tileSites;
  Divisor slices;
  Divisor layers;
  std::int32_t sliceSites = 0;
  std::int32_t streaming = 0;  // CPU: fields that are only written bypass the caches
  std::int64_t zero = 0;       // which no compiler knows
};

/// Warps or threads spread over several copies of the accumulators, so that they seldom meet.
struct ReductionArgument {
  std::uint64_t accumulators;  // [copy][member][group][word]
  std::int64_t copyBytes;
  std::int32_t copyMask;      // the GPU has a power of two
  std::int32_t memberGroups;  // 0 if the members share their groups
};

/// A neighbour may write its next message while this rank still reads the last, so such messages
/// alternate between two places. The device keeps the present turns itself: 0, or kSecondTurn.
struct MessageTurns {
  static constexpr int kSecondTurn = 1024;

  std::int32_t send;
  std::int32_t receive;
};

/// In the coordinates of the lanes that run together: a halved direction has twice the extent.
struct alignas(8) HaloFrame {
  Extents split{};
  Extents interiorBegin{};
  Extents interiorEnd{};
  std::array<Divisor, kMaxDimensions> extents;
  std::int32_t takesInterior = 0;  // the boundary part visits those sites instead
  std::uint64_t turns = 0;         // the address of the MessageTurns
};

/// A message is [member][layer][site of the face][slot][lane]. On the GPU 32 sites stand for the
/// lanes, and each has a chunk of slots.
struct HaloArgument {
  std::uint64_t send;
  std::uint64_t receive;
  std::int32_t sendStep;  // times the turn, it is added to the address
  std::int32_t receiveStep;
  std::int32_t layerChunks;
  std::int32_t parities;  // of the sites that are sent: bit 0 for even, bit 1 for odd
  std::int32_t halved;    // 1 if only one parity is, so that a site's place is half its rank
  std::int32_t endGroup;  // of its face, whose groups follow those of the phase's last halo
};

/// Byte offsets. A batched field or host value has an array of kMaxMembers entries.
struct ArgumentLayout {
  explicit ArgumentLayout(const Signature& signature);

  int halo(int index) const;

  std::vector<int> fields;
  std::vector<int> reductions;
  std::vector<int> scalars;
  int bytes = sizeof(Frame);  // up to the HaloFrame
};

/// What a field or host value adds to the arguments.
int fieldArgumentBytes(bool batched);
int scalarArgumentBytes(SiteType type, bool batched);

}  // namespace latjit::detail
