// The argument checks of the front end's templates.
#include <fmt/format.h>
#include <latjit/dsl/array_algebra.h>
#include <latjit/dsl/reductions.h>
#include <latjit/dsl/shift.h>
#include <latjit/dsl/spin.h>
#include <latjit/error.h>

#include <limits>

#include "codegen/plan/program.h"

namespace latjit::detail {

void checkSameSize(int left, int right) {
  if (left == right) return;
  throw Error(
      fmt::format("arrays of {} and {} members were combined member by member: give them one size",
                  left, right));
}

void checkIndex(const char* what, int index, int size) {
  if (index >= 0 && index < size) return;
  throw Error(fmt::format("{} {} is out of range: it must be at least 0 and less than {}", what,
                          index, size));
}

int checkedIndexCode(const char* what, Level level, int row, int column) {
  if (row < 0 || row >= level.rows() || column < 0 || column >= level.columns()) {
    throw Error(
        fmt::format("{} index ({}, {}) is out of range: this type has {} rows and {} columns", what,
                    row, column, level.rows(), level.columns()));
  }
  return indexCode(row, column);
}

int checkedShiftCode(int sign, int direction) {
  if (sign != FORWARD && sign != BACKWARD) {
    throw Error(fmt::format("shift was given the sign {}: use FORWARD (1) or BACKWARD (-1)", sign));
  }
  checkIndex("shift direction", direction, kMaxDimensions);
  return shiftCode(direction, sign);
}

int toIntegerSum(double sum) {
  if (sum >= std::numeric_limits<int>::min() && sum <= std::numeric_limits<int>::max()) {
    return static_cast<int>(sum);
  }
  throw Error(fmt::format(
      "a reduction of integers gave {}, which no Integer holds: reduce a LatticeReal instead",
      sum));
}

}  // namespace latjit::detail
