#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "runtime/ranks/shared_file.h"

namespace latjit::detail {
namespace {

std::string faultUnless(bool succeeded) {
  return succeeded ? "" : std::generic_category().message(errno);
}

class PosixFile : public SharedFile {
 public:
  PosixFile() = default;
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;
  ~PosixFile() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  std::string open(const std::string& path, FileAccess access) override {
    reading_ = access == FileAccess::Read;
    descriptor_ = ::open(path.c_str(), (reading_ ? O_RDONLY : O_WRONLY) | O_CLOEXEC);
    return faultUnless(descriptor_ >= 0);
  }

  std::string transfer(const std::vector<FileRange>& ranges, std::byte* data) override {
    for (const FileRange& range : ranges) {
      std::string fault = reading_ ? repeat(::pread, range, data) : repeat(::pwrite, range, data);
      if (!fault.empty()) return fault;
      data += range.bytes;
    }
    return {};
  }

  std::string writeAlone(std::uint64_t offset, std::string_view bytes) override {
    return repeat(::pwrite, {offset, bytes.size()}, bytes.begin());
  }

  std::string close() override {
    return faultUnless((reading_ || ::fsync(descriptor_) == 0 || errno == EINVAL) &&
                       ::close(std::exchange(descriptor_, -1)) == 0);
  }

 private:
  template <class Call, class Byte>
  std::string repeat(Call call, FileRange range, Byte* data) const {
    for (std::size_t done = 0; done < range.bytes;) {
      const ssize_t count = call(descriptor_, data + done, range.bytes - done,
                                 static_cast<off_t>(range.offset + done));
      if (count == 0) return "it ends too soon";
      if (count < 0 && errno != EINTR) return faultUnless(false);
      if (count > 0) done += count;
    }
    return {};
  }

  int descriptor_ = -1;
  bool reading_ = true;
};

}  // namespace

std::unique_ptr<SharedFile> makePosixFile() { return std::make_unique<PosixFile>(); }

}  // namespace latjit::detail
