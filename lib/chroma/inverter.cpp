#include "inverter.h"

#include <fmt/format.h>

namespace latjit::detail::chroma {
namespace {

double readTolerance(const XmlElement& element) {
  const auto tolerance = element.positive<double>();
  if (tolerance >= 1) {
    element.fail(fmt::format("expected a relative residual below 1, found {}", tolerance));
  }
  return tolerance;
}

}  // namespace

SolverParams readInvertParam(const XmlElement& inverter, const FermionAction& /*action*/) {
  struct Kind {
    SolverMethod method;
    const char* tolerance;
    const char* limit;
  };
  const Kind kind = inverter.child("invType").choice<Kind>({
      {"CG_INVERTER", {SolverMethod::CG, "RsdCG", "MaxCG"}},
      {"BICGSTAB_INVERTER", {SolverMethod::BiCGStab, "RsdBiCGStab", "MaxBiCGStab"}},
  });
  return {.method = kind.method,
          .tolerance = readTolerance(inverter.child(kind.tolerance)),
          .maxIterations = inverter.child(kind.limit).positive<int>()};
}

}  // namespace latjit::detail::chroma
