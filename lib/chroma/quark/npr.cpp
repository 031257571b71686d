// NPR and NPR_VERTEX: a propagator in momentum space, and its vertex functions.
#include <fmt/format.h>
#include <latjit/measure/building_blocks.h>
#include <latjit/measure/npr.h>
#include <latjit/measure/propagator.h>
#include <latjit/qdp/scidac_io.h>

#include <algorithm>

#include "common_groups.h"
#include "link_paths.h"
#include "spectrum_groups.h"

namespace latjit::detail::chroma {
namespace {

using WriteXml = std::function<void(XmlWriter&)>;

QDP::XMLBufferWriter recordOf(std::string_view root, const WriteXml& contents) {
  XmlWriter xml;
  xml.push(root);
  contents(xml);
  xml.pop();
  return QDP::XMLBufferWriter(xml.str());
}

/// By sink spin, source spin, sink colour and source colour, in one list.
std::vector<std::vector<std::complex<double>>> flattened(const std::vector<Propagator>& matrices) {
  std::vector<std::vector<std::complex<double>>> lists;
  for (const Propagator& matrix : matrices) {
    auto& entries = lists.emplace_back();
    for (int i = 0; i < siteTypeOf<Propagator>.words(); i += 2)
      entries.emplace_back(matrix.words()[i], matrix.words()[i + 1]);
  }
  return lists;
}

/// As QDP++ writes a propagator: a <Matrix> in spin of such matrices in colour.
void writeSpinColourMatrix(XmlWriter& xml, const std::vector<std::complex<double>>& entries) {
  const auto writeMatrix = [&](int size, const auto& writeEntry) {
    xml.push("Matrix");
    for (int i = 0; i < size * size; ++i) {
      xml.push("elem", {{"row", std::to_string(i / size)}, {"col", std::to_string(i % size)}});
      writeEntry();
      xml.pop();
    }
    xml.pop();
  };
  auto next = entries.begin();
  writeMatrix(Ns, [&] {
    writeMatrix(Nc, [&] {
      xml.write("re", next->real());
      xml.write("im", (next++)->imag());
    });
  });
}

void warnUnlessPeriodic(const XmlElement& id, const QuarkObject& quark, Job& job) {
  const auto& propagator = quark.record.propagator;
  if (!propagator || propagator->phases.factors == FermionBoundary().factors) return;
  job.warnings.add(id, fmt::format("the momenta are those of periodic quarks, but \"{}\" has the "
                                   "boundary {}; TWISTED_FERMBC gives other momenta",
                                   quark.id, fmt::join(propagator->phases.factors, " ")));
}

}  // namespace

Action readNpr(const XmlElement& input, Job& job) {
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const Quark quark = job.objects.anyQuark(ids.child("prop_id"));
  warnUnlessPeriodic(ids.child("prop_id"), *quark, job);
  const int maxSquared = input.child("max_mom2").inRange(0, kMaxMomentumSquared);
  const auto type = input.optionalChild("output_type");
  const bool inXml = type && type->choice<bool>({{"LIME", false}, {"XML", true}});
  const std::string name = inXml ? input.getOr<std::string>("filename", "")
                                 : job.readOutputName(input.child("filename"));
  const auto writeParams = [=](XmlWriter& xml) {
    xml.write("filename", name);
    xml.write("max_mom2", maxSquared);
    xml.write("output_type", inXml ? "XML" : "LIME");
    xml.embed(ids);
  };
  const auto writeFileHeaders = [=](XmlWriter& xml) {
    writeOutputVersion(xml, 1);
    xml.push("Input");
    writeParams(xml);
    xml.pop();
    writeConfigInfo(xml, gauge->record);
    writeRecordIn(xml, "Propagator_info", quark->record);
  };

  return [=, &job](XmlWriter& xml) {
    const std::vector<FourMomentum> momenta = listFourMomenta(maxSquared);
    const std::vector<Propagator> transforms = fourierTransform(*quark->dirac, momenta);
    const auto entries = flattened(transforms);
    writeOpening(xml, *gauge, 1, [&] { writeParams(xml); });
    writeRecordIn(xml, "Propagator_info", quark->record);
    if (inXml) {
      xml.push("FT_prop");
      for (std::size_t p = 0; p < momenta.size(); ++p) {
        writeInGroup(xml, "prop_desc", "mom", momenta[p]);
        xml.push("prop");
        writeSpinColourMatrix(xml, entries[p]);
        xml.pop();
      }
      xml.pop();
    } else {
      job.writeFile(name, [&](const std::string& to) {
        QDP::QDPFileWriter file(recordOf("NPR_W", writeFileHeaders), to, QDP::QDPIO_SINGLEFILE);
        for (std::size_t p = 0; p < momenta.size(); ++p) {
          const auto writeMomentum = [&](XmlWriter& record) { record.write("mom", momenta[p]); };
          file.write(recordOf("prop_desc", writeMomentum), transforms[p]);
        }
        file.close();
      });
    }
    job.keepArrays("transform", [&](XmlWriter& arrays) {
      arrays.write("momenta", momenta);
      arrays.write("values", entries);
    });
    writeSliceNorms(xml, "Prop_correlator", "prop_corr", *quark->field, Nd - 1);
    return fmt::format("{} at {} momenta", quark->id, momenta.size());
  };
}

Action readNprVertex(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param"), ids = input.child("NamedObject");
  readVersion(param, 1, 1);
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const XmlElement id = ids.child("prop_id");
  const Quark quark = job.objects.quark(id, ObjectKind::Propagator);
  const SourceHeader& source = quark->record.source;
  if (source.type != "MOMENTUM_VOLUME_SOURCE" || source.group.getOr("av_mom", false)) {
    id.fail(fmt::format(
        R"(expected a propagator from a MOMENTUM_VOLUME_SOURCE with av_mom false, found "{}")",
        quark->id));
  }
  warnUnlessPeriodic(id, *quark, job);
  FourMomentum momentum{};
  std::ranges::transform(source.group.child("mom").list<int>(Nd), momentum.begin(), std::negate());
  const PathInput paths = readPaths(param, param.optionalChild("FermState"), *quark, job);
  const std::string name = job.readOutputName(param.child("file_name"));
  job.objects.reserveWork((3 + paths.maxLinks) * kPropagatorBytes + kGaugeBytes);
  job.objects.reserveShifts(kPropagatorBytes);

  const auto writeHeaders = [=](XmlWriter& xml) {
    xml.embed(param);
    quark->record.propagator->write(xml, "ForwardProp");
    source.write(xml, "PropSource");
    xml.push("Config");
    gauge->record(xml);
    xml.pop();
  };
  const auto writeMomentum = [=](XmlWriter& xml) {
    xml.write("mom", source.group.child("mom").list<int>());
    xml.write("origin", source.site);
    xml.write("t_dir", source.decayDirection);
  };
  return [=, &job](XmlWriter& xml) {
    const LatticePropagator& s = *quark->dirac;
    const GaugeField links = paths.linksOn(gauge->links);
    const Propagator mean = fourierTransform(s, {momentum}, source.site)[0] /
                            static_cast<double>(s.geometry().volume());
    std::vector<std::pair<LinkPath, std::vector<Propagator>>> vertices;
    forEachLinkPath(links, s, paths.maxLinks,
                    [&](const LinkPath& path, const LatticePropagator& f) {
                      vertices.emplace_back(path, vertexFunctions(s, f));
                    });

    job.keepArrays("propagator",
                   [&](XmlWriter& arrays) { arrays.write("values", flattened({mean})[0]); });
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      job.keepArrays(fmt::format("vertices_{}", i), [&](XmlWriter& arrays) {
        arrays.write("path", vertices[i].first);
        arrays.write("values", flattened(vertices[i].second));
      });
    }
    writeOpening(xml, {gauge->record, {}, paths.observables(*gauge, links)}, 2, input);
    xml.push("ForwardProp");
    writeCheckedQuark(xml, "Prop", *quark);
    xml.pop();
    return job.writeFile(name, [&](const std::string& to) {
      QDP::QDPFileWriter file(recordOf("NprVertex", writeHeaders), to, QDP::QDPIO_SINGLEFILE);
      file.write(recordOf("QuarkPropagator", writeMomentum), mean);
      for (const auto& vertex : vertices) {
        for (int n = 0; n < Ns * Ns; ++n) {
          const auto writeLabels = [&](XmlWriter& record) {
            record.write("linkDirs", vertex.first);
            record.write("gamma", n);
          };
          file.write(recordOf("Vertex", writeLabels), vertex.second[n]);
        }
      }
      file.close();
    });
  };
}

}  // namespace latjit::detail::chroma
