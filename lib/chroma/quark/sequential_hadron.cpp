#include "sequential_hadron.h"

#include <fmt/format.h>
#include <latjit/measure/hadrons.h>
#include <latjit/measure/spin_matrices.h>

#include <algorithm>

#include "shapes.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kPseudoscalar = 15;

/// By their gamma matrix.
constexpr std::array kMesonSinks{"a0",      "rho_x_1", "rho_y_1", "b1_z",    "rho_z_1", "b1_y",
                                 "b1_x",    "pion_2",  "a0_2",    "rho_x_2", "rho_y_2", "a1_z",
                                 "rho_z_2", "a1_y",    "a1_x",    "pion_1"};

/// Chroma's names for the matrices of baryons. Those with a k have one for each of 1, 2 and 3.
using NamedMatrices = std::vector<std::pair<std::string_view, std::vector<SpinMatrix>>>;

NamedMatrices baryonMatrices() {
  const SpinMatrix plus = parityProjector(1);
  const SpinMatrix minus = parityProjector(-1);
  const SpinMatrix spin = spinAlongZ();
  const SpinMatrix c = chargeConjugation();
  const SpinMatrix cg5 = c * spinMatrix(kPseudoscalar);
  const SpinMatrix g3 = spinMatrix(8);
  const SpinMatrix gm = gammaMinus();
  // These are C g_k and C g3 g_k up to signs, which cancel between sink and source.
  const auto times = [](std::array<int, 3> gammas, const SpinMatrix& right) {
    return std::vector<SpinMatrix>{Gamma(gammas[0]) * right, Gamma(gammas[1]) * right,
                                   Gamma(gammas[2]) * right};
  };
  return {
      {"Tunpol", {plus}},
      {"Tpol", {plus * spin}},
      {"Tmixed", {plus * (1 + spin)}},
      {"TunpolNegPar", {minus}},
      {"TpolNegPar", {-minus * spin}},
      {"TmixedNegPar", {minus * (1 + spin)}},
      {"NR", {plus}},
      {"NRnegPar", {minus}},
      {"C", {c}},
      {"CNR", {c * plus}},
      {"Cg5", {cg5}},
      {"Cg5g4", {cg5 * g3}},
      {"Cg5NR", {cg5 * plus}},
      {"Cg5NRnegPar", {cg5 * minus}},
      {"Cgm", {c * gm}},
      {"Cg4m", {c * g3 * gm}},
      {"CgmNR", {c * gm * plus}},
      {"Cgk", times({11, 8, 14}, 1)},
      {"Cg4gk", times({3, 0, 6}, 1)},
      {"CgkNR", times({11, 8, 14}, plus)},
  };
}

SpinMatrix matrixCalled(std::string_view name) {
  const NamedMatrices matrices = baryonMatrices();
  return std::ranges::find(matrices, name, &NamedMatrices::value_type::first)->second[0];
}

SpinMatrix readBaryonMatrix(const XmlElement& group) {
  const NamedMatrices matrices = baryonMatrices();
  std::vector<std::string_view> names;
  for (const auto& entry : matrices) names.push_back(entry.first);
  const std::vector<SpinMatrix>& family = matrices[group.child("name").choiceIndex(names)].second;
  return family[family.size() == 1 ? 0 : group.child("k").inRange(1, 3) - 1];
}

struct BaryonType {
  std::string name;
  BaryonOperator::Kind kind;
  BaryonFlavour struck;
  std::string_view projector;  // empty if the input gives the matrices
  std::string_view diquark;
};

std::vector<BaryonType> baryonTypes() {
  using enum BaryonOperator::Kind;
  std::vector<BaryonType> types;
  const auto addBoth = [&](std::string_view start, std::string_view end, BaryonOperator::Kind kind,
                           std::string_view projector, std::string_view diquark) {
    types.push_back(
        {fmt::format("{}_U{}", start, end), kind, BaryonFlavour::Doubled, projector, diquark});
    types.push_back(
        {fmt::format("{}_D{}", start, end), kind, BaryonFlavour::Single, projector, diquark});
  };
  addBoth("NUCL", "_UNPOL", Nucleon, "Tunpol", "Cg5");
  addBoth("NUCL", "_POL", Nucleon, "Tpol", "Cg5");
  addBoth("NUCL", "_UNPOL_NONREL", Nucleon, "Tunpol", "Cg5NR");
  addBoth("NUCL", "_POL_NONREL", Nucleon, "Tpol", "Cg5NR");
  addBoth("NUCL", "_MIXED_NONREL", Nucleon, "Tmixed", "Cg5NR");
  addBoth("NUCL", "_MIXED_NONREL_NEGPAR", Nucleon, "TmixedNegPar", "Cg5NRnegPar");
  addBoth("NUCL-NUCL", "", Nucleon, "", "");
  addBoth("DELTA", "_UNPOL", Delta, "Tunpol", "Cgm");
  addBoth("DELTA-DELTA", "", Delta, "", "");
  types.push_back({"XI_D_MIXED_NONREL", Nucleon, BaryonFlavour::Single, "Tmixed", "Cg5NR"});
  return types;
}

BaryonOperator readBaryon(const BaryonType& type, const XmlElement& group, Warnings& warnings) {
  if (!type.projector.empty()) {
    return {type.kind, matrixCalled(type.projector), matrixCalled(type.diquark)};
  }
  const XmlElement diquark = group.child("DiquarkSpin");
  BaryonOperator baryon{type.kind, readBaryonMatrix(group.child("Projector")),
                        readBaryonMatrix(diquark)};
  const bool nucleon = type.kind == BaryonOperator::Kind::Nucleon;
  if (toDouble(norm2(transpose(baryon.diquark) + (nucleon ? 1 : -1) * baryon.diquark)) != 0) {
    warnings.add(
        diquark,
        fmt::format("Chroma's source assumes that this matrix is {}, which it is not; this "
                    "one is the two-point function's exact gradient, and differs",
                    nucleon ? "antisymmetric" : "symmetric"));
  }
  return baryon;
}

DerivativeMeson readDerivativeMeson(const std::string& name, const SequentialHeader& header) {
  const XmlElement& group = header.group;
  if (header.decayDirection != Nd - 1)
    group.child("j_decay").fail("the derivatives run along 0, 1 and 2, so this must be 3");
  const int components = derivativeMesonComponents(name);
  return derivativeMeson(name,
                         components == 1 ? 0 : group.child("deriv_dir").inRange(0, components - 1),
                         readHops(group.child("deriv_length")));
}

}  // namespace

SequentialHadron::SequentialHadron(const SequentialHeader& header, const SourceHeader& source,
                                   Warnings& warnings)
    : sink_{header.sinkTime, {}, header.decayDirection, source.site} {
  std::ranges::copy(header.momentum, sink_.momentum.begin());
  if (header.decayDirection != source.decayDirection) {
    header.group.fail(fmt::format("expected the j_decay of the quarks' source, {}, found {}",
                                  source.decayDirection, header.decayDirection));
  }
  const std::vector<BaryonType> baryons = baryonTypes();
  std::vector<std::string> names{"pion", "pion_1-pion_1"};
  const std::size_t firstScalar = names.size();
  for (const char* sink : kMesonSinks) names.push_back(fmt::format("a0-{}", sink));
  const std::size_t firstDerivative = names.size();
  const std::vector<std::string> derivatives = derivativeMesonNames();
  for (const std::string& sink : derivatives) names.push_back("a0-" + sink);
  const std::size_t firstBaryon = names.size();
  for (const BaryonType& type : baryons) names.push_back(type.name);

  const std::size_t index = header.type.choiceIndex({names.begin(), names.end()});
  if (index >= firstBaryon) {
    baryon_ = readBaryon(baryons[index - firstBaryon], header.group, warnings);
    struck_ = baryons[index - firstBaryon].struck;
    return;
  }
  if (index >= firstDerivative) {
    derivative_ = readDerivativeMeson(derivatives[index - firstDerivative], header);
    return;
  }
  pionPion_ = index < firstScalar;
  sinkGamma_ = pionPion_ ? kPseudoscalar : static_cast<int>(index - firstScalar);
}

LatticePropagator SequentialHadron::source(const GaugeField& u,
                                           const std::vector<LatticePropagator>& quarks,
                                           int timeBoundary) const {
  if (baryon_) {
    return baryonSequentialSource(quarks.front(), quarks.back(), *baryon_, struck_, sink_,
                                  timeBoundary);
  }
  if (derivative_) return mesonSequentialSource(u, quarks[0], *derivative_, sink_);
  LatticePropagator field = mesonSequentialSource(quarks[0], sinkGamma_, sink_);
  if (pionPion_) field = field * Gamma(kPseudoscalar);
  return field;
}

std::complex<double> SequentialHadron::twoPoint(const GaugeField& u, const LatticePropagator& first,
                                                const LatticePropagator& second, int gamma) const {
  if (derivative_) {
    const Gamma g5(kPseudoscalar);
    const LatticePropagator antiquark =
        g5 * mesonSequentialSource(u, first, *derivative_, sink_) * g5;
    const Complex value = innerProduct(antiquark, second * Gamma(gamma));
    return {toDouble(real(value)), toDouble(imag(value))};
  }
  const MomentumProjector projector({0, false, sink_.decayDirection, sink_.origin, sink_.momentum});
  const SpinMatrix atSource = spinMatrix(pionPion_ ? gamma ^ kPseudoscalar : gamma);
  const std::vector<std::complex<double>> values =
      (baryon_
           ? baryonCorrelator(first, second, *baryon_, projector)
           : mesonCorrelator({{first, second, spinMatrix(sinkGamma_), atSource}}, projector))[0];
  const std::size_t time = values.size() + sink_.time - sink_.origin[sink_.decayDirection];
  return values[time % values.size()] * static_cast<double>(quarkCount());
}

}  // namespace latjit::detail::chroma
