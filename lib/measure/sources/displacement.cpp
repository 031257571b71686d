// Displacements and the derivative operators. With indices in 0..2 and the direction d:
//
//   NABLA_k = hop_k^l - hop_k^-l      D_d = |eps_djk| NABLA_k NABLA_j      B_d = eps_djk NABLA_k
//   NABLA_j LAP = NABLA_k NABLA_k             E_d = Q_d,jk NABLA_k NABLA_j
//
// A meson operator is p O_d or p w_d,jk g_j O_k, for a spin matrix p and one of those as O. In
// NABLA_d and p NABLA_d, d may also be 3.
#include <latjit/detail/device_graph.h>
#include <latjit/measure/smearing.h>
#include <latjit/measure/spin_matrices.h>

#include <algorithm>
#include <optional>
#include <set>

#include "../site.h"
#include "couplings.h"

namespace latjit {
namespace {

constexpr int kSpace = Nd - 1;

using detail::Coupling;

/// The matrix p.
enum class Prefix { One, G5, G3, G3G5 };

SpinMatrix matrixOf(Prefix prefix) {
  const bool hasG3 = prefix == Prefix::G3 || prefix == Prefix::G3G5;
  const bool hasG5 = prefix == Prefix::G5 || prefix == Prefix::G3G5;
  return spinMatrix(hasG3 ? 8 : 0) * spinMatrix(hasG5 ? 15 : 0);
}

struct Derivative {
  std::string_view name;
  std::optional<Coupling> twoNablas;  // O; without it, NABLA
  Prefix prefix = Prefix::One;
  std::optional<Coupling> gammas{};  // w

  bool hasSpin() const { return prefix != Prefix::One || gammas; }
};

const std::vector<Derivative>& derivatives() {
  using enum Coupling;
  using enum Prefix;
  constexpr std::optional<Coupling> kNabla;
  constexpr Coupling kD = Symmetric;
  constexpr Coupling kB = Antisymmetric;
  static const std::vector<Derivative> table{
      {"NABLA", kNabla},
      {"D", kD},
      {"B", kB},
      {"E", Doublet},
      {"LAP", Scalar},
      {"PIONxNABLA_T1", kNabla, G5},
      {"A0xNABLA_T1", kNabla},
      {"A0_2xNABLA_T1", kNabla, G3},
      {"RHOxNABLA_A1", kNabla, One, Scalar},
      {"RHOxNABLA_T1", kNabla, One, Antisymmetric},
      {"RHOxNABLA_T2", kNabla, One, Symmetric},
      {"A1xNABLA_A1", kNabla, G5, Scalar},
      {"A1xNABLA_T2", kNabla, G5, Symmetric},
      {"A1xNABLA_E", kNabla, G5, Doublet},
      {"B1xNABLA_T1", kD, G3G5, Antisymmetric},  // Chroma applies D, whatever the name says
      {"PIONxD_T2", kD, G3G5},
      {"A0_2xD_T2", kD, G3},
      {"RHOxD_A2", kD, One, Scalar},
      {"RHOxD_T1", kD, One, Symmetric},
      {"RHOxD_T2", kD, One, Antisymmetric},
      {"A1xD_A2", kD, G5, Scalar},
      {"A1xD_E", kD, G5, Doublet},
      {"A1xD_T1", kD, G5, Symmetric},
      {"A1xD_T2", kD, G5, Antisymmetric},
      {"B1xD_A2", kD, G3G5, Scalar},
      {"B1xD_E", kD, G3G5, Doublet},
      {"B1xD_T1", kD, G3G5, Symmetric},
      {"B1xD_T2", kD, G3G5, Antisymmetric},
      {"PIONxB_T1", kB, G5},
      {"RHOxB_T1", kB, One, Antisymmetric},
      {"RHOxB_T2", kB, One, Symmetric},
      {"A1xB_A1", kB, G5, Scalar},
      {"A1xB_T1", kB, G5, Antisymmetric},
      {"A1xB_T2", kB, G5, Symmetric},
  };
  return table;
}

const Derivative& derivativeCalled(std::string_view name) {
  const auto found = std::ranges::find(derivatives(), name, &Derivative::name);
  if (found != derivatives().end()) return *found;
  throw Error(fmt::format("there is no derivative called \"{}\"; the choices are {}", name,
                          fmt::join(derivativeNames(), ", ")));
}

AnyField hopped(const AnyGaugeField& u, AnyField s, int length, int mu) {
  const detail::Undeferred undeferred;  // or the kernels would depend on the length
  for (int hop = 0; hop < length; ++hop) s = u[mu] * shift(s, FORWARD, mu);
  for (int hop = 0; hop > length; --hop) s = shift(adj(u[mu]) * s, BACKWARD, mu);
  return s;
}

/// O_d s
AnyField differentiated(const AnyGaugeField& u, const AnyField& s, int length,
                        std::optional<Coupling> twoNablas, int d) {
  const auto nabla = [&](const AnyField& x, int k) -> AnyField {
    return hopped(u, x, length, k) - hopped(u, x, -length, k);
  };
  if (!twoNablas) return nabla(s, d);
  AnyField total(s.type(), s.geometry());
  for (int j = 0; j < kSpace; ++j) {
    for (int k = 0; k < kSpace; ++k) {
      const double weight = weightOf(*twoNablas, d, j, k);
      if (weight != 0) total += weight * nabla(nabla(s, j), k);
    }
  }
  return total;
}

/// By expanding in the operator that acts last.
AnyField withTaste(const AnyGaugeField& u, const AnyField& s, const std::vector<int>& directions) {
  if (directions.empty()) return s;
  const int count = static_cast<int>(directions.size());
  AnyField total(s.type(), s.geometry());
  for (int k = 0; k < count; ++k) {
    const int mu = directions[k];
    std::vector<int> others = directions;
    others.erase(others.begin() + k);
    const AnyField inner = withTaste(u, s, others);
    LatticeReal weight(s.geometry());
    weight = ((count - 1 - k) % 2 == 0 ? 1.0 : -1.0) / count;
    for (int nu = mu + 1; nu < Nd; ++nu)
      weight = where(latticeCoordinate(s.geometry(), nu) % 2 == 0, weight, -weight);
    total += weight * (hopped(u, inner, 1, mu) + hopped(u, inner, -1, mu));
  }
  return total;
}

}  // namespace

std::vector<std::string_view> derivativeNames() {
  std::vector<std::string_view> names;
  for (const Derivative& derivative : derivatives()) names.push_back(derivative.name);
  return names;
}

int derivativeComponents(std::string_view name) {
  const Derivative& derivative = derivativeCalled(name);
  const auto outermost = derivative.gammas ? derivative.gammas : derivative.twoNablas;
  return outermost ? componentsOf(*outermost) : Nd;
}

void checkDisplacement(const Displacement& displacement, SiteType type) {
  const auto& [length, d, name, taste] = displacement;
  if (!taste.empty()) {
    for (const int mu : taste) detail::checkDirection("the direction of a taste operator", mu);
    if (std::set(taste.begin(), taste.end()).size() != taste.size()) {
      throw Error(fmt::format("a taste operator needs distinct directions, not {}",
                              fmt::join(taste, " and ")));
    }
    if (length != 0 || !name.empty())
      throw Error("a taste operator has no length and no derivative: apply those separately");
    if (type.spin.size > 1)
      throw Error("a taste operator acts on staggered quarks, but this field has spin");
  }
  if (name.empty()) return detail::checkDirection("the direction of a displacement", d);
  if (d < 0 || d >= derivativeComponents(name)) {
    throw Error(fmt::format("the direction of the derivative {} runs from 0 to {}, but it is {}",
                            name, derivativeComponents(name) - 1, d));
  }
  if (derivativeCalled(name).hasSpin() && type.spin.size != Ns) {
    throw Error(fmt::format(
        "the derivative {} holds a spin matrix, but this field has no spin: use NABLA, D, B, E or "
        "LAP",
        name));
  }
}

AnyField displaceQuark(const AnyGaugeField& u, const AnyField& s,
                       const Displacement& displacement) {
  checkDisplacement(displacement, s.type());
  const auto& [length, d, name, taste] = displacement;
  if (!taste.empty()) return withTaste(u, s, taste);
  if (name.empty()) return hopped(u, s, length, d);
  const Derivative& derivative = derivativeCalled(name);
  if (!derivative.gammas) {
    AnyField result = differentiated(u, s, length, derivative.twoNablas, d);
    if (derivative.hasSpin()) result = matrixOf(derivative.prefix) * result;
    return result;
  }
  AnyField total(s.type(), s.geometry());
  for (int k = 0; k < kSpace; ++k) {
    SpinMatrix spin = coupledGammas(*derivative.gammas, d, k);
    if (toDouble(norm2(spin)) == 0) continue;
    spin = matrixOf(derivative.prefix) * spin;
    total += spin * differentiated(u, s, length, derivative.twoNablas, k);
  }
  return total;
}

}  // namespace latjit
