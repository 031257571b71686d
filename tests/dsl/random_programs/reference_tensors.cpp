// Tensor operations, entry by entry, as the index formulas of the manual give them.
#include <algorithm>
#include <array>

#include "reference.h"
#include "tests/dsl/gamma_matrices.h"

namespace fuzz {
namespace {

/// Spin row and column, colour row and column.
struct Index {
  int a = 0;
  int b = 0;
  int i = 0;
  int j = 0;
};

double size(Complex z) { return std::abs(z.real()) + std::abs(z.imag()); }

Number conjugate(const Number& x) { return {std::conj(x.value), x.error}; }

/// By a power of i.
Number rotated(const Number& x, Complex phase) { return {x.value * phase, x.error}; }

/// A sum of products. Its bound holds in whatever order the terms are added.
class Sum {
 public:
  void add(const Number& x, const Number& y = {1}, const Number& z = {1}) {
    const double sx = size(x.value);
    const double sy = size(y.value);
    const double sz = size(z.value);
    value_ += x.value * y.value * z.value;
    size_ += sx * sy * sz;
    inherited_ += (x.error * (sy + y.error) + sx * y.error) * (sz + z.error) + sx * sy * z.error;
    ++terms_;
  }
  Number total(Word word) const {
    return {value_, inherited_ + (terms_ + 1) * roundoff(word) * size_};
  }

 private:
  Complex value_;
  double size_ = 0;
  double inherited_ = 0;
  int terms_ = 0;
};

struct Permutation {
  int i;
  int j;
  int k;
  double sign;
};
constexpr std::array<Permutation, 6> kEpsilon{
    {{0, 1, 2, 1}, {1, 2, 0, 1}, {2, 0, 1, 1}, {0, 2, 1, -1}, {1, 0, 2, -1}, {2, 1, 0, -1}}};

class Evaluation {
 public:
  Evaluation(const Formula& formula, const std::vector<Operand>& operands)
      : f_(formula), word_(formula.type.word) {
    const bool compares = f_.op >= Op::Less && f_.op <= Op::NotEqual;
    if (compares) word_ = promote(operands[0].type.word, operands[1].type.word);
    for (const auto& [type, tensor] : operands) {
      types_.push_back(type);
      tensors_.push_back(*tensor);
      const bool isMask = f_.op == Op::Where && types_.size() == 1;
      if (type.word == word_ || isMask) continue;
      for (Number& number : tensors_.back()) number = converted(number, word_);
    }
  }

  Tensor run() const {
    const Level spin = f_.type.spin;
    const Level colour = f_.type.colour;
    Tensor result;
    for (int s = 0; s < spin.count(); ++s) {
      for (int c = 0; c < colour.count(); ++c) {
        result.push_back(checked(entry(
            {s / spin.columns(), s % spin.columns(), c / colour.columns(), c % colour.columns()})));
      }
    }
    return result;
  }

 private:
  /// Overflow and underflow are not followed.
  Number checked(Number x) const {
    if (!f_.type.complex) x.value = x.value.real();
    const double magnitude = size(x.value);
    if (!(magnitude < 1e30) || (magnitude != 0 && magnitude < 1e-30)) return {0, kUnknown};
    return x;
  }

  /// Indices that the operand lacks are ignored.
  const Number& at(int operand, Index x) const {
    const auto place = [](Level level, int row, int column) {
      return level.scalar() ? 0 : level.vector() ? row : row * level.size + column;
    };
    const SiteType type = types_[operand];
    return tensors_[operand][place(type.spin, x.a, x.b) * type.colour.count() +
                             place(type.colour, x.i, x.j)];
  }

  /// A scalar level stands for a multiple of the unit matrix.
  Number asMatrix(int operand, Index x) const {
    const bool offSpin = types_[operand].spin.scalar() && x.a != x.b;
    const bool offColour = types_[operand].colour.scalar() && x.i != x.j;
    return offSpin || offColour ? Number{} : at(operand, x);
  }

  Index spinTransposed(Index x) const {
    return f_.type.spin.matrix() ? Index{x.b, x.a, x.i, x.j} : x;
  }
  Index colourTransposed(Index x) const {
    return f_.type.colour.matrix() ? Index{x.a, x.b, x.j, x.i} : x;
  }

  Number entry(Index x) const {
    const bool integerArithmetic = word_ == Word::I32 && f_.op >= Op::Neg && f_.op <= Op::Div;
    const bool integerProduct = word_ == Word::I32 && f_.op == Op::Outer;
    if (f_.op >= Op::Less || integerArithmetic || integerProduct) {
      return applyToScalars(integerProduct ? Op::Mul : f_.op, word_, tensors_.front()[0],
                            tensors_.back()[0]);
    }
    const int p = f_.first;
    const int q = f_.second;
    const Number& own = f_.op == Op::JoinSpins ? at(x.a / 2, {x.a % 2, 0, x.i, x.j}) : at(0, x);
    switch (f_.op) {
      case Op::Convert: return asMatrix(0, x);
      case Op::Neg: return rotated(own, -1);
      case Op::Div: return quotient(own, at(1, {}));
      case Op::Where: return own.error == 0 ? at(own.value != 0.0 ? 1 : 2, x) : own;
      case Op::Adj: return conjugate(at(0, spinTransposed(colourTransposed(x))));
      case Op::Conj: return conjugate(own);
      case Op::TransposeSpin: return at(0, spinTransposed(x));
      case Op::TransposeColour: return at(0, colourTransposed(x));
      case Op::RealPart:
      case Op::JoinSpins: return own;
      case Op::ImagPart: return {own.value.imag(), own.error};
      case Op::Cmplx:
        return {{own.value.real(), at(1, x).value.real()}, own.error + at(1, x).error};
      case Op::TimesI: return rotated(own, {0, 1});
      case Op::TimesMinusI: return rotated(own, {0, -1});
      case Op::GammaLeft:
      case Op::GammaRight: return timesGamma(x);
      case Op::PeekSpin: return at(0, {p, q, x.i, x.j});
      case Op::PokeSpin: return at(x.a == p && x.b == q ? 1 : 0, x);
      case Op::PeekColour: return at(0, {x.a, x.b, p, q});
      case Op::PokeColour: return at(x.i == p && x.j == q ? 1 : 0, x);
      case Op::SpinHalf: return at(0, {x.a + 2 * p, x.b + 2 * p, x.i, x.j});
      case Op::Hermitian: return hermitian(row(x), column(x));
      case Op::InverseHermitian: return inverse(row(x), column(x));
      default: return terms(x).total(word_);
    }
  }

  Sum terms(Index x) const {
    Sum sum;
    switch (f_.op) {
      case Op::Mul: addProduct(x, sum); break;
      case Op::Trace: addTrace(x, sum); break;
      case Op::Inner: addInner(x, sum); break;
      case Op::Outer: sum.add(at(0, x), conjugate(at(1, secondFactor(x)))); break;
      case Op::QuarkContract: addDiquark(x, sum); break;
      case Op::ColourContract: addColourContraction(sum); break;
      case Op::ColourCross:
        for (const auto& [i, j, k, sign] : kEpsilon) {
          if (k == x.i) sum.add(at(0, {0, 0, i}), at(1, {0, 0, j}), {sign});
        }
        break;
      default: sum.add(asMatrix(0, x)); sum.add(asMatrix(1, x), {f_.op == Op::Sub ? -1.0 : 1.0});
    }
    return sum;
  }

  Number quotient(const Number& x, const Number& y) const {
    const Complex value = x.value / y.value;
    const double least = std::abs(y.value) - y.error;
    if (!(least > 0)) return {value, kUnknown};
    return {value, (x.error + size(value) * y.error) / least + 4 * roundoff(word_) * size(value)};
  }

  Number timesGamma(Index x) const {
    const test::SpinArray& gamma = test::gammaMatrix(f_.first);
    Number result;
    for (int k = 0; k < 4; ++k) {
      const bool left = f_.op == Op::GammaLeft;
      const Complex phase = left ? gamma[x.a][k] : gamma[k][x.b];
      if (phase == 0.0) continue;
      result = rotated(at(0, {left ? k : x.a, left ? x.b : k, x.i, x.j}), phase);
    }
    return result;
  }

  void addProduct(Index x, Sum& sum) const {
    const bool spin = !types_[0].spin.scalar() && !types_[1].spin.scalar();
    const bool colour = !types_[0].colour.scalar() && !types_[1].colour.scalar();
    for (int s = 0; s < (spin ? types_[0].spin.size : 1); ++s) {
      for (int c = 0; c < (colour ? types_[0].colour.size : 1); ++c) {
        sum.add(at(0, {x.a, spin ? s : x.b, x.i, colour ? c : x.j}),
                at(1, {spin ? s : x.a, x.b, colour ? c : x.i, x.j}));
      }
    }
  }

  void addTrace(Index x, Sum& sum) const {
    const bool spin = types_[0].spin != f_.type.spin;
    const bool colour = types_[0].colour != f_.type.colour;
    for (int s = 0; s < (spin ? types_[0].spin.size : 1); ++s) {
      for (int c = 0; c < (colour ? types_[0].colour.size : 1); ++c) {
        sum.add(at(0, {spin ? s : x.a, spin ? s : x.b, colour ? c : x.i, colour ? c : x.j}));
      }
    }
  }

  /// Of two vectors, the second supplies the column.
  Index secondFactor(Index x) const {
    if (types_[0].spin.vector()) x.a = x.b;
    if (types_[0].colour.vector()) x.i = x.j;
    return x;
  }

  void addInner(Index x, Sum& sum) const {
    if (f_.type.spin.scalar()) {
      for (std::size_t k = 0; k < tensors_[0].size(); ++k) {
        sum.add(conjugate(tensors_[0][k]), tensors_[1][k]);
      }
      return;
    }
    const Level colour = types_[0].colour;
    for (x.i = 0; x.i < colour.rows(); ++x.i) {
      for (x.j = 0; x.j < colour.columns(); ++x.j) {
        sum.add(conjugate(at(0, x)), at(1, {secondFactor(x).a, x.b, x.i, x.j}));
      }
    }
  }

  void addDiquark(Index x, Sum& sum) const {
    for (int s = 0; s < f_.type.spin.size; ++s) {
      std::array<int, 4> n{};
      switch (f_.first) {
        case 12: n = {s, s, x.a, x.b}; break;
        case 13: n = {s, x.a, s, x.b}; break;
        case 14: n = {s, x.a, x.b, s}; break;
        case 23: n = {x.a, s, s, x.b}; break;
        case 24: n = {x.a, s, x.b, s}; break;
        default: n = {x.a, x.b, s, s};
      }
      for (const Permutation& p : kEpsilon) {
        for (const Permutation& q : kEpsilon) {
          if (q.k != x.i || p.k != x.j) continue;
          sum.add(at(0, {n[0], n[1], p.i, q.i}), at(1, {n[2], n[3], p.j, q.j}), {p.sign * q.sign});
        }
      }
    }
  }

  void addColourContraction(Sum& sum) const {
    for (const Permutation& p : kEpsilon) {
      for (int n = 0; n < (types_[0].colour.matrix() ? 6 : 1); ++n) {
        const Permutation& q = kEpsilon[n];
        sum.add(rotated(at(0, {0, 0, p.i, q.i}), p.sign * q.sign), at(1, {0, 0, p.j, q.j}),
                at(2, {0, 0, p.k, q.k}));
      }
    }
  }

  int row(Index x) const { return x.a * f_.type.colour.size + x.i; }
  int column(Index x) const { return x.b * f_.type.colour.size + x.j; }

  Number hermitian(int r, int c) const {
    if (r < c) return conjugate(hermitian(c, r));
    const int colours = f_.type.colour.size;
    const Number& x = at(0, {r / colours, c / colours, r % colours, c % colours});
    return r == c ? Number{x.value.real(), x.error} : x;
  }

  /// By Gauss-Jordan elimination. The bound is for matrices close to a multiple of the unit matrix.
  Number inverse(int r, int c) const {
    const int n = f_.type.spin.size * f_.type.colour.size;
    std::vector<std::vector<Complex>> rows(n);
    double error = 0;
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        rows[i].push_back(hermitian(i, j).value);
        error += hermitian(i, j).error;
      }
      rows[i].emplace_back(i == c ? 1 : 0);
    }
    for (int k = 0; k < n; ++k) {
      for (int i = 0; i < n; ++i) {
        const Complex factor = rows[i][k] / rows[k][k];
        for (int j = 0; j <= n && i != k; ++j) rows[i][j] -= factor * rows[k][j];
      }
    }
    const double scale = 1 / size(rows[c][c]);
    return {rows[r][n] / rows[r][r], 2 * scale * (scale * error + n * roundoff(word_))};
  }

  const Formula& f_;
  Word word_;
  std::vector<SiteType> types_;
  std::vector<Tensor> tensors_;
};

}  // namespace

Tensor applyAtSite(const Formula& formula, const std::vector<Operand>& operands) {
  return Evaluation(formula, operands).run();
}

}  // namespace fuzz
