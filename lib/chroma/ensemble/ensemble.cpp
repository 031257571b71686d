#include "ensemble/ensemble.h"

#include <fmt/format.h>
#include <latjit/detail/job_scope.h>
#include <latjit/gauge_files/read_ahead.h>
#include <latjit/io/parallel.h>
#include <latjit/progress.h>
#include <latjit/ranks.h>

#include <ostream>

#include "ensemble/config_list.h"
#include "ensemble/input_template.h"
#include "ensemble/work_list.h"
#include "hmc/stop_request.h"

namespace latjit::detail::chroma {
namespace {

/// Shorter steps of a configuration get no line of their own.
constexpr double kQuietSeconds = 10;
constexpr std::chrono::milliseconds kTimeBetweenLooks(250);
/// An input that fails on so many configurations is itself at fault.
constexpr int kMostPlans = 3;
constexpr std::size_t kMostNamed = 10;

class Ensemble {
 public:
  Ensemble(const ChromaFiles& paths, std::ostream& out, std::ostream& errors)
      : out_(out),
        errors_(errors),
        stop_(paths.wallSeconds),
        configs_(listedConfigs(paths.configs)),
        input_(paths),
        colours_(input_.colours()),
        outputs_(paths, input_.mark(), input_.extents()),
        reader_(defaultGeometry()) {
    const std::string memory = plan();
    Ranks::onFirst([&] { work_.emplace(configs_, outputs_); });
    warnings_.flush(errors);
    if (!paths.checkOnly || !Ranks::primary()) return;
    out << fmt::format("{} is valid; {}\n{}", paths.input, state(), memory);
  }

  void run() {
    std::string reason;
    try {
      for (std::string config; !(config = next()).empty();) attempt(config);
    } catch (const StopRequest::Stop& stop) {
      reason = stop.reason;
    }
    const std::string summary = Ranks::fromFirst([&] {
      work_->release(false);
      work_->tidy();
      return reason.empty()
                 ? state()
                 : fmt::format("stopped by {}: {}; run it again to go on", reason, state());
    });
    if (!failed_.empty()) {
      const std::span named(failed_.data(), std::min(failed_.size(), kMostNamed));
      throw Error(fmt::format("{} failed, as said above: {}{}; {}", failed_.size(),
                              fmt::join(named, ", "), named.size() < failed_.size() ? ", ..." : "",
                              summary));
    }
    if (reason == "SIGTERM" || reason == "SIGINT") throw Error(summary);
    if (Ranks::primary())
      out_ << (reason.empty() ? "the ensemble is complete: " : "") << summary << '\n';
  }

 private:
  GaugeHeader headerOf(const std::string& config) const {
    return shareGaugeHeader(config, input_.extents(), colours_);
  }

  std::string state() const {
    return fmt::format("{} of {} configurations are finished", work_->finished(), configs_.size());
  }

  /// Checks the input on the first field that suits it, and returns the report of its memory.
  std::string plan() {
    std::optional<Error> faultOfField, faultOfInput;
    int plans = 0;
    for (const std::string& config : configs_) {
      std::optional<GaugeHeader> field;
      std::optional<MeasuringJob> job;
      try {
        field = headerOf(config);
        job.emplace(input_.plannedOn(*field), warnings_, JobFiles::Folders::Planned);
      } catch (const Error& error) {
        std::optional<Error>& fault = field ? faultOfInput : faultOfField;
        if (!fault) fault = error;
        if (field && ++plans == kMostPlans) break;
        continue;
      }
      Ranks::onFirst([&] { outputs_.requireOwnNames(configs_, job->files().results()); });
      return job->memory();
    }
    throw Error(faultOfInput ? *faultOfInput : faultOfField.value());
  }

  /// Empty when none is left. It waits for those that other jobs have, since they may be killed.
  std::string next() {
    for (bool hasSaid = false;
         Ranks::fromFirst([&] { return work_->open().empty() ? "" : "more"; }) == "more";) {
      stop_.poll(longestSeconds_);
      std::string config = Ranks::fromFirst([&] {
        std::string taken = work_->take();
        if (!taken.empty() || work_->open().empty()) return taken;
        if (!std::exchange(hasSaid, true))
          out_ << fmt::format("waiting for the {} that other jobs are measuring\n",
                              work_->open().size())
               << std::flush;
        std::this_thread::sleep_for(kTimeBetweenLooks * std::min(work_->open().size(), kMostNamed));
        return taken;
      });
      if (!config.empty()) return config;
    }
    return {};
  }

  void attempt(const std::string& config) {
    const Stopwatch clock;
    try {
      measure(config);
    } catch (const InternalError&) {
      throw;
    } catch (const Error& error) {
      regroupAfter(error.what());
      failed_.push_back(config);
      Ranks::onFirst([&] {
        errors_ << fmt::format("latjit: {} failed: {}\n", config, error.what()) << std::flush;
        work_->release(false);
      });
      return;
    }
    const double seconds = clock.seconds();
    // The first also compiles and tunes.
    longestSeconds_ = measured_++ <= 1 ? seconds : std::max(longestSeconds_, seconds);
    Ranks::onFirst([&] { report(config, seconds); });
  }

  void measure(const std::string& config) {
    const GaugeHeader field = headerOf(config);
    JobInput input = input_.on(field);
    Ranks::onFirst([&] { input.stamp = outputs_.stampOf(field); });
    input.inEnsemble = true;
    input.loader = [this](const GaugeHeader& header) {
      AnyLoadedGaugeField loaded = reader_.load(header);
      readAhead();
      return loaded;
    };
    MeasuringJob job(input, warnings_, JobFiles::Folders::Made);
    job.run({out_, errors_, kQuietSeconds, [this] { stop_.poll(0); }});
  }

  void readAhead() {
    const std::string config = Ranks::fromFirst([&] { return work_->guess(); });
    try {
      if (!config.empty()) reader_.start(headerOf(config));
    } catch (const Error&) {
      return;  // it is met again when that configuration's turn comes
    }
  }

  /// The time left is from the rate at which all jobs have finished outputs since this one's first.
  void report(const std::string& config, double seconds) {
    work_->release(true);
    if (measured_ == 1) {
      sinceFirst_ = {};
      finishedAtFirst_ = work_->finished();
    }
    const auto later = static_cast<double>(work_->finished() - finishedAtFirst_);
    const auto left = static_cast<double>(work_->open().size());
    out_ << fmt::format("[{}/{}] {} ({:.3f} s)", work_->finished(), configs_.size(), config,
                        seconds);
    if (left > 0)
      out_ << "; about " << roughTime(left * (later > 0 ? sinceFirst_.seconds() / later : seconds))
           << " left";
    out_ << '\n' << std::flush;
  }

  std::ostream& out_;
  std::ostream& errors_;
  StopRequest stop_;
  std::vector<std::string> configs_;
  InputTemplate input_;
  int colours_;
  EnsembleOutputs outputs_;
  GaugeReadAhead reader_;
  Warnings warnings_;
  std::optional<WorkList> work_;  // on the first rank
  std::vector<std::string> failed_;
  int measured_ = 0;
  double longestSeconds_ = 0;
  Stopwatch sinceFirst_;
  std::size_t finishedAtFirst_ = 0;
};

}  // namespace

void runEnsemble(const ChromaFiles& paths, std::ostream& out, std::ostream& warnings) {
  Ensemble ensemble(paths, out, warnings);
  if (!paths.checkOnly) ensemble.run();
}

}  // namespace latjit::detail::chroma
