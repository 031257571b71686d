// Output files that are written whole or not at all.
#pragma once

#include <string>
#include <string_view>

namespace latjit {

/// Replaces the file at `path` in one step. After an Error, such as a full disk, the old file is
/// untouched. A symbolic link is followed and stays a link, and an old file's permissions are kept.
/// Devices, pipes and open descriptors (/dev/stdout, /dev/fd/3) are written to directly.
void writeWholeFile(const std::string& path, std::string_view contents);

/// Throws now the Error that writeWholeFile would throw for want of a folder or of permission.
/// Changes nothing.
void checkWritable(const std::string& path);

/// Whether writeWholeFile would write to `path` directly, so that it cannot be written twice or
/// renamed. Throws as checkWritable may.
bool isStream(const std::string& path);

}  // namespace latjit
