// The instructions between two cuts of a script. If they only assign, they are one traced function,
// whose parameters are the slots that they read and those that they leave filled.
#pragma once

#include <latjit/detail/traced_function.h>

#include <optional>
#include <set>

#include "frame.h"

namespace latjit::detail::tape {

/// Adds those that the formulas read.
void addSlots(std::set<int>& slots, const std::vector<FlatFormula>& formulas);

class Stretch {
 public:
  /// `live` has the slots that are read after it, and is left with those that are read from its
  /// start on.
  Stretch(std::vector<Instruction> instructions, std::set<int>& live);

  /// Empties each slot that nothing reads later.
  void run(Frame& frame);

 private:
  bool isTraceable(const Frame& frame) const;
  /// The fields among the inputs, and then new fields for the outputs.
  Refs argumentsIn(const Frame& frame) const;
  TracedFunction traced(const Frame& frame, const Refs& arguments) const;

  std::vector<Instruction> instructions_;
  std::set<int> inputs_;
  std::vector<int> outputs_;  // the instructions that make them
  std::vector<int> emptied_;
  std::optional<TracedFunction> function_;
  std::vector<Geometry> geometries_;  // of the frame that it was traced in
};

}  // namespace latjit::detail::tape
