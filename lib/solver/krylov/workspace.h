// An equation in one precision, and the batches of vectors that it acts on.
#pragma once

#include <latjit/dsl/table.h>
#include <latjit/solver/params.h>

namespace latjit::detail {

using RealScalar = DeviceScalar<Double>;
using ComplexScalar = DeviceScalar<DComplex>;

/// What is solved, in terms of the operator N.
enum class Equation : std::uint8_t {
  General,   // N x = b
  Normal,    // (N^dagger N + shift) x = b
  Positive,  // (N + shift) x = b
};

struct Shape {
  Equation equation;
  int members;
  std::vector<double> shifts{};  // for each member, or none
};

/// An operator as an iteration uses it.
struct Form {
  Operator n;
  Precision precision = Precision::Double;
  /// Residuals fall so far that their squares would underflow in single precision.
  bool deep = false;
  AnySolver preconditioner{};
  SiteType preconditionerType{};
};

class Workspace : public Shape, public Form {
 public:
  Workspace(const Shape& shape, const Form& form);

  const Subset& sites() const { return n.domain.sites; }
  /// Zero, and follows `activate` from now on.
  AnyField plainVector();
  /// The same in the storage of this precision.
  AnyField vector(const Space& space);
  AnyField vector() { return vector(n.domain); }
  /// For a value that should stay in registers, and so should die before its kernel ends.
  AnyField scratch(const Space& space) const;
  AnyField scratch() const { return scratch(n.domain); }
  RealScalar realScalar() const { return RealScalar(members, n.domain.geometry); }
  ComplexScalar complexScalar() const { return ComplexScalar(members, n.domain.geometry); }

  const std::vector<int>& active() const { return active_; }
  void activate(const std::vector<int>& chosen);

  /// In the precision of the vectors.
  AnyExpr coefficient(const AnyExpr& x) const { return inPrecisionOf(n.domain.type, x); }
  AnyExpr coefficient(const std::vector<double>& numbers) const;

  // Sums for each member. A site's term has the precision of the vectors; the sum is exact.
  ComplexScalar dot(const AnyExpr& a, const AnyExpr& b) const;
  RealScalar realDot(const AnyExpr& a, const AnyExpr& b, const Subset& over) const;
  RealScalar realDot(const AnyExpr& a, const AnyExpr& b) const { return realDot(a, b, sites()); }
  RealScalar squared(const AnyExpr& x) const { return realDot(x, x); }
  /// Runs the statements of `value`, and takes each member's norm in their last kernel.
  std::vector<double> norms(const std::function<AnyExpr()>& value) const;

  /// N x, or N^dagger x, as a value that stays in registers unless it is kept.
  AnyExpr image(const AnyExpr& x, Dagger dagger = Dagger::No) const;
  AnyExpr shifted(const AnyExpr& value, const AnyExpr& x) const;
  /// The left side of the equation.
  AnyExpr leftSide(const AnyExpr& x) const;
  /// A second name for x if there is no preconditioner.
  AnyField preconditioned(const AnyField& x) const;

  std::optional<RealScalar> shiftTable;

 private:
  std::vector<int> active_;
  std::vector<Ref> vectors_;
};

/// A member or block with nothing left to solve gets the coefficient 0.
template <LatticeValue A, LatticeValue B>
auto quotientOrZero(const A& a, const B& b) {
  if constexpr (typeOf<B>().complex) {
    return where(real(b) != 0 || imag(b) != 0, a / b, zero);
  } else {
    return where(b != 0, a / b, zero);
  }
}

}  // namespace latjit::detail
