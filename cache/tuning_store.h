// Tuning results on disk: one readable JSON file for each kernel, volume and device, under tuning/.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cache/folder.h"

namespace latjit::cache {

using Parameters = std::map<std::string, int>;

struct Trial {
  Parameters parameters;
  double seconds;
};

struct TuningRecord {
  std::string formula;
  Parameters best;
  std::vector<std::string> settled;  // the parameters that have been measured
  std::vector<Trial> trials;
};

/// `situation` names everything but the kernel that the timings depend on.
std::optional<TuningRecord> loadTuning(const Folder& folder, const std::string& kernel,
                                       const std::string& situation);
void storeTuning(const Folder& folder, const std::string& kernel, const std::string& situation,
                 const TuningRecord& record);

std::vector<std::filesystem::path> tuningFiles(const Folder& folder);

}  // namespace latjit::cache
