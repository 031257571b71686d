// The file is a header, values and an index. Numbers are big-endian, a text has its length before
// it, and a place takes 16 bytes.
//   header  the magic text, the version, the user's text, the place of the index
//   value   its bytes, their CRC-32
//   index   the count, each key as a text with the place of its value, the CRC-32 of all that
#include <fcntl.h>
#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/qdp/keyed_file.h>
#include <latjit/ranks.h>
#include <sys/file.h>

#include <filesystem>
#include <map>
#include <set>

#include "first_rank.h"

namespace QDP::detail {
namespace {

using latjit::detail::Closer, latjit::detail::Descriptor, latjit::detail::failInFile;
using latjit::detail::InputFile;
namespace Ranks = latjit::Ranks;

constexpr std::string_view kMagic = "XXXXQDPLazyDiskMapObjFileXXXX";
constexpr std::uint32_t kVersion = 1;
constexpr std::uint64_t kPlaceBytes = 16;

using Places = std::map<std::string, std::uint64_t>;

void writePlace(BinaryWriter& bin, std::uint64_t place) { bin << std::uint64_t{0} << place; }

std::uint64_t readPlace(BinaryReader& bin) {
  std::uint64_t high = 0, low = 0;
  bin >> high >> low;
  return high == 0 ? low : ~std::uint64_t{0};
}

std::string withChecksum(BinaryBufferWriter& bin) {
  write(bin, bin.getChecksum());
  return bin.str();
}

void requireChecksum(BinaryReader& bin, const std::string& path, std::string_view what) {
  const n_uint32_t found = bin.getChecksum();
  n_uint32_t stored = 0;
  read(bin, stored);
  if (found == stored) return;
  failInFile(path, fmt::format("the checksum of {} is {:08x}, but {:08x} is stored; the file is "
                               "damaged, or holds other types",
                               what, found, stored));
}

std::string indexOf(const Places& places) {
  BinaryBufferWriter bin;
  bin.writeLength(places.size());
  for (const auto& [key, place] : places) {
    bin.writeDesc(key);
    writePlace(bin, place);
  }
  return withChecksum(bin);
}

std::string emptyFile(const std::string& userdata) {
  BinaryBufferWriter bin;
  bin.writeDesc(std::string(kMagic));
  write(bin, kVersion);
  bin.writeDesc(userdata);
  writePlace(bin, static_cast<std::uint64_t>(bin.currentPosition()) + kPlaceBytes);
  return bin.str() + indexOf({});
}

}  // namespace

struct KeyedFile::State {
  /// Returns the user's text.
  std::string load();
  /// These two run on the first rank.
  void writeAt(std::uint64_t place, const std::string& bytes);
  void writeIndex();

  std::string path;
  bool writable = false;
  Places places;
  std::set<std::uint64_t> starts;  // of values and indices, and the end of the file
  std::uint64_t pointer = 0;       // where the header has the place of the index
  bool isAhead = false;            // of the stored index
  std::optional<InputFile> input;
  std::optional<Descriptor> output;
  std::optional<Closer> closer;
};

std::string KeyedFile::State::load() {
  BinaryFileReader bin(path);
  const std::string start = Ranks::fromFirst([&] {
    output.reset();
    return input.emplace(path).start(4 + kMagic.size());
  });
  if (!start.ends_with(kMagic))
    failInFile(path,
               "expected a file of MapObjectDisk or of latjit's BinaryStoreDB, found another "
               "kind; those of FileDB cannot be opened, so choose a new name");
  std::string userdata;
  std::uint32_t version = 0;
  bin.seekBegin(std::ssize(start));
  read(bin, version);
  if (version != kVersion)
    failInFile(path,
               fmt::format("expected version {} of MapObjectDisk, found {}", kVersion, version));
  bin.readDesc(userdata);
  pointer = bin.currentPosition();
  const std::uint64_t index = readPlace(bin);
  bin.seekEnd(0);
  const std::uint64_t end = bin.currentPosition();
  if (index <= pointer || index >= end)
    failInFile(path, "it has no index, so it is truncated or was never closed; make it again");
  starts = {index, end};
  bin.seekBegin(static_cast<std::streamoff>(index));
  for (int left = bin.readLength(); left > 0; --left) {
    std::string key;
    bin.readDesc(key);
    starts.insert(places[key] = readPlace(bin));
  }
  requireChecksum(bin, path, "the index");
  if (*starts.rbegin() != end) failInFile(path, "its index points past its end; make it again");
  return userdata;
}

void KeyedFile::State::writeAt(std::uint64_t place, const std::string& bytes) {
  if (!output) {
    const int number = output.emplace(::open(path.c_str(), O_WRONLY | O_CLOEXEC)).number();
    if (number < 0) failInFile(path, "cannot write: " + latjit::detail::lastSystemError());
    const bool isLocked = ::flock(number, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (isLocked || std::cmp_not_equal(::lseek(number, 0, SEEK_END), *starts.rbegin())) {
      output.reset();
      failInFile(path, "another job is writing to it, or has done so; give each a file of its own");
    }
  }
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::pwrite(output->number(), &bytes[done], bytes.size() - done,
                                   static_cast<off_t>(place + done));
    if (count <= 0) failInFile(path, "cannot write: " + latjit::detail::lastSystemError());
    done += count;
  }
}

void KeyedFile::State::writeIndex() {
  if (!isAhead) return;
  const std::uint64_t end = *starts.rbegin();
  const std::string index = indexOf(places);
  writeAt(end, index);
  if (::fdatasync(output->number()) != 0)
    failInFile(path, "cannot write: " + latjit::detail::lastSystemError());
  BinaryBufferWriter bin;
  writePlace(bin, end);
  writeAt(pointer, bin.str());
  starts.insert(end + index.size());
  isAhead = false;
}

KeyedFile::KeyedFile() = default;
KeyedFile::~KeyedFile() = default;

KeyedFile::State& KeyedFile::state() const {
  if (!state_) throw latjit::Error("a map on disk was used before it was opened; open() it first");
  return *state_;
}

bool KeyedFile::exists(const std::string& path) {
  return !Ranks::fromFirst([&] { return std::filesystem::exists(path) ? "yes" : ""; }).empty();
}

void KeyedFile::open(const std::string& path, Mode mode) {
  close();
  if (mode != Mode::Read) {
    Ranks::onFirst([&] {
      if (mode == Mode::Extend && std::filesystem::exists(path)) return;
      latjit::keepFile(
          path,
          [&](const std::string& draft) { latjit::writeWholeFile(draft, emptyFile(userdata_)); },
          [&] { return mode == Mode::Replace; });
    });
  }
  auto opened = std::make_unique<State>();
  opened->path = path;
  opened->writable = mode != Mode::Read;
  userdata_ = opened->load();
  if (Ranks::primary()) opened->closer.emplace([file = opened.get()] { file->writeIndex(); });
  state_ = std::move(opened);
}

void KeyedFile::flush() {
  if (state_) Ranks::onFirst([&] { state_->writeIndex(); });
}

void KeyedFile::close() {
  flush();
  state_.reset();
}

void KeyedFile::setUserdata(const std::string& text) {
  if (state_ && text != userdata_) {
    if (!state_->writable || size() != 0)
      failInFile(state_->path, "its user data can be set only while it is new; set them first");
    Ranks::onFirst([&] { latjit::writeWholeFile(state_->path, emptyFile(text)); });
    state_->load();
  }
  userdata_ = text;
}

void KeyedFile::put(const std::string& key, const std::string& value) {
  State& file = state();
  if (!file.writable) failInFile(file.path, "it was opened only for reading; open it for writing");
  Ranks::onFirst([&] {
    BinaryBufferWriter bin;
    bin.writeArray(value.data(), 1, value.size());
    const std::string bytes = withChecksum(bin);
    const std::uint64_t end = *file.starts.rbegin();
    file.writeAt(end, bytes);
    file.starts.insert(end + bytes.size());
    file.places[key] = end;
    file.isAhead = true;
  });
  file.places.try_emplace(key);  // the other ranks need only the keys
}

bool KeyedFile::has(const std::string& key) const { return state().places.contains(key); }

bool KeyedFile::get(const std::string& key, const std::function<void(BinaryReader&)>& take) const {
  if (!has(key)) return false;
  State& file = state();
  BinaryBufferReader bin(Ranks::fromFirst([&] {
    const std::uint64_t place = file.places.at(key);
    if (place >= file.input->size()) file.input.emplace(file.path);  // which has grown
    return file.input->read(place, *file.starts.upper_bound(place) - place, "a value");
  }));
  take(bin);
  requireChecksum(bin, file.path, "a value");
  return true;
}

std::vector<std::string> KeyedFile::keys() const {
  std::vector<std::string> found;
  for (const auto& [key, place] : state().places) found.push_back(key);
  return found;
}

unsigned KeyedFile::size() const { return state().places.size(); }

}  // namespace QDP::detail
