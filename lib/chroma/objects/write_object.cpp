// QIO_, QIO_WRITE_ERASE_, NERSC_ and SZIN_WRITE_NAMED_OBJECT.
#include <fmt/core.h>
#include <latjit/gauge_files/save.h>
#include <latjit/gauge_files/szin_propagator.h>
#include <latjit/qdp/scidac_io.h>

#include "common_groups.h"
#include "object_file.h"

namespace latjit::detail::chroma {
namespace {

/// The form also carries the records, the precision and the slices of other fields than links.
void saveObject(const std::string& path, const ObjectField& fields, const GaugeForm& form) {
  if (fields.size() == Nd) {
    saveGaugeField(path, AnyGaugeField(fields), form);
  } else if (form.format == GaugeFormat::Szin) {
    saveSzinPropagator(path, fields[0].as<LatticePropagator>(), form.precision, form.window);
  } else {
    const AnyField stored =
        form.precision == 32 ? AnyField(inPrecisionOf({Word::F32}, fields[0])) : fields[0];
    requireFiniteField(stored, path);
    QDP::QDPFileWriter file(QDP::XMLBufferWriter(form.fileXml), path, QDP::QDPIO_SINGLEFILE);
    file.write(QDP::XMLBufferWriter(form.recordXml), stored);
    file.close();
  }
}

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

void planFile(const XmlElement& name, const PlannedFile& plan, Job& job) {
  const std::string path = readName(name);
  if (const std::any old = job.files.objectFile(path); old.has_value()) {
    const int line = std::any_cast<const PlannedFile&>(old).line;
    if (job.inChain) name.fail(fmt::format("line {} writes this file too; rename one", line));
    if (job.source > 0) name.fail("an earlier source writes this file too; rename it");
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
  GaugeForm form = readForm(family, type, file, job.extents);
  const auto& quark = object.record.quark;
  const GaugeBoundary& boundary = object.record.boundary;
  if (boundary.open() && form.window)
    file.fail(fmt::format("some slices would lose the field's {}; write all", nameOf(boundary)));
  planFile(name,
           {family, type.kind, family == FileFamily::Qio ? quark : std::nullopt, !form.window,
            input.getOr("Frequency", 1), name.line(),
            boundary.open() ? openBoundary(1, boundary.direction) : GaugeBoundary()},
           job);
  job.objects.reserveWork(bytesPerSite(type.kind));

  XmlWriter fileXml;
  writeInGroup(fileXml, quark ? quark->fileRoot() : "object", "id", readName(id));
  form.fileXml = fileXml.str();
  return [=, &job](XmlWriter& xml) mutable {
    XmlWriter record;
    object.record.write(record);
    form.recordXml = record.str();
    const std::string path = job.writeFile(
        readName(name), [&](const std::string& to) { saveObject(to, object.field(), form); });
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
