#include "hmc/chain.h"

#include <fmt/format.h>
#include <latjit/detail/job_scope.h>
#include <latjit/gauge/su3.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ostream>

#include "boundary_input.h"
#include "colours.h"
#include "common_groups.h"
#include "hmc/growing_hdf5.h"
#include "hmc/growing_xml.h"
#include "hmc/stop_request.h"
#include "job_lattice.h"
#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

/// Bounds the results that wait in memory for the HDF5 output.
constexpr double kSecondsBetweenArrays = 30;

/// The part of its period that lies between two states of QDP++'s generator. The lowest bit that
/// 2^k steps change is k + 2 above the lowest that is set.
double shareOfPeriod(Seed from, const Seed& to) {
  constexpr int kStateBits = 47;
  const int lowest = std::countr_zero(from.state()) + 2;
  double share = 0;
  for (int bit = lowest; bit < kStateBits; ++bit) {
    if (((from.state() ^ to.state()) >> bit & 1) == 0) continue;
    from = from.advanced(std::uint64_t{1} << (bit - lowest));
    share += std::ldexp(1.0, bit - kStateBits);
  }
  return share;
}

/// Which updates a run does.
struct Schedule {
  Schedule(const XmlElement& control, ChainStyle style) {
    const auto count = [&](const char* name) {
      return control.child(name).inRange<std::int64_t>(0, 1'000'000'000'000);
    };
    start = count("StartUpdateNum");
    (style == ChainStyle::Hmc ? lastWarmUp : extraWarmUps) = count("NWarmUpUpdates");
    end = lastWarmUp + count("NProductionUpdates");
    last = std::max(start, std::min(start + count("NUpdatesThisRun"), end));
  }

  std::int64_t start = 0;  // the update before its first
  std::int64_t last = 0;
  std::int64_t end = 0;  // the last of the whole chain
  std::int64_t lastWarmUp = 0;
  std::int64_t extraWarmUps = 0;  // that have their own numbers
};

/// The input, read and checked.
struct ChainInput {
  ChainInput(const ChainProgram& program, const ChromaFiles& paths)
      : root(readRoot(paths.input, program.inputRoot)),
        files(paths),
        holder(program.style == ChainStyle::Hmc ? root.child("MCControl") : root),
        extents(createLattice(root.child(program.algorithm).child("nrow"), paths)),
        schedule(root.child("MCControl"), program.style),
        state{{}, readSeed(root.child("MCControl/RNG")), schedule.start, schedule.extraWarmUps},
        configuration(readConfiguration(holder.child("Cfg"), extents, files, warnings)),
        checkpoints(root, root.child(program.algorithm), program.style, warnings),
        updater(program.read(root, extents, warnings)),
        measurements(
            holder.optionalChild("InlineMeasurements")
                .value_or(XmlElement::parse("<InlineMeasurements/>", paths.input)),
            [this](XmlWriter& xml) { checkpoints.writeRecord(xml, state); }, extents, files,
            warnings, InlineMeasurements::Updates::Many, updater.boundary) {
    checkStartOfChain(holder.child("Cfg"), configuration, updater.boundary);
    checkpoints.check(schedule.start + 1, schedule.last,
                      {paths.input, paths.output, paths.log, configuration.name}, files);
    checkpoints.begin(holder.child("Cfg"), configuration, state, schedule.last, warnings);
    checkUnread(root, warnings);
    warnOfMendedBoundaries(root, warnings);
  }

  XmlElement root;
  JobFiles files;
  Warnings warnings;
  XmlElement holder;  // of <Cfg> and <InlineMeasurements>
  PerDirection extents;
  Schedule schedule;
  ChainState state;
  Configuration configuration;
  Checkpoints checkpoints;
  Updater updater;
  InlineMeasurements measurements;
};

class Chain {
 public:
  Chain(const ChainProgram& program, const ChromaFiles& paths, ChainInput& input,
        GrowingHdf5& arrays, const StopRequest& stop, std::ostream& progress,
        std::ostream& warnings)
      : program_(program),
        input_(input),
        state_(input.state),
        firstSeed_(input.state.seed),
        arrays_(arrays),
        stop_(stop),
        progress_(progress),
        warnings_(warnings),
        outputName_(paths.output),
        output_(paths.output, program.name),
        log_(paths.log, program.name) {}

  void run() {
    writeHeads();
    try {
      runUntilStopped();
    } catch (const InternalError&) {
      throw;
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}; any finished updates are in {}{}; {}", doing_, error.what(),
                              outputName_, arrays_.salvage(), advice()));
    }
    for (int depth = 0; depth < 3; ++depth) pop();
    syncOutputs();
    input_.checkpoints.refuseOtherChains();
  }

 private:
  void say(const std::string& line) {
    if (Ranks::primary()) progress_ << line << '\n' << std::flush;
    input_.warnings.flush(warnings_);
  }

  std::string advice() const {
    return saved_.empty() ? "this run has written no checkpoint"
                          : "the last checkpoint is " + saved_;
  }

  void push(const std::string& name) {
    for (GrowingXml* file : {&output_, &log_}) file->push(name);
  }
  void pop() {
    for (GrowingXml* file : {&output_, &log_}) file->pop();
  }

  void writeHeads() {
    XmlWriter xml = output_.piece();
    xml.push("Input");
    xml.embed(input_.root);
    xml.pop();
    writeProgramInfo(xml);
    writeConfigInfo(xml, input_.configuration.record);
    xml.write("chain_id", input_.checkpoints.chainId());
    for (GrowingXml* file : {&output_, &log_}) file->append(xml);
    push(program_.outputGroup);
    say(fmt::format("start: {}, {} on {}", input_.configuration.name,
                    fmt::join(input_.extents, "x"), nameOf(defaultGeometry().backend())));
  }

  /// Job scripts read its last line.
  void runUntilStopped() {
    std::string outcome;
    try {
      runUpdates();
      outcome = state_.update < input_.schedule.end ? "the job is done" : "the chain is complete";
    } catch (const StopRequest::Stop& stop) {
      saveIfNew();
      outcome = "stopped by " + stop.reason;
    }
    say(fmt::format("{} after update {}; {}", outcome, state_.update, advice()));
  }

  void runUpdates() {
    const Schedule& schedule = input_.schedule;
    if (schedule.extraWarmUps > 0) {
      push("WarmUpdates");
      for (std::int64_t number = 1; number <= schedule.extraWarmUps; ++number) update(number, true);
      pop();
    }
    push("MCUpdates");
    if (schedule.last == schedule.start) {
      say("nothing is left to do: NUpdatesThisRun is 0, or NProductionUpdates have been done");
    }
    while (state_.update < schedule.last) {
      update(state_.update + 1, state_.update < schedule.lastWarmUp);
      if (input_.checkpoints.isDue(state_.update)) saveIfNew();
    }
    saveIfNew();
  }

  /// A Stop leaves the state as it was.
  void update(std::int64_t number, bool warmUp) {
    stop_.poll(updateSeconds_ + saveSeconds_);
    const Stopwatch clock;
    const double compiling = compileWaitSeconds();
    const bool isExtra = state_.warmUpsLeft > 0;
    doing_ = fmt::format("{} {}", warmUp ? "warm-up" : "update", number);
    XmlWriter output = output_.piece();
    XmlWriter log = log_.piece();
    for (XmlWriter* xml : {&output, &log}) {
      xml->push("elem");
      xml->push("Update");
      xml->write("update_no", number);
      xml->write("WarmUpP", warmUp);
    }
    const std::string summary = input_.updater.update(
        {state_.links, number, warmUp, output, log, [&] { stop_.poll(saveSeconds_); }});
    if (isExtra) {
      --state_.warmUpsLeft;
    } else {
      ++state_.update;
    }
    ++done_;
    unsaved_ = true;

    const Stopwatch measuring;
    const double plaquette = measure(number, !isExtra, output);
    refuseRepeatedNumbers();
    for (XmlWriter* xml : {&output, &log})
      xml->write("seconds_for_measurements", measuring.seconds());
    output_.append(output);
    log_.append(log);
    arrays_.sync(kSecondsBetweenArrays);
    updateSeconds_ = std::max(0.0, clock.seconds() - (compileWaitSeconds() - compiling));
    say(fmt::format("{}: {}{}plaquette {:.8f} ({:.3f} s)", doing_, summary,
                    summary.empty() ? "" : ", ", plaquette, clock.seconds()));
  }

  /// Returns the plaquette. Measurements may draw random numbers, so the state's seed follows them.
  double measure(std::int64_t number, bool withList, XmlWriter& xml) {
    const GaugeBoundary& boundary = input_.updater.boundary;
    const GaugeObservables observables{plaquettes(state_.links, boundary),
                                       linkTrace(state_.links, boundary)};
    xml.push("InlineObservables");
    xml.push("elem");
    xml.push("Plaquette");
    xml.write("update_no", number);
    writePlaquettes(xml, observables);
    xml.pop();
    xml.pop();
    RNG::savern(state_.seed);
    if (withList) input_.measurements.run(state_.links, number, xml);
    RNG::savern(state_.seed);
    xml.pop();
    return observables.plaquettes.mean;
  }

  /// The generator counts only this job's draws. Earlier updates are taken to have drawn as many.
  void refuseRepeatedNumbers() const {
    if (firstSeed_.generator() != Generator::Congruential) return;
    const double share = shareOfPeriod(firstSeed_, state_.seed);
    if (share * static_cast<double>(input_.schedule.start + done_) <= static_cast<double>(done_))
      return;
    throw Error(
        "with its earlier jobs the chain has drawn more random numbers than the period of QDP++'s "
        "generator, which would repeat them; go on with <Generator>PHILOX</Generator> in <RNG>");
  }

  void syncOutputs() {
    for (GrowingXml* file : {&output_, &log_}) file->sync();
    arrays_.sync();
  }

  void saveIfNew() {
    if (!unsaved_) return;
    const Stopwatch clock;
    doing_ = fmt::format("the checkpoint of update {}", state_.update);
    syncOutputs();
    saved_ = input_.checkpoints.save(state_);
    unsaved_ = false;
    saveSeconds_ = clock.seconds();
  }

  const ChainProgram& program_;
  ChainInput& input_;
  ChainState& state_;
  Seed firstSeed_;
  GrowingHdf5& arrays_;
  const StopRequest& stop_;
  std::ostream& progress_;
  std::ostream& warnings_;
  std::string outputName_;
  GrowingXml output_;
  GrowingXml log_;
  std::string doing_ = "the start";
  std::string saved_;      // the input file of the last checkpoint
  std::int64_t done_ = 0;  // updates and warm-ups of this job
  bool unsaved_ = false;
  double updateSeconds_ = 0;  // of the last one
  double saveSeconds_ = 0;
};

}  // namespace

void checkStartOfChain(const XmlElement& cfg, const Configuration& configuration,
                       const GaugeBoundary& boundary) {
  if (!configuration.boundary.open() || freezeAlike(configuration.boundary, boundary)) return;
  cfg.fail(fmt::format("{} has {}, but the action has {}; use OPEN_GAUGEBC and OPEN_FERMBC",
                       configuration.name, nameOf(configuration.boundary), nameOf(boundary)));
}

AnyGaugeField startOfChain(const Configuration& configuration, const GaugeBoundary& boundary) {
  constexpr double kRounding = 1e-13;
  AnyGaugeField u = withFrozenLinks(configuration.make(), boundary);
  for (int mu = 0; mu < Nd; ++mu) {
    AnyField unitary = u[mu];
    reunitariseFreeLinks(unitary, mu, boundary);
    if (toDouble(globalMax(localNorm2(unitary - u[mu]))) >= kRounding * kRounding) u[mu] = unitary;
  }
  return u;
}

void runChain(const ChainProgram& program, const ChromaFiles& paths, std::ostream& progress,
              std::ostream& warnings) {
  const JobScope job;
  const StopRequest stop(paths.wallSeconds);
  ChainInput input(program, paths);
  GrowingHdf5 arrays(paths.hdf5, input.files);
  input.warnings.flush(warnings);
  if (paths.checkOnly) {
    if (!Ranks::primary()) return;
    progress << paths.input << " is valid\n"
             << memoryReport(input.measurements.memoryUses(), input.updater.memory,
                             groupOf(input.root));
    return;
  }
  input.measurements.copyTo(arrays);
  input.state.links = startOfChain(input.configuration, input.updater.boundary);
  RNG::setrn(input.state.seed);
  setAside({paths.output, paths.log, paths.hdf5}, program.name, input.schedule.start + 1,
           input.warnings);
  arrays.start();
  Chain(program, paths, input, arrays, stop, progress, warnings).run();
}

}  // namespace latjit::detail::chroma
