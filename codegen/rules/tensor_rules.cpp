#include "codegen/rules/tensor_rules.h"

#include <latjit/error.h>

#include <algorithm>

#include "codegen/plan/tiles.h"
#include "codegen/rules/colour_algebra.h"
#include "codegen/rules/scalar_rules.h"

namespace latjit::detail {
namespace {

using ir::Value;

template <class Change>
Block map(Block a, Change change) {
  for (Entry& entry : a) entry = change(entry);
  return a;
}

template <class Join>
Block zip(Block a, const Block& b, Join join) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = join(a[i], b[i]);
  return a;
}

Block choose(Value condition, const Block& ifTrue, const Block& ifFalse) {
  return zip(ifTrue, ifFalse, [&](const Entry& a, const Entry& b) {
    return Entry{select(condition, a.re, b.re), select(condition, a.im, b.im)};
  });
}

class Rule {
 public:
  Rule(const Node& node, Operands& operands, const Spin& at)
      : node_(node), type_(node.type), operands_(operands), at_(at) {}

  Block apply() {
    switch (node_.op) {
      case Op::Convert: return spread(0);
      case Op::Neg: return map(get(0), std::negate());
      case Op::Add:
      case Op::Sub: return sum();
      case Op::Mul: return product();
      case Op::Div: return quotient();
      case Op::Where: return where();
      case Op::Adj: return map(transposed(get(0, swapped()), type_.colour), conjugate);
      case Op::Conj: return map(get(0), conjugate);
      case Op::TransposeSpin: return get(0, swapped());
      case Op::TransposeColour: return transposed(get(0), type_.colour);
      case Op::Trace: return trace();
      case Op::Inner: return inner();
      case Op::Outer: return outer();
      case Op::RealPart: return get(0);
      case Op::ImagPart: return map(get(0), [](const Entry& a) { return Entry{a.im, a.im}; });
      case Op::Cmplx: return complexOfParts();
      case Op::TimesI: return timesPowerOfI(get(0), ir::i32(1));
      case Op::TimesMinusI: return timesPowerOfI(get(0), ir::i32(3));
      case Op::GammaLeft:
      case Op::GammaRight: return gamma();
      case Op::PeekSpin: return get(0, codedSpin(1));
      case Op::PokeSpin: return pokeSpin();
      case Op::PeekColour: return {get(0)[codedColour()]};
      case Op::PokeColour: return pokeColour();
      case Op::QuarkContract: return quarkContract();
      case Op::ColourContract: return colourContract();
      case Op::ColourCross: return colourCross();
      case Op::SpinHalf: return spinHalf();
      case Op::Reshape: return reshape();
      case Op::Project: return project();
      case Op::Expand: return expand();
      case Op::JoinSpins: return joinSpins();
      case Op::Hermitian: return blockOfDense(denseHermitian());
      case Op::InverseHermitian: return blockOfDense(invertHermitian(denseHermitian(), order()));
      default: throw InternalError("no tensor rule for an operation");
    }
  }

 private:
  Level spinOf(int operand) const { return operands_.type(operand).spin; }
  Level colourOf(int operand) const { return operands_.type(operand).colour; }
  Spin swapped() const { return type_.spin.matrix() ? Spin{at_.column, at_.row} : at_; }

  /// An operand's block in the result's precision. A spin scalar ignores the indices.
  Block get(int operand, const Spin& at) {
    Block block = operands_.block(operand, spinOf(operand).scalar() ? Spin{} : at);
    for (Entry& entry : block) {
      entry = {convertWord(entry.re, type_.word), convertWord(entry.im, type_.word)};
    }
    return block;
  }
  Block get(int operand) { return get(operand, at_); }

  /// An operand in the result's shape: a scalar level is a multiple of the unit matrix.
  Block spread(int operand) {
    Block block = get(operand);
    if (colourOf(operand) != type_.colour) {
      Block diagonal = zeroBlock(type_);
      for (int i = 0; i < type_.colour.size; ++i) diagonal[i * (type_.colour.size + 1)] = block[0];
      block = diagonal;
    }
    if (spinOf(operand) == type_.spin) return block;
    return choose(at_.row == at_.column, block, zeroBlock(type_));
  }

  Block sum() {
    const Block a = spread(0);
    const Block b = spread(1);
    return zip(a, node_.op == Op::Sub ? map(b, std::negate()) : b, std::plus());
  }

  Block product() {
    Block result = zeroBlock(type_);
    const auto add = [&](const Spin& left, const Spin& right, Block& sum) {
      const Block a = get(0, left);
      addProduct(a, colourOf(0), get(1, right), colourOf(1), sum);
    };
    if (spinOf(0).scalar() || spinOf(1).scalar()) {
      add(at_, at_, result);
    } else {
      operands_.sumOverSpin(spinOf(0).size, result,
                            [&](Value k, Block& sum) { add({at_.row, k}, {k, at_.column}, sum); });
    }
    return result;
  }

  Block quotient() {
    Block a = get(0);
    const Entry b = get(1)[0];
    Value divisor = b.re;
    if (operands_.type(1).complex) {
      // Scaling b first keeps |b|^2 from overflowing.
      const Value size = abs(b.re) + abs(b.im);
      const Entry unit{b.re / size, -b.im / size};
      const Entry zero = zeroBlock(type_)[0];
      a = map(a, [&](const Entry& entry) { return multiplyAdd(entry, unit, zero); });
      divisor = multiplyAdd(b, unit, zero).re;
    }
    return map(a, [&](const Entry& entry) {
      const Value re = divide(entry.re, divisor);
      return Entry{re, type_.complex ? divide(entry.im, divisor) : entry.im};
    });
  }

  Block where() {
    const Value mask = operands_.block(0, {})[0].re;
    const Block ifTrue = spread(1);
    return choose(mask, ifTrue, spread(2));
  }

  Block trace() {
    Block result = zeroBlock(type_);
    const auto add = [&](const Spin& at, Block& sum) {
      const Block a = get(0, at);
      const Level colour = colourOf(0);
      if (colour == type_.colour) {
        sum = zip(sum, a, std::plus());
        return;
      }
      for (int i = 0; i < colour.size; ++i) sum[0] = sum[0] + a[i * (colour.size + 1)];
    };
    if (spinOf(0) == type_.spin) {
      add(at_, result);
    } else {
      operands_.sumOverSpin(spinOf(0).size, result, [&](Value k, Block& sum) { add({k, k}, sum); });
    }
    return result;
  }

  /// Where a product of spin vectors that keeps both indices finds its second factor.
  Spin secondFactor() const { return spinOf(0).scalar() ? at_ : Spin{at_.column, ir::i32(0)}; }
  Spin firstFactor() const { return spinOf(1).scalar() ? at_ : Spin{at_.row, ir::i32(0)}; }

  Block inner() {
    Block result = zeroBlock(type_);
    const auto add = [&](const Spin& left, const Spin& right, Block& sum) {
      const Block a = get(0, left);
      const Block b = get(1, right);
      // Each block has a chain of its own, so that the chains can overlap in time.
      Entry term = zeroBlock(type_)[0];
      for (std::size_t i = 0; i < a.size(); ++i) term = multiplyAdd(conjugate(a[i]), b[i], term);
      sum[0] = sum[0] + term;
    };
    const Level spin = spinOf(0);
    if (!type_.spin.scalar()) {
      add(firstFactor(), secondFactor(), result);
      return result;
    }
    operands_.sumOverSpin(spin.rows(), result, [&](Value row, Block& rows) {
      operands_.sumOverSpin(spin.columns(), rows, [&](Value column, Block& sum) {
        add({row, column}, {row, column}, sum);
      });
    });
    return result;
  }

  Block outer() {
    const Block a = get(0, firstFactor());
    const Block b = get(1, secondFactor());
    const Entry zero = zeroBlock(type_)[0];
    Block result;
    for (const Entry& left : a) {
      for (const Entry& right : b) result.push_back(multiplyAdd(left, conjugate(right), zero));
    }
    return result;
  }

  Block complexOfParts() {
    const Block re = get(0);
    return zip(re, get(1), [](const Entry& a, const Entry& b) { return Entry{a.re, b.re}; });
  }

  Block timesPowerOfI(const Block& a, Value power) const {
    const Value one = ir::constant(irType(type_.word), 1);
    const Value exchange = (power & 1) != 0;
    const Value realSign = select(((power + 1) & 2) != 0, -one, one);
    const Value imaginarySign = select((power & 2) != 0, -one, one);
    return map(a, [&](const Entry& entry) {
      return Entry{realSign * select(exchange, entry.im, entry.re),
                   imaginarySign * select(exchange, entry.re, entry.im)};
    });
  }

  /// A node's code: that operand's value if it has one, else its constant.
  Value code(int operand) {
    if (node_.in[operand] == kAbsent) return ir::i32(node_.imm);
    return operands_.block(operand, {})[0].re;
  }

  Spin codedSpin(int operand) {
    const Value index = code(operand);
    return {index >> 8, spinOf(0).matrix() ? index & 255 : ir::i32(0)};
  }
  int codedColour() const { return (node_.imm >> 8) * colourOf(0).columns() + (node_.imm & 255); }

  Block gamma() {
    Spin from = at_;
    Value& index = node_.op == Op::GammaLeft ? from.row : from.column;
    const Value entry = code(1) >> (index * 4);
    index = entry & 3;
    return timesPowerOfI(get(0, from), entry >> 2);
  }

  Block pokeSpin() {
    const Spin place = codedSpin(2);
    const Block kept = get(0);
    return choose((at_.row == place.row) & (at_.column == place.column), get(1), kept);
  }

  Block pokeColour() {
    Block result = get(0);
    result[codedColour()] = get(1)[0];
    return result;
  }

  Block quarkContract() {
    Block result = zeroBlock(type_);
    operands_.sumOverSpin(type_.spin.size, result, [&](Value k, Block& sum) {
      std::array<Value, 4> index;
      int kept = 0;
      for (int place = 1; place <= 4; ++place) {
        const bool summed = place == node_.imm / 10 || place == node_.imm % 10;
        index[place - 1] = summed ? k : (kept++ == 0 ? at_.row : at_.column);
      }
      const Block a = get(0, {index[0], index[1]});
      addDiquark(a, get(1, {index[2], index[3]}), sum);
    });
    return result;
  }

  Block colourCross() {
    const Block a = get(0);
    return crossProduct(a, get(1));
  }

  Block colourContract() {
    const Level colour = colourOf(0);
    Block pair = zeroBlock(type_.withColour(colour));
    if (colour.matrix()) {
      const Block a = get(0);
      addDiquark(a, get(1), pair);
    } else {
      pair = colourCross();
    }
    const Block c = transposed(get(2), colour);
    Entry result = zeroBlock(type_)[0];
    for (std::size_t i = 0; i < c.size(); ++i) result = multiplyAdd(pair[i], c[i], result);
    return {result};
  }

  Block spinHalf() {
    const int start = node_.imm * type_.spin.size;
    return get(0, {at_.row + start, type_.spin.matrix() ? at_.column + start : at_.column});
  }

  Block reshape() {
    Block site;
    for (int index = 0; index < spinOf(0).count(); ++index)
      std::ranges::copy(get(0, Spin::ofIndex(spinOf(0), index)), std::back_inserter(site));
    const SiteType from = operands_.type(0).withComplex(false);
    const SiteType to = type_.withComplex(false);
    const Block given = site;
    for (int i = 0; i < std::ssize(site) && type_.tiled(); ++i)
      site[placeInTiles(from, i)] = given[i];
    for (int i = 0; i < std::ssize(site) && from.tiled(); ++i) site[i] = given[placeInTiles(to, i)];
    const auto blockAt = [&, size = type_.colour.count()](int index) {
      return Block(site.begin() + index * size, site.begin() + (index + 1) * size);
    };
    Block result = blockAt(0);
    for (int index = 1; index < type_.spin.count(); ++index)
      result = choose(at_.index(type_.spin) == index, blockAt(index), result);
    return result;
  }

  /// Calls `visit(entry, coarse, fine)` with the colours that each entry of a basis block joins.
  template <class Visit>
  void forEachInBasis(Value index, int fineColours, const Visit& visit) {
    const Block block = get(0, {index, ir::i32(0)});
    const int rows = static_cast<int>(block.size()) / fineColours;
    for (int i = 0; i < std::ssize(block); ++i) {
      const int fine = i % fineColours;
      visit(block[i], fine * node_.imm / fineColours * rows + i / fineColours, fine);
    }
  }

  Block project() {
    Block result = zeroBlock(type_);
    operands_.sumOverSpin(spinOf(1).size, result, [&](Value piece, Block& sum) {
      const Block x = get(1, {piece, ir::i32(0)});
      forEachInBasis(at_.row * spinOf(1).size + piece, colourOf(1).size,
                     [&](const Entry& entry, int coarse, int fine) {
                       sum[coarse] = multiplyAdd(conjugate(entry), x[fine], sum[coarse]);
                     });
    });
    return result;
  }

  Block expand() {
    Block result = zeroBlock(type_);
    operands_.sumOverSpin(spinOf(1).size, result, [&](Value tile, Block& sum) {
      const Block x = get(1, {tile, ir::i32(0)});
      forEachInBasis(tile * type_.spin.size + at_.row, type_.colour.size,
                     [&](const Entry& entry, int coarse, int fine) {
                       sum[fine] = multiplyAdd(entry, x[coarse], sum[fine]);
                     });
    });
    return result;
  }

  Block joinSpins() {
    const int row = static_cast<int>(at_.row.bits);
    const int half = spinOf(0).size;
    return get(row / half, {ir::i32(row % half), at_.column});
  }

  /// Spin and colour as one index, spin slower.
  int order() const { return type_.spin.size * type_.colour.size; }

  /// The Hermitian matrix that has the operand's lower triangle.
  Block denseHermitian() {
    const int n = order();
    const int colours = type_.colour.size;
    Block dense(static_cast<std::size_t>(n) * n);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j <= i; ++j) {
        const Spin at{ir::i32(i / colours), ir::i32(j / colours)};
        Entry entry = get(0, at)[i % colours * colours + j % colours];
        if (i == j) entry.im = ir::constant(entry.im.type, 0);
        dense[i * n + j] = entry;
        dense[j * n + i] = conjugate(entry);
      }
    }
    return dense;
  }

  Block blockOfDense(const Block& dense) const {
    const int colours = type_.colour.size;
    const auto corner = dense.begin() + (at_.row.bits * order() + at_.column.bits) * colours;
    Block result;
    for (int i = 0; i < colours; ++i) {
      std::copy_n(corner + i * order(), colours, std::back_inserter(result));
    }
    return result;
  }

  const Node& node_;
  SiteType type_;
  Operands& operands_;
  Spin at_;
};

}  // namespace

void Operands::sumOverSpin(int count, Block& sum, const Term& term) {
  for (int k = 0; k < count; ++k) term(ir::i32(k), sum);
}

Value convertWord(Value value, Word word) {
  if (isFloat(value.type) && word == Word::I32) {
    value = select((value >= -0x1p31) & (value < 0x1p31), value, ir::constant(value.type, 0));
  }
  return convert(value, irType(word));
}

Block zeroBlock(SiteType type) {
  const Value zero = ir::constant(irType(type.word), 0);
  return Block(type.colour.count(), Entry{zero, zero});
}

std::vector<Value> wordsOf(const Block& block, bool complex) {
  std::vector<Value> words;
  for (const Entry& entry : block) {
    words.push_back(entry.re);
    if (complex) words.push_back(entry.im);
  }
  return words;
}

Block blockOf(std::span<const Value> words, SiteType type) {
  Block block = zeroBlock(type);
  auto word = words.begin();
  for (Entry& entry : block) {
    entry.re = convert(*word++, irType(type.word));
    if (type.complex) entry.im = *word++;
  }
  return block;
}

Block applyTensorRule(const Node& node, Operands& operands, const Spin& at) {
  Block result = Rule(node, operands, at).apply();
  if (!node.type.complex) {
    for (Entry& entry : result) entry.im = ir::constant(irType(node.type.word), 0);
  }
  return result;
}

}  // namespace latjit::detail
