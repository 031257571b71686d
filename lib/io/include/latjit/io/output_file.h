// Output files that are written whole or not at all.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace latjit {

/// Replaces the file at `path` in one step. After an Error, such as a full disk, the old file is
/// untouched. A symbolic link is followed and stays a link, and an old file's permissions are kept.
/// Devices, pipes and open descriptors (/dev/stdout, /dev/fd/3) are written to directly.
void writeWholeFile(const std::string& path, std::string_view contents);

enum class Writers { ThisRank, AllRanks };

/// For a file that other jobs may be writing too. `write` makes the whole file under the temporary
/// name that it is given, as writeWholeFile or an Hdf5Writer does. If there is a file at `path` by
/// then, `mayReplace` looks at that one: it returns false to leave it, or throws. With AllRanks the
/// call and `write` are collective, and `mayReplace` runs on the first rank.
void keepFile(const std::string& path, const std::function<void(const std::string&)>& write,
              const std::function<bool()>& mayReplace, Writers writers = Writers::ThisRank);

/// Throws unless the file at `path` is the one that this process last wrote there, with
/// writeWholeFile or a writer's `commit`. Call it after reading a file back.
void checkNotReplaced(const std::string& path);

/// Throws now the Error that writeWholeFile would throw for want of a folder or of permission.
/// Changes nothing.
void checkWritable(const std::string& path);

/// Whether writeWholeFile would write to `path` directly, so that it cannot be written twice or
/// renamed. Throws as checkWritable may.
bool isStream(const std::string& path);

}  // namespace latjit
