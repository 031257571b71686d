#include "lib/io/scidac/volumes.h"

#include <fmt/format.h>
#include <latjit/error.h>

#include <filesystem>
#include <limits>
#include <map>
#include <mutex>

#include "lib/io/scidac/lime_field.h"

namespace latjit::detail {
namespace {

constexpr std::string_view kFirstVolume = "vol0000";
constexpr std::size_t kMostOpenVolumes = 64;

struct TypedRecord : LimeRecord {
  std::string type;

  bool holdsData() const { return type == "ildg-binary-data" || type == "scidac-binary-data"; }
};

std::vector<TypedRecord> recordsOf(const InputFile& file) {
  std::vector<TypedRecord> records;
  for (std::uint64_t at = 0; at < file.size();) {
    const auto [type, record] = readLimeRecord(file, at);
    file.require(record.offset, record.length, "the record " + excerpt(type));
    records.push_back({record, type});
    at = record.end();
  }
  return records;
}

/// By their numbers, which are those of the nodes that wrote them, and so may have gaps.
std::vector<std::string> volumePaths(const std::string& path) {
  namespace fs = std::filesystem;
  const std::string ending = fmt::format(".{}", kFirstVolume);
  std::error_code unknown;
  const bool namesFirst = path.ends_with(ending);
  if (!namesFirst && fs::exists(path, unknown)) return {};
  const fs::path whole = namesFirst ? path.substr(0, path.size() - ending.size()) : path;
  const fs::path folder = whole.parent_path();
  const bool inFolders = !fs::exists(whole.string() + ending, unknown);
  if (inFolders && !fs::exists(folder / kFirstVolume / whole.filename(), unknown)) return {};

  const std::string start = inFolders ? "vol" : whole.filename().string() + ".vol";
  std::map<std::int64_t, std::string> byNumber;
  for (const auto& entry : fs::directory_iterator(folder / ".", unknown)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(start)) continue;
    const std::int64_t number = parseInteger(name.substr(start.size())).value_or(-1);
    const fs::path volume = inFolders ? folder / name / whole.filename() : folder / name;
    if (number >= 0 && fs::exists(volume, unknown)) byNumber[number] = volume;
  }
  std::vector<std::string> paths;
  paths.reserve(byNumber.size());
  for (const auto& [number, volume] : byNumber) paths.push_back(volume);
  return paths;
}

std::uint64_t statedVolume(const InputFile& file) {
  const LimeField lime(file, 0, false);
  const std::string extents = lime.value(kScidacFile, "dims");
  std::uint64_t sites = extents.empty() ? 0 : 1;
  for (const std::string_view word : splitWords(extents)) {
    const std::int64_t extent = parseInteger(word).value_or(0);
    sites = extent > 0 && extent <= 1 << 20 && sites <= 1ULL << 40 ? sites * extent : 0;
  }
  if (sites == 0) lime.failAt(kScidacFile, "dims", "the lattice's extents");
  return sites;
}

class JoinedFile final : public SharedFile {
 public:
  std::string open(const std::string& path, FileAccess /*access*/) override {
    return faultOf([&] { file_.emplace(path); });
  }
  std::string transfer(const std::vector<FileRange>& ranges, std::byte* data) override {
    return faultOf([&] {
      for (const auto& [offset, bytes] : ranges) {
        file_.value().read(offset, {data, bytes}, "site data");
        data += bytes;
      }
    });
  }
  std::string writeAlone(std::uint64_t /*offset*/, std::string_view /*bytes*/) override {
    return "a set of volumes can only be read";
  }
  std::string close() override { return {}; }

 private:
  static std::string faultOf(const std::function<void()>& work) try {
    work();
    return {};
  } catch (const Error& error) {
    return error.what();
  }

  std::optional<InputFile> file_;
};

}  // namespace

// A file is opened several times in a row, and its lists of sites are long.
std::shared_ptr<const JoinedVolumes> JoinedVolumes::at(const std::string& path) {
  std::vector<std::string> paths = volumePaths(path);
  if (paths.empty()) return nullptr;
  std::string state;
  std::error_code unknown;
  for (const std::string& volume : paths) {
    state +=
        fmt::format("{} {} {}\n", std::filesystem::absolute(volume, unknown).string(),
                    std::filesystem::file_size(volume, unknown),
                    std::filesystem::last_write_time(volume, unknown).time_since_epoch().count());
  }
  static std::mutex lock;
  static auto& latest = *new std::pair<std::string, std::shared_ptr<const JoinedVolumes>>;
  const std::lock_guard guard(lock);
  if (latest.first != state) latest = {state, std::make_shared<JoinedVolumes>(std::move(paths))};
  return latest.second;
}

JoinedVolumes::JoinedVolumes(std::vector<std::string> paths) : paths_(std::move(paths)) {
  const InputFile first(paths_[0], InputFile::Volumes::Single);
  requireLime(first);
  sites_ = statedVolume(first);
  std::vector<std::vector<TypedRecord>> parts;  // of the fields, in each volume
  for (const std::string& path : paths_) {
    const InputFile file(path, InputFile::Volumes::Single);
    std::vector<TypedRecord> records = recordsOf(file);
    const auto list = std::ranges::find(records, "scidac-sitelist", &TypedRecord::type);
    if (list == records.end()) failDamagedHeader(file, "a volume with a list of sites", "none");
    listSites(file, list->offset, list->length);
    std::erase_if(records, [](const TypedRecord& record) { return !record.holdsData(); });
    parts.push_back(std::move(records));
  }
  requireEachSiteOnce();

  bool isGlobal = false;
  std::size_t fields = 0;
  for (const TypedRecord& record : recordsOf(first)) {
    if (record.type == "scidac-sitelist") continue;
    std::string head = first.read(record.offset - kRecordHeaderBytes, kRecordHeaderBytes, "LIME");
    Stretch body{.length = record.length, .offsets = {record.offset}};
    if (record.type == kScidacFile || record.type == kScidacRecord) {
      std::string& text = body.bytes =
          first.read(record.offset, std::min(record.length, kMaxTextBytes), record.type);
      isGlobal = text.find("<recordtype>1") != std::string::npos ||
                 text.find("<globaldata>1") != std::string::npos;
      const std::string tag = "<volfmt>";
      if (const std::size_t at = text.find(tag); at != std::string::npos)
        text.replace(at + tag.size(), 1, "0");
      body.length = body.bytes.size();
    } else if (record.holdsData() && !isGlobal) {
      body.siteBytes = record.length / counts_[0];
      body.length = body.siteBytes * sites_;
      for (std::size_t i = 0; i < paths_.size(); ++i) {
        const auto part = i == 0                     ? record
                          : fields < parts[i].size() ? parts[i][fields]
                                                     : TypedRecord();
        if (i != 0) body.offsets.push_back(part.offset);
        if (part.length == body.siteBytes * counts_[i]) continue;
        failInFile(
            paths_[i],
            fmt::format(
                "expected {} bytes of field {} for its {} sites, found {}; copy all volumes again",
                body.siteBytes * counts_[i], fields + 1, counts_[i], part.length));
      }
      ++fields;
    }
    storeNumber(body.length, &head[kLengthAt], std::endian::big);
    const std::string padding(-body.length % 8, '\0');
    append({.length = head.size(), .bytes = head});
    append(std::move(body));
    append({.length = padding.size(), .bytes = padding});
  }
}

// QIO takes 64 bits for a volume's sites only if one of them needs more than 32.
void JoinedVolumes::listSites(const InputFile& file, std::uint64_t offset, std::uint64_t length) {
  constexpr std::uint32_t kMost = std::numeric_limits<std::uint32_t>::max();
  if (sites_ > kMost) failUnsupported(file, "a set of volumes with over 2^32 sites", "join them");
  const std::string list = file.read(offset, std::min(length, 4 * sites_), "sites");
  if (list.size() < 4) failDamagedHeader(file, "a list of sites", "an empty one");
  const auto volume = static_cast<std::uint32_t>(counts_.size());
  counts_.push_back(list.size() / 4);
  for (std::uint64_t place = 0; place < counts_.back(); ++place) {
    const auto site = loadNumber<std::uint32_t>(&list[4 * place], std::endian::big);
    if (place != 0 && site == runs_.back().site + runs_.back().count) {
      ++runs_.back().count;
    } else {
      runs_.push_back({site, place, 1, volume});
    }
  }
}

void JoinedVolumes::requireEachSiteOnce() {
  std::ranges::sort(runs_, {}, &Run::site);
  std::uint64_t next = 0;
  for (const Run& run : runs_) {
    if (run.site < next || run.site + run.count > sites_) {
      failInFile(paths_[run.volume],
                 "this volume has sites that another has, or that the lattice has not; remove the "
                 "volumes that another job left");
    }
    if (run.site == next) next += run.count;
  }
  if (next == sites_) return;
  failInFile(paths_[0], fmt::format("none of the {} volumes beside this one has site {} of {}; "
                                    "copy all volumes into one folder",
                                    paths_.size() - 1, next, sites_));
}

void JoinedVolumes::append(Stretch stretch) {
  stretch.start = size_;
  size_ += stretch.length;
  if (stretch.length != 0) stretches_.push_back(std::move(stretch));
}

void JoinedVolumes::read(std::uint64_t offset, std::span<std::byte> into) const {
  std::map<std::size_t, InputFile> opened;
  while (!into.empty()) {
    const Stretch& stretch =
        *std::prev(std::ranges::upper_bound(stretches_, offset, {}, &Stretch::start));
    std::uint64_t at = offset - stretch.start;
    std::uint64_t available = stretch.length - at;
    std::size_t volume = 0;
    if (const std::uint64_t bytes = stretch.siteBytes; bytes != 0) {
      const Run& run = *std::prev(std::ranges::upper_bound(runs_, at / bytes, {}, &Run::site));
      available = (run.site + run.count) * bytes - at;
      at = at - run.site * bytes + run.place * bytes;
      volume = run.volume;
    }
    const std::span piece = into.first(std::min<std::uint64_t>(available, into.size()));
    if (!stretch.bytes.empty()) {
      std::memcpy(piece.data(), &stretch.bytes[at], piece.size());
    } else {
      if (opened.size() > kMostOpenVolumes) opened.clear();
      opened.try_emplace(volume, paths_[volume], InputFile::Volumes::Single)
          .first->second.read(stretch.offsets[volume] + at, piece, "data");
    }
    offset += piece.size();
    into = into.subspan(piece.size());
  }
}

std::unique_ptr<SharedFile> makeJoinedFile() { return std::make_unique<JoinedFile>(); }

}  // namespace latjit::detail
