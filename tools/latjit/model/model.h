// `latjit model`: predicts a benchmark's time, its strong scaling, or the kernels of a profile.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../bench/bench.h"

namespace latjit::cli {

inline constexpr int kMostModelRanks = 1 << 17;

struct ModelOptions {
  BenchOptions kernel;
  std::string machine;  // if empty, this one is measured
  std::string profile;
  std::vector<int> grid;
  std::optional<int> ranks;
  bool scaling = false;
  bool compare = false;
  bool json = false;
};

/// The benchmarks that it can predict.
std::string modelNames();

void model(const ModelOptions& options);

}  // namespace latjit::cli
