// Kernels on disk. Each has a folder, named by the hash of its description:
//
//   kernels/ID/description                       what it computes, for any target
//   kernels/ID/VARIANT.FINGERPRINT.cu or .ll     the generated source, for reading
//   kernels/ID/VARIANT.FINGERPRINT.bin           one line of JSON, then a cubin or a CPU image
//
// The fingerprint is the code generator's, so entries of another build are never used, and survive.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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

  /// Writes the description unless it is there, and says whether it is now.
  bool record(const std::string& description) const;
  std::optional<Binary> load(const std::string& id, const std::string& variant) const;
  /// `extension` is "cu" or "ll".
  bool store(const std::string& id, const std::string& variant, const Binary& binary,
             const std::string& source, const std::string& extension) const;

  std::vector<std::string> ids() const;
  std::optional<std::string> description(const std::string& id) const;
  /// Those that this build can use.
  std::vector<std::string> variants(const std::string& id) const;
  std::optional<std::string> source(const std::string& id, const std::string& variant) const;

 private:
  std::filesystem::path fileOf(const std::string& id, const std::string& variant,
                               const std::string& extension) const;

  Folder folder_;
  std::string fingerprint_;
};

}  // namespace latjit::cache
