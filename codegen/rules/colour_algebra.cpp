#include "codegen/rules/colour_algebra.h"

namespace latjit::detail {

Entry multiplyAdd(const Entry& a, const Entry& b, const Entry& sum) {
  const ir::Value re = fma(a.re, b.re, sum.re);
  const ir::Value im = fma(a.re, b.im, sum.im);
  return {fma(-a.im, b.im, re), fma(a.im, b.re, im)};
}

void addProduct(const Block& a, Level left, const Block& b, Level right, Block& sum) {
  if (left.scalar() || right.scalar()) {
    for (std::size_t i = 0; i < sum.size(); ++i) {
      sum[i] = multiplyAdd(a[left.scalar() ? 0 : i], b[right.scalar() ? 0 : i], sum[i]);
    }
    return;
  }
  const int n = left.size;
  const int columns = right.columns();
  const auto addTerm = [&](int i, int j, int k) {
    sum[i * columns + j] = multiplyAdd(a[i * n + k], b[k * columns + j], sum[i * columns + j]);
  };
  // The entries of a vector advance together, so that their chains overlap in time.
  const int together = columns == 1 ? n : 1;
  for (int row = 0; row < n; row += together) {
    for (int j = 0; j < columns; ++j) {
      for (int k = 0; k < n; ++k) {
        for (int i = row; i < row + together; ++i) addTerm(i, j, k);
      }
    }
  }
}

void addDiquark(const Block& a, const Block& b, Block& sum) {
  for (int column = 0; column < 3; ++column) {
    const int p = (column + 1) % 3;
    const int q = (column + 2) % 3;
    for (int row = 0; row < 3; ++row) {
      const int i = 3 * ((row + 1) % 3);
      const int j = 3 * ((row + 2) % 3);
      Entry& entry = sum[3 * column + row];
      entry = multiplyAdd(a[i + p], b[j + q], entry);
      entry = multiplyAdd(-a[i + q], b[j + p], entry);
      entry = multiplyAdd(-a[j + p], b[i + q], entry);
      entry = multiplyAdd(a[j + q], b[i + p], entry);
    }
  }
}

Block crossProduct(const Block& a, const Block& b) {
  Block result;
  for (int k = 0; k < 3; ++k) {
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    result.push_back(multiplyAdd(-a[j], b[i], multiplyAdd(a[i], b[j], zeroLike(a[0]))));
  }
  return result;
}

Block transposed(const Block& a, Level colour) {
  if (!colour.matrix()) return a;
  Block result;
  for (int i = 0; i < colour.size; ++i) {
    for (int j = 0; j < colour.size; ++j) result.push_back(a[j * colour.size + i]);
  }
  return result;
}

Block invertHermitian(const Block& a, int n) {
  const Entry zero = zeroLike(a[0]);
  Block lower = a;
  std::vector<ir::Value> reciprocal(n);
  for (int k = 0; k < n; ++k) {
    reciprocal[k] = 1 / lower[k * n + k].re;
    for (int i = n - 1; i > k; --i) {
      const Entry factor = scaled(lower[i * n + k], reciprocal[k]);
      for (int j = k + 1; j <= i; ++j) {
        lower[i * n + j] = multiplyAdd(-factor, conjugate(lower[j * n + k]), lower[i * n + j]);
      }
      lower[i * n + k] = factor;
    }
  }

  Block solved(a.size(), zero);  // L^-1
  for (int j = 0; j < n; ++j) {
    solved[j * n + j].re = ir::constant(zero.re.type, 1);
    for (int i = j + 1; i < n; ++i) {
      Entry& entry = solved[i * n + j];
      for (int k = j; k < i; ++k) entry = multiplyAdd(-lower[i * n + k], solved[k * n + j], entry);
    }
  }

  Block inverse(a.size());
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j <= i; ++j) {
      Entry entry = zero;
      for (int k = i; k < n; ++k) {
        const Entry right = scaled(solved[k * n + j], reciprocal[k]);
        entry = multiplyAdd(conjugate(solved[k * n + i]), right, entry);
      }
      if (i == j) entry.im = zero.im;
      inverse[i * n + j] = entry;
      inverse[j * n + i] = conjugate(entry);
    }
  }
  return inverse;
}

}  // namespace latjit::detail
