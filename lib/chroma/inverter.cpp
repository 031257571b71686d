#include "inverter.h"

#include <fmt/format.h>
#include <latjit/solver/multigrid.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "colours.h"
#include "job_lattice.h"

namespace latjit::detail::chroma {
namespace {

/// A mass may be repeated as a kappa of a few digits.
constexpr double kCopyTolerance = 1e-6;

/// A multi-shift solver may give one for each shift.
double readTolerance(const XmlElement& element) {
  const std::vector<double> given = element.list<double>();
  const bool sound =
      !given.empty() && std::ranges::all_of(given, [](double x) { return x > 0 && x < 1; });
  if (!sound)
    element.fail(fmt::format("expected a positive relative residual below 1, found {}",
                             fmt::join(given, " ")));
  return std::ranges::min(given);
}

void checkCopy(const XmlElement& element, const char* what, double copy, double original) {
  if (std::abs(copy - original) <= kCopyTolerance * std::max(1.0, std::abs(original))) return;
  element.fail(
      fmt::format("this gives {} {}, but the action has {}; correct it, or remove it, since the "
                  "solver takes its operator from the action",
                  what, copy, original));
}

/// <CloverParams> or <WilsonParams>, of which each element is optional.
void checkActionCopy(const XmlElement& copy, const WilsonParams& action) {
  const auto check = [&](const char* path, const char* what, double original) {
    if (const auto element = copy.optionalChild(path))
      checkCopy(*element, what, element->as<double>(), original);
  };
  check("Mass", "the mass", action.mass);
  check("Kappa", "kappa", 1 / (2 * (action.mass + Nd)));
  const bool anisotropic = copy.getOr("AnisoParam/anisoP", false);
  if (anisotropic) {
    check("AnisoParam/xi_0", "xi_0", action.anisotropy.xi0);
    check("AnisoParam/nu", "nu", action.anisotropy.nu);
    check("AnisoParam/t_dir", "the time direction", action.anisotropy.timeDirection);
  } else if (const auto flag = copy.optionalChild("AnisoParam/anisoP")) {
    checkCopy(*flag, "xi_0", 1, action.anisotropy.xi0);
    checkCopy(*flag, "nu", 1, action.anisotropy.nu);
  }
  if (anisotropic || !copy.has("clovCoeff")) {
    check("clovCoeffR", "the spatial clover coefficient", action.cloverSpatial);
    check("clovCoeffT", "the temporal clover coefficient", action.cloverTemporal);
  } else {
    check("clovCoeff", "the clover coefficient", action.cloverSpatial);
    check("clovCoeff", "the clover coefficient", action.cloverTemporal);
  }
}

void checkRepeatedParams(const XmlElement& inverter, const WilsonParams& action) {
  for (const char* name : {"CloverParams", "WilsonParams"}) {
    if (const auto copy = inverter.optionalChild(name)) checkActionCopy(*copy, action);
  }
  const auto flag = inverter.optionalChild("AntiPeriodicT");
  const int factor = action.boundary.factors[action.anisotropy.timeDirection];
  if (!flag || flag->as<bool>() == (factor == -1)) return;
  flag->fail(
      fmt::format("this is {}, but the action's boundary in time is {}; correct it, or remove it",
                  flag->as<bool>(), factor));
}

/// The first of these children that is there.
std::optional<XmlElement> anyChild(const XmlElement& group,
                                   std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (auto child = group.optionalChild(name)) return child;
  }
  return {};
}

Precision readPrecision(const std::optional<XmlElement>& element, Precision fallback) {
  if (!element) return fallback;
  return element->choice<Precision>({{"DEFAULT", fallback},
                                     {"DOUBLE", Precision::Double},
                                     {"SINGLE", Precision::Single},
                                     {"HALF", Precision::Half},
                                     {"QUARTER", Precision::Half}});
}

int readLinkReals(const std::optional<XmlElement>& element, int fallback) {
  if (element && element->as<std::string>() == "RECONS_8")
    requireThreeColours(*element, "RECONS_8");
  return element ? element->choice<int>({{"RECONS_NONE", 18}, {"RECONS_12", 12}, {"RECONS_8", 8}})
                 : fallback;
}

SolverMethod readQudaMethod(const XmlElement& element) {
  return element.choice<SolverMethod>({{"CG", SolverMethod::CG},
                                       {"BICGSTAB", SolverMethod::BiCGStab},
                                       {"GCR", SolverMethod::GCR},
                                       {"CA_GCR", SolverMethod::GCR},
                                       {"MR", SolverMethod::MR}});
}

/// Blocks are always solved by a fixed number of MR steps, so their method and residual are hints.
SchwarzParams readSchwarz(const XmlElement& inner) {
  SchwarzParams schwarz;
  if (const auto hint = anyChild(inner, {"RsdPrecondition", "RsdSloppy"})) hint->as<double>();
  if (const auto hint = anyChild(inner, {"InvTypePrecondition", "InvTypeSloppy"}))
    readQudaMethod(*hint);
  if (const auto steps = anyChild(inner, {"MaxIterPrecondition", "MaxIterSloppy"}))
    schwarz.steps = steps->positive<int>();
  if (const auto cycles = inner.optionalChild("PreconditionCycle"))
    schwarz.cycles = cycles->positive<int>();
  if (const auto type = inner.optionalChild("SchwarzType")) {
    schwarz.multiplicative = type->choice<bool>({{"ADDITIVE_SCHWARZ", false},
                                                 {"MULTIPLICATIVE_SCHWARZ", true},
                                                 {"INVALID_SCHWARZ", false}});
  }
  if (const auto block = inner.optionalChild("BlockSize")) schwarz.block = block->list<int>(Nd);
  schwarz.precision = readPrecision(inner.optionalChild("PrecPrecondition"), schwarz.precision);
  schwarz.linkReals =
      readLinkReals(inner.optionalChild("ReconstructPrecondition"), schwarz.linkReals);
  return schwarz;
}

void readDelta(const XmlElement& inverter, SolverParams& params) {
  // A drop of 0 asks for no updates and one of 1 for updates all the time; the default serves both.
  const auto delta = inverter.optionalChild("Delta");
  if (delta && delta->inRange(0.0, 1.0) < 1) params.reliableDelta = delta->as<double>();
}

void readQuda(const XmlElement& inverter, const ActionInput& action, SolverParams& params) {
  if (const auto type = inverter.optionalChild("SolverType")) params.method = readQudaMethod(*type);
  readDelta(inverter, params);
  // Corrections always add up in double precision, on the links as given.
  const Precision outer = readPrecision(inverter.optionalChild("CudaPrecision"), Precision::Double);
  params.precision = readPrecision(inverter.optionalChild("CudaSloppyPrecision"), outer);
  const int outerReals = readLinkReals(inverter.optionalChild("CudaReconstruct"), params.linkReals);
  params.linkReals = readLinkReals(inverter.optionalChild("CudaSloppyReconstruct"), outerReals);
  params.symmetric = !inverter.getOr("AsymmetricLinop", false);
  params.temporalGauge = inverter.getOr("AxialGaugeFix", false);
  params.verbose = inverter.getOr("Verbose", false);
  inverter.getOr("AutotuneDslash", true);  // tuning costs nothing, so it is always on
  const auto factor = inverter.optionalChild("RsdToleranceFactor");
  params.residualFactor = factor ? factor->atLeast(1.0) : 10;
  if (const auto backup = inverter.optionalChild("BackupSolverParam")) {
    params.backup = std::make_shared<const SolverParams>(readInvertParam(*backup, action));
  }
  const auto inner =
      params.method == SolverMethod::GCR ? inverter.optionalChild("GCRInnerParams") : std::nullopt;
  if (!inner) return;
  params.schwarz = readSchwarz(*inner);
  params.krylovVectors = inner->getOr("NKrylov", params.krylovVectors);
  params.verbose |= inner->getOr("VerboseP", false);
}

/// Each element of `copy` is optional. Zolotarev's b5 and c5 are no layer's own, and pass.
void checkWallsCopy(const XmlElement& inverter, const std::optional<XmlElement>& copy,
                    const ActionInput& action) {
  if (!action.walls)
    inverter.child("invType").fail("this solver is for domain-wall quarks; use CG_INVERTER");
  if (!copy) return;
  checkActionCopy(*copy, action.params);
  const auto& [b, c] = action.walls->coefficients;
  for (const auto& [name, originals] : {std::pair{"OverMass", std::vector{action.walls->height}},
                                        {"N5", {static_cast<double>(b.size())}},
                                        {"b5", b},
                                        {"c5", c}}) {
    const auto element = copy->optionalChild(name);
    if (!element) continue;
    for (const double given : element->list<double>()) {
      if (originals.front() == originals.back()) checkCopy(*element, name, given, originals[0]);
    }
  }
}

void readQudaWalls(const XmlElement& inverter, const ActionInput& action, SolverParams& params) {
  checkWallsCopy(inverter, inverter.optionalChild("NEFParams"), action);
  readQuda(inverter, action, params);
  inverter.getOr("DoCGNR", true);  // both kinds of normal equations have one solution
}

void readMdwf(const XmlElement& inverter, const ActionInput& action, SolverParams& /*params*/) {
  checkWallsCopy(inverter, inverter, action);
}

void readReliable(const XmlElement& inverter, const ActionInput& /*action*/, SolverParams& params) {
  readDelta(inverter, params);
  params.precision = Precision::Single;
}

/// The inner solver works in single precision, and its corrections add up to the outer tolerance.
void readRichardson(const XmlElement& inverter, const ActionInput& action, SolverParams& params) {
  const SolverParams outer = params;
  params = readInvertParam(inverter.child("InnerSolverParams"), action);
  params.tolerance = outer.tolerance;
  params.sliceTolerance = outer.sliceTolerance;
  params.maxIterations = std::max(params.maxIterations, outer.maxIterations);
  if (params.precision == Precision::Double) params.precision = Precision::Single;
}

void readMr(const XmlElement& inverter, const ActionInput& /*action*/, SolverParams& params) {
  params.relaxation = inverter.getOr("MROver", 1.0);
}

/// Whatever preconditioner is named, that of Schwarz stands in for it.
void readFgmres(const XmlElement& inverter, const ActionInput& /*action*/, SolverParams& params) {
  params.krylovVectors = inverter.child("NKrylov").positive<int>();
  params.deflatedVectors = inverter.child("NDefl").atLeast(0);
  const auto inner = inverter.optionalChild("PrecondParams");
  if (inner && inner->getOr<std::string>("invType", "NULL") != "NULL")
    params.schwarz = readSchwarz(*inner);
}

/// Multigrid chooses its own settings, so those that were tuned for another library are only hints.
void passOverHint(const XmlElement& hint) {
  hint.markRead();
  for (const XmlElement& inner : hint.children()) passOverHint(inner);
}

void passOverHints(const XmlElement& inverter, std::string_view names) {
  for (const auto name : std::views::split(names, ' ')) {
    if (const auto hint = inverter.optionalChild({name.begin(), name.end()})) passOverHint(*hint);
  }
}

void readQudaMultigrid(const XmlElement& inverter, const ActionInput& action,
                       SolverParams& params) {
  passOverHints(inverter,
                "MULTIGRIDParams SubspaceID ThresholdCount SolutionCheckP GridSplitDims SolverType "
                "AsymmetricLinop CudaPrecision CudaSloppyPrecision CudaReconstruct "
                "CudaSloppyReconstruct AxialGaugeFix AutotuneDslash RsdToleranceFactor");
  params.verbose = inverter.getOr("Verbose", false);
  if (const auto backup = inverter.optionalChild("BackupSolverParam"))
    params.backup = std::make_shared<const SolverParams>(readInvertParam(*backup, action));
}

void readMgProto(const XmlElement& inverter, const ActionInput& /*action*/, SolverParams& params) {
  passOverHints(inverter, "MGLevels Blocking NullVecs SubspaceId OuterSolverNKrylov");
  for (const XmlElement& hint :
       inverter.select("*[starts-with(name(), 'VCycle') or starts-with(name(), 'NullSolver')]"))
    passOverHint(hint);
  params.verbose = inverter.getOr("OuterSolverVerboseP", false);
}

void readQop(const XmlElement& inverter, const ActionInput& action, SolverParams& /*params*/) {
  passOverHints(
      inverter,
      "ExternalSubspace SubspaceId RsdToleranceFactor Verbose Levels Blocking NumNullVecs "
      "NumExtraVecs NullResidual NullMaxIter NullConvergence Underrelax NumPreHits "
      "NumPostHits CoarseMaxIter CoarseResidual NumGCRVecs CoarseNumGCRVecs MassCrit "
      "KappaCrit");
  checkActionCopy(inverter, action.params);
  if (const auto clover = inverter.optionalChild("Clover"))
    checkCopy(*clover, "the clover coefficient", clover->as<double>(), action.params.cloverSpatial);
}

void readQphix(const XmlElement& inverter, const ActionInput& /*action*/, SolverParams& params) {
  if (const auto type = inverter.optionalChild("SolverType")) params.method = readQudaMethod(*type);
  params.precision = Precision::Single;
  params.verbose = inverter.getOr("Verbose", false);
  if (const auto factor = inverter.optionalChild("RsdToleranceFactor"))
    params.residualFactor = factor->atLeast(1.0);
}

}  // namespace

SolverParams readInvertParam(const XmlElement& inverter, const ActionInput& action) {
  struct Kind {
    SolverMethod method;
    void (*readRest)(const XmlElement&, const ActionInput&, SolverParams&) = nullptr;
    const char* tolerance = "RsdTarget";
    const char* limit = "MaxIter";
  };
  using enum SolverMethod;
  const Kind mgProto{Multigrid, readMgProto, "OuterSolverRsdTarget", "OuterSolverMaxIters"};
  const Kind kind = inverter.child("invType").choice<Kind>({
      {"CG_INVERTER", {CG, nullptr, "RsdCG", "MaxCG"}},
      {"BICGSTAB_INVERTER", {BiCGStab, nullptr, "RsdBiCGStab", "MaxBiCGStab"}},
      {"IBICGSTAB_INVERTER", {BiCGStab, nullptr, "RsdBiCGStab", "MaxBiCGStab"}},
      {"BICRSTAB_INVERTER", {BiCGStab, nullptr, "RsdBiCGStab", "MaxBiCGStab"}},
      {"EIG_CG_INVERTER", {CG, nullptr, "RsdCG", "MaxCG"}},
      {"EIG_BiCG_INVERTER", {BiCGStab, nullptr, "RsdCG", "MaxCG"}},
      {"MR_INVERTER", {MR, readMr, "RsdMR", "MaxMR"}},
      {"RELIABLE_CG_MP_CLOVER_INVERTER", {CG, readReliable}},
      {"RELIABLE_BICGSTAB_MP_CLOVER_INVERTER", {BiCGStab, readReliable}},
      {"RELIABLE_IBICGSTAB_MP_CLOVER_INVERTER", {BiCGStab, readReliable}},
      {"SINGLE_PREC_CG_CLOVER_INVERTER", {CG, readReliable, "RsdCG", "MaxCG"}},
      {"CG_CHRONO_CLOVER_INVERTER", {CG, readReliable}},
      {"RICHARDSON_MP_CLOVER_INVERTER", {CG, readRichardson}},
      {"FGMRESDR_INVERTER", {FGMRES, readFgmres}},
      {"QUDA_CLOVER_INVERTER", {CG, readQuda}},
      {"QUDA_WILSON_INVERTER", {CG, readQuda}},
      {"QUDA_NEF_INVERTER", {CG, readQudaWalls}},
      {"MDWF_INVERTER", {CG, readMdwf}},
      {"MULTI_CG_QUDA_CLOVER_INVERTER", {CG, readQuda}},
      {"QUDA_MULTIGRID_CLOVER_INVERTER", {Multigrid, readQudaMultigrid}},
      {"QUDA_MULTIGRID_WILSON_INVERTER", {Multigrid, readQudaMultigrid}},
      {"MG_PROTO_CLOVER_INVERTER", mgProto},
      {"MG_PROTO_QPHIX_CLOVER_INVERTER", mgProto},
      {"MG_PROTO_QPHIX_EO_CLOVER_INVERTER", mgProto},
      {"QOP_CLOVER_MULTIGRID_INVERTER", {Multigrid, readQop, "Residual"}},
      {"QPHIX_CLOVER_INVERTER", {CG, readQphix}},
      {"QPHIX_CLOVER_ITER_REFINE_BICGSTAB_INVERTER", {BiCGStab, readQphix}},
      {"QPHIX_CLOVER_MULTI_SHIFT_INVERTER", {CG, readQphix}},
  });
  SolverParams params{.method = kind.method,
                      .tolerance = readTolerance(inverter.child(kind.tolerance)),
                      .maxIterations = inverter.child(kind.limit).positive<int>()};
  if (const auto slices = inverter.optionalChild("RsdSlice"))
    params.sliceTolerance = slices->inRange(1e-300, 1.0);
  checkRepeatedParams(inverter, action.params);
  if (kind.readRest != nullptr) kind.readRest(inverter, action, params);
  if ((action.walls || action.fermions.type.spin.scalar()) &&
      (params.method == Multigrid || params.schwarz)) {
    inverter.fail(fmt::format("multigrid and Schwarz blocks do not serve {}; use CG_INVERTER",
                              action.walls ? "domain-wall quarks" : "quarks without spin"));
  }
  blaming(inverter, [&] { checkParams(params); });
  const JobLattice lattice = jobLattice();
  if (lattice.planned && params.method == Multigrid && !params.backup) {
    const SiteType type = groupOf(inverter).fundamental(action.fermions.type);
    blaming(inverter, [&] { plannedLevels(params.multigrid, type, lattice.box, lattice.grid); });
  }
  return params;
}

SolverParams withSlicesAlong(int direction, SolverParams params) {
  if (direction >= 0 && direction < Nd) params.sliceDirection = direction;
  if (params.backup)
    params.backup = std::make_shared<SolverParams>(withSlicesAlong(direction, *params.backup));
  return params;
}

}  // namespace latjit::detail::chroma
