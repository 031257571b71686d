// The scalar IR: one function in SSA form, with structured loops and conditionals.
//
// Every emitter prints the same arithmetic, so every back end computes the same bits: each
// floating-point instruction rounds once, and only Fma and Fms fuse. Integers wrap.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace latjit::ir {

/// The first five equal `detail::Word`.
enum class Type : std::uint8_t { Bool, I32, I64, F32, F64, Pointer, Void };

constexpr bool isFloat(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr int bytesOf(Type type) { return type == Type::I32 || type == Type::F32 ? 4 : 8; }

enum class Op : std::uint8_t {
  Constant,   // imm: the integer, or the bits of the value as a double
  Input,      // imm: an `Input`
  Argument,   // the word at byte offset a of the kernel's arguments
  LaneTable,  // one integer per lane: tables[imm]
  Splat,      // a in every lane
  Neg,        // 0 - a, so that no sum becomes -0
  Add,
  Sub,
  Mul,
  Div,  // integers: b is neither 0 nor -1
  Fma,  // a b + c
  Fms,  // a b - c
  Sqrt,
  Abs,
  Floor,
  Trunc,
  And,
  Or,
  Xor,
  Shl,  // shifts are by less than the width
  Shr,
  ShrUnsigned,
  LowHalf,  // of 32-bit integers: the upper half of a, above this half of b
  HighHalf,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Select,
  Convert,  // to an integer: truncates, and the value is in range
  Bitcast,
  Shifted,     // a, with its lanes permuted by tables[imm] if there is a b and it is true
  Permute,     // a, with its lanes permuted by tables[imm]
  Ghost,       // a, but if b is true, the lanes in `table` are read from c + imm, perhaps `negated`
  LaneMax,     // over the lanes or the warp, of 32-bit integers
  LaneSum,     // likewise
  LaneSwap,    // GPU: the float a of the lane whose number is this one's ^ b
  Stack,       // the address of byte imm of the function's own memory; GPU: the thread block's
  Barrier,     // GPU: waits for all threads of the block
  Offset,      // pointer a advanced by b bytes
  Load,        // `width` words at a + imm, ordered after the store b, if any
  Gather,      // for each lane, the word at a + imm + b bytes
  Extract,     // word imm of the load a
  Store,       // `width` words b, c, ... to a + imm; with a `table`, only those lanes, packed
  Prefetch,    // the line at a + imm
  Accumulate,  // adds b to the 64-bit integer at a; atomic on the GPU
  RaiseTo,     // likewise, but takes the unsigned maximum
  Carry,       // a variable of a loop or conditional that starts as a
  Result,      // the last value given to the carry a
  Loop,        // runs regions[imm], and again while its condition holds
  If,          // runs regions[imm] if its condition holds
};

/// What tells one invocation from another.
enum class Input : std::uint8_t { Thread, Block, BlockSize, Begin, End, Worker };

/// Whether neighbouring instructions of this kind share one branch, and so should stay together.
constexpr bool runsAtEdges(Op op) { return op == Op::Shifted || op == Op::Ghost; }

constexpr bool opensRegion(Op op) { return op == Op::Loop || op == Op::If; }
constexpr bool hasEffect(Op op) {
  return op == Op::Store || op == Op::Prefetch || op == Op::Accumulate || op == Op::RaiseTo ||
         op == Op::Barrier;
}

inline constexpr int kNone = -1;

struct Instruction {
  Op op = Op::Constant;
  Type type = Type::Void;
  bool varying = false;   // a vector with one value per lane; never on the GPU
  bool readOnly = false;  // a load of memory that the kernel does not write
  bool streams = false;   // a store that bypasses the caches
  bool negated = false;
  std::uint8_t width = 1;
  std::array<int, 5> in{kNone, kNone, kNone, kNone, kNone};
  std::int64_t imm = 0;
  int stride = 0;  // of a load or store: bytes to the same word of the next site, if known
  int table = kNone;

  /// The same with these operands.
  Instruction of(int a, int b = kNone) const {
    Instruction copy = *this;
    copy.in = {a, b, kNone, kNone, kNone};
    return copy;
  }
  bool operator==(const Instruction&) const = default;
};

struct Region {
  struct Carried {
    int carry;
    int next;
  };
  int parent = kNone;
  int condition = kNone;
  int trips = 1;        // how often a loop runs for each site, for counting flops
  bool atEdge = false;  // it only copies shifted words, at the edge of a sub-lattice
  /// Of a loop over the members of a batch, their number. Its first carry counts them.
  int members = kNone;
  std::vector<Carried> carried{};
  std::vector<int> body{};  // constants and carries are in no body
};

/// Sixteen lanes of double precision.
inline constexpr std::int64_t kStackAlignment = 128;

struct Function {
  std::vector<Instruction> instructions;
  std::vector<Region> regions;  // the first is the function's body
  std::vector<std::vector<int>> tables;
  int lanes = 1;
  int argumentBytes = 0;
  std::int64_t flops = 0;       // for each site
  std::int64_t codecFlops = 0;  // beside those, to unpack and pack fields
  std::int64_t stackBytes = 0;
  bool wideFields = false;  // some have 8-byte words

  /// Defines it, in no region yet.
  int add(const Instruction& instruction) {
    instructions.push_back(instruction);
    return static_cast<int>(instructions.size()) - 1;
  }
  /// Returns the offset of this many more bytes, aligned for any vector that fits them.
  std::int64_t reserveStack(std::int64_t size) {
    const auto alignment =
        static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(std::min(size, kStackAlignment)));
    stackBytes = (stackBytes + alignment - 1) / alignment * alignment + size;
    return stackBytes - size;
  }
  /// Of a value, in all its lanes.
  int bytes(int id) const {
    return bytesOf(instructions[id].type) *
           (instructions[id].varying ? lanes : instructions[id].width);
  }

  const Instruction& operator[](int id) const { return instructions[id]; }
};

}  // namespace latjit::ir
