#include "codegen/plan/tiles.h"

#include <algorithm>

namespace latjit::detail {
namespace {

constexpr int kMostUnrolledColours = 12;

bool isLargeMatrix(SiteType type) {
  return type.spin.scalar() && type.colour.matrix() && type.colour.size > kMostUnrolledColours;
}

/// A large matrix, or a vector of its size.
SiteType cutIntoTiles(SiteType type) {
  const auto with = [&](int tile) {
    return type.withSpin({type.colour.rank, static_cast<std::uint8_t>(type.colour.size / tile)})
        .withColour({type.colour.rank, static_cast<std::uint8_t>(tile)});
  };
  for (const int tile : {6, 4, 5, 3, 2}) {
    if (type.colour.size % tile == 0 && with(tile).tiled()) return with(tile);
  }
  return with(1);
}

class Tiling {
 public:
  explicit Tiling(const Program& program) : given_(program.nodes) {
    for (Statement statement : program.statements) {
      const int last = std::max({statement.root, statement.guard, statement.groups});
      while (std::ssize(made_) <= last) made_.push_back(remade(given_[made_.size()]));
      for (int* id : {&statement.guard, &statement.groups, &statement.root}) {
        if (*id != kAbsent) *id = as(inTiles(given_[*id].type), *id);
      }
      result.statements.push_back(statement);
    }
  }

  Program result;

 private:
  int add(const Node& node) {
    result.nodes.push_back(node);
    return static_cast<int>(result.nodes.size()) - 1;
  }

  int add(Op op, SiteType type, int imm, int first, int second = kAbsent) {
    const bool batched =
        result.nodes[first].batched || (second != kAbsent && result.nodes[second].batched);
    return add({op, type, batched, imm, {first, second, kAbsent}});
  }

  int as(SiteType type, int id) {
    return result.nodes[made_[id]].type == type ? made_[id] : add(Op::Reshape, type, 0, made_[id]);
  }

  bool worksInTiles(const Node& node) const {
    constexpr std::array kUnrolled{Op::Scalar,  Op::Reshape,   Op::PeekSpin,        Op::PokeSpin,
                                   Op::Rounded, Op::Hermitian, Op::InverseHermitian};
    if (std::ranges::count(kUnrolled, node.op) != 0) return false;
    if (node.op == Op::Decode) return given_[node.in[0]].type.tiled();
    if (node.op == Op::Encode) return node.type.tiled();
    bool large = isLargeMatrix(node.type);
    bool spin = !node.type.spin.scalar();
    for (const int operand : node.in) {
      large |= operand != kAbsent && isLargeMatrix(given_[operand].type);
      spin |= operand != kAbsent && !given_[operand].type.spin.scalar();
    }
    return large && !spin;
  }

  int remade(Node node) {
    const bool tiles = worksInTiles(node);
    const auto wanted = [&](SiteType type) {
      const bool multiplied = type.colour.vector() && (node.op == Op::Mul || node.op == Op::Outer);
      return tiles && (isLargeMatrix(type) || multiplied) ? cutIntoTiles(type) : type;
    };
    for (int& operand : node.in) {
      if (operand != kAbsent) operand = as(wanted(given_[operand].type), operand);
    }
    node.type = wanted(node.type);
    if (!tiles) return add(node);
    switch (node.op) {
      case Op::Uniform:
      case Op::Gaussian: node.imm += kDrawnByRows; break;
      case Op::Where: node.imm = 0; break;
      case Op::TransposeSpin: return node.in[0];
      case Op::TransposeColour: return add(Op::TransposeSpin, node.type, 0, add(node));
      case Op::PeekColour:
      case Op::PokeColour: return throughItsTile(node);
      default: break;
    }
    return add(node);
  }

  int throughItsTile(const Node& node) {
    const SiteType tile = result.nodes[node.in[0]].type.withSpin({});
    const int size = tile.colour.size;
    const int row = node.imm >> 8;
    const int column = node.imm & 255;
    const int outer = indexCode(row / size, column / size);
    const int inner = indexCode(row % size, column % size);
    const int found = add(Op::PeekSpin, tile, outer, node.in[0]);
    if (node.op == Op::PeekColour) return add(node.op, node.type, inner, found);
    return add(Op::PokeSpin, node.type, outer, node.in[0],
               add(node.op, tile, inner, found, node.in[1]));
  }

  const std::vector<Node>& given_;
  std::vector<int> made_;  // for each given node
};

}  // namespace

SiteType inTiles(SiteType type) { return isLargeMatrix(type) ? cutIntoTiles(type) : type; }

int placeInTiles(SiteType type, int word) {
  if (!isLargeMatrix(type)) return word;
  const int parts = type.complex ? 2 : 1;
  const int size = type.colour.size;
  const int tile = cutIntoTiles(type).colour.size;
  const int row = word / parts / size;
  const int column = word / parts % size;
  const int entry = ((row / tile * (size / tile) + column / tile) * tile + row % tile) * tile;
  return (entry + column % tile) * parts + word % parts;
}

Program inTiles(const Program& program) {
  const auto large = [](const Node& node) { return isLargeMatrix(node.type); };
  return std::ranges::any_of(program.nodes, large) ? Tiling(program).result : program;
}

}  // namespace latjit::detail
