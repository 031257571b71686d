// Statements over an untyped expression graph: the input of the planner, and the description of
// one kernel. Fields and host values appear as numbered slots, so a program knows no back end,
// layout, volume or number, and its bytes serve as a key.
#pragma once

#include <latjit/detail/op.h>
#include <latjit/detail/site_type.h>

#include <array>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace latjit::detail {

inline constexpr int kAbsent = -1;
inline constexpr int kMaxDimensions = 5;

/// A displacement from the site that a statement writes. The last entry counts layers.
using Offset = std::array<int, kLayerDirection + 1>;
static_assert(kLayerDirection == kMaxDimensions);

struct Node {
  Op op = Op::Zero;
  SiteType type{};
  bool batched = false;  // differs between the members of a batch
  std::int32_t imm = 0;
  std::array<std::int32_t, 3> in{kAbsent, kAbsent, kAbsent};  // earlier nodes

  bool operator==(const Node&) const = default;
};

enum class Action : std::uint8_t { Assign, Sum, Max };

/// Even and Odd arise only where memory is ordered by parity; any other subset is Masked. A
/// Masked statement has a guard, and one on a parity may have one too.
enum class Sites : std::uint8_t { All, Even, Odd, Masked };

/// A set of parities: bit 0 for even sites and bit 1 for odd.
using Parities = std::uint8_t;
inline constexpr Parities kBothParities = 3;

constexpr Parities paritiesOf(Sites sites) {
  return sites == Sites::Even ? 1 : sites == Sites::Odd ? 2 : kBothParities;
}

struct Statement {
  std::int32_t root = kAbsent;
  std::int32_t target = 0;        // a field slot of the root's type, or a reduction slot
  std::int32_t guard = kAbsent;   // the node Equal(Field, Scalar)
  std::int32_t groups = kAbsent;  // with Sum: an integer node that picks each site's sum
  Action action = Action::Assign;
  Sites sites = Sites::All;
  bool batched = false;
  /// Nothing reads the target after the program. In a kernel, that means that it is not stored.
  bool transient = false;
};

static_assert(std::has_unique_object_representations_v<Node>);
static_assert(std::has_unique_object_representations_v<Statement>);

/// Means its statements in order.
struct Program {
  std::vector<Node> nodes;
  std::vector<Statement> statements;
};

struct Slot {
  SiteType type{};
  bool batched = false;
  bool read = false;
  bool written = false;
  bool bySite = false;  // and not only as a table
};

/// The operands and results of a program, by slot.
struct Signature {
  explicit Signature(const Program& program);

  std::vector<Slot> fields;
  std::vector<Slot> scalars;
  std::vector<Slot> reductions;
  int shifts = 0;
};

constexpr bool hasFieldSlot(Op op) {
  return op == Op::Field || op == Op::Lookup || op == Op::Total;
}

constexpr int shiftDirection(const Node& shift) { return directionOfShiftCode(shift.imm); }
constexpr int shiftSign(const Node& shift) { return (shift.imm & 1) != 0 ? -1 : 1; }

/// Where `node`, evaluated at `at`, reads its operands.
constexpr Offset operandOffset(const Node& node, Offset at) {
  if (node.op == Op::Shift) at[shiftDirection(node)] += shiftSign(node);
  return at;
}

constexpr bool isOdd(const Offset& offset) {
  int sum = 0;
  for (int mu = 0; mu < kLayerDirection; ++mu) sum += offset[mu];
  return (sum & 1) != 0;
}

/// A band that multiplies a field simply loads it at the neighbouring layer too. Any other has to
/// sweep over all layers.
bool loadsNeighbour(const std::vector<Node>& nodes, const Node& node);
bool sweeps(const std::vector<Node>& nodes, const Node& node);

/// If the statement only replaces one tile of its target: the node with that tile's index code.
int pokedTile(const std::vector<Node>& nodes, const Statement& statement);

/// A tiled matrix times a vector sums so many equal stretches of a row, and adds those in pairs. On
/// a GPU each can then have a thread, since a coarse lattice has too few sites to fill it.
inline constexpr int kRowStretches = 4;
bool sumsInStretches(const std::vector<Node>& nodes, const Node& node);

/// Whether the node multiplies the members of a batch by one tiled matrix or basis.
bool sharesTiles(const std::vector<Node>& nodes, const Node& node);

struct NodeHash {
  std::size_t operator()(const Node& node) const;
};

}  // namespace latjit::detail
