// MESON_SPECTRUM: sums of meson loops with gamma matrices of the user's choice.
#include <fmt/format.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/spin_matrices.h>

#include "spectrum_groups.h"

namespace latjit::detail::chroma {
namespace {

constexpr std::array kMesonLabels{"source_particle", "source_wavetype", "sink_particle",
                                  "sink_wavetype"};

/// X becomes left X right.
struct SpinInsertion {
  SpinMatrix left = 1;
  SpinMatrix right = 1;
};

SpinInsertion readSpinInsertion(const XmlElement& group) {
  enum class Side { None, Left, Right };
  const auto side = group.child("SpinInsertionType")
                        .choice<Side>({{"NONE", Side::None},
                                       {"LEFT_GAMMA_INSERTION", Side::Left},
                                       {"RIGHT_GAMMA_INSERTION", Side::Right}});
  if (group.has("version")) readVersion(group, 1, 1);
  SpinInsertion insertion;
  if (side == Side::None) return insertion;
  (side == Side::Left ? insertion.left : insertion.right) =
      spinMatrix(group.child("gamma").inRange(0, 15));
  return insertion;
}

struct MesonSum {
  std::vector<std::string> labels;
  std::vector<SinkPair> pairs;
  std::vector<std::pair<SpinMatrix, SpinMatrix>> matrices;  // of each pair, at sink and source
};

MesonSum readMesonSum(const XmlElement& element, Job& job) {
  MesonSum sum;
  for (const char* label : kMesonLabels) sum.labels.push_back(element.get<std::string>(label));
  for (const XmlElement& term :
       readSome(element.child("correlator_terms"), "<first_id> and <second_id>", job.warnings)) {
    const SinkPair& pair = sum.pairs.emplace_back(readSinkPair(term, job));
    checkPartners(term, *pair.first, *pair.second, false, job.warnings);
    checkPartners(term, *sum.pairs[0].first, *pair.first, false, job.warnings);
    // The first acts on S1, and the second on (g5 S2 g5)^dagger.
    const SpinInsertion first = readSpinInsertion(term.child("SourceSpinInsertion"));
    const SpinInsertion second = readSpinInsertion(term.child("SinkSpinInsertion"));
    sum.matrices.emplace_back(term.get<double>("factor") * second.right * first.left,
                              first.right * second.left);
  }
  return sum;
}

void measureMesonSum(XmlWriter& xml, const MesonSum& sum, const MomentumParams& momenta) {
  std::vector<MesonTerm> terms;
  terms.reserve(sum.pairs.size());
  for (std::size_t i = 0; i < sum.pairs.size(); ++i) {
    terms.push_back({*sum.pairs[i].first->field, *sum.pairs[i].second->field, sum.matrices[i].first,
                     sum.matrices[i].second});
  }
  const MomentumProjector projector = projectorFrom(sum.pairs[0].first->record.source, momenta);
  xml.push("elem");
  for (std::size_t i = 0; i < kMesonLabels.size(); ++i) xml.write(kMesonLabels[i], sum.labels[i]);
  writePairHeaders(xml, sum.pairs, true);
  xml.push("Mesons");
  writeByMomentum(xml, "mesprop", mesonCorrelator(terms, projector), projector);
  xml.pop();
  xml.pop();
}

}  // namespace

Action readMesonSpectrum(const XmlElement& input, Job& job) {
  readVersion(input.child("Param"), 1, 1);
  const MomentumParams momenta = readMomenta(input.child("Param"));
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  std::vector<MesonSum> sums;
  for (const XmlElement& element :
       readSome(ids.child("correlators"), "<correlator_terms>", job.warnings)) {
    sums.push_back(readMesonSum(element, job));
  }
  reserveContractions(job, momenta, 0);

  return [=](XmlWriter& xml) {
    writeOpening(xml, *gauge, 1, input);
    xml.push("Wilson_hadron_measurements");
    for (const MesonSum& sum : sums) measureMesonSum(xml, sum, momenta);
    xml.pop();
    return fmt::format("{} correlator{}", sums.size(), sums.size() == 1 ? "" : "s");
  };
}

}  // namespace latjit::detail::chroma
