// Linear operators and preconditioned systems, as values. They own what they need, so that a later
// change to the links that they were made from does not reach them.
#pragma once

#include <latjit/dsl.h>

#include <functional>

namespace latjit {

enum class Dagger : bool { No, Yes };

/// An operator N on the values of a field at `sites`.
template <class Field>
struct LinearOperator {
  /// out = N in, or N^dagger in, at `sites`. Inside `fuse`, its last statement shares a kernel with
  /// those that follow.
  std::function<void(Field& out, const Field& in, Dagger dagger)> apply;
  Subset sites{};  // all, or one parity
};

/// An equation M x = b on all sites, restated as N y = prepare(b) with x = reconstruct(y, b).
template <class Field>
struct LinearSystem {
  LinearOperator<Field> op;  // N
  std::function<Field(const Field& b)> prepare;
  std::function<Field(const Field& y, const Field& b)> reconstruct;
};

}  // namespace latjit
