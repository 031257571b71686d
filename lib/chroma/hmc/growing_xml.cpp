// New text and the closing tags go over the old closing tags, in one write.
#include "hmc/growing_xml.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <latjit/error.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <utility>

namespace latjit::detail::chroma {
namespace {

constexpr const char* kDeclaration = "<?xml version=\"1.0\"?>\n";
/// A piece lies within at most so many elements.
constexpr std::size_t kDeepestPiece = 3;
constexpr std::int64_t kLongestClosing = 256;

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

}  // namespace

bool mendTornXml(const std::string& path, const std::string& root) {
  std::ifstream file(path, std::ios::binary);
  const std::string start = fmt::format("{}<{}>\n", kDeclaration, root);
  std::string text(start.size(), '\0');
  if (!file.read(text.data(), std::ssize(text)) || text != start) return false;

  // Text and attributes have no bare < or >, and no element closes itself.
  std::vector<std::string> open{root};
  std::vector<std::string> openAtCut = open;
  std::int64_t length = std::ssize(start);
  std::int64_t cut = length - 1;
  while (!open.empty() && std::getline(file, text, '>') && !file.eof()) {
    length += std::ssize(text) + 1;
    const std::size_t bracket = text.rfind('<');
    if (bracket == std::string::npos || bracket != text.find('<')) break;
    const std::string name = text.substr(bracket + 1, text.find(' ', bracket) - bracket - 1);
    if (!name.starts_with('/')) {
      open.push_back(name);
      continue;
    }
    if (name.substr(1) != open.back()) break;
    open.pop_back();
    if (open.size() > kDeepestPiece) continue;
    cut = length;
    openAtCut = open;
  }
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path));
  // A tear leaves nothing out of place but the rest of the old closing tags.
  if (open.empty() || (!file.eof() && size - length > kLongestClosing)) return false;

  XmlWriter xml;
  for (const std::string& name : openAtCut) xml.push(name);
  const std::string closing = '\n' + tagsOf(xml).second;
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) failToExtend(path, errno);
  const int cause = ftruncate(descriptor, cut) == 0 ? writeAt(descriptor, closing, cut) : errno;
  close(descriptor);
  if (cause != 0) failToExtend(path, cause);
  return true;
}

GrowingXml::GrowingXml(std::string path, const std::string& root) : path_(std::move(path)) {
  Ranks::onFirst([&] {
    if (path_.empty()) return;
    if (isStream(path_)) return stream_.open(path_, std::ios::app);
    path_ = followLinks(path_);
    file_.emplace(path_, HeldFile::Age::New);
  });
  open_ = {root};
  std::string closing;
  std::tie(opening_, closing) = tagsOf(piece());
  extend(kDeclaration + opening_, closing);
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
      if (!file_) return writeWholeFile(path_, text);
      file_->requireAt(path_);
      const int file = file_->number();
      if (const int cause = writeAt(file, text + closing, length_); cause != 0) {
        // The old ending needs no new space.
        if (ftruncate(file, length_ + std::ssize(closing_)) == 0) writeAt(file, closing_, length_);
        failToExtend(path_, cause);
      }
    });
  }
  length_ += std::ssize(text);
  closing_ = closing;
}

void GrowingXml::sync() {
  Ranks::onFirst([&] {
    if (file_) file_->sync(path_);
  });
}

}  // namespace latjit::detail::chroma
