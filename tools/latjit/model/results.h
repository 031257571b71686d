// Predictions as JSON, and that JSON as tables. Every object says that it is a prediction.
#pragma once

#include "json_file.h"
#include "prediction.h"
#include "subjects.h"

namespace latjit::cli {

/// A benchmark with its counts, on a machine.
struct Case {
  BenchOptions options;
  const MachineFile& machine;
  Workload workload;
};

/// `kind` is "kernel", "scaling", "main" or "profile".
Json newResult(const char* kind, const MachineFile& machine);
/// Adds `predicted_seconds`, the paths, that which binds, and the counts.
void addCost(Json& row, const Cost& cost);
/// Adds `measured_seconds`, and the `ratio` of predicted to measured.
void addMeasurement(Json& row, double seconds);

/// The first of `splits` in detail, and the others beside it.
Json kernelResult(const Case& subject, const std::vector<Prediction>& splits);
Json scalingResult(const Case& subject, const std::vector<std::vector<Prediction>>& curve);
/// For the kernels of a LATJIT_PROFILE file, beside the times that it holds.
Json profileResult(const std::string& path, const std::function<MachineFile()>& machine);

std::string tableOf(const Json& result);

}  // namespace latjit::cli
