// In kernels, the mathematical functions are within 2 ulp, and the same on every back end.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <random>

#include "backends.h"

namespace test {
namespace {

using namespace latjit;

constexpr int kSites = 4096;

/// Half of the arguments are spread evenly over [-limit, limit], and half over its exponents.
template <class W>
Words arguments(double limit, int seed) {
  std::mt19937_64 engine(seed);
  const auto uniform = [&] { return static_cast<double>(engine() >> 11) * 0x1p-52 - 1; };
  Words words{0, 1, -1, 0.5, INFINITY, -INFINITY, NAN, std::numeric_limits<W>::denorm_min()};
  while (words.size() < kSites) {
    const double scale = words.size() % 2 == 0 ? 1 : std::exp2(-40 * std::abs(uniform()));
    words.push_back(static_cast<W>(limit * scale * uniform()));
  }
  return words;
}

template <class W>
double ulpsBetween(double found, long double exact) {
  const W rounded = static_cast<W>(exact);
  if (std::isnan(rounded) || std::isinf(rounded)) {
    return found == rounded || (std::isnan(found) && std::isnan(rounded)) ? 0 : INFINITY;
  }
  const W size = std::abs(rounded);
  const long double ulp = std::nextafter(size, std::numeric_limits<W>::infinity()) - size;
  return std::isnan(found) ? INFINITY : static_cast<double>(std::abs(found - exact) / ulp);
}

template <class W>
class Accuracy {
 public:
  using Field = OLattice<detail::RealSite<W>>;
  using Formula = Expr<detail::RealSite<W>>;

  void check(const std::string& name, double limit, Formula (*formula)(const Field&, const Field&),
             long double (*exact)(long double, long double)) {
    CAPTURE(name);
    const Words x = arguments<W>(limit, 1);
    Words y = arguments<W>(limit, 2);
    std::rotate(y.begin(), y.begin() + 8, y.begin() + 16);
    Words found = wordsOf(formula(fieldOf<Field>(x), fieldOf<Field>(y)));
    double worst = 0;
    for (int i = 0; i < kSites; ++i) {
      worst = std::max(worst, ulpsBetween<W>(found[i], exact(x[i], y[i])));
    }
    CHECK(worst <= 2);
    std::erase_if(found, [](double word) { return std::isnan(word); });
    CHECK((first_.try_emplace(name, found).first->second == found));
  }

 private:
  std::map<std::string, Words> first_;
};

// The same text serves fields and long doubles.
#define CHECK_FUNCTION(limit, call)                                                       \
  accuracy.check(                                                                         \
      #call, limit, [](const Field& x, [[maybe_unused]] const Field& y) { return call; }, \
      [](long double x, [[maybe_unused]] long double y) { return std::call; })

TEST_CASE_TEMPLATE("functions are within 2 ulp", W, float, double) {
  using Field = typename Accuracy<W>::Field;
  Accuracy<W> accuracy;
  onEachBackend({kSites}, [&] {
    CHECK_FUNCTION(1e9, sqrt(x));
    CHECK_FUNCTION(1e9, fabs(x));
    CHECK_FUNCTION(1e9, floor(x));
    CHECK_FUNCTION(1e9, ceil(x));
    CHECK_FUNCTION(750, exp(x));
    CHECK_FUNCTION(1e9, log(x));
    CHECK_FUNCTION(1e9, log10(x));
    CHECK_FUNCTION(1e9, sin(x));
    CHECK_FUNCTION(1e9, cos(x));
    CHECK_FUNCTION(1e9, tan(x));
    CHECK_FUNCTION(1.01, asin(x));
    CHECK_FUNCTION(1.01, acos(x));
    CHECK_FUNCTION(1e3, atan(x));
    CHECK_FUNCTION(720, sinh(x));
    CHECK_FUNCTION(720, cosh(x));
    CHECK_FUNCTION(25, tanh(x));
    CHECK_FUNCTION(30, pow(x, y));
    CHECK_FUNCTION(1e3, atan2(x, y));
    CHECK_FUNCTION(1e9, fmod(x, y));
    CHECK_FUNCTION(1e9, ldexp(x, -110));
  });
}

}  // namespace
}  // namespace test
