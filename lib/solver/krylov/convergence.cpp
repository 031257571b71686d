#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/ranks.h>
#include <latjit/solver/detail/convergence.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <span>

namespace latjit::detail {
namespace {

/// Storing x and forming b - N x leave an error of about epsilon (|N| |x| + |b|).
constexpr double kFloorMargin = 4;

/// Cycles in a row that may fail to halve a true residual.
constexpr int kMaxStalls = 3;

constexpr std::size_t kHistoryShown = 24;
constexpr int kMostKrylovVectors = 512;

const char* nameOf(SolverMethod method) {
  return std::array{"CG", "BiCGStab", "MR", "GCR", "FGMRES"}[static_cast<int>(method)];
}
const char* nameOf(Precision precision) {
  return std::array{"double", "single", "16-bit"}[static_cast<int>(precision)];
}

bool isLinkStorage(int reals) { return reals == 18 || reals == 12 || reals == 8; }

}  // namespace

void checkParams(const SolverParams& params) {
  const auto require = [](bool holds, const char* wanted, const auto&... found) {
    if (!holds)
      throw Error(fmt::format("a solver needs {}, not {}", wanted,
                              fmt::join(std::array{static_cast<double>(found)...}, " and ")));
  };
  require(params.tolerance > 0 && params.tolerance < 1 && params.maxIterations > 0,
          "a tolerance between 0 and 1 and at least one iteration", params.tolerance,
          params.maxIterations);
  require(params.reliableDelta >= 0 && params.reliableDelta < 1,
          "a drop between reliable updates from 0 to below 1", params.reliableDelta);
  require(isLinkStorage(params.linkReals), "18, 12 or 8 reals for a link", params.linkReals);
  require(params.krylovVectors > 0 && params.krylovVectors <= kMostKrylovVectors,
          "1 to 512 Krylov vectors", params.krylovVectors);
  require(params.method != SolverMethod::FGMRES ||
              (params.deflatedVectors >= 0 && params.deflatedVectors < params.krylovVectors),
          "fewer deflated vectors than Krylov vectors", params.deflatedVectors,
          params.krylovVectors);
  require(params.relaxation > 0 && params.relaxation < 2, "a relaxation between 0 and 2",
          params.relaxation);
  require(params.residualFactor >= 1, "a residual factor of at least 1", params.residualFactor);
  if (params.backup) checkParams(*params.backup);
  if (!params.schwarz) return;
  const SchwarzParams& schwarz = *params.schwarz;
  require(schwarz.cycles > 0 && schwarz.steps > 0 && 1.0 * schwarz.cycles * schwarz.steps <= 4096,
          "Schwarz cycles and steps whose product is 1 to 4096", schwarz.cycles, schwarz.steps);
  require(isLinkStorage(schwarz.linkReals), "18, 12 or 8 reals for a link", schwarz.linkReals);
  if (params.method != SolverMethod::GCR && params.method != SolverMethod::FGMRES) {
    throw Error(fmt::format(
        "{} was given a Schwarz preconditioner, which needs a flexible method: use GCR or FGMRES",
        nameOf(params.method)));
  }
}

void checkShifts(const std::vector<double>& shifts) {
  if (!shifts.empty() &&
      std::ranges::all_of(shifts, [](double shift) { return std::isfinite(shift); }))
    return;
  throw Error(fmt::format("a shifted solver needs one or more finite shifts, not [{}]",
                          fmt::join(shifts, ", ")));
}

std::vector<int> activeInBoth(const Ref& x, const Ref& b) {
  if (membersOf(x).size() != membersOf(b).size()) {
    throw Error(fmt::format(
        "a solver was given {} sources and room for {} solutions: give batches of one size",
        membersOf(b).size(), membersOf(x).size()));
  }
  std::vector<int> active;
  std::ranges::set_intersection(activeMembers(x), activeMembers(b), std::back_inserter(active));
  return active;
}

double reliableDelta(const SolverParams& params, double error, double fieldEpsilon) {
  if (error <= 1000 * fieldEpsilon && error < 1e-5) return 0;
  if (params.reliableDelta != 0) return params.reliableDelta;
  // An update costs GCR and FGMRES their Krylov space, so they wait longer.
  const bool restarts = params.method == SolverMethod::GCR || params.method == SolverMethod::FGMRES;
  if (error >= 1e-5) return restarts ? 0.01 : 0.1;
  return restarts ? 1e-5 : 1e-3;
}

void keepWorst(SolveResult& worst, const SolveResult& result) {
  worst.iterations = std::max(worst.iterations, result.iterations);
  worst.restarts = std::max(worst.restarts, result.restarts);
  worst.residual = std::max(worst.residual, result.residual);
  worst.methodResidual = std::max(worst.methodResidual, result.methodResidual);
  worst.reliableUpdates = std::max(worst.reliableUpdates, result.reliableUpdates);
  worst.atRoundingFloor |= result.atRoundingFloor;
  worst.precisionRaised |= result.precisionRaised;
}

void warnOfSolver(const std::string& text) {
  if (Ranks::primary()) std::cerr << "latjit: warning: " << text << '\n';
}

double unitScale(double norm) {
  if (std::isfinite(norm)) return norm == 0 ? 0 : std::ldexp(1.0, -std::ilogb(norm));
  throw Error("the source of a solve is not finite: look for NaN in the source and the links");
}

Convergence::Convergence(const SolverParams& params, bool normalEquations, double epsilon,
                         Residuals source, Precision highest)
    : params_(params),
      normalEquations_(normalEquations),
      epsilon_(epsilon),
      precision_(std::max(params.precision, highest)),
      highest_(highest),
      source_(source),
      goals_{params.residualFactor * params.tolerance * source.system,
             params.tolerance * source.method},
      latest_(source),
      best_(source),
      aim_(std::max(params.tolerance, epsilon / 4) * source.method) {}

Cycle Convergence::nextCycle() const {
  Cycle cycle;
  cycle.aim = std::min(aim_ / latest_.method, 0.5);
  cycle.mostIterations = params_.maxIterations - result_.iterations;
  cycle.mayStall = precision_ != highest_;
  cycle.earlierBreakdowns = breakdowns_;
  return cycle;
}

void Convergence::endCycle(const Cycle& cycle) {
  for (const auto& [iteration, residual] : cycle.history) {
    if (std::isfinite(residual) || !cycle.mayStall)
      record(result_.iterations + iteration, "", residual * latest_.method);
  }
  result_.iterations += cycle.iterations;
  result_.reliableUpdates += cycle.updates;
  outcome_ = cycle.outcome;
}

bool Convergence::meetsTolerance(Residuals residuals) {
  latest_ = residuals;
  result_.residual = residuals.system / source_.system;
  result_.methodResidual = residuals.method / source_.method;
  record(result_.iterations, "true ", residuals.method);
  if (params_.verbose && Ranks::primary()) {
    std::cout << fmt::format(
        "{} in {} precision: {} iterations, {} reliable updates, true residual {:.3e}\n",
        nameOf(params_.method), nameOf(precision_), result_.iterations, result_.reliableUpdates,
        result_.residual);
  }
  return result_.methodResidual <= params_.tolerance &&
         result_.residual <= params_.residualFactor * params_.tolerance;
}

bool Convergence::atRoundingFloor(double operatorNorm, double solutionNorm) {
  operatorNorm_ = std::max(operatorNorm_, operatorNorm);
  const double rounding = kFloorMargin * epsilon_ * (operatorNorm_ * solutionNorm + source_.system);
  // A solution that diverges must not raise its own floor.
  const double floor = std::min(rounding, std::sqrt(epsilon_) * source_.system);
  const double methodFloor = normalEquations_ ? operatorNorm_ * floor : floor;
  goals_ = {std::max(params_.residualFactor * params_.tolerance * source_.system, floor),
            std::max(params_.tolerance * source_.method, methodFloor)};
  result_.atRoundingFloor = latest_.system <= goals_.system && latest_.method <= goals_.method &&
                            (latest_.system <= floor || latest_.method <= methodFloor);
  return result_.atRoundingFloor;
}

void Convergence::raisePrecision() {
  const auto higher = static_cast<Precision>(static_cast<int>(precision_) - 1);
  warnOfSolver(fmt::format(
      "{} stagnated in {} precision at a residual of {:.1e}, and goes on in {} precision",
      nameOf(params_.method), nameOf(precision_), result_.methodResidual, nameOf(higher)));
  precision_ = higher;
  result_.precisionRaised = true;
  stalls_ = 0;
}

void Convergence::restart() {
  if (result_.iterations >= params_.maxIterations) {
    fail(fmt::format("reached its limit of {} iterations", params_.maxIterations),
         "raise the limit, or use a heavier quark or another solver");
  }
  ++result_.restarts;
  if (outcome_ == Cycle::Outcome::BrokeDown) {
    ++breakdowns_;
    return;
  }

  const bool gained = latest_.system < best_.system / 2 || latest_.method < best_.method / 2;
  best_ = {std::min(best_.system, latest_.system), std::min(best_.method, latest_.method)};
  stalls_ = gained ? 0 : stalls_ + 1;
  if (precision_ != highest_ && (outcome_ == Cycle::Outcome::Stalled || stalls_ > 1))
    raisePrecision();
  if (stalls_ > kMaxStalls) {
    fail("stagnated", "the operator may be singular; check the mass and the boundary conditions");
  }
  // Aim past the goal, and much further after a cycle that was too short to help.
  const double needed = std::min(goals_.system / latest_.system, goals_.method / latest_.method);
  aim_ = latest_.method * needed / 4 * std::pow(0.01, stalls_);
}

void Convergence::record(int iteration, const char* kind, double residual) {
  history_.push_back(fmt::format("{}: {}{:.2e}", iteration, kind, residual / source_.method));
  if (!std::isfinite(residual)) {
    fail("met NaN or infinity", "look for it in the links, and check the action's parameters");
  }
}

void Convergence::fail(const std::string& cause, const char* remedy) const {
  const auto shown = std::span(history_).last(std::min(history_.size(), kHistoryShown));
  throw SolveFailure(fmt::format(
      "{} {} before its true residual met the tolerance {:g}: {}. Residuals by iteration: {}{}",
      nameOf(params_.method), cause, params_.tolerance, remedy,
      shown.size() < history_.size() ? "..., " : "", fmt::join(shown, ", ")));
}

}  // namespace latjit::detail
