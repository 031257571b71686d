#include "cache/kernel_store.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace latjit::cache {
namespace {

namespace fs = std::filesystem;

fs::path entryOf(const std::string& id) { return fs::path("kernels") / id; }

std::vector<std::string> namesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

KernelStore::KernelStore(Folder folder, std::string fingerprint)
    : folder_(std::move(folder)), fingerprint_(std::move(fingerprint)) {}

std::string KernelStore::idOf(const std::string& description) { return hashOf(description); }

fs::path KernelStore::fileOf(const std::string& id, const std::string& variant,
                             const std::string& extension) const {
  return entryOf(id) / (variant + '.' + fingerprint_ + '.' + extension);
}

bool KernelStore::record(const std::string& description) const {
  const fs::path name = entryOf(idOf(description)) / "description";
  return folder_.read(name) == description || folder_.write(name, description);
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
  return folder_.write(fileOf(id, variant, extension), source, extension == "cu" ? "//" : ";") &&
         folder_.write(fileOf(id, variant, "bin"), header.dump() + '\n' + binary.code);
}

std::vector<std::string> KernelStore::ids() const { return namesIn(folder_.root() / "kernels"); }

std::optional<std::string> KernelStore::description(const std::string& id) const {
  return folder_.read(entryOf(id) / "description");
}

std::vector<std::string> KernelStore::variants(const std::string& id) const {
  const std::string suffix = '.' + fingerprint_ + ".bin";
  std::vector<std::string> result;
  for (const std::string& name : namesIn(folder_.root() / entryOf(id))) {
    if (name.ends_with(suffix)) result.push_back(name.substr(0, name.size() - suffix.size()));
  }
  return result;
}

std::optional<std::string> KernelStore::source(const std::string& id,
                                               const std::string& variant) const {
  const std::optional<std::string> cuda = folder_.read(fileOf(id, variant, "cu"));
  return cuda ? cuda : folder_.read(fileOf(id, variant, "ll"));
}

}  // namespace latjit::cache
