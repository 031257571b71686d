// The monomial of staggered quarks.
#include <fmt/format.h>
#include <latjit/hmc/staggered_action.h>

#include "fermion_action.h"
#include "hmc/monomial_kinds.h"
#include "named_objects.h"

namespace latjit::detail::chroma {
namespace {

/// The approximations are found while the input is read, and their cost grows with the range.
constexpr double kLeastMass = 1e-6;
constexpr double kMostMass = 100;
constexpr double kMostEigenvalue = 1000;

StaggeredDeterminant readDeterminant(const XmlElement& element) {
  element.allowOnly({"Mass", "num_flavors", "PrecMass"});
  StaggeredDeterminant determinant{element.child("Mass").inRange(kLeastMass, kMostMass),
                                   element.child("num_flavors").inRange(1, 4)};
  if (const auto heavier = element.optionalChild("PrecMass")) {
    determinant.heavierMass = heavier->inRange(kLeastMass, kMostMass);
    if (*determinant.heavierMass <= determinant.mass) {
      heavier->fail(fmt::format("expected a mass above {}, found {}; exchange the two",
                                determinant.mass, *determinant.heavierMass));
    }
  }
  return determinant;
}

/// Changes what the optional group states.
void readAccuracy(const std::optional<XmlElement>& group, RationalAccuracy& accuracy) {
  if (!group) return;
  group->allowOnly({"MaxError", "RsdCG", "MaxCG", "InnerPrecision"});
  if (const auto error = group->optionalChild("MaxError"))
    accuracy.error = error->inRange(1e-15, 0.1);
  SolverParams& solver = accuracy.solver;
  if (const auto residual = group->optionalChild("RsdCG"))
    solver.tolerance = residual->inRange(1e-16, 0.1);
  if (const auto most = group->optionalChild("MaxCG")) solver.maxIterations = most->positive<int>();
  if (const auto precision = group->optionalChild("InnerPrecision")) {
    solver.precision = precision->choice<Precision>(
        {{"DOUBLE", Precision::Double}, {"SINGLE", Precision::Single}, {"HALF", Precision::Half}});
  }
}

std::unique_ptr<Monomial> readStaggeredMonomial(const XmlElement& input,
                                                const MonomialContext& context) {
  input.allowOnly({"Name", "FermionAction", "Determinants", "ActionApprox", "ForceApprox",
                   "LargestEigenvalue", "ForceFilter", "NamedObject"});
  const XmlElement action = input.child("FermionAction");
  action.child("FermAct").choiceIndex({"ASQTAD", "HISQ", "NAIVE_STAGGERED"});
  if (const auto mass = action.optionalChild("Mass"))
    mass->fail("each of the <Determinants> has its own mass; remove this one");
  StaggeredMonomialParams params{
      readFermionAction(action, context.extents, {}, {QuarkField::Staggered}).staggered};
  const XmlElement determinants = input.child("Determinants");
  for (const XmlElement& one : determinants.elems())
    params.determinants.push_back(readDeterminant(one));
  if (params.determinants.empty()) {
    determinants.fail(
        "expected one <elem> or more, found none; add one with <Mass> and <num_flavors>");
  }
  readAccuracy(input.optionalChild("ActionApprox"), params.action);
  readAccuracy(input.optionalChild("ForceApprox"), params.force);
  if (const auto largest = input.optionalChild("LargestEigenvalue")) {
    params.largestEigenvalue = largest->inRange(1.0, kMostEigenvalue);
  }
  if (const auto filter = input.optionalChild("ForceFilter"))
    params.filter.threshold = filter->inRange(0.0, 1.0);
  return staggeredMonomial(params);
}

}  // namespace

std::vector<MonomialKind> staggeredMonomialKinds() {
  return {{"STAGGERED_FERM_RAT_MONOMIAL",
           "StaggeredFermRatMonomial",
           readStaggeredMonomial,
           12 * kGaugeBytes,
           {},
           sizeof(ColorVector)}};
}

}  // namespace latjit::detail::chroma
