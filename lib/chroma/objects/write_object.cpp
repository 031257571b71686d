// QIO_, QIO_WRITE_ERASE_, NERSC_ and SZIN_WRITE_NAMED_OBJECT.
#include <fmt/core.h>
#include <latjit/gauge_files/save.h>
#include <latjit/gauge_files/szin_propagator.h>
#include <latjit/qdp/scidac_io.h>

#include <fstream>

#include "common_groups.h"
#include "hmc/chain_files.h"
#include "object_file.h"

namespace latjit::detail::chroma {
namespace {

LatticePropagatorF inSingle(const LatticePropagator& field) { return field; }
LatticeFermionF inSingle(const LatticeFermion& field) { return field; }
LatticeColorMatrixF inSingle(const LatticeColorMatrix& field) { return field; }
LatticeStaggeredPropagatorF inSingle(const LatticeStaggeredPropagator& field) { return field; }

/// The form also carries the records, the precision and the slices of other fields than links.
struct ObjectWriter {
  void operator()(const GaugeField& links) const { saveGaugeField(path, links, form); }

  template <class T>
  void operator()(const OLattice<T>& field) const {
    if constexpr (std::same_as<OLattice<T>, LatticePropagator>) {
      if (form.format == GaugeFormat::Szin)
        return saveSzinPropagator(path, field, form.precision, form.window);
    }
    if (form.precision == 32) return asScidac(inSingle(field));
    asScidac(field);
  }

  template <class T>
  void asScidac(const OLattice<T>& field) const {
    requireFiniteField(field, path);
    QDP::QDPFileWriter file(QDP::XMLBufferWriter(form.fileXml), path, QDP::QDPIO_SINGLEFILE);
    file.write(QDP::XMLBufferWriter(form.recordXml), field);
    file.close();
  }

  std::string path;
  GaugeForm form;
};

std::optional<SliceWindow> readTruncation(const XmlElement& file, const PerDirection& extents) {
  if (!file.getOr("trunc", false)) return {};
  const int direction = readDirection(file.child("j_decay"));
  const int last = extents[direction] - 1;
  return SliceWindow{direction, file.child("t_start").inRange(0, last),
                     file.child("t_end").inRange(0, last)};
}

/// NERSC and SZIN links are stored as Chroma stores them.
GaugeForm readForm(FileFamily family, const ObjectType& type, const XmlElement& file,
                   const PerDirection& extents) {
  if (family == FileFamily::Nersc) return {GaugeFormat::Nersc, 32, 2};
  if (family == FileFamily::Szin) {
    GaugeForm form{.format = GaugeFormat::Szin, .precision = 32};
    form.window = readTruncation(file, extents);
    blaming(file, [&] { checkGaugeForm(file.get<std::string>("file_name"), extents, form); });
    if (type.kind != FieldKind::Gauge) form.precision = type.precision;
    return form;
  }
  // All give one file, as they do on one node of Chroma, and every rank writes its own sites.
  if (const auto layout = file.optionalChild("file_volfmt"))
    layout->choiceIndex({"SINGLEFILE", "MULTIFILE", "PARTFILE"});
  file.getOr("parallel_io", true);
  return {.precision = type.precision};
}

void requireSameBytes(const std::string& path, const std::string& draft) {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream old(path, std::ios::binary), fresh(draft, std::ios::binary);
  if (old && std::equal(Bytes(old), Bytes(), Bytes(fresh), Bytes())) return;
  throw Error(path +
              ": the file holds another field than this update's; choose another <file_name>, or "
              "move the other files away");
}

void planFile(const XmlElement& name, const PlannedFile& plan, Job& job) {
  const std::string path = readName(name);
  if (const std::any old = job.files.objectFile(path); old.has_value()) {
    const int line = std::any_cast<const PlannedFile&>(old).line;
    if (job.inChain) name.fail(fmt::format("line {} writes this file too; rename one", line));
    job.warnings.add(name, fmt::format("this replaces the file that is written on line {}", line));
  }
  blaming(name, [&] {
    job.files.addObjectFile(path, fmt::format("the file_name of line {}", plan.line), plan);
  });
}

}  // namespace

Action readWriteObject(FileFamily family, const XmlElement& input, Job& job) {
  const XmlElement ids = input.child("NamedObject"), file = input.child("File");
  const XmlElement id = ids.child("object_id"), name = file.child("file_name");
  const ObjectType type = readStoredType(ids, family);
  const ExistingObject object = findObject(job, id, type.kind);
  ObjectWriter writer{readName(name), readForm(family, type, file, job.extents)};
  const auto& quark = object.record.quark;
  planFile(name,
           {family, type.kind, family == FileFamily::Qio ? quark : std::nullopt,
            !writer.form.window, input.getOr("Frequency", 1), name.line()},
           job);
  job.objects.reserveWork(bytesPerSite(type.kind));

  XmlWriter fileXml;
  writeInGroup(fileXml, quark ? quark->fileRoot() : "object", "id", readName(id));
  writer.form.fileXml = fileXml.str();
  return [=, &job](XmlWriter& xml) mutable {
    XmlWriter record;
    object.record.write(record);
    writer.form.recordXml = record.str();
    const std::string path = job.atUpdate(readName(name));
    const auto writeTo = [&](const std::string& target) {
      writer.path = target;
      std::visit(writer, object.field());
    };
    if (job.inChain) {
      writeUnlessOther(path, writeTo, std::bind_front(requireSameBytes, path));
    } else {
      writeTo(path);
    }
    xml.write("object_id", readName(id));
    return fmt::format("{} to {}", readName(id), path);
  };
}

Action readQioWriteErase(const XmlElement& input, Job& job) {
  const Action write = readWriteObject(FileFamily::Qio, input, job);
  const XmlElement id = input.child("NamedObject/object_id");
  return [write, id, release = job.objects.erase(id), &job](XmlWriter& xml) {
    xml.write("object_id", readName(id));
    xml.push("qio_write_named_obj");
    xml.write("update_no", job.update);
    std::string summary = write(xml);
    xml.pop();
    release();
    return summary;
  };
}

}  // namespace latjit::detail::chroma
