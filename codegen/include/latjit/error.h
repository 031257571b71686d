// The exceptions that latjit throws.
#pragma once

#include <stdexcept>
#include <string>

namespace latjit {

/// A request that cannot be met. The message says what was asked, what was found and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A broken invariant: a fault in latjit, not in its input.
class InternalError : public Error {
 public:
  explicit InternalError(const std::string& what);
};

}  // namespace latjit
