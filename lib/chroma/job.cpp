#include "job.h"

#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>

#include <filesystem>
#include <ostream>

namespace latjit::detail::chroma {
namespace {

namespace fs = std::filesystem;

/// The name of the file that writing to `path` replaces or makes.
fs::path destination(const fs::path& path) {
  constexpr int kMaxLinks = 40;
  std::error_code ignored;
  fs::path target = fs::absolute(path, ignored);
  for (int i = 0; i < kMaxLinks && fs::is_symlink(target, ignored); ++i) {
    target = target.parent_path() / fs::read_symlink(target, ignored);
  }
  return fs::weakly_canonical(target, ignored);
}

/// Devices such as /dev/null may be named many times.
bool collide(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  if (fs::is_other(a, ignored)) return false;
  return fs::equivalent(a, b, ignored) ||
         (!destination(a).empty() && destination(a) == destination(b));
}

}  // namespace

void JobFiles::addInput(const std::string& path, const std::string& role) {
  Ranks::onFirst([&] {
    for (const File& other : files_) {
      if (collide(path, other.path)) {
        throw Error(fmt::format("{}: this is both {} and {}; give each a name of its own", path,
                                other.role, role));
      }
    }
  });
  files_.push_back({path, role});
}

void JobFiles::addOutput(const std::string& path, const std::string& role) {
  addInput(path, role);
  Ranks::onFirst([&] { checkWritable(path); });
}

void Warnings::flush(std::ostream& out) {
  if (!Ranks::primary()) return;
  for (; printed_ < all_.size(); ++printed_) out << "latjit: warning: " << all_[printed_] << '\n';
}

std::vector<XmlElement> listMembers(const XmlElement& list, Warnings& warnings) {
  std::vector<XmlElement> members;
  for (const XmlElement& child : list.children()) {
    if (child.name() == "elem") {
      members.push_back(child);
    } else if (!child.children().empty()) {
      warnings.add(child, "this is not an <elem>, so it is skipped");
    }
  }
  return members;
}

}  // namespace latjit::detail::chroma
