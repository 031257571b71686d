#include "ensemble/ensemble_outputs.h"

#include <fmt/format.h>
#include <latjit/io/hdf5_file.h>
#include <xxhash.h>

#include "ensemble/claim.h"
#include "ensemble/config_list.h"
#include "ensemble/input_template.h"
#include "lib/io/input_file.h"
#include "lib/io/text.h"
#include "result_files.h"

namespace latjit::detail::chroma {
namespace {

/// Holds an output's stamp, its last tag, or enough links to tell two fields apart.
constexpr std::size_t kSampleBytes = 4096;

bool hasContents(const std::string& path) {
  std::error_code unknown;
  return std::filesystem::exists(path, unknown) && std::filesystem::file_size(path, unknown) != 0;
}

std::string markOfField(const GaugeHeader& field) {
  const InputFile file(field.path);
  const std::uint64_t bytes =
      std::min<std::uint64_t>(kSampleBytes, field.sites() * field.siteBytes());
  const std::string sample = checksumText(field) + file.read(field.payloadOffset, bytes, "links");
  return fmt::format("{:016x}", XXH3_64bits(sample.data(), sample.size()));
}

/// One spelling for each file. Folders are looked up only once.
class FileNames {
 public:
  std::string of(const std::string& path) {
    namespace fs = std::filesystem;
    std::error_code unknown;
    const fs::path file = followLinks(fs::absolute(path, unknown));
    const auto [folder, isNew] = folders_.try_emplace(file.parent_path());
    if (isNew) folder->second = fs::weakly_canonical(file.parent_path(), unknown);
    return (folder->second / file.filename()).lexically_normal();
  }

 private:
  std::map<std::filesystem::path, std::filesystem::path> folders_;
};

}  // namespace

void EnsembleOutputs::requireOwnNames(
    const std::vector<std::string>& configs,
    const std::vector<std::pair<std::string, std::string>>& results) const {
  FileNames names;
  std::map<std::string, std::string> inputs{{names.of(paths_.input), "the input"}};
  for (const std::string& config : configs) {
    if (inputs.emplace(names.of(config), "the gauge file " + config).second) continue;
    failInFile(config, "--configs names this file twice; name it once");
  }
  std::map<std::string, const std::string*> writers;
  for (const std::string& config : configs) {
    for (const auto& [pattern, role] : results) {
      const std::string path = withConfig(pattern, configName(config)), name = names.of(path);
      if (inputs.contains(name))
        failInFile(path, fmt::format("this is both {} and {} for {}; choose another name",
                                     inputs[name], role, config));
      const std::string& first = *writers.emplace(name, &config).first->second;
      if (&first == &config) continue;
      const bool isFixed = pattern.find(kConfigMark) == std::string::npos;
      failInFile(path,
                 fmt::format(
                     "this is {} for both {} and {}; {}", role, first, config,
                     isFixed ? "put {config} into its name"
                             : "rename one of them, or measure them in separate jobs and folders"));
    }
  }
  if (!std::filesystem::is_regular_file(xmlOf(configs[0])) &&
      std::filesystem::exists(xmlOf(configs[0])))
    failInFile(xmlOf(configs[0]), "with --configs, the output must be a regular file; name one");
}

std::string EnsembleOutputs::xmlOf(const std::string& config) const {
  return withConfig(paths_.output, configName(config));
}

XmlWriter::Attributes EnsembleOutputs::stampOf(const GaugeHeader& field) const {
  return {{"config", configName(field.path)}, {"input", inputMark_}, {"field", markOfField(field)}};
}

void EnsembleOutputs::requireOwn(const std::string& output, const Lookup& stamp,
                                 const std::string& config) const {
  const auto refuse = [&](const std::string& origin) {
    failInFile(
        output,
        fmt::format("this file was made {}; move it away, or choose other names for the outputs",
                    origin));
  };
  if (stamp("input").empty())
    refuse("by something other than a job with --configs, so its input is unknown");
  if (stamp("input") != inputMark_)
    refuse(fmt::format("by a different input than {}, or with another --sources", paths_.input));
  std::string field;
  try {
    field = markOfField(readGaugeHeader(config, extents_, std::nullopt));
  } catch (const Error&) {
    return;  // a measured field may have gone to tape
  }
  if (stamp("field") != field) refuse("from a different gauge field than " + config);
}

bool EnsembleOutputs::isFinished(const std::string& config) const {
  const std::string xml = xmlOf(config), arrays = withConfig(paths_.hdf5, configName(config));
  const bool hasArrays = hasContents(arrays);
  if (hasArrays) {
    const auto attribute = [&](const std::string& name) -> std::string {
      try {
        return Hdf5Reader(arrays).textAttribute("/", name);
      } catch (const Error&) {
        return {};
      }
    };
    requireOwn(arrays, attribute, config);
  }
  if (!hasContents(xml)) return false;
  const InputFile file(xml);
  const std::string start = file.start(kSampleBytes);
  const std::size_t at = std::min(start.find(fmt::format("<{} ", kStampTag)), start.size());
  const auto stamp = XmlElement::parseIfXml(start.substr(at, start.find('\n', at) - at), xml);
  requireOwn(
      xml, [&](auto& name) { return stamp ? stamp->attribute(name).value_or("") : ""; }, config);
  const std::string end = file.read(file.size() - start.size(), start.size(), "XML");
  return trim(end).ends_with("\n</chroma>") && (hasArrays || arrays.empty());
}

void EnsembleOutputs::tidy(const std::string& config) const {
  std::error_code ignored;
  std::filesystem::remove(xmlOf(config) + kPartialEnding, ignored);
  Claim::removeAll(xmlOf(config));
}

}  // namespace latjit::detail::chroma
