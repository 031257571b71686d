#include "convergence.h"

#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>
#include <span>

#include "../multigrid/plan.h"

namespace latjit::detail {
namespace {

/// Storing x and forming b - N x leave an error of about epsilon (|N| |x| + |b|).
constexpr double kFloorMargin = 4;

/// Above this residual a slice's solution is mostly error, and its true size may be far smaller.
constexpr double kUnsettledSlice = 0.01;
/// How far a cycle then aims below what the slices seem to need.
constexpr double kDeepAim = 1e-8;

/// Cycles in a row that may fail to halve a true residual.
constexpr int kMaxStalls = 3;

constexpr std::size_t kHistoryShown = 24;
constexpr int kMostKrylovVectors = 512;

const char* titleOf(SolverMethod method) {
  return std::array{"CG", "BiCGStab", "MR", "GCR", "FGMRES", "multigrid"}[static_cast<int>(method)];
}
const char* titleOf(Precision precision) {
  return std::array{"double", "single", "16-bit"}[static_cast<int>(precision)];
}

bool isLinkStorage(int reals) { return reals == 18 || reals == 12 || reals == 8; }

void require(bool holds, const char* wanted, const auto&... found) {
  if (holds) return;
  throw Error(fmt::format("a solver needs {}, not {}", wanted,
                          fmt::join(std::array{static_cast<double>(found)...}, " and ")));
}

/// A solve of low accuracy is some other's preconditioner, and is not asked for more.
double sliceToleranceOf(const SolverParams& params) {
  constexpr double kLoose = 1e-4;
  constexpr double kTightest = 1e-8;
  const double t = params.tolerance;
  return params.sliceTolerance.value_or(
      t >= kLoose ? 1 : std::max(kTightest, std::min(t / kLoose, std::sqrt(t))));
}

}  // namespace

void checkSchwarz(const SchwarzParams& params) {
  require(params.cycles > 0 && params.steps > 0 && 1.0 * params.cycles * params.steps <= 4096,
          "Schwarz cycles and steps whose product is 1 to 4096", params.cycles, params.steps);
  require(isLinkStorage(params.linkReals), "18, 12 or 8 reals for a link", params.linkReals);
}

}  // namespace latjit::detail

void latjit::checkParams(const SolverParams& params) {
  using namespace detail;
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
  require(params.steps >= 0 && params.steps <= 4096, "0 to 4096 fixed steps", params.steps);
  const double slices = params.sliceTolerance.value_or(1);
  require(slices > 0 && slices <= 1, "a tolerance for slices above 0 and up to 1", slices);
  if (params.backup) checkParams(*params.backup);
  checkMultigrid(params.multigrid);
  if (params.method == SolverMethod::Multigrid && params.preconditioner)
    throw Error("multigrid was given a `preconditioner`: give it as `multigrid.smoother` instead");
  if (!params.schwarz) return;
  checkSchwarz(*params.schwarz);
  if (params.preconditioner)
    throw Error("a solver was given both `schwarz` and a `preconditioner`: give it one");
  if (params.method != SolverMethod::GCR && params.method != SolverMethod::FGMRES) {
    throw Error(fmt::format(
        "{} was given a Schwarz preconditioner, which needs a flexible method: use GCR or FGMRES",
        titleOf(params.method)));
  }
}

namespace latjit::detail {

void checkShifts(const std::vector<double>& shifts) {
  if (!shifts.empty() &&
      std::ranges::all_of(shifts, [](double shift) { return std::isfinite(shift); }))
    return;
  throw Error(fmt::format("a shifted solver needs one or more finite shifts, not [{}]",
                          fmt::join(shifts, ", ")));
}

double leastResidual(double fieldEpsilon) {
  return fieldEpsilon > std::numeric_limits<double>::epsilon() ? 1e-34 : 1e-140;
}

double reliableDelta(const SolverParams& params, double error, double fieldEpsilon) {
  // The residual of FGMRES is that of a small problem, whose rounding errors are not local. Only a
  // solve that goes below the rounding floor gets far enough for such an update.
  if (error <= 1000 * fieldEpsilon && error < 1e-5)
    return params.method == SolverMethod::FGMRES ? std::pow(fieldEpsilon, 2.0 / 3) : 0;
  if (params.reliableDelta != 0) return params.reliableDelta;
  // An update spoils the basis of GCR and FGMRES, so they wait longer.
  const bool restarts = params.method == SolverMethod::GCR || params.method == SolverMethod::FGMRES;
  if (error >= 1e-5) return restarts ? 0.01 : 0.1;
  return restarts ? 1e-5 : 1e-3;
}

void keepWorst(SolveResult& worst, const SolveResult& result) {
  worst.iterations = std::max(worst.iterations, result.iterations);
  worst.restarts = std::max(worst.restarts, result.restarts);
  worst.residual = std::max(worst.residual, result.residual);
  worst.methodResidual = std::max(worst.methodResidual, result.methodResidual);
  worst.sliceResidual = std::max(worst.sliceResidual, result.sliceResidual);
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
                         Residuals source, Precision highest, bool recursionMet)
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
      aim_(params.tolerance * source.method),
      sliceGoal_(sliceToleranceOf(params)),
      bestSlices_(std::numeric_limits<double>::infinity()),
      outcome_(recursionMet ? Cycle::Outcome::Reached : Cycle::Outcome::Running) {}

Cycle Convergence::nextCycle() const {
  Cycle cycle;
  cycle.aim =
      std::min(std::max(aim_, leastResidual(epsilon_) * source_.method) / latest_.method, 0.5);
  cycle.mostIterations = params_.maxIterations - result_.iterations;
  cycle.mayStall = precision_ != highest_;
  cycle.earlierBreakdowns = breakdowns_;
  if (!params_.onProgress) return cycle;
  if (result_.iterations == 0) params_.onProgress(0);
  cycle.onResidual = [this](double residual) {
    const double reached = residual * latest_.method / source_.method;
    if (reached < 1)
      params_.onProgress(std::min(std::log(reached) / std::log(params_.tolerance), 1.0));
  };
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

bool Convergence::meetsTolerances(Residuals residuals, const std::vector<double>& solution,
                                  const SliceResiduals& onSlices) {
  latest_ = residuals;
  result_.residual = residuals.system / source_.system;
  result_.methodResidual = residuals.method / source_.method;
  record(result_.iterations, "true ", residuals.method);
  if (params_.verbose && Ranks::primary()) {
    std::cout << fmt::format(
        "{} in {} precision: {} iterations, {} reliable updates, true residual {:.3e}\n",
        titleOf(params_.method), titleOf(precision_), result_.iterations, result_.reliableUpdates,
        result_.residual);
  }
  judgeSlices(solution, onSlices);
  const double deep = std::sqrt(kDeepAim) * sliceGoal_ * leastShare_ * source_.method;
  deepCycles_ = recursionMet() && aim_ <= deep ? deepCycles_ + 1 : 0;
  return meetsTolerance() && !slicesMiss();
}

bool Convergence::meetsTolerance() const {
  return result_.methodResidual <= params_.tolerance &&
         result_.residual <= params_.residualFactor * params_.tolerance;
}

// The neighbours count, since a symmetry can make the solution vanish on a single slice.
void Convergence::judgeSlices(const std::vector<double>& solution, const SliceResiduals& onSlices) {
  solutionNorm_ = 0;
  for (const double norm : solution) solutionNorm_ = std::hypot(solutionNorm_, norm);
  const double negligible = std::pow(leastResidual(epsilon_), 0.75);
  const std::size_t count = solution.size();
  std::vector<double> shares(count, 1);
  leastShare_ = 1;
  for (std::size_t t = 0; t < count && solutionNorm_ > 0; ++t) {
    const double near =
        std::max({solution[(t + count - 1) % count], solution[t], solution[(t + 1) % count]});
    shares[t] = std::max(near / solutionNorm_, negligible);
    if (near > 0) leastShare_ = std::min(leastShare_, shares[t]);
  }
  result_.sliceResidual = result_.residual / std::ranges::min(shares);
  if (sliceGoal_ == 1 || result_.sliceResidual <= sliceGoal_ ||
      !(meetsTolerance() || recursionMet()))
    return;
  const std::vector<double> residuals = onSlices();
  result_.sliceResidual = 0;
  for (std::size_t t = 0; t < count; ++t)
    result_.sliceResidual =
        std::max(result_.sliceResidual, residuals[t] / source_.system / shares[t]);
}

bool Convergence::atRoundingFloor(double operatorNorm) {
  if (!recursionMet()) return false;
  operatorNorm_ = std::max(operatorNorm_, operatorNorm);
  const double rounding =
      kFloorMargin * epsilon_ * (operatorNorm_ * solutionNorm_ + source_.system);
  // A solution that diverges must not raise its own floor.
  const double floor = std::min(rounding, std::sqrt(epsilon_) * source_.system);
  const double methodFloor = normalEquations_ ? operatorNorm_ * floor : floor;
  const bool whole = latest_.system <= std::max(goals_.system, floor) &&
                     latest_.method <= std::max(goals_.method, methodFloor) &&
                     (latest_.system <= floor || latest_.method <= methodFloor);
  // Where the solution cancels on several slices, or the tolerance is too small, rounding is all
  // that is left. It shows in a true residual that twice ignores a far smaller recursive one.
  const bool slices = !slicesMiss() || deepCycles_ >= 2;
  result_.atRoundingFloor = whole && slices && !meetsTolerance();
  return (whole || meetsTolerance()) && slices;
}

bool Convergence::slicesMiss() const {
  return sliceGoal_ < 1 && !(result_.sliceResidual <= sliceGoal_);
}

void Convergence::raisePrecision() {
  const auto higher = static_cast<Precision>(static_cast<int>(precision_) - 1);
  warnOfSolver(fmt::format(
      "{} stagnated in {} precision at a residual of {:.1e}, and goes on in {} precision",
      titleOf(params_.method), titleOf(precision_), result_.methodResidual, titleOf(higher)));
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

  const double slices = std::min(result_.sliceResidual, 1.0) * leastShare_;
  const bool gained = latest_.system < best_.system / 2 || latest_.method < best_.method / 2 ||
                      (slicesMiss() && slices < bestSlices_ / 2);
  bestSlices_ = std::min(bestSlices_, slices);
  best_ = {std::min(best_.system, latest_.system), std::min(best_.method, latest_.method)};
  stalls_ = gained ? 0 : stalls_ + 1;
  if (precision_ != highest_ && (outcome_ == Cycle::Outcome::Stalled || stalls_ > 1))
    raisePrecision();
  if (stalls_ > kMaxStalls) {
    fail("stagnated", "the operator may be singular; check the mass and the boundary conditions");
  }
  // Aim past the goal, and much further after a cycle that was too short to help.
  const double needed = std::min(goals_.system / latest_.system, goals_.method / latest_.method);
  aim_ = latest_.method * std::min(needed, 1.0) / 4;
  if (slicesMiss()) {
    const double margin = result_.sliceResidual > kUnsettledSlice || stalls_ > 0 ? kDeepAim : 0.25;
    aim_ = std::min(aim_, margin * sliceGoal_ * leastShare_ * source_.method);
  }
  aim_ *= std::pow(0.01, stalls_);
}

void Convergence::record(int iteration, const char* kind, double residual) {
  history_.push_back(fmt::format("{}: {}{:.2e}", iteration, kind, residual / source_.method));
  if (!std::isfinite(residual)) {
    fail("met NaN or infinity", "look for it in the links, and check the action's parameters");
  }
}

void Convergence::fail(const std::string& cause, const char* remedy) const {
  const auto shown = std::span(history_).last(std::min(history_.size(), kHistoryShown));
  const std::string goal = result_.iterations > 0 && slicesMiss() && meetsTolerance()
                               ? fmt::format("{:g} on each slice", sliceGoal_)
                               : fmt::format("{:g}", params_.tolerance);
  throw SolveFailure(fmt::format(
      "{} {} before its true residual met the tolerance {}: {}. Residuals by iteration: {}{}",
      titleOf(params_.method), cause, goal, remedy, shown.size() < history_.size() ? "..., " : "",
      fmt::join(shown, ", ")));
}

}  // namespace latjit::detail
