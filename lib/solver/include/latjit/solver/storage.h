// The same operator in fewer bytes. Its statements are taken down once, and written again in the
// lower precision, on narrow copies of the fields that they read. Colour matrices that prove to be
// in SU(3) or U(3) are compressed. So no operator needs code of its own for mixed precision.
#pragma once

#include <latjit/detail/rewriting.h>
#include <latjit/solver/stencil.h>

#include <array>

namespace latjit {

/// Half stores 16-bit fractions and computes in single precision.
enum class Precision : std::uint8_t { Double, Single, Half };

struct Storage {
  Precision precision = Precision::Double;
  int linkReals = 12;  // 18, 12 or 8. Links in U(3) take 13 for 12 and 8; 16-bit links 12 for 8
};

/// The codec of a solver's vectors in this precision.
Codec codecFor(SiteType type, Precision precision);

class StoredForms {
 public:
  /// Unless `withAdjoint`, the forms have N alone.
  explicit StoredForms(const Operator& n, bool withAdjoint = true);

  /// False if N does more than assign formulas, such as reading a sum on the host.
  bool available() const { return !statements_[0].empty(); }
  /// N itself, from its statements, which takes the host less time.
  Operator exact() const;
  /// It acts on fields of that precision, and never of a higher one than N's own.
  Operator in(const Storage& storage);
  /// The relative error that compression leaves in such a form, apart from that of the precision.
  double error(const Storage& storage) const;

 private:
  std::vector<detail::TracedStatement> traced(Dagger dagger);

  Operator n_;
  // Each of these is for N and for its adjoint.
  std::array<AnyField, 2> inputs_;
  std::array<AnyField, 2> outputs_;
  std::array<std::vector<detail::TracedStatement>, 2> statements_;
};

/// The three formulas of a stencil that acts on `space`, likewise.
Stencil inStorage(const Stencil& stencil, const Space& space, const Storage& storage);

}  // namespace latjit
