// Plain binary data. A field passes through in slices of its slowest direction.
#include <fmt/core.h>
#include <latjit/error.h>
#include <latjit/qdp/binary_io.h>
#include <latjit/qdp/host_loops.h>
#include <latjit/ranks.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <limits>

#include "first_rank.h"
#include "lib/io/byte_order.h"
#include "numbers.h"

namespace QDP {
namespace {

using namespace latjit::detail;

/// One rank's sites of a field, and their places in the slices of the whole lattice.
class Box {
 public:
  explicit Box(const TypedField& field)
      : field_(field),
        geometry_(geometryOf(field.field)),
        type_(valueType(field.type)),
        words_(geometry_.localVolume() * type_.bytes()) {}

  int slices() const { return geometry_.extents().back(); }
  std::size_t sliceBytes() const { return sliceSites() * type_.bytes(); }
  void download() { exportSites(field_.field, words_.data(), field_.type.word, wordCount()); }
  void upload() { importSites(field_.field, words_.data(), field_.type.word, wordCount()); }

  /// Every rank gets the slice. Collective.
  std::string gather(int slice) {
    std::string whole(sliceBytes(), '\0');
    forEachSite(
        slice, [&](char* local, std::size_t at) { std::copy_n(local, type_.bytes(), &whole[at]); });
    if (geometry_.localVolume() == geometry_.volume()) return whole;
    // Each byte is zero on all ranks but its owner, and the ranks take turns to spare memory.
    const std::string own = whole;
    for (int rank = 0; rank < latjit::Ranks::count(); ++rank) {
      bool holds = holdsPartOf(slice);
      latjit::Ranks::broadcast(&holds, sizeof holds, rank);
      if (!holds) continue;
      std::string part = own;
      latjit::Ranks::broadcast(part.data(), part.size(), rank);
      std::ranges::transform(whole, part, whole.begin(), std::bit_or<char>());
    }
    return whole;
  }

  void take(int slice, const std::string& whole) {
    forEachSite(slice, [&](char* local, std::size_t at) { whole.copy(local, type_.bytes(), at); });
  }

 private:
  std::int64_t sliceSites() const { return geometry_.volume() / slices(); }
  std::size_t wordCount() const { return words_.size() / type_.number.bytes; }
  int localSlice(int slice) const { return slice - geometry_.localOrigin().back(); }
  bool holdsPartOf(int slice) const {
    return localSlice(slice) >= 0 && localSlice(slice) < geometry_.localExtents().back();
  }

  template <class Visit>
  void forEachSite(int slice, const Visit& visit) {
    if (!holdsPartOf(slice)) return;
    const std::int64_t sites = geometry_.localVolume() / geometry_.localExtents().back();
    std::vector<int> site = geometry_.localOrigin();
    site.back() = slice;
    for (std::int64_t i = 0; i < sites; ++i, geometry_.nextLocalSite(site)) {
      visit(&words_[(localSlice(slice) * sites + i) * type_.bytes()],
            geometry_.indexOfSite(site) % sliceSites() * type_.bytes());
    }
  }

  const TypedField& field_;
  latjit::Geometry geometry_;
  ValueType type_;
  std::vector<char> words_;
};

/// Any byte but zero is true.
void readNumbers(BinaryReader& bin, NumberType type, char* words, std::size_t bytes) {
  bin.readArray(words, type.bytes, bytes / type.bytes);
  if (type.kind != NumberType::Kind::Bool) return;
  std::transform(words, words + bytes, words, [](char byte) { return byte != 0; });
}

}  // namespace

void BinaryStream::start(const std::string& name, const std::string& bytes) {
  finish();
  name_ = name;
  bytes_ = std::make_shared<std::string>(bytes);
  rewind();
}

void BinaryStream::startOutput(const std::string& path, const std::string& bytes) {
  finish();
  const auto contents = std::make_shared<std::string>(bytes);
  const auto file = std::make_shared<PendingFile>(path, [contents] { return *contents; });
  start(path, "");
  bytes_ = contents;
  output_ = file;
}

void BinaryStream::finish() {
  bytes_.reset();
  input_.reset();
  if (output_) std::exchange(output_, nullptr)->close();
}

std::string& BinaryStream::bytes() const {
  if (!bytes_) throw latjit::Error("binary I/O: the file is not open; open() it first");
  return *bytes_;
}

std::uint64_t BinaryStream::size() const { return input_ ? input_->size() : bytes().size(); }

void BinaryStream::seekBegin(off_type offset) {
  if (offset < 0 || std::cmp_greater(offset, size())) {
    failInFile(name_,
               fmt::format("cannot seek to byte {}: choose one from 0 to {}", offset, size()));
  }
  position_ = offset;
  resetChecksum();
}

void BinaryStream::advance(const char* stored, std::size_t count) {
  if (count > 0) checksum_ = crc32_z(checksum_, reinterpret_cast<const Bytef*>(stored), count);
  position_ += count;
}

template <>
void BinaryFileReader::open(const std::string& path) {
  finish();
  const auto file = std::make_shared<SharedInput>(path);
  start(path, "");
  input_ = file;
}

template <>
void BinaryFileWriter::open(const std::string& path) {
  startOutput(path, "");
}

template <>
void BinaryFileReaderWriter::open(const std::string& path) {
  finish();
  startOutput(path, latjit::Ranks::fromFirst([&] {
                if (!std::filesystem::exists(path)) return std::string();
                const InputFile file(path);
                return file.start(file.size());
              }));
}

void BinaryReader::readArray(char* words, std::size_t wordBytes, std::size_t count) {
  const std::size_t length = wordBytes * count;
  if (length > size() - position_) {
    failInFile(name_,
               fmt::format("expected {} more bytes at byte {}, found {}; it is truncated, or "
                           "was written with other types or another lattice",
                           length, position_, size() - position_));
  }
  if (input_) {
    input_->read(position_, words, length);
  } else {
    bytes().copy(words, length, position_);
  }
  advance(words, length);
  swapBigEndian(words, wordBytes, count);
}

void BinaryReader::readArrayLittleEndian(char* words, std::size_t wordBytes, std::size_t count) {
  readArray(words, wordBytes, count);
  QDPUtil::byte_swap(words, wordBytes, count);
}

void BinaryReader::read(std::string& text, std::size_t maxBytes) {
  std::string line;
  for (char c = 0; read(c), c != '\n'; line += c) {
    if (line.size() + 1 < maxBytes) continue;
    failInFile(name_, fmt::format("expected a newline within {} bytes before byte {}, found none; "
                                  "allow a longer string",
                                  maxBytes, position_));
  }
  text = line;
}

void BinaryReader::readDesc(std::string& text) {
  text.resize(readLength());
  readArray(text.data(), 1, text.size());
}

void BinaryReader::readValue(ValueType type, void* words) {
  readNumbers(*this, type.number, static_cast<char*>(words), type.bytes());
}

void BinaryReader::readField(const TypedField& field) {
  Box box(field);
  std::string whole(box.sliceBytes(), '\0');
  for (int slice = 0; slice < box.slices(); ++slice) {
    readNumbers(*this, valueType(field.type).number, whole.data(), whole.size());
    box.take(slice, whole);
  }
  box.upload();
}

void BinaryReader::readSlice(const TypedField& field, int slice) {
  Box box(field);
  checkIndex("time slice", slice, box.slices());
  std::string whole(box.sliceBytes(), '\0');
  readNumbers(*this, valueType(field.type).number, whole.data(), whole.size());
  box.download();
  box.take(slice, whole);
  box.upload();
}

int BinaryReader::readLength(int copies) {
  int length = 0;
  read(length);
  if (length < 0 || std::cmp_greater(std::int64_t{length} * copies, size() - position_)) {
    failInFile(name_, fmt::format("expected a length before byte {}, found {} with {} bytes left; "
                                  "it is truncated, or was written with other types",
                                  position_, length, size() - position_));
  }
  return length;
}

void BinaryWriter::writeArray(const char* words, std::size_t wordBytes, std::size_t count) {
  const std::size_t length = wordBytes * count;
  char* const stored = &bytes().replace(position_, length, words, length)[position_];
  swapBigEndian(stored, wordBytes, count);
  advance(stored, length);
}

void BinaryWriter::write(const std::string& text) {
  writeArray(text.data(), 1, text.size());
  write('\n');
}

void BinaryWriter::writeDesc(const std::string& text) {
  writeLength(text.size());
  writeArray(text.data(), 1, text.size());
}

void BinaryWriter::flush() {
  if (output_) output_->flush();
}

void BinaryWriter::writeValue(ValueType type, const void* words) {
  writeArray(static_cast<const char*>(words), type.number.bytes, type.shape.words());
}

void BinaryWriter::writeField(const TypedField& field) {
  const int wordBytes = valueType(field.type).number.bytes;
  Box box(field);
  box.download();
  for (int slice = 0; slice < box.slices(); ++slice) {
    writeArray(box.gather(slice).data(), wordBytes, box.sliceBytes() / wordBytes);
  }
}

void BinaryWriter::writeSlice(const TypedField& field, int slice) {
  const int wordBytes = valueType(field.type).number.bytes;
  Box box(field);
  checkIndex("time slice", slice, box.slices());
  box.download();
  writeArray(box.gather(slice).data(), wordBytes, box.sliceBytes() / wordBytes);
}

void BinaryWriter::writeLength(std::size_t length) {
  if (!std::in_range<int>(length)) {
    failInFile(name_,
               fmt::format("the length {} does not fit in 32 bits; write it in parts", length));
  }
  write(static_cast<int>(length));
}

void write(BinaryWriter& bin, const latjit::Seed& seed) {
  for (const int limb : seed.limbs()) bin.write(limb);
}

void read(BinaryReader& bin, latjit::Seed& seed) {
  std::array<int, 4> limbs{};
  for (int& limb : limbs) bin.read(limb);
  seed = latjit::Seed::fromLimbs(limbs);
}

}  // namespace QDP
