// Checks a request for an approximation, and keeps the answer as text that reads back exactly.
#include <fmt/format.h>
#include <latjit/detail/remembered.h>
#include <latjit/error.h>
#include <latjit/hmc/rational.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "../remez/minimax.h"

namespace latjit {
namespace {

constexpr int kMaxDegree = 64;
constexpr int kMaxPowerTerm = 1000;
constexpr std::size_t kMaxFactors = 16;

void checkRequest(const std::vector<ShiftedPower>& factors, double lower, double upper,
                  int degree) {
  if (degree < 1 || degree > kMaxDegree) {
    throw Error(fmt::format("give a degree from 1 to {}", kMaxDegree));
  }
  if (factors.size() > kMaxFactors) {
    throw Error(fmt::format("give at most {} factors", kMaxFactors));
  }
  if (!(lower < upper) || !std::isfinite(upper - lower)) {
    throw Error("give a finite range whose lower end comes first");
  }
  for (const auto& [numerator, denominator, shift] : factors) {
    if (denominator < 1 || denominator > kMaxPowerTerm || numerator < -kMaxPowerTerm ||
        numerator > kMaxPowerTerm) {
      throw Error(
          fmt::format("give powers as fractions of integers up to {}, the denominator positive",
                      kMaxPowerTerm));
    }
    if (!(lower + shift > 0) || !std::isfinite(shift)) {
      throw Error("a factor is not positive at the lower end; raise that");
    }
  }
  if (std::ranges::all_of(factors, [](auto& f) { return f.numerator % f.denominator == 0; })) {
    throw Error("this function is rational already; give a fractional power");
  }
}

std::string asText(const RationalApproximation& found) {
  std::string text = fmt::format("{}\n", found.error);
  for (const PartialFractions& part : {found.function, found.reciprocal}) {
    text += fmt::format("{}\n{}\n{}\n", part.norm, fmt::join(part.residues, " "),
                        fmt::join(part.poles, " "));
  }
  return text;
}

RationalApproximation fromText(std::string_view text, double lower, double upper, int degree) {
  const auto next = [&] {
    double number = 0;
    const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
    if (fault != std::errc() || end == text.end() || !std::isfinite(number)) {
      throw Error("the coefficients do not fit in double precision; use a range nearer to 1");
    }
    text = {end + 1, text.end()};
    return number;
  };
  RationalApproximation result{{}, {}, lower, upper, next()};
  for (PartialFractions* part : {&result.function, &result.reciprocal}) {
    part->norm = next();
    std::generate_n(std::back_inserter(part->residues), degree, next);
    std::generate_n(std::back_inserter(part->poles), degree, next);
  }
  return result;
}

}  // namespace

double PartialFractions::operator()(double y) const {
  double total = norm;
  for (std::size_t i = 0; i < poles.size(); ++i) total += residues.at(i) / (y + poles[i]);
  return total;
}

RationalApproximation remez(const std::vector<ShiftedPower>& factors, double lower, double upper,
                            int degree) {
  std::string request = fmt::format("approximation of degree {} to", degree);
  for (const auto& [numerator, denominator, shift] : factors) {
    request += fmt::format(" (y + {})^({}/{})", shift, numerator, denominator);
  }
  request += fmt::format(" on [{}, {}]", lower, upper);
  try {
    checkRequest(factors, lower, upper, degree);
    const std::string text = Ranks::fromFirst([&] {
      return detail::remembered("remez", request, [&] {
        return asText(detail::findMinimax(factors, lower, upper, degree));
      });
    });
    return fromText(text, lower, upper, degree);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot find the {}: {}", request, error.what()));
  }
}

}  // namespace latjit
