// The elementary functions against the C library in long double, both folded and as instructions.
// Run with --success to see the worst errors and the instruction counts.
#include "codegen/rules/elementary.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <string>

#include "interpreter.h"

namespace latjit::ir {
namespace {

using Limits = std::numeric_limits<double>;
using Long = long double;
using Reference = std::function<Long(Long, Long)>;
using Point = std::array<double, 2>;
using Points = std::vector<Point>;

constexpr int kSamples = 4000;
constexpr double kHalfPi = std::numbers::pi / 2;

std::uint64_t randomBits() {
  static std::mt19937_64 generator(7);
  return generator();
}
double within(double limit) { return limit * (static_cast<double>(randomBits()) * 0x1p-63 - 1); }
double anyDouble() { return std::bit_cast<double>(randomBits()); }

/// Special values and the places where a method changes, with their neighbours and negatives.
std::vector<double> edges() {
  std::vector<double> all{Limits::quiet_NaN()};
  for (const double edge :
       {0.0, Limits::min(), 1e-200, 0.5, 0.75, kHalfPi / 2, 1.0, kHalfPi, 2.0, 3.0,
        709.782712893384, 710.4758600739439, 745.1332191019411, 0x1p53, Limits::max()}) {
    for (const double x :
         {std::nextafter(edge, 0), edge, std::nextafter(edge, Limits::infinity())}) {
      all.insert(all.end(), {x, -x});
    }
  }
  return all;
}

/// Edges, random bit patterns, and both arguments uniform within each limit.
Points everywhere(std::initializer_list<double> limits) {
  Points points;
  for (const double x : edges()) points.push_back({x, 0});
  for (int i = 0; i < kSamples; ++i) {
    points.push_back({anyDouble(), anyDouble()});
    points.push_back({within(Limits::min()), within(Limits::min())});
    points.push_back({1 + within(std::exp2(within(25) - 25)), within(1e6)});
    for (const double limit : limits) points.push_back({within(limit), within(limit)});
  }
  return points;
}

/// In units of the last place. NaN, infinities and signed zeros must match exactly.
double errorOf(double found, Long exact) {
  const auto rounded = static_cast<double>(exact);
  if (std::isnan(rounded)) return std::isnan(found) ? 0 : Limits::infinity();
  if (std::isnan(found) || std::signbit(found) != std::signbit(rounded)) return Limits::infinity();
  if (std::isinf(rounded) || exact == 0) return found == rounded ? 0 : Limits::infinity();
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::fabs(found - exact), Limits::digits - 1 - exponent));
}

void checkPoints(const std::string& name, const Formula& formula, const Reference& reference,
                 const Points& points, double tolerance) {
  Interpreter interpreter(formula);
  double worst = 0;
  Point worstAt{};
  int differing = 0;
  for (const auto& [x, y] : points) {
    const double found = interpreter(x, y);
    if (errorOf(formula(f64(x), f64(y)).real(), found) != 0) ++differing;
    const double error = errorOf(found, reference(x, y));
    if (error > worst) worstAt = {x, y};
    worst = std::max(worst, error);
  }
  INFO(fmt::format("{}: {:.3f} ulp at ({}, {}), {} instructions", name, worst, worstAt[0],
                   worstAt[1], interpreter.instructionCount()));
  CHECK(worst <= tolerance);
  CHECK(differing == 0);
}

void checkUnary(const std::string& name, Value (*function)(Value), Long (*reference)(Long),
                const Points& points) {
  checkPoints(
      name, [=](Value x, Value) { return function(x); }, [=](Long x, Long) { return reference(x); },
      points, 2);
  // A carried sign is applied as 0 - x.
  checkPoints(
      name + " of a negation", [=](Value x, Value) { return function(-x); },
      [=](Long x, Long) { return reference(0 - x); }, {{0.3, 0}, {-0.7, 0}, {5, 0}}, 2);
}

/// Also checks all pairs of edges, with either argument known when the code is generated.
void checkBinary(const std::string& name, const Formula& formula, const Reference& reference,
                 Points points, double tolerance) {
  for (const double known : edges()) {
    Points first;
    Points second;
    for (const double other : edges()) {
      first.push_back({known, other});
      second.push_back({other, known});
    }
    checkPoints(
        name + " with a constant", [&](Value, Value y) { return formula(f64(known), y); },
        reference, first, tolerance);
    checkPoints(
        name + " with a constant", [&](Value x, Value) { return formula(x, f64(known)); },
        reference, second, tolerance);
    points.insert(points.end(), first.begin(), first.end());
  }
  checkPoints(name, formula, reference, points, tolerance);
}

TEST_CASE("exponentials and logarithms are within 2 ulp") {
  const Points points = everywhere({1, 2, 20, 750});
  checkUnary("exp", exp, expl, points);
  checkUnary("log", log, logl, points);
  checkUnary("log10", log10, log10l, points);
  checkUnary("sinh", sinh, sinhl, points);
  checkUnary("cosh", cosh, coshl, points);
  checkUnary("tanh", tanh, tanhl, points);
}

TEST_CASE("pow is within 2 ulp up to overflow and underflow") {
  Points points = everywhere({3, 100});
  for (int i = 0; i < kSamples; ++i) {
    for (const double x : {1 + within(0.5), 1 + within(1e-9), std::fabs(anyDouble())}) {
      points.push_back({x, within(750) / std::log(x)});
    }
    points.push_back({within(10), std::round(within(300))});
  }
  checkBinary("pow", pow, powl, points, 2);
}

TEST_CASE("whole powers and their logarithms are exact") {
  for (int base = 2; base <= 100; ++base) {
    double power = 1;
    for (int n = 0; power < 0x1p53; ++n) {
      CHECK(pow(f64(base), f64(n)).real() == power);
      if (base == 10) CHECK(log10(f64(power)).real() == n);
      power *= base;
    }
  }
}

TEST_CASE("trigonometric functions are within 2 ulp, also beside their zeros") {
  Points points = everywhere({1, 8, 1e3, 1e18});
  points.push_back({std::ldexp(6381956970095103.0, 797), 0});  // the closest to a multiple of pi/2
  for (int i = 1; i < kSamples; ++i) {
    points.push_back({i * kHalfPi, 0});
    points.push_back({std::round(within(1e9)) * kHalfPi, 0});
  }
  checkUnary("sin", sin, sinl, points);
  checkUnary("cos", cos, cosl, points);
  checkUnary("tan", tan, tanl, points);

  std::erase_if(points, [](const Point& at) { return std::fabs(at[0]) > 8 || at[0] == 0; });
  checkUnary("sinNearZero", sinNearZero, sinl, points);
  checkUnary("cosNearZero", cosNearZero, cosl, points);
}

TEST_CASE("sine and cosine of one angle share their work") {
  const auto count = [](const Formula& formula) { return Interpreter(formula).instructionCount(); };
  CHECK(count([](Value x, Value) { return sin(x) + cos(x); }) <=
        count([](Value x, Value) { return sin(x); }) + 6);
  CHECK(count([](Value x, Value) { return sinNearZero(x) + cosNearZero(x); }) <= 40);
}

TEST_CASE("inverse trigonometric functions are within 2 ulp") {
  const Points points = everywhere({0.6, 1, 4, 100, Limits::max()});
  checkUnary("asin", asin, asinl, points);
  checkUnary("acos", acos, acosl, points);
  checkUnary("atan", atan, atanl, points);
  checkBinary("atan2", atan2, atan2l, points, 2);
}

TEST_CASE("fmod is exact") {
  Points points = everywhere({10});
  for (int i = 0; i < kSamples; ++i) {
    const double y = within(10);
    points.push_back({y * std::round(within(1e6)), y});
    points.push_back({anyDouble(), within(1e-315)});
  }
  checkBinary("fmod", fmod, fmodl, points, 0);
}

TEST_CASE("ldexp rounds once") {
  Points points = everywhere({2});
  for (Point& point : points) point[1] = std::round(within(2200));
  for (const double x : edges()) {
    for (const double n : {-0x1p31, -1075.0, -1074.0, -1.0, 0.0, 1.0, 1024.0, 0x1p31 - 1}) {
      points.push_back({x, n});
    }
  }
  checkPoints(
      "ldexp", [](Value x, Value n) { return ldexp(x, convert(n, Type::I32)); },
      [](Long x, Long n) { return std::ldexp(static_cast<double>(x), static_cast<int>(n)); },
      points, 0);
}

}  // namespace
}  // namespace latjit::ir
