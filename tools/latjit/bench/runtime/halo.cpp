// How well messages hide behind the interior of the Wilson term.
#include <latjit/fermion/hopping.h>
#include <latjit/gauge/start.h>

#include <algorithm>
#include <cmath>

#include "../benchmarks.h"
#include "runtime/lattice/lattice.h"
#include "runtime/ranks/communicator.h"

namespace latjit::cli {
namespace {

constexpr int kTimeDirection = 3;

template <class Link, class Fermion>
class Hopping {
 public:
  explicit Hopping(const Geometry& geometry)
      : geometry_(geometry), psi_(geometry, rb[1]), chi_(geometry, rb[0]) {
    RNG::setrn(11);
    std::ranges::copy(startingField(GaugeStart::Disordered, geometry), u_.begin());
    gaussian(psi_);
  }

  Timing time(detail::Stages stages) {
    geometry_.lattice()->stages = stages;
    return timeCall([&] { apply(); });
  }

  /// The bytes that one call sends.
  double sentBytes() {
    const double before = statistics().haloBytes;
    apply();
    return statistics().haloBytes - before;
  }

  std::vector<double> result() const {
    std::vector<double> words(geometry_.localVolume() * 2 * Ns * Nc);
    exportField(chi_, words);
    return words;
  }

 private:
  void apply() { chi_[rb[0]] = wilsonHopping(u_, psi_); }

  Geometry geometry_;
  multi1d<Link> u_ = multi1d<Link>(Nd);
  Fermion psi_;
  Fermion chi_;
};

Geometry exchangingInTime(const std::vector<int>& extents) {
  return {extents,
          defaultBackend(),
          {.replicated = Ranks::count() > 1, .selfExchange = {kTimeDirection}}};
}

template <class Link, class Fermion>
void reportHalo(Report& report) {
  constexpr detail::Stages kExchangeOnly{true, false, false};
  const std::vector<int> extents = defaultGeometry().extents();
  Hopping<Link, Fermion> split(exchangingInTime(extents));
  split.time({});  // tunes the interior
  const double exchange = split.time(kExchangeOnly).seconds;
  const double interior = split.time({false, true, false}).seconds;
  const double boundary = split.time({false, false, true}).seconds;
  const Timing together = split.time({});
  report.add(together);
  report.addText("mpi", detail::communicator().library);
  report.add("exchange_seconds", exchange);
  report.add("interior_seconds", interior);
  report.add("boundary_seconds", boundary);
  report.add("hidden",
             (exchange + interior + boundary - together.seconds) / std::min(exchange, interior));
  report.add("halo_bytes", split.sentBytes());
  report.add("halo_gbs", 1e-9 * split.sentBytes() / exchange);
  report.add("latency_seconds",
             Hopping<Link, Fermion>(exchangingInTime({4, 4, 4, 8})).time(kExchangeOnly).seconds);

  Hopping<Link, Fermion> whole(Geometry(extents, defaultBackend(), {.replicated = true}));
  report.add("unsplit_seconds", whole.time({}).seconds);
  const std::vector<double> expected = whole.result();
  const std::vector<double> found = split.result();
  double error = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    error = std::max(std::fabs(found[i] - expected[i]), error);
  report.add("error", error);
}

void benchHalo(const BenchOptions& options, Report& report) {
  requireEvenExtents(options);
  detail::preferMpi();
  if (options.precision == "single") {
    reportHalo<LatticeColorMatrixF, LatticeFermionF>(report);
  } else {
    reportHalo<LatticeColorMatrixD, LatticeFermionD>(report);
  }
}

const Benchmark kHaloBenchmark("halo", benchHalo, Benchmark::kDoubleOrSingle,
                               "dslash, exchanging with itself in time");

}  // namespace
}  // namespace latjit::cli
