// New text and the closing tags go over the old closing tags, in one write.
#include "hmc/growing_xml.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

namespace latjit::detail::chroma {
namespace {

/// The opening and the closing tags of a writer that holds nothing else.
std::pair<std::string, std::string> tagsOf(const XmlWriter& empty) {
  const std::string text = empty.snapshot();
  const std::size_t middle = text.rfind('\n', text.find("</")) + 1;
  return {text.substr(0, middle), text.substr(middle)};
}

/// Returns 0 or the error number.
int writeAt(int file, std::string_view text, std::int64_t offset) {
  while (!text.empty()) {
    const ssize_t count = pwrite(file, text.data(), text.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return count == 0 ? ENOSPC : errno;
    text.remove_prefix(count);
    offset += count;
  }
  return 0;
}

[[noreturn]] void failToExtend(const std::string& path, int cause) {
  throw Error(fmt::format("{}: cannot write the file: {}; free some space or write elsewhere", path,
                          std::generic_category().message(cause)));
}

}  // namespace

bool isStream(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path folder = fs::weakly_canonical(fs::absolute(path).parent_path(), ignored);
  return fs::is_other(path, ignored) || folder == "/dev" ||
         fs::equivalent(folder, "/proc/self/fd", ignored);
}

GrowingXml::GrowingXml(std::string path, const std::string& root)
    : path_(std::move(path)), open_{root} {
  std::tie(opening_, closing_) = tagsOf(piece());
  if (!path_.empty()) Ranks::onFirst([&] { startFile("<?xml version=\"1.0\"?>\n" + opening_); });
}

GrowingXml::~GrowingXml() {
  if (file_ >= 0) close(file_);
}

void GrowingXml::startFile(const std::string& text) {
  isStream_ = isStream(path_);
  if (!isStream_) writeWholeFile(path_, text + closing_);
  // A named pipe is held open too, or its reader would see an end after each piece.
  file_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (file_ < 0 && !isStream_) failToExtend(path_, errno);
  if (isStream_) writeWholeFile(path_, text);
  length_ = std::ssize(text);
}

void GrowingXml::push(const std::string& name) {
  open_.push_back(name);
  const auto [opening, closing] = tagsOf(piece());
  extend(opening.substr(opening_.size()), closing);
  opening_ = opening;
}

void GrowingXml::pop() {
  open_.pop_back();
  const auto [opening, closing] = tagsOf(piece());
  extend(closing_.substr(0, closing_.size() - closing.size()), closing);
  opening_ = opening;
}

XmlWriter GrowingXml::piece() const {
  XmlWriter xml;
  for (const std::string& name : open_) xml.push(name);
  return xml;
}

void GrowingXml::append(const XmlWriter& piece) {
  const std::string text = piece.snapshot();
  extend(text.substr(opening_.size(), text.size() - opening_.size() - closing_.size()), closing_);
}

void GrowingXml::extend(const std::string& text, const std::string& closing) {
  if (!path_.empty()) {
    Ranks::onFirst([&] {
      if (isStream_) return writeWholeFile(path_, text);
      if (const int cause = writeAt(file_, text + closing, length_); cause != 0) {
        // The old ending needs no new space.
        if (ftruncate(file_, length_ + std::ssize(closing_)) == 0)
          writeAt(file_, closing_, length_);
        failToExtend(path_, cause);
      }
    });
  }
  length_ += std::ssize(text);
  closing_ = closing;
}

void GrowingXml::sync() {
  Ranks::onFirst([&] {
    if (file_ >= 0 && !isStream_ && fsync(file_) != 0 && errno != EINVAL)
      failToExtend(path_, errno);
  });
}

}  // namespace latjit::detail::chroma
