// What files are called, from the root of a Folder:
//
//   kernels/ID/description                     what a kernel computes, for any target
//   kernels/ID/REQUEST.wanted                  a processor and layout that it was asked for
//   kernels/ID/VARIANT.FINGERPRINT.cu or .ll   the generated source, for reading
//   kernels/ID/VARIANT.FINGERPRINT.bin         one line of JSON, then a cubin or a CPU image
//   kernels/ID/VARIANT.FINGERPRINT.bin.claim.partial   empty; a process is compiling that
//   tuning/ID-SITUATION.json                   timings
//
// ID is the hash of the description. The fingerprint is the code generator's, so variants of
// another build are never used, and survive.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace latjit::cache {

inline constexpr const char* kKernelsFolder = "kernels";
inline constexpr const char* kTuningFolder = "tuning";
inline constexpr const char* kDescriptionFile = "description";
inline constexpr const char* kRequestExtension = ".wanted";

/// Sorted; none if the folder cannot be read.
std::vector<std::string> namesIn(const std::filesystem::path& folder);

bool isKernelId(std::string_view name);
bool isTuningFile(std::string_view name);
/// Of a variant's source or binary; "" for any other name.
std::string fingerprintIn(const std::filesystem::path& name);

}  // namespace latjit::cache
