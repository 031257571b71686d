#include "cache.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <iostream>

#include "../json_text.h"
#include "cache/upkeep.h"
#include "codegen/fingerprint.h"
#include "codegen/plan/describe.h"
#include "runtime/kernels/kernel.h"
#include "runtime/memory/pool.h"
#include "runtime/tuning/tuner.h"

namespace latjit::cli {
namespace {

namespace fs = std::filesystem;
using detail::kernelStore;

constexpr std::size_t kListedFormulaLength = 200;
constexpr std::size_t kShownFormulaLength = 10000;

std::string formulaOf(const std::string& description, std::size_t limit) {
  try {
    return detail::formula(detail::parseDescription(description), limit);
  } catch (const Error&) {
    return "(recorded by another version of latjit)";
  }
}

std::vector<std::string> startingWith(std::vector<std::string> names, const std::string& prefix) {
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(prefix); });
  return names;
}

void printJson(const Json& json) { std::cout << jsonText(json); }

std::uintmax_t parseSize(const std::string& text) {
  if (const std::optional<std::size_t> bytes = detail::parseBytes(text)) return *bytes;
  throw Error(fmt::format("--max-size: expected a size such as 500m or 1.5g, found '{}'", text));
}

}  // namespace

void cacheList(const CacheListOptions& options) {
  const cache::KernelStore& store = kernelStore();
  auto kernels = Json::array();
  std::string table;
  for (const std::string& id : store.ids()) {
    const std::optional<std::string> description = store.description(id);
    if (!description) continue;
    const std::string formula = formulaOf(*description, kListedFormulaLength);
    table += fmt::format("{}  {}\n", id.substr(0, detail::kShortIdDigits), formula);
    auto variants = Json::array();
    for (const std::string& name : store.variants(id)) {
      const std::optional<cache::Binary> binary = store.load(id, name);
      if (!binary) continue;
      table += fmt::format("    {}  {} bytes  {}\n", name, binary->code.size(), binary->compiler);
      variants.push_back({{"name", name},
                          {"compiler", binary->compiler},
                          {"bytes", binary->code.size()},
                          {"flops", binary->flops},
                          {"compile_seconds", binary->compileSeconds}});
    }
    kernels.push_back({{"id", id}, {"formula", formula}, {"variants", variants}});
  }
  const std::string root = store.folder().root();
  const std::uintmax_t bytes = usageOf(store.folder()).bytes;
  if (options.json) return printJson({{"folder", root}, {"bytes", bytes}, {"kernels", kernels}});
  std::cout << fmt::format("{}{} kernels, {} bytes in {}\n", table, kernels.size(), bytes, root);
}

void cacheShow(const CacheShowOptions& options) {
  const cache::KernelStore& store = kernelStore();
  const std::vector<std::string> ids = startingWith(store.ids(), options.id);
  if (ids.size() != 1) {
    throw Error(fmt::format("{} kernels in {} start with '{}': take an id from `latjit cache list`",
                            ids.size(), store.folder().root().string(), options.id));
  }
  const std::string& id = ids.front();
  const std::optional<std::string> description = store.description(id);
  if (!description) {
    throw Error(fmt::format("kernel {} has lost its description: run its job again", id));
  }
  const std::vector<std::string> all = store.variants(id);
  std::vector<std::string> chosen = startingWith(all, options.variant);
  if (chosen.empty() && !options.variant.empty()) {
    throw Error(fmt::format("kernel {} has no variant '{}'; it has: {}", id, options.variant,
                            all.empty() ? "none" : fmt::format("{}", fmt::join(all, ", "))));
  }
  if (!chosen.empty() && chosen.front() == options.variant) chosen.resize(1);
  std::cout << fmt::format("kernel {}\n{}\n\n{}", id, formulaOf(*description, kShownFormulaLength),
                           *description);
  for (const std::string& name : chosen) {
    std::cout << fmt::format("\nvariant {}\n{}", name,
                             store.source(id, name).value_or("(its source is lost)\n"));
  }
}

void cacheVerify(const CacheVerifyOptions& options) {
  std::vector folders{&kernelStore().folder(), &detail::tuningFolder()};
  std::error_code error;
  if (fs::equivalent(folders[0]->root(), folders[1]->root(), error)) folders.pop_back();
  std::size_t files = 0;
  std::vector<std::string> damaged;
  std::vector<std::string> removed;
  for (const cache::Folder* folder : folders) {
    files += usageOf(*folder).files;
    for (const fs::path& path : damagedFiles(*folder)) {
      (options.repair && fs::remove(path, error) ? removed : damaged).push_back(path);
    }
  }
  if (options.json) {
    printJson({{"files", files}, {"damaged", damaged}, {"removed", removed}});
  } else {
    for (const std::string& path : removed) std::cout << "removed " << path << '\n';
    for (const std::string& path : damaged) std::cout << "damaged " << path << '\n';
    std::cout << fmt::format("{} files checked, {} damaged\n", files,
                             damaged.size() + removed.size());
  }
  if (damaged.empty()) return;
  throw Error(fmt::format("{} of the cache's files are damaged{}", damaged.size(),
                          options.repair ? " and could not be removed: remove them by hand"
                                         : ": `latjit cache verify --repair` removes them"));
}

void cachePrune(const CachePruneOptions& options) {
  const std::uintmax_t limit = parseSize(options.maxSize);
  const cache::Folder& folder = kernelStore().folder();
  const cache::Usage before = usageOf(folder);
  prune(folder, detail::generatorFingerprint(), limit);
  const cache::Usage after = usageOf(folder);
  std::cout << fmt::format("{} held {} bytes in {} files, and now {} bytes in {}\n",
                           folder.root().string(), before.bytes, before.files, after.bytes,
                           after.files);
  if (after.bytes <= limit) return;
  throw Error(fmt::format("{} is still above {}: check that you may write to it",
                          folder.root().string(), options.maxSize));
}

}  // namespace latjit::cli
