#include "hmc/dynamics_input.h"

#include <fmt/format.h>

#include <algorithm>

#include "boundary_input.h"
#include "hmc/gauge_action_input.h"
#include "named_objects.h"
#include "subspaces.h"

namespace latjit::detail::chroma {
namespace {

MonomialKind monomialKind(const XmlElement& name) {
  std::vector<MonomialKind> kinds{{"GAUGE_MONOMIAL",
                                   "GaugeMonomial",
                                   [](const XmlElement& input, const MonomialContext&) {
                                     return readGaugeMonomial(input.child("GaugeAction"));
                                   },
                                   kGaugeBytes,
                                   {},
                                   0}};
  for (const auto& family :
       {wilsonMonomialKinds(), staggeredMonomialKinds(), domainWallMonomialKinds()}) {
    kinds.insert(kinds.end(), family.begin(), family.end());
  }
  std::vector<std::string_view> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), &MonomialKind::name);
  return kinds[name.choiceIndex(names)];
}

StepScheme readMinimumNorm2(const XmlElement& level) {
  return minimumNorm2(level.getOr("lambda", kMinimumNormLambda));
}

StepScheme readFiveForces(const XmlElement& level) {
  const FiveForceWeights best;
  return minimumNorm4FiveForces({level.getOr("theta", best.theta), level.getOr("rho", best.rho),
                                 level.getOr("lambda", best.lambda), level.getOr("mu", best.mu)});
}

StepScheme readFourForces(const XmlElement& level) {
  const FourForceWeights best;
  return minimumNorm4FourForces({level.getOr("rho", best.rho), level.getOr("theta", best.theta),
                                 level.getOr("lambda", best.lambda)});
}

struct LevelKind {
  enum Form { kAsItIs, kExchanged, kOnlyDrift };

  StepScheme (*read)(const XmlElement&);
  Form form = kAsItIs;
  bool byStepSize = false;
};

LevelKind levelKind(const XmlElement& name) {
  const auto readLeapfrog = [](const XmlElement&) { return leapfrog(); };
  return name.choice<LevelKind>({
      {"LCM_STS_LEAPFROG", {readLeapfrog}},
      {"LCM_TST_LEAPFROG", {readLeapfrog, LevelKind::kExchanged}},
      {"LCM_STS_MIN_NORM_2", {readMinimumNorm2}},
      {"LCM_TST_MIN_NORM_2", {readMinimumNorm2, LevelKind::kExchanged}},
      {"LCM_STS_MIN_NORM_2_DTAU", {readMinimumNorm2, LevelKind::kAsItIs, true}},
      {"LCM_TST_MIN_NORM_2_DTAU", {readMinimumNorm2, LevelKind::kExchanged, true}},
      {"LCM_STS_FORCE_GRAD", {[](const XmlElement&) { return forceGradient(); }}},
      {"LCM_4MN5FV", {readFiveForces}},
      {"LCM_4MN5FP", {readFiveForces, LevelKind::kExchanged}},
      {"LCM_4MN4FP", {readFourForces}},
      {"LCM_CREUTZ_GOCKSCH_4", {[](const XmlElement&) { return creutzGocksch(); }}},
      {"LCM_EXP_T", {nullptr, LevelKind::kOnlyDrift}},
  });
}

/// Of a monomial's rational approximations, or 0.
std::int64_t mostPoles(const XmlElement& monomial) {
  std::int64_t most = 0;
  for (const XmlElement& degree : monomial.select(".//*[contains(ratApproxType, 'REMEZ')]/degree"))
    most = std::max(most, degree.as<std::int64_t>());
  for (const XmlElement& poles : monomial.select(".//*[contains(ratApproxType, 'READ')]/*/pole"))
    most = std::max<std::int64_t>(most, std::ssize(poles.list<double>()));
  return most;
}

class DynamicsReader {
 public:
  DynamicsReader(const XmlElement& group, const MonomialContext& context)
      : warnings_(context.warnings) {
    const std::vector<XmlElement> inputs = listMembers(group.child("Monomials"), warnings_);
    for (const XmlElement& input : inputs) readMonomial(input, context);
    result.hmc.integrator.boundary = commonBoundary(inputs);
    const XmlElement terms = group.child("Hamiltonian/monomial_ids");
    result.hmc.hamiltonian = readList(terms);
    if (result.hmc.hamiltonian.empty()) terms.fail("expected at least one monomial, found none");
    readIntegrator(group.child("MDIntegrator"));
    result.memory.objects = 3 * kGaugeBytes;  // the links before and after, and the momenta
  }

  Dynamics result;

 private:
  void readMonomial(const XmlElement& input, const MonomialContext& context) {
    const MonomialKind kind = monomialKind(input.child("Name"));
    const XmlElement id = input.child("NamedObject/monomial_id");
    const auto [entry, isNew] = byId_.emplace(readName(id), kind.read(input, context));
    if (!isNew) id.fail(fmt::format("there is already a monomial {}; rename one", entry->first));
    result.ids[entry->second.get()] = entry->first;
    result.groups[entry->second.get()] = kind.group;
    if (kind.readEvenPart)
      result.evenParts[entry->second.get()] = kind.readEvenPart(input, context);
    countMemory(kind, input);
  }

  void countMemory(const MonomialKind& kind, const XmlElement& input) {
    constexpr std::int64_t kForceFaceBytes = 20 * kColourMatrixBytes;
    const std::vector<XmlElement> walls = input.select(".//FermionAction/N5");
    const std::int64_t layers = walls.empty() ? 1 : walls[0].as<int>();
    // A doublet has two flavours, and temporaries where they mix.
    const bool doublet = !input.select(".//FermAct[contains(., 'DOUBLET')]").empty();
    const std::int64_t vector = layers * (doublet ? 3 : 1) * kind.vectorBytes;
    const std::int64_t poles = mostPoles(input);
    const bool multigrid = namesMultigrid(input);
    workBytes_ = std::max(workBytes_, layers * kind.workBytesPerSite + (10 + 3 * poles) * vector +
                                          (multigrid ? kBuildingBytes : 0));
    keptBytes_ += multigrid ? kSetupBytes : 0;
    result.memory.work = workBytes_ + keptBytes_;
    if (vector != 0)
      result.memory.face = std::max({result.memory.face, kForceFaceBytes, (1 + poles) * vector});
  }

  std::shared_ptr<Monomial> named(const XmlElement& id) const {
    std::vector<std::string_view> names;
    names.reserve(byId_.size());
    for (const auto& entry : byId_) names.push_back(entry.first);
    return std::next(byId_.begin(), static_cast<std::ptrdiff_t>(id.choiceIndex(names)))->second;
  }

  Monomials readList(const XmlElement& list) const {
    Monomials monomials;
    for (const XmlElement& id : list.elems()) {
      if (std::ranges::count(monomials, named(id)) != 0) {
        id.fail("this monomial is in the list already; remove one");
      }
      monomials.push_back(named(id));
    }
    return monomials;
  }

  void readIntegrator(const XmlElement& group) {
    Integrator& integrator = result.hmc.integrator;
    integrator.length = group.child("tau0").positive<double>();
    if (group.getOr("anisoP", false)) {
      integrator.timeDirection = readDirection(group.child("t_dir"));
      integrator.xi = group.child("xi_mom").positive<double>();
    }
    std::optional<XmlElement> level = group.child("Integrator");
    for (; level; level = level->optionalChild("SubIntegrator")) {
      const LevelKind kind = levelKind(level->child("Name"));
      if (kind.form == LevelKind::kOnlyDrift) break;
      integrator.scales.push_back(readScale(*level, kind));
    }
    if (const auto copies = group.optionalChild("copyList")) readCopies(*copies);
    warnOfMissingForces(group);
  }

  TimeScale readScale(const XmlElement& level, const LevelKind& kind) const {
    TimeScale scale{.scheme = kind.read(level), .monomials = readList(level.child("monomial_ids"))};
    if (kind.form == LevelKind::kExchanged) scale.scheme = scale.scheme.exchanged();
    if (kind.byStepSize) {
      scale.maxStep = level.child("delta_tau_max").positive<double>();
    } else {
      scale.steps = level.child("n_steps").inRange(1, 1'000'000);
    }
    return scale;
  }

  void readCopies(const XmlElement& list) {
    Monomials filled = result.hmc.hamiltonian;
    for (const XmlElement& copy : list.elems()) {
      const XmlElement from = copy.child("copyFrom");
      const XmlElement to = copy.child("copyTo");
      if (std::ranges::count(filled, named(from)) == 0) {
        from.fail("this monomial is never refreshed; copy from one of the Hamiltonian");
      }
      if (std::ranges::count(result.hmc.hamiltonian, named(to)) != 0) {
        to.fail("a monomial of the Hamiltonian keeps its own pseudofermions; copy to another");
      }
      result.hmc.copies.push_back({named(from), named(to)});
      filled.push_back(named(to));
    }
  }

  /// A monomial that only the integrator has may stand in for any other.
  void warnOfMissingForces(const XmlElement& group) const {
    Monomials missing = result.hmc.hamiltonian;
    for (const TimeScale& scale : result.hmc.integrator.scales) {
      for (const auto& monomial : scale.monomials) {
        if (std::ranges::count(result.hmc.hamiltonian, monomial) == 0) return;
        if (std::erase(missing, monomial) != 0) continue;
        warnings_.add(group, fmt::format("the force of {} is applied on two time scales",
                                         result.ids.at(monomial.get())));
      }
    }
    for (const auto& monomial : missing) {
      warnings_.add(group,
                    fmt::format("no time scale has the force of {}, so little will be accepted",
                                result.ids.at(monomial.get())));
    }
  }

  Warnings& warnings_;
  std::map<std::string, std::shared_ptr<Monomial>> byId_;
  std::int64_t workBytes_ = 0;
  std::int64_t keptBytes_ = 0;
};

}  // namespace

Dynamics readDynamics(const XmlElement& group, const MonomialContext& context) {
  return DynamicsReader(group, context).result;
}

}  // namespace latjit::detail::chroma
