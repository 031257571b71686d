// Complex arithmetic and the algebra of colour blocks. Fused multiply-adds are formed here, within
// one tensor operation, and nowhere else.
#pragma once

#include "codegen/rules/tensor_rules.h"

namespace latjit::detail {

inline Entry operator-(const Entry& a) { return {-a.re, -a.im}; }
inline Entry operator+(const Entry& a, const Entry& b) { return {a.re + b.re, a.im + b.im}; }
inline Entry conjugate(const Entry& a) { return {a.re, -a.im}; }
inline Entry scaled(const Entry& a, ir::Value factor) { return {a.re * factor, a.im * factor}; }
inline Entry zeroLike(const Entry& a) {
  return {ir::constant(a.re.type, 0), ir::constant(a.re.type, 0)};
}

/// sum + a b. Both parts take Re a first, so that a factor of i in b maps one chain of
/// multiply-adds onto the other: that is what makes spin projection fall out.
Entry multiplyAdd(const Entry& a, const Entry& b, const Entry& sum);

/// sum += a b, for the colour levels given.
void addProduct(const Block& a, Level left, const Block& b, Level right, Block& sum);

/// sum^{k'k} += eps^{ijk} eps^{i'j'k'} a^{ii'} b^{jj'}
void addDiquark(const Block& a, const Block& b, Block& sum);

/// eps^{ijk} a^i b^j
Block crossProduct(const Block& a, const Block& b);

Block transposed(const Block& a, Level colour);

/// The inverse of a Hermitian n x n matrix, by L D L^dagger without pivoting. Reads the lower
/// triangle.
Block invertHermitian(const Block& a, int n);

}  // namespace latjit::detail
