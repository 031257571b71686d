// The exponential of a chiral block: Horner's scheme for that of x / 2^n, and then n squarings. The
// steps depend on the bound alone, so the result is a smooth function of the links.
#include <latjit/detail/device_graph.h>
#include <latjit/tape.h>

#include <cmath>

#include "clover.h"

namespace latjit::detail {
namespace {

/// The first term left out is below 3e-18.
constexpr double kLargestExponent = 0.25;
constexpr int kSeriesOrder = 12;

/// exp(x), or given a direction, its derivative along that.
AnyField exponentialOrSlope(const AnyField& x, int squarings, const Subset& sites,
                            const std::optional<AnyField>& direction = {}) {
  const detail::Undeferred undeferred;  // or the kernels would depend on the squarings
  const double scale = std::ldexp(1.0, -squarings);
  AnyField value(x.type(), x.geometry(), sites);
  AnyField slope(x.type(), x.geometry(), sites);
  value = 1;
  for (int n = kSeriesOrder; n > 0; --n) {
    if (direction) slope = scale / n * (*direction * hermitian(value) + hermitian(x) * slope);
    value = hermitian(1 + scale / n * (hermitian(x) * hermitian(value)));
  }
  for (int n = 0; n < squarings; ++n) {
    if (direction) slope = slope * hermitian(value) + hermitian(value) * slope;
    value = hermitian(hermitian(value) * hermitian(value));
  }
  return direction ? slope : value;
}

}  // namespace

// At a Hermitian x, the derivative is its own adjoint.
AnyField blockExponential(const AnyField& x, double bound, const Subset& sites) {
  int squarings = 0;
  while (std::ldexp(kLargestExponent, squarings) < bound) ++squarings;
  return withRule(
      x, [=](const AnyField& at) { return exponentialOrSlope(at, squarings, sites); },
      [=](const AnyField& at, const ChiralBlock& adjoint) {
        AnyField direction(at.type(), at.geometry(), sites);
        direction = adjoint;
        return exponentialOrSlope(at, squarings, sites, direction);
      });
}

}  // namespace latjit::detail
