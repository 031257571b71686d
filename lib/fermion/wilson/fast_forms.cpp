#include "fast_forms.h"

#include <latjit/gauge/gauge_fixing.h>
#include <latjit/gauge/su3.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "schwarz.h"

namespace latjit::detail {
namespace {

/// Links that are further from SU(3) than this are stored whole.
constexpr double kMostCompressionError = 1e-5;

/// The operator in one gauge.
struct GaugeFrame {
  WilsonStencil<double> stencil;
  std::optional<LatticeColorMatrix> rotation;
  double error;  // the largest distance of a link from SU(3)
};

double distanceFromSu3(const GaugeField& links) {
  std::array<Pending<Double>, Nd> largest;
  fuse([&] {
    for (int mu = 0; mu < Nd; ++mu) {
      const auto& u = links[mu];
      const auto squared = localNorm2(adj(u) * u - 1) + localNorm2(colorContract(u, u, u) / 6 - 1);
      largest[mu] = Pending<Double>(reduce(Reduction::Max, squared.node(), {}, false));
    }
  });
  double sum = 0;
  for (const Pending<Double>& squared : largest) sum += toDouble(squared.get());
  return std::sqrt(sum / Nd);
}

GaugeFrame inTemporalGauge(GaugeFrame frame, int time) {
  WilsonStencil<double>& m = frame.stencil;
  LatticeColorMatrix g = fixAxialGauge(m.links, time).rotation;
  reunitarise(g);
  m.links = gaugeTransformed(m.links, g);
  const KnownToFit afterRotating;
  for (Diagonal<double>* diagonal : {&m.diagonal, &m.evenInverse, &m.oddInverse}) {
    if (!diagonal->blocks) continue;
    for (auto* block : {&diagonal->blocks->upper, &diagonal->blocks->lower})
      *block = g * *block * adj(g);
  }
  frame.rotation = g;
  frame.error *= std::sqrt(g.geometry().extents()[time]);
  return frame;
}

/// A^-1 on one parity, from an A that holds it.
Diagonal<double> inverseOf(const Diagonal<double>& diagonal, const Subset& sites) {
  if (!diagonal.blocks) return {1 / diagonal.number};
  ChiralBlocks<double> inverse(diagonal.blocks->upper.geometry(), sites);
  inverse.upper = inverseHermitian(diagonal.blocks->upper);
  inverse.lower = inverseHermitian(diagonal.blocks->lower);
  return {0, inverse};
}

struct Storage {
  bool sixteenBits;
  int linkReals;
  int unitDirection;
};

Codec linkCodec(const Storage& storage, bool su3) {
  if (!su3) return {Packing::Full, storage.sixteenBits};
  if (storage.linkReals == 18) return {Packing::Unitary, storage.sixteenBits};
  return {storage.linkReals == 8 && !storage.sixteenBits ? Packing::EightReals : Packing::TwoRows,
          storage.sixteenBits};
}

template <class W>
WilsonStencil<W> storedStencil(const GaugeFrame& frame, Preconditioning form,
                               const Storage& storage) {
  const WilsonStencil<double>& given = frame.stencil;
  WilsonStencil<W> m{.preconditioning = form,
                     .weights = given.weights,
                     .unitDirection = storage.unitDirection,
                     .sixteenBits = storage.sixteenBits};
  m.links.resize(Nd);
  const KnownToFit toFrameError;
  for (int mu = 0; mu < Nd; ++mu) {
    m.links[mu].storeAs(linkCodec(storage, frame.error <= kMostCompressionError));
    m.links[mu] = given.links[mu];
  }
  const Codec hermitian{Packing::Hermitian, storage.sixteenBits};
  if (form != Preconditioning::SymmetricEvenOdd) {
    m.diagonal =
        storedDiagonal<W>(given.diagonal, m.sites(), {Packing::Clover, storage.sixteenBits});
  } else {
    const bool known = given.preconditioning == form;
    m.oddInverse = storedDiagonal<W>(known ? given.oddInverse : inverseOf(given.diagonal, odd), odd,
                                     hermitian);
  }
  if (form != Preconditioning::None) {
    const bool known = given.preconditioning != Preconditioning::None;
    m.evenInverse = storedDiagonal<W>(known ? given.evenInverse : inverseOf(given.diagonal, even),
                                      even, hermitian);
  }
  return m;
}

template <class W>
auto batchMapOf(WilsonStencil<W> stencil) {
  return std::bind_front(&WilsonStencil<W>::applyToBatch,
                         std::make_shared<const WilsonStencil<W>>(std::move(stencil)));
}

template <class Field>
class WilsonForms {
 public:
  WilsonForms(WilsonStencil<double> given, int time) : given_(std::move(given)), time_(time) {}

  FastForm<Field> make(const FormRequest& request) {
    if (!asGiven_) asGiven_ = {given_, {}, distanceFromSu3(given_.links)};
    const bool rotates = request.temporalGauge && asGiven_->error <= kMostCompressionError;
    if (rotates && !temporal_) temporal_ = inTemporalGauge(*asGiven_, time_);
    const GaugeFrame& frame = rotates ? *temporal_ : *asGiven_;
    const int unitDirection = rotates ? time_ : -1;
    // For Wilson quarks the two even-odd forms differ only by a number.
    const bool symmetrises = request.symmetric && !request.schwarz && given_.diagonal.blocks &&
                             given_.preconditioning == Preconditioning::EvenOdd;
    const Preconditioning form =
        symmetrises ? Preconditioning::SymmetricEvenOdd : given_.preconditioning;

    FastForm<Field> fast;
    const Storage storage{request.precision == Precision::Half, request.linkReals, unitDirection};
    if (request.precision == Precision::Double ||
        (request.precision == Precision::Single && std::is_same_v<W, float>)) {
      fast.full = {batchMapOf(storedStencil<W>(frame, form, storage)),
                   preconditioner<Field>(frame, request, unitDirection)};
    } else {
      fast.reduced = {batchMapOf(storedStencil<float>(frame, form, storage)),
                      preconditioner<SingleOf<Field>>(frame, request, unitDirection)};
    }
    const bool compresses =
        (request.linkReals != 18 || rotates) && frame.error <= kMostCompressionError;
    fast.error = compresses ? frame.error : 0;
    if (rotates || symmetrises)
      restate(fast, storedStencil<W>(frame, form, {false, 18, -1}), frame, symmetrises);
    return fast;
  }

 private:
  using W = WordOf<typeOf<Field>().word>;

  static void restate(FastForm<Field>& fast, const WilsonStencil<W>& accurate,
                      const GaugeFrame& frame, bool symmetrises) {
    std::optional<OLattice<ColorMatrixSite<W>>> g;
    if (frame.rotation) g.emplace(*frame.rotation);
    fast.accurate = batchMapOf(accurate);
    fast.enter = [g, symmetrises, inverse = accurate.oddInverse](Batch<Field>& b) {
      const Expr<typename Field::Site> rotated = g ? *g * b : Expr<typename Field::Site>(b);
      b = symmetrises ? inverse * rotated : rotated;
    };
    fast.leave = [g](Batch<Field>& y) {
      if (g) y = adj(*g) * y;
    };
  }

  template <class Vector>
  BatchMap<Vector> preconditioner(const GaugeFrame& frame, const FormRequest& request,
                                  int unitDirection) const {
    if (!request.schwarz) return {};
    const SchwarzParams& params = *request.schwarz;
    const Storage storage{params.precision == Precision::Half, params.linkReals, unitDirection};
    const WilsonStencil<float> m = storedStencil<float>(frame, Preconditioning::EvenOdd, storage);
    const auto schwarz = std::make_shared<Schwarz>(m, params, given_.sites());
    if (given_.preconditioning != Preconditioning::SymmetricEvenOdd) {
      return [schwarz](Batch<Vector>& out, const Batch<Vector>& in, Dagger dagger) {
        (*schwarz)(out, in, dagger);
      };
    }
    // (A^-1 N)^-1 = N^-1 A
    return [schwarz, a = m.diagonal](Batch<Vector>& out, const Batch<Vector>& in, Dagger dagger) {
      Batch<LatticeFermionF> x(1, odd);
      x = in;
      if (dagger == Dagger::No) x = a * x;
      (*schwarz)(x, x, dagger);
      if (dagger == Dagger::Yes) x = a * x;
      out = x;
    };
  }

  WilsonStencil<double> given_;
  int time_;
  std::optional<GaugeFrame> asGiven_;
  std::optional<GaugeFrame> temporal_;
};

}  // namespace

template <class Field>
std::function<FastForm<Field>(const FormRequest&)> wilsonFastForms(WilsonStencil<double> given,
                                                                   int timeDirection) {
  return std::bind_front(&WilsonForms<Field>::make,
                         std::make_shared<WilsonForms<Field>>(std::move(given), timeDirection));
}

template std::function<FastForm<LatticeFermion>(const FormRequest&)> wilsonFastForms(
    WilsonStencil<double>, int);
template std::function<FastForm<LatticeFermionF>(const FormRequest&)> wilsonFastForms(
    WilsonStencil<double>, int);

}  // namespace latjit::detail
