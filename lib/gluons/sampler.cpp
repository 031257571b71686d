// A chunk takes three steps.
//
// 1. All its events are made and cut, and those that pass are listed. Nothing else is stored.
// 2. The listed events are made again, on a smaller lattice, and weighed. That takes many passes.
// 3. After kPasses of them, each site adds up its own events before the sites are summed. A sum
//    over sites for each bin would otherwise cost more than the amplitude of few gluons.
#include "sampler.h"

#include <latjit/dsl/recording.h>
#include <latjit/dsl/site_list.h>
#include <latjit/gluons/spline.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "event.h"

namespace latjit::detail::gluons {
namespace {

constexpr int kPasses = 16;
/// Keeps every lane of every back end busy.
constexpr int kSiteMultiple = 64;
/// The stored currents of n gluons grow as n^2. This holds them to about 1 GB in double precision.
constexpr int kMostSitesTimesGluonsSquared = 1 << 26;

Geometry lineOf(int sites) { return {{sites}, defaultBackend(), {.replicated = true}}; }

std::vector<double> logarithmsOf(std::vector<double> numbers) {
  for (double& number : numbers) number = std::log(number);
  return numbers;
}

/// The two densities, times alpha_s for each jet.
template <class W>
class Luminosity {
 public:
  Luminosity(const GluonDensity& density, const Geometry& geometry)
      : x_(logarithmsOf(density.x), geometry),
        scale_(logarithmsOf(density.scales), geometry),
        couplingScale_(logarithmsOf(density.couplingScales), geometry),
        density_({&x_, &scale_}, density.values),
        coupling_({&couplingScale_}, density.couplings) {}

  Number<double> of(const Event<W>& event, const Number<W>& scale, int jets) const {
    const Number<W> logScale = log(scale);
    const auto place = scale_.locate(logScale);
    const auto densityOf = [&](int sign) {
      return inPrecision<double>(density_({x_.locate(event.logFraction(sign)), place}));
    };
    const auto coupling = inPrecision<double>(coupling_({couplingScale_.locate(logScale)}));
    Number<double> product = densityOf(1) * densityOf(-1);
    for (int jet = 0; jet < jets; ++jet) product = product * coupling;
    return product;
  }

 private:
  SplineAxis<W> x_;
  SplineAxis<W> scale_;
  SplineAxis<W> couplingScale_;
  Spline<W> density_;
  Spline<W> coupling_;
};

template <class W>
class ChunkSampler {
 public:
  ChunkSampler(const ScatteringParams& params, const GluonDensity& density, const Edges& edges)
      : params_(params),
        mostScale_(std::min(density.scales.back(), density.couplingScales.back())),
        chunk_(lineOf(1 << params.chunkBits.value())),
        luminosity_(density, chunk_),
        screening_([this] { recordScreening(); }),
        pass_(lineOf(sitesOfPass())),
        weighing_([this] { recordWeighing(); }) {
    for (int x = 0; x < kObservables; ++x) {
      // Rounding may put an event just below its cut, and that is the first edge.
      bounds_[x].resize(params.bins + 2);
      std::ranges::copy(edges[x], bounds_[x].begin());
      bounds_[x][0] = -std::numeric_limits<W>::infinity();
      bounds_[x][params.bins + 1] = std::numeric_limits<W>::infinity();
    }
  }

  Tally sample(std::int64_t chunk) {
    Tally tally(params_.bins);
    const int passed = screen(chunk);
    tally.count(passed);
    for (std::int64_t done = 0; done < passed;) {
      for (Weighed& slot : slots_) {
        if (done < passed) weighing_.replay();
        store(slot, done < passed);
        done += pass_.volume();
      }
      addSlots(tally);
    }
    return tally;
  }

 private:
  using Scalar = OScalar<RealSite<W>>;
  using Observables = LatticeRealVectorN<kObservables, W>;
  struct Weighed {
    LatticeRealD weight;
    Observables observables;
  };

  Event<W> eventAt(const Whole& site) const {
    const auto number = keep(firstLow_ + site, numberOf<int>(firstHigh_));
    return {params_, number[0], number[1]};
  }

  Number<W> scaleAt(const Number<W>& ht) const {
    return fma(ht, params_.htScale, params_.fixedScale);
  }

  void recordScreening() {
    const Whole site = latticeCoordinate(chunk_, 0);
    const LatticeBoolean passed = eventAt(site).passes() && site < wanted_;
    passed_.choose(passed);  // the event is gone by now, so its fields are never stored
    listed_ = zero;
  }

  /// Returns how many events pass.
  int screen(std::int64_t chunk) {
    const std::int64_t first = chunk * chunk_.volume();
    firstLow_ = static_cast<int>(first);
    firstHigh_ = static_cast<int>(first >> 32);
    wanted_ = static_cast<int>(std::min(params_.events - first, chunk_.volume()));
    screening_.replay();
    return passed_.size();
  }

  /// So that the events of nearly every chunk fill kPasses, if memory allows.
  int sitesOfPass() {
    const double expected = screen(0);
    const int wanted = static_cast<int>((expected + 6 * std::sqrt(expected)) / kPasses);
    const int most = kMostSitesTimesGluonsSquared / (params_.gluons * params_.gluons);
    return (std::min(wanted, most) / kSiteMultiple + 1) * kSiteMultiple;
  }

  void recordWeighing() {
    source_ = passed_[listed_ + latticeCoordinate(pass_, 0)];
    listed_ = listed_ + static_cast<int>(pass_.volume());
    Event<W> event = eventAt(source_);
    const Number<W> ht = keep(event.ht())[0];
    observables_ = joinColors(ht, event.leastSeparation());
    factor_ = event.measure() * luminosity_.of(event, scaleAt(ht), params_.gluons - 2);
    amplitude_ = event.amplitude();
  }

  /// Sites past the end of the list hold events that may be singular.
  void store(Weighed& slot, bool filled) const {
    const Truth used = source_ >= (filled ? 0 : std::numeric_limits<int>::max());
    fuse([&] {
      slot.weight = where(used, factor_ * amplitude_ * amplitude_, zero);
      slot.observables = where(used, observables_, zero);
    });
  }

  /// The sum over a site's events of a formula of the weight and the observables.
  template <class Term>
  auto overSlots(const Term& term) const {
    auto sum = term(slots_[0].weight, partsOf(slots_[0].observables));
    for (int k = 1; k < kPasses; ++k) {
      sum = sum + term(slots_[k].weight, partsOf(slots_[k].observables));
    }
    return sum;
  }

  auto totals() const {
    return overSlots([&](const Number<double>& w, const auto& x) {
      const Number<double> a = w * x[0];
      const Number<double> b = w * x[1];
      return joinColors(w, w * w, where(scaleAt(x[0]) > mostScale_, w, zero), a, w * a, a * a, b,
                        w * b, b * b);
    });
  }

  /// With a batch member for each bin.
  auto binned() const {
    const auto boundsFrom = [&](int observable, int first) {
      multi1d<Scalar> bounds(params_.bins + 1);
      std::copy_n(bounds_[observable].begin() + first, bounds.size(), bounds.begin());
      return perMember(bounds);
    };
    const std::array lower{boundsFrom(0, 0), boundsFrom(1, 0)};
    const std::array upper{boundsFrom(0, 1), boundsFrom(1, 1)};
    return overSlots([&](const Number<double>& w, const auto& x) {
      const auto inBin = [&](int k) { return where(lower[k] <= x[k] && x[k] < upper[k], w, zero); };
      const Number<double> a = inBin(0);
      const Number<double> b = inBin(1);
      return joinColors(a, a * a, b, b * b);
    });
  }

  void addSlots(Tally& tally) const {
    Number<double> least = numberOf<double>(zero);
    for (const Weighed& slot : slots_) least = smaller(least, -fabs(slot.weight));
    Pending<RealVectorN<Tally::kTotals>> total;
    Pending<Double> largest;
    Pending<multi1d<RealVectorN<Tally::kSumsPerBin>>> bins;
    fuse([&] {
      total = later::sum(totals());
      largest = later::globalMax(-least);
      bins = later::sumEach(binned());
    });
    std::vector<double> sums;
    std::copy_n(total.get().words(), Tally::kTotals, std::back_inserter(sums));
    for (const auto& bin : bins.get()) {
      std::copy_n(bin.words(), Tally::kSumsPerBin, std::back_inserter(sums));
    }
    tally.add(sums, toDouble(largest.get()));
  }

  ScatteringParams params_;
  double mostScale_;
  Geometry chunk_;
  Luminosity<W> luminosity_;
  DeviceScalar<Integer> firstLow_{1, chunk_};  // the number of the chunk's first event
  DeviceScalar<Integer> firstHigh_{1, chunk_};
  DeviceScalar<Integer> wanted_{1, chunk_};  // the last chunk is not full
  DeviceScalar<Integer> listed_{1, chunk_};  // how many of those that passed are weighed
  SiteList passed_{chunk_};
  Recording screening_;

  Geometry pass_;
  LatticeInteger source_;  // an event's site in the chunk, or -1
  Observables observables_;
  LatticeRealD factor_;
  OLattice<RealSite<W>> amplitude_;
  Recording weighing_;

  std::array<Weighed, kPasses> slots_;
  std::array<std::vector<double>, kObservables> bounds_;
};

template <class W>
Sampler samplerIn(const ScatteringParams& params, const GluonDensity& density, const Edges& edges) {
  return [sampler = std::make_shared<ChunkSampler<W>>(params, density, edges)](std::int64_t chunk) {
    return sampler->sample(chunk);
  };
}

}  // namespace

Sampler makeSampler(const ScatteringParams& params, const GluonDensity& density,
                    const Edges& edges) {
  return (params.singlePrecision ? samplerIn<float> : samplerIn<double>)(params, density, edges);
}

}  // namespace latjit::detail::gluons
