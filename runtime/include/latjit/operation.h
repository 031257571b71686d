// Names a piece of physics, such as a force or a smearing step, for the profile:
//
//   const Operation operation("stout step");   // first in its scope
//
// The profile holds the operation's time against its own inputs and outputs: the fields that it
// reads before writing them, and those that it writes and that outlive the scope. Temporaries thus
// count as loss. Statements do not wait beyond either end of the scope, profiled or not, so an
// operation has the same kernels wherever it is called.
#pragma once

#include <cstdint>

namespace latjit {

class Operation {
 public:
  enum class Counting : std::uint8_t {
    AsOne,     // and if it stands inside another operation, as part of that
    ByKernel,  // for an iteration whose course depends on its numbers: no statement in it waits
  };

  /// The name must outlive the scope.
  explicit Operation(const char* name, Counting counting = Counting::AsOne);
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  /// Runs the statements that wait, and so may throw.
  ~Operation() noexcept(false);

 private:
  bool byKernel_;
  bool opened_;
  int exceptions_;
};

}  // namespace latjit
