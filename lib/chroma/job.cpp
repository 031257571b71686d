#include "job.h"

#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/io/parallel.h>
#include <latjit/ranks.h>

#include <algorithm>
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

JobFiles::JobFiles(const ChromaFiles& paths) {
  addInput(paths.input, "the input");
  addOutput(paths.output, "the output");
  if (!paths.log.empty()) addOutput(paths.log, "the log");
}

void JobFiles::addInput(const std::string& path, const std::string& role) {
  add({path, role, Use::Input});
}

void JobFiles::addOutput(const std::string& path, const std::string& role) {
  add({path, role, Use::Output});
}

void JobFiles::addObjectFile(const std::string& path, const std::string& role,
                             const std::any& contents) {
  add({path, role, Use::Object, contents});
}

std::any JobFiles::objectFile(const std::string& path) const {
  const std::string index = Ranks::fromFirst([&]() -> std::string {
    for (std::size_t i = files_.size(); i-- > 0;) {
      if (files_[i].use == Use::Object && collide(path, files_[i].path)) return std::to_string(i);
    }
    return {};
  });
  return index.empty() ? std::any() : files_[std::stoul(index)].contents;
}

void JobFiles::add(const File& file) {
  Ranks::onFirst([&] {
    for (const File& other : files_) {
      const bool mayShare = file.use == other.use && file.use != Use::Output;
      if (mayShare || !collide(file.path, other.path)) continue;
      throw Error(fmt::format("{}: this is both {} and {}; give each a name of its own", file.path,
                              other.role, file.role));
    }
    if (file.use != Use::Input) checkWritable(file.path);
  });
  files_.push_back(file);
}

void Warnings::flush(std::ostream& out) {
  if (!Ranks::primary()) return;
  for (; printed_ < all_.size(); ++printed_) out << "latjit: warning: " << all_[printed_] << '\n';
}

std::string Job::readOutputName(const XmlElement& element) const {
  std::string path = readName(element);
  const std::string role = fmt::format("the {} of line {}", element.name(), element.line());
  blaming(element, [&] { files.addOutput(path, role); });
  return path;
}

std::string Job::atUpdate(const std::string& path) const {
  return update == 0 ? path : fmt::format("{}.{}", path, update);
}

XmlElement readRoot(const std::string& path, std::string_view name) {
  XmlElement root = shareXmlFile(path);
  if (root.name() != name) {
    root.fail(fmt::format("expected the root element <{}>, found <{}>", name, root.name()));
  }
  return root;
}

std::vector<XmlElement> listMembers(const XmlElement& list, Warnings& warnings) {
  std::vector<XmlElement> members;
  for (const XmlElement& child : list.children()) {
    if (child.name() == "elem") {
      members.push_back(child);
    } else if (child.name() != "annotation" && !child.children().empty()) {
      child.select("descendant-or-self::*");  // which counts as read, so that one warning will do
      warnings.add(child, "this is not an <elem>, so it is skipped");
    }
  }
  return members;
}

void warnOfUnread(const XmlElement& root, Warnings& warnings) {
  constexpr std::size_t kMostNames = 40, kMostLines = 4;
  std::vector<std::vector<XmlElement>> byName;
  for (const XmlElement& element : root.unread()) {
    if (element.name() == "annotation") continue;
    const auto same = std::ranges::find(byName, element.name(),
                                        [](const auto& group) { return group.front().name(); });
    if (same != byName.end()) {
      same->push_back(element);
    } else if (byName.size() <= kMostNames) {
      byName.push_back({element});
    }
  }
  if (byName.empty()) return;
  std::vector<std::string> entries;
  for (const std::vector<XmlElement>& group : byName) {
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < group.size() && i <= kMostLines; ++i) {
      lines.push_back(i < kMostLines ? std::to_string(group[i].line()) : "...");
    }
    const auto intended = group.front().intendedName();
    entries.push_back(fmt::format("<{}> (line{} {}{})", group.front().name(),
                                  lines.size() > 1 ? "s" : "", fmt::join(lines, ", "),
                                  intended ? "; did you mean <" + *intended + ">?" : ""));
  }
  if (entries.size() > kMostNames) entries.back() = "and more";
  warnings.add(fmt::format("{}: nothing reads these elements, so they have no effect: {}",
                           root.file(), fmt::join(entries, ", ")));
}

}  // namespace latjit::detail::chroma
