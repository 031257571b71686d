// What each site-local tensor operation computes, written once: on IR values it generates kernels,
// and on constants it evaluates host tensors.
//
// A rule gives one colour block of the result. Spin indices are IR values, so they may be loop
// variables; they only ever choose which operand block is asked for.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "codegen/ir/value.h"
#include "codegen/plan/program.h"

namespace latjit::detail {

/// In a real type, `im` is the constant 0.
struct Entry {
  ir::Value re;
  ir::Value im;
};

/// The colour vector or matrix at fixed spin indices, row by row.
using Block = std::vector<Entry>;

/// An index that the spin level lacks is the constant 0.
struct Spin {
  ir::Value row = ir::i32(0);
  ir::Value column = ir::i32(0);

  bool isConstant() const { return row.isConstant() && column.isConstant(); }
  /// The place of the block within a site.
  ir::Value index(Level spin) const { return row * spin.columns() + column; }
  static Spin ofIndex(Level spin, int index) {
    return {ir::i32(index / spin.columns()), ir::i32(index % spin.columns())};
  }
};

class Operands {
 public:
  using Term = std::function<void(ir::Value index, Block& sum)>;

  virtual ~Operands() = default;
  virtual SiteType type(int operand) const = 0;
  virtual Block block(int operand, const Spin& at) = 0;
  /// Lets `term` add to `sum` for each index below `count`, in order.
  virtual void sumOverSpin(int count, Block& sum, const Term& term);
};

constexpr ir::Type irType(Word word) { return static_cast<ir::Type>(word); }

/// A number that no integer can hold, or NaN, converts to 0.
ir::Value convertWord(ir::Value value, Word word);

Block zeroBlock(SiteType type);
std::vector<ir::Value> wordsOf(const Block& block, bool complex);
/// The reverse, from the first words.
Block blockOf(std::span<const ir::Value> words, SiteType type);

/// For the operations from Op::Convert to Op::InverseHermitian.
Block applyTensorRule(const Node& node, Operands& operands, const Spin& at);

}  // namespace latjit::detail
