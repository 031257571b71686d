#include "job.h"

#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/io/parallel.h>
#include <latjit/io/suggestion.h>
#include <latjit/ranks.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

namespace latjit::detail::chroma {
namespace {

namespace fs = std::filesystem;

/// Two paths are one file if they share one of these: its name, and its inode if it exists. Devices
/// such as /dev/null have none, and so may be named many times.
std::vector<std::string> identitiesOf(const fs::path& path) {
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) return {};
  std::vector<std::string> identities;
  std::error_code ignored;
  const fs::path name = fs::weakly_canonical(followLinks(fs::absolute(path, ignored)), ignored);
  if (!name.empty()) identities.push_back(name);
  if (exists) identities.push_back(fmt::format("{}:{}", status.st_dev, status.st_ino));
  return identities;
}

}  // namespace

fs::path followLinks(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code unknown;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, unknown); ++links)
    path = path.parent_path() / fs::read_symlink(path, unknown);
  return path;
}

JobFiles::JobFiles(const ChromaFiles& paths, Folders folders) : folders_(folders) {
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

void JobFiles::addLog(const std::string& path, const std::string& role) {
  add({path, role, Use::Log});
}

void JobFiles::addObjectFile(const std::string& path, const std::string& role,
                             const std::any& contents) {
  add({path, role, Use::Object, contents});
}

std::any JobFiles::objectFile(const std::string& path) const {
  const std::string index = Ranks::fromFirst([&]() -> std::string {
    for (const std::string& identity : identitiesOf(path)) {
      const auto found = latest_.find(identity);
      if (found != latest_.end() && files_[found->second].use == Use::Object)
        return std::to_string(found->second);
    }
    return {};
  });
  return index.empty() ? std::any() : files_[std::stoul(index)].contents;
}

std::vector<std::pair<std::string, std::string>> JobFiles::results() const {
  std::vector<std::pair<std::string, std::string>> found;
  for (const File& file : files_) {
    if (file.use == Use::Output || file.use == Use::Object)
      found.emplace_back(file.path, file.role);
  }
  return found;
}

std::string JobFiles::placeToTry(const std::string& path) const {
  fs::path place = path;
  std::error_code unknown;
  while (folders_ == Folders::Planned && place.has_parent_path() &&
         !fs::exists(place.parent_path(), unknown))
    place = place.parent_path();
  return place == path ? place : place.parent_path() / fs::path(path).filename();
}

void JobFiles::add(const File& file) {
  Ranks::onFirst([&] {
    const std::vector<std::string> identities = identitiesOf(file.path);
    for (const std::string& identity : identities) {
      const auto found = latest_.find(identity);
      if (found == latest_.end()) continue;
      const File& other = files_[found->second];
      if (file.use == other.use && file.use != Use::Output) continue;
      throw Error(fmt::format("{}: this is both {} and {}; give each a name of its own", file.path,
                              other.role, file.role));
    }
    std::error_code shownByCheck;
    if (file.use != Use::Input && folders_ == Folders::Made)
      fs::create_directories(fs::path(file.path).parent_path(), shownByCheck);
    if (file.use != Use::Input) checkWritable(placeToTry(file.path));
    for (const std::string& identity : identities) latest_[identity] = files_.size();
  });
  files_.push_back(file);
}

void Warnings::add(const std::string& message) {
  if (std::ranges::count(all_, message) == 0) all_.push_back(message);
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

bool sameBytes(const std::string& path, const std::string& other) {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream one(path, std::ios::binary), two(other, std::ios::binary);
  return one && std::equal(Bytes(one), Bytes(), Bytes(two), Bytes());
}

std::string Job::writeFile(const std::string& name,
                           const std::function<void(const std::string&)>& write,
                           bool (*same)(const std::string&, const std::string&)) const {
  std::string path = atUpdate(name), draft;
  const auto isRepeated = [&] {
    if (same(path, draft)) return true;
    throw Error(path +
                ": the file holds other results than this update's; choose another name, or move "
                "the other files away");
  };
  if (inChain) {
    keepFile(
        path, [&](const std::string& to) { write(draft = to); }, isRepeated, Writers::AllRanks);
  } else {
    write(path);
  }
  return path;
}

XmlElement readRoot(const std::string& path, std::string_view name) {
  XmlElement root = shareXmlFile(path);
  requireRoot(root, name);
  return root;
}

void requireRoot(const XmlElement& root, std::string_view name) {
  if (root.name() == name) return;
  root.fail(fmt::format("expected the root element <{}>, found <{}>", name, root.name()));
}

std::vector<XmlElement> listMembers(const XmlElement& list, Warnings& warnings) {
  std::vector<XmlElement> members;
  for (const XmlElement& child : list.children()) {
    if (child.name() == "elem") {
      members.push_back(child);
    } else if (closestName(child.name(), {"elem", "element"})) {
      child.fail(fmt::format(
          "expected <elem>, found <{}>; correct it, or write <noelem> to skip it", child.name()));
    } else if (child.name() != "annotation" && !child.children().empty()) {
      child.select("descendant-or-self::*");  // which counts as read, so that one warning will do
      warnings.add(child, "this is not an <elem>, so it is skipped");
    }
  }
  return members;
}

}  // namespace latjit::detail::chroma
