#include "hmc/rational_input.h"

#include <fmt/format.h>

#include <cmath>

namespace latjit::detail::chroma {
namespace {

PartialFractions readCoefficients(const XmlElement& group) {
  const std::vector<double> residues = group.child("res").list<double>();
  if (residues.empty()) group.child("res").fail("expected at least one residue, found none");
  return {group.get<double>("norm"), residues, group.child("pole").list<double>(residues.size())};
}

RationalApproximation readGivenApproximation(const XmlElement& group, Warnings& warnings) {
  RationalApproximation result{readCoefficients(group.child("PFECoeffs")),
                               readCoefficients(group.child("IPFECoeffs"))};
  const std::vector<double>& poles = result.function.poles;
  const double y = std::abs(poles[poles.size() / 2]);
  const double product = result.function(y) * result.reciprocal(y);
  if (!(std::abs(product - 1) < 1e-3)) {
    warnings.add(group,
                 fmt::format("PFECoeffs and IPFECoeffs should be reciprocal, but at {} their "
                             "product is {}",
                             y, product));
  }
  if (group.has("lowerMin") && group.has("upperMax")) {
    result.lower = group.child("lowerMin").positive<double>();
    result.upper = group.child("upperMax").atLeast(result.lower);
  }
  return result;
}

/// As in Chroma, a negative power is the reciprocal of the approximation to the positive one.
RationalApproximation readRemezRequest(const XmlElement& group) {
  const int numerator = group.child("numPower").inRange(-1000, 1000);
  const ShiftedPower power{std::abs(numerator), group.child("denPower").positive<int>()};
  const auto lower = group.child("lowerMin").positive<double>();
  const auto upper = group.child("upperMax").positive<double>();
  const int degree = group.child("degree").positive<int>();
  group.getOr("digitPrecision", 0);  // the solver always has more
  RationalApproximation result =
      blaming(group, [&] { return remez({power}, lower, upper, degree); });
  if (numerator < 0) std::swap(result.function, result.reciprocal);
  return result;
}

}  // namespace

RationalApproximation readRationalApprox(const XmlElement& group, Warnings& warnings) {
  return group.child("ratApproxType").choiceIndex({"REMEZ", "READ_COEFFS"}) == 0
             ? readRemezRequest(group)
             : readGivenApproximation(group, warnings);
}

}  // namespace latjit::detail::chroma
