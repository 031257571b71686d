// What the <Name> of a monomial stands for. To add a family, write a function like
// `wilsonMonomialKinds` and name it in dynamics_input.cpp.
#pragma once

#include <latjit/hmc/quark_action.h>

#include "job.h"

namespace latjit::detail::chroma {

struct MonomialContext {
  PerDirection extents;
  Warnings& warnings;
  /// No ensemble is made, so a spectrum outside the range of an approximation is no error.
  bool onlyTests = false;

  /// For `RationalParams::warnOfRange`.
  std::function<void(const std::string&)> rangeWarning(const XmlElement& element) const {
    if (!onlyTests) return {};
    return [&all = warnings, element](const std::string& message) { all.add(element, message); };
  }
};

using MonomialReader =
    std::function<std::unique_ptr<Monomial>(const XmlElement& input, const MonomialContext&)>;

struct MonomialKind {
  std::string name;
  std::string group;  // of its <S> in the log: the name of Chroma's class
  /// Checks one <elem> of <Monomials>, and computes no field.
  MonomialReader read;
  std::int64_t workBytesPerSite;  // while it finds a force, beside its solver; in each layer
  /// Of the part of its action that `t_leapfrog` reports as that of the even sites, if any.
  MonomialReader readEvenPart{};
  std::int64_t vectorBytes = sizeof(Fermion);  // of a site, in its solver
};

std::vector<MonomialKind> wilsonMonomialKinds();
std::vector<MonomialKind> staggeredMonomialKinds();
std::vector<MonomialKind> domainWallMonomialKinds();

}  // namespace latjit::detail::chroma
