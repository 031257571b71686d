#include <latjit/fermion/hopping.h>
#include <latjit/gauge/start.h>

#include <algorithm>
#include <array>
#include <complex>
#include <random>

#include "../benchmarks.h"

namespace latjit::cli {
namespace {

using Number = std::complex<double>;
using Spinor = std::array<Number, 12>;

constexpr int kCheckedSites = 128;
constexpr Number kI{0, 1};
constexpr std::array<std::array<Number, 16>, 4> kGamma{{
    {0, 0, 0, kI, 0, 0, kI, 0, 0, -kI, 0, 0, -kI, 0, 0, 0},
    {0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0},
    {0, 0, kI, 0, 0, 0, 0, -kI, -kI, 0, 0, 0, 0, kI, 0, 0},
    {0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0},
}};

template <class Field>
std::vector<Number> numbersAt(const Field& field, const multi1d<int>& site) {
  const auto value = peekSite(field, site);
  std::vector<Number> numbers(sizeof value / sizeof *value.words() / 2);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = {value.words()[2 * i], value.words()[2 * i + 1]};
  }
  return numbers;
}

/// The hopping term at one site, by plain loops.
template <class Link, class Fermion>
Spinor plainHopping(const multi1d<Link>& u, const Fermion& psi, const multi1d<int>& site) {
  Spinor sum{};
  for (int mu = 0; mu < Nd; ++mu) {
    for (const int sign : {FORWARD, BACKWARD}) {
      multi1d<int> neighbour = site;
      neighbour[mu] = (site[mu] + sign + Layout::lattSize()[mu]) % Layout::lattSize()[mu];
      const std::vector<Number> link = numbersAt(u[mu], sign == FORWARD ? site : neighbour);
      const std::vector<Number> source = numbersAt(psi, neighbour);
      for (int row = 0; row < Ns * Nc; ++row) {
        for (int column = 0; column < Ns * Nc; ++column) {
          const int i = row % Nc;
          const int j = column % Nc;
          const Number spin = (row / Nc == column / Nc ? 1.0 : 0.0) -
                              1.0 * sign * kGamma[mu][row / Nc * Ns + column / Nc];
          const Number colour = sign == FORWARD ? link[i * Nc + j] : std::conj(link[j * Nc + i]);
          sum[row] += spin * colour * source[column];
        }
      }
    }
  }
  return sum;
}

/// The relative error over a sample of the even sites.
template <class Link, class Fermion>
double hoppingError(const multi1d<Link>& u, const Fermion& psi, const Fermion& chi) {
  std::mt19937 generator(1);
  double difference = 0;
  double size = 0;
  for (int checked = 0; checked < kCheckedSites;) {
    multi1d<int> site(Nd);
    for (int mu = 0; mu < Nd; ++mu)
      site[mu] = static_cast<int>(generator() % Layout::lattSize()[mu]);
    if ((site[0] + site[1] + site[2] + site[3]) % 2 != 0) continue;
    const Spinor expected = plainHopping(u, psi, site);
    const std::vector<Number> found = numbersAt(chi, site);
    for (std::size_t i = 0; i < found.size(); ++i) {
      difference += std::norm(found[i] - expected[i]);
      size += std::norm(expected[i]);
    }
    ++checked;
  }
  return std::sqrt(difference / size);
}

template <class Link, class Fermion>
void reportDslash(const BenchOptions& options, Report& report) {
  const int rightHandSides = options.rightHandSides;
  multi1d<Link> links(Nd);
  std::ranges::copy(startingField(GaugeStart::Disordered), links.begin());
  Batch<Fermion> psi(rightHandSides, rb[1]);
  Batch<Fermion> chi(rightHandSides, rb[0]);
  for (int i = 0; i < rightHandSides; ++i) gaussian(psi[i]);
  const Fermion lastSource = psi[rightHandSides - 1];

  const bool sixteenBits = options.precision == "half";
  const Packing packing = options.reconstruct == 18   ? Packing::Unitary
                          : options.reconstruct == 12 ? Packing::TwoRows
                                                      : Packing::EightReals;
  multi1d<Link> u = links;
  for (Link& link : u) link.storeAs({packing, sixteenBits});
  psi.storeAs({.sixteenBits = sixteenBits});
  chi.storeAs({.sixteenBits = sixteenBits});

  const Timing timing = timeCall([&] {
    if (rightHandSides == 1) {
      chi[0][rb[0]] = wilsonHopping(u, psi[0]);
    } else {
      chi[rb[0]] = wilsonHopping(u, psi);
    }
  });
  chi.storeAs({});
  report.add("reconstruct", options.reconstruct);
  report.add("rhs", rightHandSides);
  report.add(timing);
  report.add("flops_per_site",
             2 * timing.flops / static_cast<double>(Layout::vol()) / rightHandSides);
  report.add("error", hoppingError(links, lastSource, chi[rightHandSides - 1]));
}

void benchDslash(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  if (options.precision != "double") {
    reportDslash<LatticeColorMatrixF, LatticeFermionF>(options, report);
  } else {
    reportDslash<LatticeColorMatrixD, LatticeFermionD>(options, report);
  }
}

const Benchmark kDslashBenchmark("dslash", benchDslash, Benchmark::kAnyStorage,
                                 "the Wilson hopping term onto one parity");

}  // namespace
}  // namespace latjit::cli
