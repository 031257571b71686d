// EIGBNDSMDAGM: the lowest eigenvalues and the highest of N^dagger N, for the N of an action.
#include <fmt/format.h>
#include <latjit/measure/propagator.h>
#include <latjit/solver/eigen.h>

#include <algorithm>

#include "common_groups.h"
#include "fermion_action.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kMostEigenvalues = 1024;
constexpr int kLanczosVectors = 80;

/// The residuals that are allowed, in the units of an eigenvalue or relative to it.
struct RitzInput {
  int count;
  double absolute;
  double relativeOfHighest;
};

RitzInput readRitz(const XmlElement& ritz) {
  for (const char* ofAnotherMethod : {"RsdZero", "RsdAHi", "ProjApsiP", "Nmin", "MaxCG", "Nrenorm"})
    ritz.has(ofAnotherMethod);
  const double relative = ritz.child("RsdR").atLeast(0.0);
  return {ritz.has("Neig") ? ritz.child("Neig").inRange(1, kMostEigenvalues) : 1,
          ritz.child("RsdA").atLeast(0.0),
          ritz.has("RsdRHi") ? ritz.child("RsdRHi").atLeast(0.0) : relative};
}

Operator negated(const Operator& p) {
  return {p.domain, [p](AnyField& out, const AnyExpr& in, Dagger dagger) {
            AnyField image = p.domain.vectorLike(out);
            p.apply(image, in, dagger);
            out[p.domain.sites] = -image;
          }};
}

void writeEigenvalues(XmlWriter& xml, std::string_view name, const Spectrum& found) {
  xml.push(name);
  xml.push("EigSpecRitzCG");
  writeInGroup(xml, "eValues", "lambda", found.values[0]);
  xml.write("n_cg_tot", found.applications);
  xml.pop();
  xml.pop();
}

/// The norm of a domain-wall vector on each layer, and that of each chirality.
void writeProfiles(XmlWriter& xml, const Space& space, const AnyField& vector) {
  AnyField whole(space.type, space.geometry);
  whole[space.sites] = vector;
  const AnyExpr mirrored = Gamma(Ns * Ns - 1) * whole;
  xml.write("EigenVectorProfile", sliceNorms(whole, Nd));
  xml.write("EigenVectorProfilePlus", sliceNorms(AnyField(0.5 * (whole + mirrored)), Nd));
  xml.write("EigenVectorProfileMinus", sliceNorms(AnyField(0.5 * (whole - mirrored)), Nd));
}

}  // namespace

Action readEigenvalueBounds(const XmlElement& input, Job& job) {
  const RitzInput ritz = readRitz(input.child("Ritz"));
  ActionInput action = readFermionAction(input.child("FermionAction"), job.extents, {},
                                         {QuarkField::Dirac, QuarkField::DomainWall});
  if (input.getOr("usePV", false)) {
    if (!action.walls)
      input.child("usePV").fail("only domain-wall quarks have Pauli-Villars fields; write false");
    action.walls->mass = 1;
    action.fermions = domainWallFermions(*action.walls);
  }
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const int parities = action.preconditioning == Preconditioning::None ? 2 : 1;
  job.objects.reserveWork(std::int64_t{sizeof(Fermion)} / 2 * parities *
                          std::max(action.fermions.layers, 1) * (kLanczosVectors + 4 * ritz.count));

  return [=](XmlWriter& xml) {
    const AnyGaugeField& u = gauge->links;
    const Operator p = normalOperator(fermionSystem(action.state.smearing(u), action.fermions,
                                                    action.preconditioning,
                                                    u.group().fundamental(action.fermions.type))
                                          .op);
    // The eigensolver's tolerance is relative to the highest eigenvalue.
    const Spectrum highest =
        lowestEigenpairs(negated(p), {1, std::clamp(ritz.relativeOfHighest, 1e-12, 1e-5)});
    const double top = -highest.values[0][0];
    const Eigenpairs<AnyField> lowest =
        lowestEigenpairs(p, {ritz.count, std::clamp(ritz.absolute / top, 1e-12, 1e-8)});
    xml.push("Input");
    for (const char* group : {"FermionAction", "Ritz", "NamedObject"})
      xml.embed(input.child(group));
    xml.pop();
    writeEigenvalues(xml, "LowestEv", lowest);
    if (action.walls) writeProfiles(xml, p.domain, lowest.vectors[0]);
    writeEigenvalues(xml, "HighestEv", highest);
    return fmt::format("from {:.8g} to {:.8g}", lowest.values[0][0], top);
  };
}

}  // namespace latjit::detail::chroma
