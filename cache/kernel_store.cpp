#include "cache/kernel_store.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "cache/names.h"

namespace latjit::cache {
namespace {

namespace fs = std::filesystem;

fs::path entryOf(const std::string& id) { return fs::path(kKernelsFolder) / id; }

}  // namespace

KernelStore::KernelStore(Folder folder, std::string fingerprint)
    : folder_(std::move(folder)), fingerprint_(std::move(fingerprint)) {}

std::string KernelStore::idOf(const std::string& description) { return hashOf(description); }

fs::path KernelStore::fileOf(const std::string& id, const std::string& variant,
                             const std::string& extension) const {
  return entryOf(id) / (variant + '.' + fingerprint_ + '.' + extension);
}

bool KernelStore::record(const std::string& description, const std::string& request) const {
  const auto ensure = [&](const std::string& file, const std::string& contents) {
    const fs::path name = entryOf(idOf(description)) / file;
    return folder_.read(name) == contents || !folder_.tryWrite(name, contents);
  };
  return ensure(kDescriptionFile, description) && ensure(request + kRequestExtension, request);
}

std::optional<Binary> KernelStore::load(const std::string& id, const std::string& variant) const {
  const std::optional<std::string> file = folder_.read(fileOf(id, variant, "bin"));
  if (!file) return std::nullopt;
  const std::size_t end = file->find('\n');
  const auto header = nlohmann::json::parse(file->substr(0, end));
  return Binary{file->substr(end + 1), header.at("compiler"), header.at("flops"),
                header.at("compile_seconds")};
}

bool KernelStore::store(const std::string& id, const std::string& variant, const Binary& binary,
                        const std::string& source, const std::string& extension) const {
  const nlohmann::json header{{"compiler", binary.compiler},
                              {"flops", binary.flops},
                              {"compile_seconds", binary.compileSeconds}};
  return folder_.write(fileOf(id, variant, extension), source) &&
         folder_.write(fileOf(id, variant, "bin"), header.dump() + '\n' + binary.code);
}

Claim KernelStore::claim(const std::string& id, const std::string& variant) const {
  return {folder_, fileOf(id, variant, "bin")};
}

std::vector<fs::path> KernelStore::binaries(const std::string& variant) const {
  std::vector<fs::path> files;
  for (const std::string& id : ids()) {
    for (const std::string& name : variants(id)) {
      if ((name + '.').starts_with(variant + '.')) files.push_back(fileOf(id, name, "bin"));
    }
  }
  return files;
}

std::vector<std::string> KernelStore::ids() const {
  std::vector<std::string> names = namesIn(folder_.root() / kKernelsFolder);
  std::erase_if(names, [](const std::string& name) { return !isKernelId(name); });
  return names;
}

std::optional<std::string> KernelStore::description(const std::string& id) const {
  return folder_.read(entryOf(id) / kDescriptionFile);
}

bool KernelStore::hasDamagedDescription(const std::string& id) const {
  std::string contents;
  return folder_.inspect(entryOf(id) / kDescriptionFile, contents) == Condition::Damaged;
}

std::vector<std::string> KernelStore::stems(const std::string& id,
                                            const std::string& suffix) const {
  std::vector<std::string> result;
  for (const std::string& name : namesIn(folder_.root() / entryOf(id))) {
    if (name.ends_with(suffix)) result.push_back(name.substr(0, name.size() - suffix.size()));
  }
  return result;
}

std::vector<std::string> KernelStore::requests(const std::string& id) const {
  return stems(id, kRequestExtension);
}

std::vector<std::string> KernelStore::variants(const std::string& id) const {
  return stems(id, '.' + fingerprint_ + ".bin");
}

std::optional<std::string> KernelStore::source(const std::string& id,
                                               const std::string& variant) const {
  const std::optional<std::string> cuda = folder_.read(fileOf(id, variant, "cu"));
  return cuda ? cuda : folder_.read(fileOf(id, variant, "ll"));
}

}  // namespace latjit::cache
