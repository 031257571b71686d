// BAR3PTFN: currents between a forward and sequential propagators. As in Chroma the numbers go to
// a binary file, which docs/reference/quarks.md describes.
#include <fmt/format.h>
#include <latjit/io/output_file.h>
#include <latjit/measure/three_point.h>
#include <latjit/ranks.h>

#include <bit>

#include "common_groups.h"
#include "spectrum_groups.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kBar3ptfnFileVersion = 11;
constexpr int kBar3ptfnListVersion = 4;
constexpr int kMomentumMark = 20301;

/// Big-endian words of 32 bits. A list is its length and then its members.
class BinaryWords {
 public:
  void add(int value) {
    for (int shift = 24; shift >= 0; shift -= 8) bytes_ += static_cast<char>(value >> shift);
  }
  void add(std::complex<double> value) {
    const std::complex<float> single = inSinglePrecision(value);
    for (const float part : {single.real(), single.imag()}) add(std::bit_cast<int>(part));
  }
  void addCount(std::size_t count) { add(static_cast<int>(count)); }
  template <class List>
  void addList(const List& list) {
    addCount(list.size());
    for (const auto& member : list) add(member);
  }
  void addLine(const std::string& text) { bytes_ += text + '\n'; }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

struct Insertion {
  Quark sequential;
  int gamma;
};

void addCurrents(BinaryWords& file, const ThreePointFunctions& functions,
                 const std::vector<Momentum>& momenta) {
  file.addCount(functions.local.size());
  for (std::size_t n = 0; n < functions.local.size(); ++n) {
    file.addCount(n);
    file.addCount(momenta.size());
    for (std::size_t p = 0; p < momenta.size(); ++p) {
      file.add(kMomentumMark);
      file.addList(momenta[p]);
      file.addList(functions.local[n][p]);
      const Correlator& split = functions.pointSplit[n];
      file.addList(split.empty() ? Correlator::value_type() : split[p]);
    }
  }
}

void measureInsertion(XmlWriter& xml, BinaryWords& file, const GaugeField& u,
                      const QuarkObject& forward, const Insertion& insertion,
                      MomentumParams momenta, const Job& job, std::size_t index) {
  const QuarkObject& sequential = *insertion.sequential;
  const SequentialHeader& header = sequential.record.sequential->header;
  const auto type = header.type.as<std::string>();
  const int sourceTime = forward.record.source.statedTime;
  writeOriginAs(xml, "SequentialProp", sequential);
  writeInGroup(xml, "Backward_prop_correlator", "backward_prop_corr", sequential.correlator);
  xml.write("hadron_type", "HADRON");
  xml.write("seqsrc_type", type);
  xml.write("t_source", sourceTime);
  xml.write("t_sink", header.sinkTime);
  xml.write("sink_mom", header.momentum);
  xml.write("gamma_insertion", insertion.gamma);

  file.addLine(type);
  file.add(sourceTime);
  file.add(header.sinkTime);
  file.addList(header.momentum);
  file.add(insertion.gamma);
  file.add(0);  // a word that Chroma never sets
  std::ranges::copy(header.momentum, momenta.offset.begin());
  const MomentumProjector projector = projectorFrom(forward.record.source, momenta);
  const ThreePointFunctions functions =
      threePointFunctions(linksOfPair(u, forward.record, sequential.record), *forward.dirac,
                          *sequential.dirac, insertion.gamma, projector);
  addCurrents(file, functions, projector.momenta());
  job.keepArrays(fmt::format("currents_{}", index), [&](XmlWriter& arrays) {
    arrays.write("momenta", projector.momenta());
    arrays.write("local", functions.local);
    arrays.write("point_split", functions.pointSplit);
  });
}

}  // namespace

Action readBar3ptfn(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param");
  const int decay = readVersion(param, 6, 7) == 7 ? readDirection(param.child("j_decay")) : Nd - 1;
  const MomentumParams momenta{param.child("mom2_max").inRange(0, kMaxMomentumSquared)};
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const Quark forward = job.objects.quark(ids.child("prop_id"), ObjectKind::Propagator);
  if (forward->record.source.decayDirection != decay) {
    param.fail(fmt::format(R"(expected the j_decay of the source of "{}", {}, found {})",
                           forward->id, forward->record.source.decayDirection, decay));
  }
  std::vector<Insertion> insertions;
  for (const XmlElement& element :
       readSome(ids.child("seqprops"), "<seqprop_id> and <gamma_insertion>", job.warnings)) {
    const Quark sequential =
        job.objects.quark(element.child("seqprop_id"), ObjectKind::SequentialPropagator);
    checkPartners(element, *forward, *sequential, false, job.warnings);
    insertions.push_back({sequential, element.child("gamma_insertion").inRange(0, 15)});
  }
  const std::string path = job.readOutputName(ids.child("bar3ptfn_file"));
  reserveContractions(job, momenta, 2);
  job.objects.reserveShifts(kPropagatorBytes);

  return [=, &job](XmlWriter& xml) {
    writeOpening(xml, *gauge, kBar3ptfnFileVersion, input);
    writeOriginAs(xml, "Propagator", *forward);
    writeInGroup(xml, "Forward_prop_correlator", "forward_prop_corr", forward->correlator);
    BinaryWords file;
    for (const int word : {kBar3ptfnFileVersion, momenta.maxSquared, decay}) file.add(word);
    file.addList(job.extents);
    file.add(kBar3ptfnListVersion);
    file.addCount(insertions.size());
    xml.push("Wilson_3Pt_fn_measurements");
    writeNumbered(xml, "Sequential_source", "seq_src_ctr", insertions.size(), [&](std::size_t i) {
      measureInsertion(xml, file, gauge->links, *forward, insertions[i], momenta, job, i);
    });
    xml.pop();
    return job.writeFile(path, [&](const std::string& to) {
      Ranks::onFirst([&] { writeWholeFile(to, file.bytes()); });
    });
  };
}

}  // namespace latjit::detail::chroma
