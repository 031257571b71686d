// Runs a formula as IR instructions on one lane, to test what constant folding would hide.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "codegen/ir/value.h"

namespace latjit::ir {

using Formula = std::function<Value(Value, Value)>;

class Interpreter {
 public:
  explicit Interpreter(const Formula& formula);

  double operator()(double x, double y);
  /// How many instructions the formula takes, apart from constants and bit casts.
  int instructionCount() const;

 private:
  void run(const Region& region);
  Value evaluate(const Instruction& instruction);

  Function function_;
  std::vector<Value> values_;
  std::array<double, 2> arguments_{};
  double stored_ = 0;
};

}  // namespace latjit::ir
