// Kernels on disk: descriptions, what was asked of them, and variants. cache/names.h has the
// layout.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cache/claim.h"
#include "cache/folder.h"

namespace latjit::cache {

struct Binary {
  std::string code;
  std::string compiler;  // name and version; no part of the key
  std::int64_t flops = 0;
  double compileSeconds = 0;
};

class KernelStore {
 public:
  KernelStore(Folder folder, std::string fingerprint);

  const Folder& folder() const { return folder_; }
  static std::string idOf(const std::string& description);

  /// Writes the description and a request, which is fit for a file name, unless they are there.
  /// Says whether they are now. A failure gives no warning: a read-only cache is a normal one.
  bool record(const std::string& description, const std::string& request) const;
  std::optional<Binary> load(const std::string& id, const std::string& variant) const;
  /// `extension` is "cu" or "ll".
  bool store(const std::string& id, const std::string& variant, const Binary& binary,
             const std::string& source, const std::string& extension) const;
  Claim claim(const std::string& id, const std::string& variant) const;

  /// This build's files, for every kernel, of a variant and of those whose names add to its name.
  std::vector<std::filesystem::path> binaries(const std::string& variant) const;
  std::vector<std::string> ids() const;
  std::optional<std::string> description(const std::string& id) const;
  bool hasDamagedDescription(const std::string& id) const;
  std::vector<std::string> requests(const std::string& id) const;
  /// Those that this build can use.
  std::vector<std::string> variants(const std::string& id) const;
  std::optional<std::string> source(const std::string& id, const std::string& variant) const;

 private:
  std::filesystem::path fileOf(const std::string& id, const std::string& variant,
                               const std::string& extension) const;

  /// The names in a kernel's folder that end in `suffix`, without it.
  std::vector<std::string> stems(const std::string& id, const std::string& suffix) const;

  Folder folder_;
  std::string fingerprint_;
};

}  // namespace latjit::cache
