#pragma once

#include <latjit/dsl/operand.h>

namespace latjit {

inline constexpr int FORWARD = 1;
inline constexpr int BACKWARD = -1;

namespace detail {

int checkedShiftCode(int sign, int direction);

struct Shift {
  template <LatticeValue X>
  auto operator()(const X& x, int sign, int direction) const {
    return operate<Op::Shift>(checkedShiftCode(sign, direction), x);
  }
};

}  // namespace detail

/// shift(e, FORWARD, mu)(x) = e(x + mu), periodic, for any expression e. The target of the
/// assignment may appear in e.
inline constexpr detail::Shift shift;

}  // namespace latjit
