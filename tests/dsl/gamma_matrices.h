// The gamma matrices of Chroma's basis, written out.
#pragma once

#include <array>
#include <complex>

namespace test {

using SpinArray = std::array<std::array<std::complex<double>, 4>, 4>;

inline SpinArray product(const SpinArray& a, const SpinArray& b) {
  SpinArray c{};
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      for (int k = 0; k < 4; ++k) c[i][j] += a[i][k] * b[k][j];
    }
  }
  return c;
}

/// g0^n0 g1^n1 g2^n2 g3^n3
inline const SpinArray& gammaMatrix(int n) {
  static const std::array<SpinArray, 16> kAll = [] {
    const std::complex<double> i(0, 1);
    std::array<SpinArray, 16> g{};
    g[0] = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    g[1] = {{{0, 0, 0, i}, {0, 0, i, 0}, {0, -i, 0, 0}, {-i, 0, 0, 0}}};
    g[2] = {{{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}};
    g[4] = {{{0, 0, i, 0}, {0, 0, 0, -i}, {-i, 0, 0, 0}, {0, i, 0, 0}}};
    g[8] = {{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}};
    for (int k = 1; k < 16; ++k) g[k] = product(g[k & -k], g[k & (k - 1)]);
    return g;
  }();
  return kAll.at(n);
}

}  // namespace test
