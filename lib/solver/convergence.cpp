#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/solver/detail/convergence.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace latjit::detail {
namespace {

/// The normal equations of a singular N are solved by an x that does not solve N x = b, so |r| /
/// |b| is bounded too, by this multiple of the tolerance.
constexpr double kSystemSlack = 100;

/// Storing x and forming b - N x leave an error of about epsilon (|N| |x| + |b|).
constexpr double kFloorMargin = 4;

/// Cycles in a row that may fail to halve a true residual.
constexpr int kMaxStalls = 3;

constexpr std::size_t kHistoryShown = 24;

}  // namespace

void checkParams(const SolverParams& params) {
  if (params.tolerance > 0 && params.tolerance < 1 && params.maxIterations > 0) return;
  throw Error(fmt::format(
      "a solver needs a tolerance between 0 and 1 and at least one iteration, not {} and {}",
      params.tolerance, params.maxIterations));
}

double unitScale(double norm) {
  if (std::isfinite(norm)) return norm == 0 ? 0 : std::ldexp(1.0, -std::ilogb(norm));
  throw Error("the source of a solve is not finite: look for NaN in the source and the links");
}

Convergence::Convergence(const SolverParams& params, double epsilon, Residuals source)
    : params_(params),
      epsilon_(epsilon),
      source_(source),
      goals_{kSystemSlack * params.tolerance * source.system, params.tolerance * source.method},
      latest_(source),
      best_(source),
      aim_(std::max(params.tolerance, epsilon / 4) * source.method) {}

bool Convergence::continues(double recursiveResidual) {
  const bool more = recursiveResidual > aim_ && result_.iterations < params_.maxIterations;
  if (!more || std::has_single_bit(static_cast<unsigned>(result_.iterations))) {
    record("", recursiveResidual);
  }
  if (more) ++result_.iterations;
  return more;
}

bool Convergence::meetsTolerance(Residuals residuals) {
  latest_ = residuals;
  result_.residual = residuals.system / source_.system;
  result_.methodResidual = residuals.method / source_.method;
  record("true ", residuals.method);
  return result_.methodResidual <= params_.tolerance &&
         result_.residual <= kSystemSlack * params_.tolerance;
}

bool Convergence::atRoundingFloor(double operatorNorm, double solutionNorm) {
  operatorNorm_ = std::max(operatorNorm_, operatorNorm);
  const double rounding = kFloorMargin * epsilon_ * (operatorNorm_ * solutionNorm + source_.system);
  // A solution that diverges must not raise its own floor.
  const double floor = std::min(rounding, std::sqrt(epsilon_) * source_.system);
  const double methodFloor = params_.method == SolverMethod::CG ? operatorNorm_ * floor : floor;
  goals_ = {std::max(kSystemSlack * params_.tolerance * source_.system, floor),
            std::max(params_.tolerance * source_.method, methodFloor)};
  result_.atRoundingFloor = latest_.system <= goals_.system && latest_.method <= goals_.method &&
                            (latest_.system <= floor || latest_.method <= methodFloor);
  return result_.atRoundingFloor;
}

void Convergence::restart(bool brokeDown) {
  if (result_.iterations >= params_.maxIterations) {
    fail(fmt::format("reached its limit of {} iterations", params_.maxIterations),
         "raise the limit, or use a heavier quark or another solver");
  }
  ++result_.restarts;
  if (brokeDown) return;

  const bool gained = latest_.system < best_.system / 2 || latest_.method < best_.method / 2;
  best_ = {std::min(best_.system, latest_.system), std::min(best_.method, latest_.method)};
  stalls_ = gained ? 0 : stalls_ + 1;
  if (stalls_ > kMaxStalls) {
    fail("stagnated", "the operator may be singular; check the mass and the boundary conditions");
  }
  // Aim past the goal, and much further after a cycle that was too short to help.
  const double needed = std::min(goals_.system / latest_.system, goals_.method / latest_.method);
  aim_ = latest_.method * needed / 4 * std::pow(0.01, stalls_);
}

void Convergence::record(const char* kind, double residual) {
  history_.push_back(
      fmt::format("{}: {}{:.2e}", result_.iterations, kind, residual / source_.method));
  if (!std::isfinite(residual)) {
    fail("met NaN or infinity", "look for it in the links, and check the action's parameters");
  }
}

void Convergence::fail(const std::string& cause, const char* remedy) const {
  const auto shown = std::span(history_).last(std::min(history_.size(), kHistoryShown));
  throw Error(fmt::format(
      "{} {} before its true residual met the tolerance {:g}: {}. Residuals by iteration: {}{}",
      params_.method == SolverMethod::CG ? "CG" : "BiCGStab", cause, params_.tolerance, remedy,
      shown.size() < history_.size() ? "..., " : "", fmt::join(shown, ", ")));
}

}  // namespace latjit::detail
