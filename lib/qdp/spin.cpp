#include <latjit/qdp/spin.h>

namespace QDP {

// Both bases have gamma_k off the diagonal, and gamma_3 and gamma_5 change places. In terms of
// `Gamma`, the four matrices are -gamma_0, gamma_1, -gamma_2 and gamma_5.
GammaDP::GammaDP(int n) : matrix_(1) {
  latjit::detail::checkIndex("GammaDP", n, Ns * Ns);
  constexpr std::pair<int, int> kFactors[]{{-1, 1}, {1, 2}, {-1, 4}, {1, 15}};
  for (int mu = 0; mu < Nd; ++mu) {
    const auto [sign, gamma] = kFactors[mu];
    if ((n >> mu & 1) != 0) matrix_ = sign * (matrix_ * Gamma(gamma));
  }
}

}  // namespace QDP
