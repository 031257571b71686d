#include "cache/tuning_store.h"

#include <nlohmann/json.hpp>

#include "cache/names.h"

namespace latjit::cache {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, parameters, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TuningRecord, formula, best, settled, trials)

namespace {

std::filesystem::path fileOf(const std::string& kernel, const std::string& situation) {
  return std::filesystem::path(kTuningFolder) /
         (kernel + '-' + hashOf(situation).substr(0, 16) + ".json");
}

}  // namespace

std::optional<TuningRecord> loadTuning(const Folder& folder, const std::string& kernel,
                                       const std::string& situation) {
  const std::optional<std::string> text = folder.read(fileOf(kernel, situation));
  if (!text) return std::nullopt;
  try {
    return nlohmann::json::parse(*text).get<TuningRecord>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;  // another version's format: tune again
  }
}

void storeTuning(const Folder& folder, const std::string& kernel, const std::string& situation,
                 const TuningRecord& record) {
  nlohmann::json json = record;
  json["situation"] = situation;
  folder.write(fileOf(kernel, situation),
               json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::vector<std::filesystem::path> tuningFiles(const Folder& folder) {
  std::vector<std::filesystem::path> files;
  for (const std::string& name : namesIn(folder.root() / kTuningFolder)) {
    if (isTuningFile(name)) files.push_back(std::filesystem::path(kTuningFolder) / name);
  }
  return files;
}

}  // namespace latjit::cache
