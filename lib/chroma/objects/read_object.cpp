// QIO_, NERSC_ and SZIN_READ_NAMED_OBJECT. While the input is read, a file is checked against its
// header, or against the plan of the earlier measurement that will write it.
#include <fmt/core.h>
#include <latjit/gauge_files/load.h>
#include <latjit/gauge_files/szin_propagator.h>
#include <latjit/io/output_file.h>
#include <latjit/io/quark_file.h>
#include <latjit/qdp/scidac_io.h>
#include <latjit/ranks.h>

#include "colours.h"
#include "object_file.h"

namespace latjit::detail::chroma {
namespace {

void checkGaugeFamily(const GaugeHeader& header, FileFamily family) {
  const GaugeFormat format = header.format;
  const bool fits = family == FileFamily::Nersc  ? format == GaugeFormat::Nersc
                    : family == FileFamily::Szin ? format == GaugeFormat::Szin
                                                 : isLimeFormat(format);
  if (fits) return;
  throw Error(fmt::format(
      "{}: expected a file for {}_READ_NAMED_OBJECT, found the {} format; read it with its own "
      "measurement, or convert it with `latjit gauge convert`",
      header.path, familyName(family), formatName(format)));
}

/// Checks the header of an existing file of another field than links, and returns its quark record,
/// if it has one.
std::optional<QuarkRecord> inspectFile(const std::string& path, FileFamily family, FieldKind kind,
                                       const PerDirection& extents, const GaugeGroup& group) {
  if (family == FileFamily::Szin) {
    szinPropagatorPrecision(path, extents);
    return {};
  }
  const ScidacSummary summary = shareScidacSummary(path, extents);
  const std::uint64_t reals = group.fundamental(siteTypeOfKind(kind)).words();
  if (summary.siteReals != reals) {
    throw Error(
        fmt::format("{}: expected a {}, of {} reals a site, found {}; check the object_type and Nc",
                    path, typeName(kind), reals, summary.siteReals));
  }
  const auto record = XmlElement::parseIfXml(summary.recordText, path + " (record)");
  if (!record || (kind != FieldKind::Propagator && kind != FieldKind::Staggered)) return {};
  std::optional<QuarkRecord> quark = readQuarkRecord(*record, extents, group);
  if (!quark || kind == FieldKind::Propagator) return quark;
  if (quark->sequential) return {};
  quark->source.staggered = true;
  return quark;
}

/// Returns what is known of the record in advance.
ObjectRecord checkFile(const XmlElement& name, FileFamily family, FieldKind kind, int frequency,
                       Job& job) {
  const std::string path = readName(name);
  const std::any planned = job.files.objectFile(path);
  if (!planned.has_value()) {
    return blaming(name, [&]() -> ObjectRecord {
      job.files.addInput(path, fmt::format("the file that is read on line {}", name.line()));
      if (kind != FieldKind::Gauge)
        return {{}, inspectFile(path, family, kind, job.extents, groupOf(name))};
      const GaugeHeader header = shareGaugeHeader(path, job.extents, groupOf(name).colours());
      checkGaugeFamily(header, family);
      return {{}, {}, boundaryOf(header)};
    });
  }
  const auto& plan = std::any_cast<const PlannedFile&>(planned);
  if (plan.family != family || plan.kind != kind || !plan.wholeLattice) {
    name.fail(fmt::format(
        "expected a {} in a {} file, but line {} writes {} {} with {}; make them agree",
        typeName(kind), familyName(family), plan.line, plan.wholeLattice ? "a" : "some slices of a",
        typeName(plan.kind), familyName(plan.family)));
  }
  if (job.inChain && frequency % plan.frequency != 0) {
    name.fail(fmt::format("line {} writes this file only every {} updates; read it at those",
                          plan.line, plan.frequency));
  }
  return {{}, plan.quark, plan.boundary};
}

/// Also learns how to write the file's record.
ObjectField loadObject(const std::string& path, FileFamily family, FieldKind kind, Job& job,
                       const GaugeGroup& group, const GaugeBoundary& expected,
                       GaugeRecord& record) {
  if (kind == FieldKind::Gauge) {
    const AnyLoadedGaugeField file =
        loadGaugeField(path, group, defaultGeometry(),
                       expected.open() ? OpenFields::Accepted : OpenFields::Refused);
    if (file.warning) job.warnings.add(*file.warning);
    record = [header = file.header](XmlWriter& xml) { writeGaugeRecord(xml, header); };
    return {file.links.begin(), file.links.end()};
  }
  if (family == FileFamily::Szin) {
    record = [](XmlWriter& xml) { xml.write("szin_prop", ""); };
    return {loadSzinPropagator(path)};
  }
  const std::string text = shareScidacSummary(path, job.extents).recordText;
  AnyField field(group.fundamental(siteTypeOfKind(kind)), defaultGeometry());
  QDP::XMLReader fileXml, recordXml;
  QDP::QDPFileReader(fileXml, path).read(recordXml, field);
  requireFiniteField(field, path);
  record = [text, root = XmlElement::parseIfXml(text, path)](XmlWriter& xml) {
    if (root) return xml.embed(*root);
    xml.write("record", text);
  };
  return {field};
}

}  // namespace

Action readReadObject(FileFamily family, const XmlElement& input, Job& job) {
  const XmlElement ids = input.child("NamedObject"), name = input.child("File/file_name");
  input.child("File").getOr("parallel_io", true);  // each rank reads its own sites anyway
  const FieldKind kind = readStoredType(ids, family).kind;
  const XmlElement id = ids.child("object_id");
  const auto record = std::make_shared<GaugeRecord>();
  ObjectRecord known = checkFile(name, family, kind, input.getOr("Frequency", 1), job);
  known.write = [record](XmlWriter& xml) { (*record)(xml); };
  const auto fill = declareObject(job, id, kind, known);
  job.objects.reserveWork(bytesPerSite(kind));

  const bool isOwn = job.files.objectFile(readName(name)).has_value();
  return [=, &job](XmlWriter& xml) {
    const std::string path = isOwn ? job.atUpdate(readName(name)) : readName(name);
    fill(loadObject(path, family, kind, job, groupOf(id), known.boundary, *record));
    // A chain's files are never replaced by other contents.
    if (isOwn && !job.inChain) Ranks::onFirst([&] { checkNotReplaced(path); });
    xml.write("object_id", readName(id));
    return fmt::format("{} from {}", readName(id), path);
  };
}

}  // namespace latjit::detail::chroma
