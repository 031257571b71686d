// The programs `hmc` and `t_leapfrog`.
#include <fmt/format.h>
#include <latjit/ranks.h>

#include <ostream>

#include "boundary_input.h"
#include "common_groups.h"
#include "hmc/chain.h"
#include "hmc/dynamics_input.h"
#include "hmc/stop_request.h"
#include "job_lattice.h"

namespace latjit::detail::chroma {
namespace {

using EvenActions = std::map<const Monomial*, double>;

EvenActions evenActions(const AnyGaugeField& u, const Dynamics& dynamics) {
  EvenActions actions;
  for (const auto& monomial : dynamics.hmc.hamiltonian) {
    const auto part = dynamics.evenParts.find(monomial.get());
    if (part != dynamics.evenParts.end()) actions[part->first] = part->second->action(u);
  }
  return actions;
}

/// <mesE>: the energy by monomial.
void writeEnergyParts(XmlWriter& xml, const Energy& energy, const Dynamics& dynamics,
                      const EvenActions& onEvenSites = {}) {
  xml.push("mesE");
  writeInGroup(xml, "mesKE", "KE", energy.kinetic);
  xml.push("mesPE");
  xml.write("num_terms", energy.actions.size());
  xml.push("PEByMonomials");
  for (std::size_t i = 0; i < energy.actions.size(); ++i) {
    xml.push("elem");
    const Monomial* const monomial = dynamics.hmc.hamiltonian[i].get();
    xml.push(dynamics.groups.at(monomial));
    if (const auto part = onEvenSites.find(monomial); part != onEvenSites.end()) {
      writeInGroup(xml, "S_even_even", "S_ee", part->second);
      writeInGroup(xml, "S_odd_odd", "S_oo", energy.actions[i] - part->second);
    }
    xml.write("S", energy.actions[i]);
    xml.pop();
    xml.write("monomial_id", dynamics.ids.at(monomial));
    xml.pop();
  }
  for (int depth = 0; depth < 3; ++depth) xml.pop();
}

void writeMonomialReports(XmlWriter& xml, const Trajectory& trajectory, const Dynamics& dynamics) {
  xml.push("ForcesByMonomial");
  for (const MonomialReport& report : trajectory.monomials) {
    xml.push("elem");
    xml.write("monomial_id", dynamics.ids.at(report.monomial));
    xml.write("n_count", report.iterations);
    if (report.forces > 0) {
      xml.push("Forces");
      xml.write("evaluations", report.forces);
      xml.write("F_sq", report.norms.meanSquare);
      xml.write("F_avg", report.norms.mean);
      xml.write("F_max", report.norms.max);
      xml.pop();
    }
    xml.pop();
  }
  xml.pop();
}

void writeReversibility(XmlWriter& xml, const Reversibility& errors) {
  xml.push("ReversibilityMetrics");
  xml.write("DeltaDeltaH", errors.total);
  xml.write("DeltaDeltaKE", errors.kinetic);
  xml.write("DeltaDeltaPE", errors.potential);
  xml.write("DeltaQPerSite", errors.links);
  xml.write("DeltaPPerSite", errors.momenta);
  xml.pop();
}

/// With `details`, as in the log, it also has the parts of each monomial.
void writeTrajectory(XmlWriter& xml, const Trajectory& trajectory, bool warmUp,
                     const Dynamics* details) {
  const auto writeEnergy = [&](const std::string& when, const Energy& energy) {
    xml.push("H_" + when);
    if (details != nullptr) writeEnergyParts(xml, energy, *details);
    xml.write("KE_" + when, energy.kinetic);
    xml.write("PE_" + when, energy.potential());
    xml.pop();
  };
  xml.push("HMCTrajectory");
  xml.write("WarmUpP", warmUp);
  writeEnergy("old", trajectory.before);
  if (details != nullptr) writeMonomialReports(xml, trajectory, *details);
  writeEnergy("new", trajectory.after);
  xml.write("deltaKE", trajectory.deltaKinetic());
  xml.write("deltaPE", trajectory.deltaPotential());
  xml.write("deltaH", trajectory.deltaH());
  xml.write("AccProb", trajectory.acceptance());
  xml.write("AcceptP", trajectory.accepted);
  xml.write("n_count", trajectory.iterations());
  if (trajectory.reversibility) writeReversibility(xml, *trajectory.reversibility);
  xml.pop();
}

class HybridUpdate {
 public:
  HybridUpdate(const XmlElement& control, Dynamics dynamics)
      : dynamics_(std::move(dynamics)),
        repeatEvery_(readFrequency(control, "ReproCheck")),
        reverseEvery_(readFrequency(control, "ReverseCheck")),
        monitorForces_(control.getOr("MonitorForces", true)) {}

  std::string operator()(const UpdateContext& update) {
    const auto isDue = [&](int every) { return every != 0 && update.number % every == 0; };
    const TrajectoryOptions options{update.warmUp, monitorForces_, isDue(reverseEvery_),
                                    isDue(repeatEvery_), update.pollStop};
    const Stopwatch clock;
    const Trajectory trajectory = runTrajectory(update.links, dynamics_.hmc, options);
    const double seconds = clock.seconds();
    for (XmlWriter* xml : {&update.output, &update.log}) {
      const Dynamics* const details = xml == &update.log ? &dynamics_ : nullptr;
      writeTrajectory(*xml, trajectory, update.warmUp, details);
      xml->write("seconds_for_trajectory", seconds);
      if (!options.checkReproducibility) continue;
      Trajectory repeat = trajectory;  // Chroma writes it too, and it has had the same bits
      repeat.reversibility.reset();
      writeTrajectory(*xml, repeat, update.warmUp, details);
      xml->write("ReproCheck", true);
    }
    return summarise(trajectory, options);
  }

 private:
  /// 0 if the check is switched off.
  static int readFrequency(const XmlElement& control, const std::string& check) {
    const auto frequency = control.optionalChild(check + "Frequency");
    if (!control.getOr(check + "P", true)) return 0;
    return frequency ? frequency->positive<int>() : 10;
  }

  std::string summarise(const Trajectory& trajectory, const TrajectoryOptions& options) {
    std::string words = fmt::format("dH {:+.3e} {}", trajectory.deltaH(),
                                    trajectory.accepted ? "accepted" : "rejected");
    if (!options.warmUp) {
      accepted_ += trajectory.accepted ? 1 : 0;
      words += fmt::format(" ({} of {})", accepted_, ++tested_);
    }
    if (trajectory.reversibility) {
      words += fmt::format(", reversible to {:.0e}", trajectory.reversibility->links);
    }
    if (options.checkReproducibility) words += ", reproduced";
    return fmt::format("{}, {} iterations", words, trajectory.iterations());
  }

  Dynamics dynamics_;
  int repeatEvery_;
  int reverseEvery_;
  bool monitorForces_;
  std::int64_t tested_ = 0;
  std::int64_t accepted_ = 0;
};

Updater readHybridUpdate(const XmlElement& root, const PerDirection& extents, Warnings& warnings) {
  const Dynamics dynamics = readDynamics(root.child("HMCTrj"), {extents, warnings});
  return {HybridUpdate(root.child("MCControl"), dynamics), dynamics.memory,
          dynamics.hmc.integrator.boundary};
}

void writeLeapfrogTest(XmlWriter& xml, const Trajectory& trajectory, const Dynamics& dynamics,
                       const EvenActions& before, const EvenActions& after) {
  writeEnergyParts(xml, trajectory.before, dynamics, before);
  writeMonomialReports(xml, trajectory, dynamics);
  writeEnergyParts(xml, trajectory.after, dynamics, after);
  xml.push("DeltaE");
  xml.write("DeltaKE", trajectory.deltaKinetic());
  xml.write("DeltaPE", trajectory.deltaPotential());
  xml.write("DeltaH", trajectory.deltaH());
  xml.pop();
}

void runOneTrajectory(const ChromaFiles& paths, std::ostream& progress, std::ostream& warningsOut) {
  const XmlElement root = readRoot(paths.input, "LeapfrogTest");
  if (!paths.hdf5.empty()) throw Error("t_leapfrog has no measurements for --hdf5; leave that out");
  JobFiles files(paths);
  Warnings warnings;
  const PerDirection extents = createLattice(root.child("nrow"), paths);
  const Configuration configuration =
      readConfiguration(root.child("GaugeStartup"), extents, files, warnings);
  const Dynamics dynamics = readDynamics(root, {extents, warnings, true});
  const GaugeBoundary& boundary = dynamics.hmc.integrator.boundary;
  checkStartOfChain(root.child("GaugeStartup"), configuration, boundary);
  checkUnread(root, warnings);
  warnOfMendedBoundaries(root, warnings);
  warnings.flush(warningsOut);
  if (paths.checkOnly) {
    if (Ranks::primary()) progress << paths.input << " is valid\n";
    return;
  }

  AnyGaugeField u = startOfChain(configuration, boundary);
  const EvenActions before = evenActions(u, dynamics);
  const Trajectory trajectory =
      runTrajectory(u, dynamics.hmc, {.warmUp = true, .monitorForces = true});
  warnings.flush(warningsOut);
  XmlWriter xml;
  xml.push("t_leapfrog");
  writeProgramInfo(xml);
  writeLeapfrogTest(xml, trajectory, dynamics, before, evenActions(u, dynamics));
  xml.pop();
  Ranks::onFirst([&] {
    xml.save(paths.output);
    if (!paths.log.empty()) xml.save(paths.log);
    progress << fmt::format("dKE {:+.10e}, dPE {:+.10e}, dH {:+.10e}, {} iterations\n",
                            trajectory.deltaKinetic(), trajectory.deltaPotential(),
                            trajectory.deltaH(), trajectory.iterations());
  });
}

}  // namespace
}  // namespace latjit::detail::chroma

void latjit::runHmc(const ChromaFiles& files, std::ostream& progress, std::ostream& warnings) {
  using namespace detail::chroma;
  runChain({ChainStyle::Hmc, "hmc", "Params", "HMCTrj", "doHMC", readHybridUpdate}, files, progress,
           warnings);
}

void latjit::runLeapfrogTest(const ChromaFiles& files, std::ostream& progress,
                             std::ostream& warnings) {
  detail::chroma::runOneTrajectory(files, progress, warnings);
}
