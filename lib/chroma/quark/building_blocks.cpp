// BUILDING_BLOCKS: currents with paths of links, between a forward and sequential propagators.
// NOISY_BUILDING_BLOCKS: the same between a propagator and its noise, which estimates a quark loop.
#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/measure/propagator.h>
#include <latjit/measure/spin_matrices.h>
#include <latjit/ranks.h>

#include <algorithm>

#include "block_files.h"
#include "common_groups.h"
#include "link_paths.h"
#include "spectrum_groups.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kBlockTime = Nd - 1;
constexpr int kMostSinkMomentum = 16'384;  // so that every momentum fits 16 bits

struct BlockParams {
  bool sinkOffset;
  bool canonical;
  bool timeReversed;
  bool translated;
  int maxSquared;
  PathInput paths;
};

struct Backward {
  XmlElement input;
  Quark quark;
  std::array<bool, 2> gamma5;  // on its left, and on its right
  MomentumParams momenta;
  BlockFooter footer;
  std::vector<BlockFilePlan> files;
};

BlockParams readBlockParams(const XmlElement& param, bool noisy, const QuarkObject& forward,
                            Job& job) {
  const int version = readVersion(param, 1, 5);
  const auto flag = [&](const char* name, int since) {
    if (version >= since) return param.get<bool>(name);
    if (!param.getOr(name, false)) return false;
    param.child(name).fail(fmt::format(
        "as in Chroma, this is not applied before <version> {0}; write {0}, or remove it", since));
  };
  const auto state = version >= 4 ? param.optionalChild("FermState") : std::nullopt;
  BlockParams params{noisy ? param.getOr("use_sink_offset", false) : flag("use_sink_offset", 2),
                     flag("canonical", 3),
                     flag("time_reverse", 5),
                     !noisy && flag("translate", 5),
                     param.child("mom2_max").inRange(0, kMaxMomentumSquared),
                     readPaths(param, state, forward, job)};
  const int decay = forward.record.source.decayDirection;
  if (params.timeReversed && decay != kBlockTime) {
    param.child("time_reverse")
        .fail(fmt::format(R"(this needs j_decay 3, but "{}" has {}; write false)", forward.id,
                          decay));
  }
  return params;
}

std::array<bool, 2> readGamma5Format(const XmlElement& format) {
  return format.choice<std::array<bool, 2>>({{"B", {false, false}},
                                             {"G5_B", {true, false}},
                                             {"B_G5", {false, true}},
                                             {"G5_B_G5", {true, true}}});
}

/// Adds the labels and the files that `input` asks for.
Backward withFiles(Backward backward, const BlockParams& params, Job& job) {
  const XmlElement& input = backward.input;
  BlockFooter& footer = backward.footer;
  footer.flavour =
      static_cast<int>(input.child("Flavor").choiceIndex({"U", "D", "S", "C", "B", "T"}));
  footer.gamma = input.child("GammaInsertion").inRange(0, Ns * Ns - 1);
  footer.decayDirection = backward.momenta.decayDirection;
  footer.maxLinks = params.paths.maxLinks;
  backward.files = planBlockFiles(input.child("BBFileNamePattern"),
                                  listShiftedMomenta(backward.momenta), params.canonical, job);
  return backward;
}

/// Its momenta and times count from the lattice's origin.
Backward readNoise(const XmlElement& input, const QuarkObject& forward, const BlockParams& params,
                   Job& job) {
  const Quark noise = job.objects.quark(input.child("NoisySrcId"), ObjectKind::Source);
  checkPartners(input, forward, *noise, false, job.warnings);
  const SourceHeader& source = noise->record.source;
  Backward backward{input, noise, {}, {params.maxSquared, false, source.decayDirection}, {}, {}};
  if (const auto format = input.optionalChild("NoisySrcG5Format"))
    backward.gamma5 = readGamma5Format(*format);
  backward.footer.sequentialType = source.type;
  backward.footer.sinkMomentum.assign(Nd - 1, 0);
  return withFiles(backward, params, job);
}

Backward readBackward(const XmlElement& input, const QuarkObject& forward,
                      const BlockParams& params, Job& job) {
  const Quark quark =
      job.objects.quark(input.child("BkwdPropId"), ObjectKind::SequentialPropagator);
  checkPartners(input, forward, *quark, false, job.warnings);
  const SequentialHeader& sink = quark->record.sequential->header;
  for (const int component : sink.momentum) {
    if (component >= -kMostSinkMomentum && component <= kMostSinkMomentum) continue;
    input.fail(fmt::format("the files hold momenta up to {}, but the sink_mom has {}; reduce it",
                           kMostSinkMomentum, component));
  }
  const SourceHeader& source = forward.record.source;
  MomentumParams momenta{params.maxSquared, false, source.decayDirection, source.site};
  if (params.sinkOffset) std::ranges::copy(sink.momentum, momenta.offset.begin());
  Backward backward{input,   quark, readGamma5Format(input.child("BkwdPropG5Format")),
                    momenta, {},    {}};
  backward.footer.sequentialType = sink.type.as<std::string>();
  backward.footer.sinkMomentum = sink.momentum;
  return withFiles(backward, params, job);
}

/// The correlators' times count from the source. Those of a file count from the lattice's origin
/// unless they are translated, and a reversal mirrors them at the source.
void arrangeTimes(LinkPath& path, std::vector<Correlator>& correlators, const BlockParams& params,
                  int sourceTime) {
  for (int& step : path) {
    if (params.timeReversed && step % Nd == kBlockTime) step ^= Nd;
  }
  for (int n = 0; n < std::ssize(correlators); ++n) {
    const bool negated = params.timeReversed && (n & (1 << kBlockTime)) == 0;
    for (auto& values : correlators[n]) {
      if (params.timeReversed) std::reverse(values.begin() + 1, values.end());
      if (!params.translated) std::ranges::rotate(values, values.end() - sourceTime);
      if (negated) std::ranges::transform(values, values.begin(), std::negate());
    }
  }
}

void writeBlockChecks(XmlWriter& xml, const Backward& backward, const LatticePropagator& b,
                      const Bilinears& bilinears, const QuarkObject& forward) {
  const BlockFooter& footer = backward.footer;
  const SourceHeader& source = forward.record.source;
  const auto writeLabels = [&] {
    xml.write("seq_src", footer.sequentialType);
    xml.write("gamma_insertion", footer.gamma);
    xml.write("flavor", backward.input.get<std::string>("Flavor"));
    xml.write("t_source", source.statedTime);
    xml.write("t_sink", backward.quark->record.sequential->header.sinkTime);
    xml.write("sink_mom", footer.sinkMomentum);
  };
  xml.push("BackwardProp");
  xml.write("BkwdPropId", backward.quark->id);
  xml.embed(backward.input.child("BkwdPropG5Format"));
  xml.write("SequentialSourceType", footer.sequentialType);
  writeCheckedQuark(xml, "BkwdProp", *backward.quark);
  xml.pop();
  writeLabels();

  xml.push("LoopBackTest");
  writeLabels();
  xml.write("t_srce", source.site);
  const Propagator atSource = peekSite(b, std::vector(source.site.begin(), source.site.end()));
  const Complex closed = trace(adj(atSource) * Gamma(footer.gamma));
  xml.write("source_value", std::complex(toDouble(real(closed)), toDouble(imag(closed))));
  xml.pop();

  xml.push("DiagnosticTest");
  xml.write("GammaInsertion", footer.gamma);
  const std::vector<Correlator> atRest =
      bilinears.of(*forward.dirac, MomentumProjector({.decayDirection = source.decayDirection}));
  for (const int n : {0, 8, 15}) xml.write(fmt::format("formFactor_G{}", n), atRest[n][0]);
  xml.pop();
}

/// Returns the names of the files.
std::vector<std::string> measureBlocks(XmlWriter& xml, const GaugeField& links,
                                       const QuarkObject& forward, const Backward& backward,
                                       const BlockParams& params, const Job& job,
                                       std::size_t index) {
  const auto factor = [&](int side) { return Gamma(backward.gamma5[side] ? Ns * Ns - 1 : 0); };
  const LatticePropagator b = factor(0) * *backward.quark->dirac * factor(1);
  const Bilinears bilinears(b, backward.footer.gamma);
  if (backward.quark->record.sequential) {
    writeBlockChecks(xml, backward, b, bilinears, forward);
  } else {
    xml.write("NoisySrcId", backward.quark->id);
    writeCheckedQuark(xml, "NoisySrc", *backward.quark);
  }

  const MomentumProjector projector(backward.momenta);
  BlockFiles files(backward.files, projector.momenta());
  int paths = 0;
  forEachLinkPath(links, *forward.dirac, params.paths.maxLinks,
                  [&](LinkPath path, const LatticePropagator& carried) {
                    std::vector<Correlator> correlators = bilinears.of(carried, projector);
                    arrangeTimes(path, correlators, params,
                                 backward.momenta.origin[backward.momenta.decayDirection]);
                    files.add(path, correlators);
                    job.keepArrays(fmt::format("blocks_{}_{}", index, paths++),
                                   [&](XmlWriter& arrays) {
                                     arrays.write("path", path);
                                     arrays.write("momenta", projector.momenta());
                                     arrays.write("values", correlators);
                                   });
                  });
  return files.save(backward.footer, job);
}

void writeBlockOpening(XmlWriter& xml, const XmlElement& input, const GaugeObject& gauge,
                       const GaugeObservables& observables, const QuarkObject& forward) {
  writeProgramInfo(xml);
  writeOutputVersion(xml, 2);
  xml.push("Input");
  xml.embed(input.child("Param"));
  xml.embed(input.child("BuildingBlocks"));
  xml.write("xml_file", input.getOr<std::string>("xml_file", ""));
  xml.pop();
  writeConfigInfo(xml, gauge.record);
  xml.push("Observables");
  xml.write("ave_plaq", observables.plaquettes.mean);
  xml.write("ave_spacelike_plaq", observables.plaquettes.spatial);
  xml.write("ave_timelike_plaq", observables.plaquettes.temporal);
  xml.write("ave_link_trace", observables.link);
  xml.pop();
  xml.push("ForwardProp");
  xml.write("FrwdPropId", forward.id);
  writeCheckedQuark(xml, "FrwdProp", forward);
  xml.pop();
}

Action readBlocks(bool noisy, const XmlElement& input, Job& job) {
  const XmlElement group = input.child("BuildingBlocks");
  const auto gauge = job.objects.gauge(group.child("GaugeId"));
  const Quark forward = job.objects.quark(group.child("FrwdPropId"), ObjectKind::Propagator);
  const BlockParams params = readBlockParams(input.child("Param"), noisy, *forward, job);
  std::vector<Backward> backwards;
  if (noisy) {
    backwards.push_back(readNoise(group, *forward, params, job));
  } else {
    for (const XmlElement& element :
         readSome(group.child("BkwdProps"), "a <BkwdPropId>", job.warnings))
      backwards.push_back(readBackward(element, *forward, params, job));
  }
  const XmlElement log = group.child("OutFileName");
  const std::string logName = readName(log);
  blaming(log, [&] {
    job.files.addLog(logName, fmt::format("the OutFileName of line {}", log.line()));
  });
  reserveContractions(job, {params.maxSquared}, 3 + params.paths.maxLinks);
  job.objects.reserveShifts(kPropagatorBytes);

  return [=, &job](XmlWriter& xml) {
    const GaugeField links = params.paths.linksOn(gauge->links);
    writeBlockOpening(xml, input, *gauge, params.paths.observables(*gauge, links), *forward);
    std::string text;
    std::size_t count = 0;
    const auto measure = [&](std::size_t i) {
      const auto names = measureBlocks(xml, links, *forward, backwards[i], params, job, i);
      text += fmt::format("building blocks of {} and {}:\n  {}\n", forward->id,
                          backwards[i].quark->id, fmt::join(names, "\n  "));
      count += names.size();
    };
    if (noisy) {
      xml.push("NoisySource");
      measure(0);
      xml.pop();
    } else {
      writeNumbered(xml, "SequentialSource", "loop_ctr", backwards.size(), measure);
    }
    Ranks::onFirst([&] { writeWholeFile(job.atUpdate(logName), text + "FINISHED\n"); });
    return fmt::format("{} file{}", count, count == 1 ? "" : "s");
  };
}

}  // namespace

Action readBuildingBlocks(const XmlElement& input, Job& job) {
  return readBlocks(false, input, job);
}

Action readNoisyBuildingBlocks(const XmlElement& input, Job& job) {
  return readBlocks(true, input, job);
}

}  // namespace latjit::detail::chroma
