// QDPFileReader and QDPFileWriter: between typed fields and the host bytes of SciDAC records.
#include <fmt/core.h>
#include <latjit/gauge_files/load.h>
#include <latjit/qdp/scidac_io.h>
#include <latjit/ranks.h>

#include <cstring>
#include <filesystem>

#include "first_rank.h"
#include "lib/io/scidac/records.h"

namespace QDP {
namespace {

using namespace latjit;
using namespace latjit::detail;

template <class Use>
void withWord(Word word, const Use& use) {
  switch (word) {
    case Word::Bool: return use(bool{});
    case Word::F32: return use(float{});
    case Word::F64: return use(double{});
    default: return use(int{});
  }
}

/// Between two words of host values, as C++ converts them.
void convertWords(const void* from, Word fromWord, void* to, Word toWord, std::size_t count) {
  withWord(fromWord, [&]<class From>(From source) {
    withWord(toWord, [&]<class To>(To target) {
      for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(&source, static_cast<const From*>(from) + i, sizeof source);
        target = static_cast<To>(source);
        std::memcpy(static_cast<To*>(to) + i, &target, sizeof target);
      }
    });
  });
}

Word wordOf(const RecordShape& shape) {
  return shape.precision == 'D' ? Word::F64 : shape.precision == 'F' ? Word::F32 : Word::I32;
}

/// With the floating-point words in `precision`, if that is F or D. Booleans are stored as I.
RecordShape shapeOf(const detail::RecordData& data, char precision = 0) {
  if (!isFloat(data.type.word)) {
    precision = 'I';
  } else if (precision != 'F' && precision != 'D') {
    precision = data.type.word == Word::F32 ? 'F' : 'D';
  }
  RecordShape shape{data.values == nullptr, precision, 0, data.count};
  shape.memberBytes = data.type.words() * shape.wordBytes();
  return shape;
}

bool isGaugeField(const detail::RecordData& data) {
  return data.fields.size() == 4 && isFloat(data.type.word) &&
         data.type == SiteType{data.type.word, true, {}, {Rank::Matrix, 3}} &&
         geometryOf(data.fields[0]).dimensions() == 4;
}

/// The fields' one geometry, or for values the default one.
Geometry geometryOfRecord(const detail::RecordData& data, const std::string& path) {
  if (data.count == 0) failInFile(path, "the array for a record is empty; resize() it first");
  if (data.fields.empty()) return defaultGeometry();
  Geometry geometry = geometryOf(data.fields[0]);
  for (const Ref& field : data.fields) {
    if (geometryOf(field) == geometry) continue;
    failInFile(path, "the fields for a record have several geometries; give each its own record");
  }
  return geometry;
}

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

/// The gauge reader also knows the variants of ILDG, and checks that the links are finite.
void readLinks(const std::string& path, const Geometry& geometry, const detail::RecordData& data) {
  const latjit::LoadedGaugeField file = loadGaugeField(path, geometry);
  if (file.warning) warn(*file.warning);
  for (int mu = 0; mu < data.count; ++mu) {
    const latjit::LatticeColorMatrix& link = file.links[mu];
    assign(
        data.fields[mu],
        data.type.word == Word::F64 ? link.node() : apply(Op::Convert, data.type, 0, link.node()),
        {});
  }
}

StoredRecord recordAt(const std::string& path, std::uint64_t position) {
  if (path.empty()) throw latjit::Error("the QDPFileReader is not open; open() it first");
  return {path, position};
}

void warnIfUnchecked(const std::string& path, const StoredRecord& record) {
  if (!record.hasChecksum()) warn(path + ": a record has no checksum, so damage may go unnoticed");
}

void importMembers(const std::vector<Ref>& fields, const RecordShape& shape,
                   RecordMembers members) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::vector<char> member = std::move(members[i]);
    importSites(fields[i], member.data(), wordOf(shape), member.size() / shape.wordBytes());
  }
}

RecordMembers exportMembers(const std::vector<Ref>& fields, const RecordShape& shape) {
  RecordMembers members;
  for (const Ref& field : fields) {
    auto& member = members.emplace_back(geometryOf(field).localVolume() * shape.memberBytes);
    exportSites(field, member.data(), wordOf(shape), member.size() / shape.wordBytes());
  }
  return members;
}

/// The other sites keep their values.
void readBox(const StoredRecord& record, const RecordShape& stored, const Geometry& geometry,
             const detail::RecordData& data) {
  const RecordShape own = shapeOf(data);
  RecordMembers members = exportMembers(data.fields, own);
  record.readBox(stored, geometry, [&](std::int64_t site, const char* words) {
    for (std::vector<char>& member : members) {
      convertWords(words, wordOf(stored), &member[site * own.memberBytes], wordOf(own),
                   data.type.words());
      words += stored.memberBytes;
    }
  });
  importMembers(data.fields, own, std::move(members));
}

}  // namespace

void QDPFileReader::open(XMLReader& fileXml, const std::string& path, QDP_serialparallel_t) {
  close();
  const ScidacStart start = readScidacStart(path);
  fileXml.openRecord(start.userText, path + " (file record)");
  path_ = path;
  extents_ = start.extents;
  position_ = 0;
  size_ = start.size;
}

void QDPFileReader::readRecord(XMLReader& recordXml, const detail::RecordData& data) {
  const StoredRecord record = recordAt(path_, position_);
  const Geometry geometry = geometryOfRecord(data, path_);
  const RecordShape shape = shapeOf(data, record.shape().value_or(RecordShape()).precision);
  if (position_ == 0 && isGaugeField(data) && !record.isBox()) {
    readLinks(path_, geometry, data);
  } else if (shape.onLattice) {
    checkScidacLattice(path_, extents_, geometry);
    if (record.isBox()) {
      readBox(record, shape, geometry, data);
    } else {
      importMembers(data.fields, shape, record.readMembers(shape, geometry));
    }
    warnIfUnchecked(path_, record);
  } else {
    // `read` takes no constant, so the values may be written.
    convertWords(record.readValues(shape).data(), wordOf(shape), const_cast<void*>(data.values),
                 data.type.word, shape.siteBytes() / shape.wordBytes());
    warnIfUnchecked(path_, record);
  }
  recordXml.openRecord(record.userText(), path_ + " (record)");
  position_ = record.end();
}

void QDPFileReader::read(XMLReader& recordXml, BinaryBufferReader& bytes) {
  const StoredRecord record = recordAt(path_, position_);
  bytes.open(record.readValues({false, 'U', 1, static_cast<std::int64_t>(record.dataBytes())}));
  warnIfUnchecked(path_, record);
  recordXml.openRecord(record.userText(), path_ + " (record)");
  position_ = record.end();
}

struct QDPFileWriter::State {
  State(const std::string& name, std::string ildgName)
      : path(name), logicalName(std::move(ildgName)), file(name, geometry) {}

  std::string path;
  std::string logicalName;
  Geometry geometry = latjit::defaultGeometry();
  ScidacWriter file;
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
    state->file.copyOldFile();
  } else {
    state->file.startNewFile(userDocument(fileXml));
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

void QDPFileWriter::writeRecord(const XMLBufferWriter& recordXml, const detail::RecordData& data,
                                const std::vector<int>& lower, const std::vector<int>& upper) {
  State& out = state();
  const Geometry geometry = geometryOfRecord(data, out.path);
  const RecordShape shape = shapeOf(data);
  const ScidacRecord record{.shape = shape,
                            .datatype = datatypeOf(data, shape.precision),
                            .colours = data.type.colour.size,
                            .spins = data.type.spin.size,
                            .userXml = userDocument(recordXml),
                            .ildg = isGaugeField(data),
                            .logicalName = out.logicalName,
                            .lower = lower,
                            .upper = upper};
  if (!shape.onLattice) {
    std::string words(shape.siteBytes(), '\0');
    convertWords(data.values, data.type.word, words.data(), wordOf(shape),
                 words.size() / shape.wordBytes());
    return out.file.appendValues(record, words);
  }
  if (geometry.extents() != out.geometry.extents() ||
      geometry.localExtents() != out.geometry.localExtents()) {
    failInFile(out.path,
               "the field's lattice or grid is not the file's; make its geometry the "
               "default before opening the file");
  }
  RecordMembers members = exportMembers(data.fields, shape);
  if (!lower.empty() || !upper.empty()) return out.file.appendBox(record, std::move(members));
  out.file.appendMembers(record, std::move(members));
}

void QDPFileWriter::write(const XMLBufferWriter& recordXml, const BinaryBufferWriter& bytes) {
  const std::string words = bytes.str();
  const RecordShape shape{false, 'U', 1, std::ssize(words)};
  state().file.appendValues({shape, "char", 0, 0, userDocument(recordXml)}, words);
}

}  // namespace QDP
