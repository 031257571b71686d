// SciDAC output. The first rank writes the text records; all ranks write their own sites.
#include <fmt/core.h>
#include <latjit/io/site_file.h>
#include <latjit/ranks.h>

#include <cstring>
#include <filesystem>

#include "../../io/lime_field.h"
#include "first_rank.h"
#include "numbers.h"
#include "scidac_records.h"

namespace QDP {
namespace {

using namespace latjit;
using namespace latjit::detail;

/// Chroma aborts on a user record that is not one well-formed document.
std::string userDocument(const XMLBufferWriter& xml) {
  const std::string root = Ranks::fromFirst([&] { return xml.printCurrentContext(); });
  const XMLBufferWriter document(root.empty() ? "<empty/>" : root);
  const XMLReader check(document);
  return document.str();
}

std::string datatypeOf(const detail::RecordData& data, char precision) {
  const SiteType type = data.type;
  const auto named = [&](const char* family, const char* name) {
    return fmt::format("{}_{}{}_{}", family, precision, type.colour.size, name);
  };
  if (data.fields.empty()) return "Scalar";
  if (type.spin.scalar() && type.colour.vector()) return named("USQCD", "ColorVector");
  if (data.count == 1) return "Lattice";
  if (type.spin.scalar() && type.colour.matrix()) return named("QDP", "ColorMatrix");
  const bool dirac = type.spin == Level{Rank::Vector, 4} && type.colour.vector();
  return dirac ? named("USQCD", "DiracFermion") : "Lattice";
}

}  // namespace

struct QDPFileWriter::State {
  State(const std::string& name, std::string ildgName)
      : path(name), logicalName(std::move(ildgName)), file(name, geometry) {}

  /// Starts the new file as a copy of the old, whose records must be complete.
  void copyOldFile() {
    constexpr std::uint64_t kPieceBytes = 16 << 20;
    const ScidacStart old = readScidacStart(path);
    checkLattice(path, old.extents, geometry);
    std::optional<InputFile> input;
    Ranks::onFirst([&] {
      input.emplace(path);
      for (std::uint64_t at = 0; at < old.size;) at = LimeField(*input, at, false).end();
    });
    for (std::uint64_t at = 0; at < old.size; at += kPieceBytes) {
      std::string piece;
      Ranks::onFirst(
          [&] { piece = input->read(at, std::min(kPieceBytes, old.size - at), "old records"); });
      file.append(piece);
    }
    file.append(std::string(-old.size % 8, '\0'));
  }

  /// `words` is in the host's byte order.
  void appendValues(const ScidacRecord& record, std::string words) {
    const int wordBytes = record.shape.wordBytes();
    swapBigEndian(words.data(), wordBytes, words.size() / wordBytes);
    GaugeChecksum sums{};
    addSites(sums, 0, std::as_bytes(std::span(words)), words.size());
    file.append(scidacRecordStart(geometry.extents(), record) + words +
                scidacRecordEnd(words.size(), sums));
  }

  void appendFields(const ScidacRecord& record, const std::vector<Ref>& fields) {
    const RecordShape& shape = record.shape;
    const std::size_t bytes = shape.memberBytes;
    const std::size_t words = geometry.localVolume() * bytes / shape.wordBytes();
    std::vector<std::vector<char>> members;
    for (const Ref& field : fields) {
      char* const member = members.emplace_back(words * shape.wordBytes()).data();
      exportSites(field, member, wordOf(shape), words);
      swapBigEndian(member, shape.wordBytes(), words);
    }
    file.append(scidacRecordStart(geometry.extents(), record));
    GaugeChecksum sums{};
    file.appendSites({shape.siteBytes()}, [&](const latjit::SiteRun& run) {
      for (std::size_t i = 0; i < run.bytes.size() / bytes; ++i) {
        std::memcpy(&run.bytes[i * bytes],
                    &members[i % shape.count][(run.local + i / shape.count) * bytes], bytes);
      }
      addSites(sums, run.site, run.bytes, shape.siteBytes());
    });
    file.append(
        scidacRecordEnd(geometry.volume() * shape.siteBytes(), combineRanks(sums, geometry)));
  }

  std::string path;
  std::string logicalName;
  Geometry geometry = latjit::defaultGeometry();
  latjit::SiteFileWriter file;
  Closer closer{[this] { file.commit(); }};
};

void QDPFileWriter::open(const XMLBufferWriter& fileXml, const std::string& path, QDP_volfmt_t,
                         QDP_serialparallel_t, QDP_filemode_t mode,
                         const std::string& logicalName) {
  close();
  bool appends = false;
  Ranks::onFirst([&] { appends = mode == QDPIO_APPEND && std::filesystem::exists(path); });
  Ranks::broadcast(&appends, sizeof appends);
  const auto state = std::make_shared<State>(path, logicalName);
  if (appends) {
    state->copyOldFile();
  } else {
    state->file.append(scidacFileStart(state->geometry.extents(), userDocument(fileXml)));
  }
  state_ = state;
}

void QDPFileWriter::close() {
  if (state_) std::exchange(state_, nullptr)->closer.close();
}

QDPFileWriter::State& QDPFileWriter::state() const {
  if (!state_) throw latjit::Error("the QDPFileWriter is not open; open() it first");
  return *state_;
}

void QDPFileWriter::writeRecord(const XMLBufferWriter& recordXml, const detail::RecordData& data) {
  State& out = state();
  const Geometry geometry = geometryOf(data, out.path);
  const RecordShape shape = shapeOf(data);
  const ScidacRecord record{.shape = shape,
                            .datatype = datatypeOf(data, shape.precision),
                            .colours = data.type.colour.size,
                            .spins = data.type.spin.size,
                            .userXml = userDocument(recordXml),
                            .ildg = isGaugeField(data),
                            .logicalName = out.logicalName};
  if (!shape.onLattice) {
    std::string words(shape.siteBytes(), '\0');
    convertWords(data.values, data.type.word, words.data(), wordOf(shape),
                 words.size() / shape.wordBytes());
    return out.appendValues(record, words);
  }
  if (geometry.extents() != out.geometry.extents() ||
      geometry.localExtents() != out.geometry.localExtents()) {
    failInFile(out.path,
               "the field's lattice or grid is not the file's; make its geometry the "
               "default before opening the file");
  }
  out.appendFields(record, data.fields);
}

void QDPFileWriter::write(const XMLBufferWriter& recordXml, const BinaryBufferWriter& bytes) {
  const std::string words = bytes.str();
  const RecordShape shape{false, 'U', 1, std::ssize(words)};
  state().appendValues({shape, "char", 0, 0, userDocument(recordXml)}, words);
}

}  // namespace QDP
