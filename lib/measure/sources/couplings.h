// The tensors that join two spatial vectors into a representation of the cubic group.
#pragma once

#include <latjit/measure/spin_matrices.h>

#include <array>
#include <cmath>

namespace latjit::detail {

/// A tensor w_d,jk: delta_jk, Q_d,jk, eps_djk or |eps_djk|.
enum class Coupling { Scalar, Doublet, Antisymmetric, Symmetric };

/// How many values d takes.
inline int componentsOf(Coupling coupling) {
  if (coupling == Coupling::Scalar) return 1;
  return coupling == Coupling::Doublet ? 2 : Nd - 1;
}

inline double weightOf(Coupling coupling, int d, int j, int k) {
  const int epsilon = (d - j) * (j - k) * (k - d) / 2;
  if (coupling == Coupling::Antisymmetric) return epsilon;
  if (coupling == Coupling::Symmetric) return std::abs(epsilon);
  if (j != k) return 0;
  if (coupling == Coupling::Scalar) return 1;
  return d == 0 ? std::array{1, -1, 0}[j] / std::sqrt(2) : std::array{-1, -1, 2}[j] / std::sqrt(6);
}

/// w_d,jk g_j
inline SpinMatrix coupledGammas(Coupling coupling, int d, int k) {
  SpinMatrix spin = 0;
  for (int j = 0; j < Nd - 1; ++j) spin += weightOf(coupling, d, j, k) * spinMatrix(1 << j);
  return spin;
}

}  // namespace latjit::detail
