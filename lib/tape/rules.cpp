#include "rules.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <optional>

namespace latjit::detail::tape {
namespace {

template <class W>
W wordOf(const Term* value) {
  W word{};
  std::memcpy(&word, hostWordsOf(*value), sizeof word);
  return word;
}

/// The value of a real number on the host.
std::optional<double> realNumber(const Term* node) {
  if (node->op != Op::Scalar || !node->type.realScalar() || !isFloat(node->type.word)) return {};
  return node->type.word == Word::F32 ? wordOf<float>(node) : wordOf<double>(node);
}

/// The factor, if the node's derivative by its operand k is a number on the host.
std::optional<double> constantSlope(const Term& node, int k) {
  switch (node.op) {
    case Op::Add:
    case Op::Convert:
    case Op::Trace:
    case Op::RealPart: return 1;
    case Op::Sub: return k == 0 ? 1 : -1;
    case Op::Neg: return -1;
    case Op::Mul: return realNumber(node.in[1 - k]);
    case Op::Div:
      if (const auto divisor = realNumber(node.in[1])) return 1 / *divisor;
      return {};
    default: return {};
  }
}

int adjointGammaCode(int code) {
  int adjoint = 0;
  for (int row = 0; row < 4; ++row) {
    const int entry = code >> 4 * row;
    adjoint |= (row | (-(entry >> 2) & 3) << 2) << 4 * (entry & 3);
  }
  return adjoint;
}

bool hasVector(SiteType type) { return type.spin.vector() || type.colour.vector(); }
bool hasMatrix(SiteType type) { return type.spin.matrix() || type.colour.matrix(); }

/// Below, the node is y = op(a, b, c), and `bar` is the adjoint of y.
class SiteRule {
 public:
  SiteRule(Formulas& formulas, const Ref& node, int k, Ref bar)
      : f_(formulas),
        y_(node),
        a_(operandOf(node, 0)),
        b_(operandOf(node, 1)),
        bar_(std::move(bar)),
        k_(k),
        type_(typeOfNode(node)),
        wanted_(node.get()->in[k]->type) {}

  Ref adjointOfOperand() { return f_.as(wanted_, beforeConversion()); }

 private:
  Ref beforeConversion() {
    const Op op = y_.get()->op;
    switch (op) {
      case Op::Mul: return product();
      case Op::Div: return quotient();
      case Op::Where: return where();
      case Op::Conj:
      case Op::TransposeSpin:
      case Op::TransposeColour: return f_.unary(op, bar_);
      case Op::Inner: return inner();
      case Op::Outer: return outer();
      case Op::ImagPart:
      case Op::TimesMinusI: return f_.node(Op::TimesI, type_.withComplex(true), 0, bar_);
      case Op::TimesI: return f_.unary(Op::TimesMinusI, bar_);
      case Op::Cmplx:
        return f_.node(k_ == 0 ? Op::RealPart : Op::ImagPart, type_.withComplex(false), 0, bar_);
      case Op::GammaLeft:
      case Op::GammaRight: return f_.node(op, type_, adjointGammaCode(code(1)), bar_);
      case Op::PeekSpin: return f_.node(Op::PokeSpin, wanted_, code(1), f_.zero(wanted_), bar_);
      case Op::PeekColour: return f_.node(Op::PokeColour, wanted_, code(1), f_.zero(wanted_), bar_);
      case Op::PokeSpin: return poke(Op::PeekSpin, type_.withSpin({}));
      case Op::PokeColour: return poke(Op::PeekColour, type_.withColour({}));
      case Op::SpinHalf: return spinHalf();
      case Op::JoinSpins: return f_.node(Op::SpinHalf, type_.withSpin(wanted_.spin), k_, bar_);
      case Op::Hermitian: return lowerTriangle(bar_);
      case Op::InverseHermitian:
        return f_.unary(Op::Neg, lowerTriangle(f_.times(y_, f_.times(bar_, y_))));
      case Op::ColourCross: return k_ == 0 ? cross(conj(b_), bar_) : cross(bar_, conj(a_));
      case Op::ColourContract: return f_.times(bar_, conjugateCofactors());
      case Op::QuarkContract: refuse("quarkContract");
      default: return f_.times(bar_, slope());
    }
  }

  [[noreturn]] static void refuse(const char* what) {
    throw Error(fmt::format(
        "a tape has no rule for the derivative of {}: write it with other operations, or give a "
        "rule with withRule",
        what));
  }

  /// A spin code may be an operand.
  int code(int operand) const {
    const Term* const value = y_.get()->in[operand];
    return value == nullptr ? y_.get()->imm : wordOf<std::int32_t>(value);
  }

  Ref conj(const Ref& x) { return typeOfNode(x).complex ? f_.unary(Op::Conj, x) : x; }
  Ref over(const Ref& x, const Ref& divisor) { return f_.joined(Op::Div, x, divisor); }
  Ref dot(const Ref& x, const Ref& y) { return f_.joined(Op::Inner, x, y, kInOwnWord); }
  Ref cross(const Ref& x, const Ref& y) { return f_.joined(Op::ColourCross, x, y); }
  Ref spinBlock(const Ref& x, int row, int column) {
    return f_.node(Op::PeekSpin, typeOfNode(x).withSpin({}), indexCode(row, column), x);
  }
  Ref withSpinBlock(const Ref& x, const Ref& block, int row, int column) {
    return f_.node(Op::PokeSpin, typeOfNode(x), indexCode(row, column), x, block);
  }

  Ref product() {
    const Ref& other = k_ == 0 ? b_ : a_;
    const SiteType type = typeOfNode(other);
    if (!hasVector(type)) {
      return k_ == 0 ? f_.times(bar_, f_.adjoint(other)) : f_.times(f_.adjoint(other), bar_);
    }
    if (hasMatrix(type)) refuse("a product with a factor that is both a vector and a matrix");
    if (wanted_.scalar()) return dot(other, bar_);
    if (!type.spin.vector() || !wanted_.spin.scalar()) {
      return f_.joined(Op::Outer, bar_, other);
    }
    // The spin trace of an outer product, without forming a propagator.
    WeightedSum sum;
    for (int s = 0; s < type.spin.size; ++s) {
      addTo(sum, {1, f_.joined(Op::Outer, spinBlock(bar_, s, 0), spinBlock(other, s, 0))});
    }
    return f_.scaled(f_.total(sum));
  }

  Ref quotient() {
    if (k_ == 0) return over(bar_, conj(b_));
    return f_.unary(Op::Neg, dot(over(y_, b_), bar_));
  }

  Ref where() {
    const Ref zero = f_.zero(type_);
    return f_.node(Op::Where, type_, 0, a_, k_ == 1 ? bar_ : zero, k_ == 1 ? zero : bar_);
  }

  Ref inner() {
    if (!type_.complex && type_.scalar()) return f_.times(bar_, k_ == 0 ? b_ : a_);
    if (k_ == 0) return f_.times(conj(bar_), b_);
    return f_.times(type_.spin.matrix() ? f_.unary(Op::TransposeSpin, bar_) : bar_, a_);
  }

  Ref outer() {
    if (typeOfNode(a_).spin != typeOfNode(b_).spin ||
        typeOfNode(a_).colour != typeOfNode(b_).colour) {
      refuse("an outer product of two different shapes");
    }
    return k_ == 0 ? f_.times(bar_, b_) : f_.times(f_.adjoint(bar_), a_);
  }

  Ref poke(Op peek, SiteType part) {
    if (k_ == 1) return f_.node(peek, part, code(2), bar_);
    return f_.node(y_.get()->op, type_, code(2), bar_, f_.zero(part));
  }

  Ref spinHalf() {
    const bool upper = y_.get()->imm == 0;
    if (type_.spin.vector()) {
      const Ref zero = f_.zero(type_);
      return f_.node(Op::JoinSpins, wanted_, 0, upper ? bar_ : zero, upper ? zero : bar_);
    }
    const int start = upper ? 0 : type_.spin.size;
    Ref whole = f_.zero(wanted_);
    for (int i = 0; i < type_.spin.size; ++i) {
      for (int j = 0; j < type_.spin.size; ++j) {
        whole = withSpinBlock(whole, spinBlock(bar_, i, j), start + i, start + j);
      }
    }
    return whole;
  }

  /// The adjoint of x, given that of hermitian(x): h + h^dagger below the diagonal, half that on
  /// it, and 0 above.
  Ref lowerTriangle(const Ref& h) {
    const Ref doubled = f_.joined(Op::Add, h, f_.adjoint(h));
    const SiteType entry = type_.withSpin({}).withColour({});
    Ref result = f_.zero(type_);
    for (int s = 0; s < type_.spin.size; ++s) {
      for (int t = 0; t < s; ++t) result = withSpinBlock(result, spinBlock(doubled, s, t), s, t);
      Ref block = spinBlock(doubled, s, s);
      for (int i = 0; i < type_.colour.size; ++i) {
        const Ref half = f_.scaled({0.5, f_.node(Op::PeekColour, entry, indexCode(i, i), block)});
        for (int j = i; j < type_.colour.size; ++j) {
          block = f_.node(Op::PokeColour, typeOfNode(block), indexCode(i, j), block,
                          j == i ? half : f_.zero(entry));
        }
      }
      result = withSpinBlock(result, block, s, s);
    }
    return result;
  }

  /// With p and q the next two operands in cyclic order, y is linear in operand k: its scalar
  /// product with p x q, or the trace of its product with the matrix below.
  Ref conjugateCofactors() {
    const Ref p = operandOf(y_, (k_ + 1) % 3);
    const Ref q = operandOf(y_, (k_ + 2) % 3);
    if (wanted_.colour.vector()) return conj(cross(p, q));
    const auto trace = [&](const Ref& x) { return f_.as(type_, x); };
    const auto half = [&](const Ref& first, const Ref& second) {
      return f_.times(first, f_.joined(Op::Sub, second, trace(second)));
    };
    const Ref sum = f_.joined(Op::Add, half(p, q), half(q, p));
    return f_.adjoint(f_.joined(Op::Sub, sum, trace(half(p, q))));
  }

  /// The derivative of a function of real scalars.
  Ref slope() {
    const auto number = [&](double value) { return f_.number(value, type_.word); };
    const auto call = [&](Op op, const Ref& x, const Ref& y = {}) {
      return f_.node(op, type_, 0, x, y);
    };
    const auto square = [&](const Ref& x) { return f_.times(x, x); };
    const auto onePlus = [&](Op op, const Ref& x) { return call(op, number(1), square(x)); };
    switch (y_.get()->op) {
      case Op::Sqrt: return over(number(0.5), y_);
      case Op::Fabs: {
        const Ref negative = f_.node(Op::Less, {Word::Bool}, 0, a_, number(0));
        return f_.node(Op::Where, type_, 0, negative, number(-1), number(1));
      }
      case Op::Fma: return k_ == 2 ? number(1) : k_ == 1 ? a_ : b_;
      case Op::Exp: return y_;
      case Op::Log: return over(number(1), a_);
      case Op::Log10: return over(number(std::numbers::log10e), a_);
      case Op::Sin: return call(Op::Cos, a_);
      case Op::Cos: return call(Op::Neg, call(Op::Sin, a_));
      case Op::Tan: return onePlus(Op::Add, y_);
      case Op::Asin: return over(number(1), call(Op::Sqrt, onePlus(Op::Sub, a_)));
      case Op::Acos: return over(number(-1), call(Op::Sqrt, onePlus(Op::Sub, a_)));
      case Op::Atan: return over(number(1), onePlus(Op::Add, a_));
      case Op::Sinh: return call(Op::Cosh, a_);
      case Op::Cosh: return call(Op::Sinh, a_);
      case Op::Tanh: return onePlus(Op::Sub, y_);
      case Op::Pow:
        if (k_ == 1) return f_.times(y_, call(Op::Log, f_.as(type_, a_)));
        return f_.times(b_, call(Op::Pow, a_, call(Op::Sub, b_, number(1))));
      case Op::Atan2:
        return over(k_ == 0 ? b_ : call(Op::Neg, a_), call(Op::Add, square(a_), square(b_)));
      case Op::Fmod: return k_ == 0 ? number(1) : over(call(Op::Sub, y_, a_), b_);
      case Op::Ldexp: return k_ == 0 ? call(Op::Ldexp, number(1), b_) : f_.zero(type_);
      default: refuse("one of the operations");
    }
  }

  Formulas& f_;
  Ref y_;
  Ref a_;
  Ref b_;
  Ref bar_;
  int k_;
  SiteType type_;
  SiteType wanted_;
};

}  // namespace

bool passesDerivatives(const Term& node) {
  return isFloat(node.type.word) && node.op != Op::Floor && node.op != Op::Ceil;
}

bool isBilinear(Op op) {
  return op == Op::Mul || op == Op::Inner || op == Op::Outer || op == Op::ColourCross;
}

bool isLinear(Op op) {
  const bool others = op == Op::Div || op == Op::QuarkContract || op == Op::ColourContract;
  return op < Op::InverseHermitian && !others && !isBilinear(op);
}

WeightedSum pullBack(Formulas& formulas, const Ref& node, int k, const WeightedSum& adjoint) {
  const SiteType wanted = node.get()->in[k]->type;
  WeightedSum result;
  // These rules keep the terms apart, so that they can still merge with others.
  if (node.get()->op == Op::Adj) {
    for (const Weighted& term : adjoint) {
      addTo(result, {term.weight, formulas.adjoint(term.formula)});
    }
    return result;
  }
  const std::optional<double> slope = constantSlope(*node.get(), k);
  if (slope && wanted == typeOfNode(node)) {
    for (const Weighted& term : adjoint) addTo(result, {*slope * term.weight, term.formula});
    return result;
  }
  const auto [weight, bar] = formulas.total(adjoint);
  addTo(result, slope ? Weighted{*slope * weight, formulas.as(wanted, bar)}
                      : Weighted{weight, SiteRule(formulas, node, k, bar).adjointOfOperand()});
  return result;
}

}  // namespace latjit::detail::tape
