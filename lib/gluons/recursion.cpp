// With u, w the currents of the first and last legs of a run and v one between them, the run's
// current J obeys
//
//   K^2 J / 2 = sum over u w    of (u.K - H(u)) w - (w.K + H(w)) u + (u.w) (P - K / 2)
//             + sum over u v w  of (u.w) v,
//
// where K and P are the momenta of the run and of u, and H is half the sum of u.w over a run's cuts
// in two. H holds two of the three terms of the quartic vertex, and currents are conserved.
//
// Runs go by their last leg, so each kernel reads the currents so far once, and adds to them.
#include "recursion.h"

#include <fmt/format.h>
#include <latjit/gluons/amplitude.h>

namespace latjit {
namespace detail::gluons {
namespace {

/// `start` + a.b, in the metric (-, +, +, +). The amplitude is the same in the opposite one.
template <class W>
Number<W> addDot(const Vector<W>& a, const Vector<W>& b, const Number<W>& start) {
  return fma(a[3], b[3], fma(a[2], b[2], fma(a[1], b[1], fma(-a[0], b[0], start))));
}

template <class W>
Vector<W> addMultiple(const Number<W>& factor, const Vector<W>& v, const Vector<W>& start) {
  return eachDirection([&](int mu) { return fma(factor, v[mu], start[mu]); });
}

template <class W>
class Recursion {
 public:
  explicit Recursion(const std::vector<Leg<W>>& legs) : legs_(legs) {}

  Number<W> amplitude(const Vector<W>& lastPolarisation) {
    const int count = static_cast<int>(legs_.size());
    for (int last = 0; last < count; ++last) {
      currents_.emplace(std::pair{last, last}, Current{legs_[last].polarisation, nothing_});
      for (int first = last - 1; first >= (last + 1 == count ? 1 : 0); --first) add(first, last);
    }
    const Current whole = vertices(0, count - 1, momentum(0, count - 1));
    return two_ * addDot(lastPolarisation, whole.vector, nothing_);
  }

 private:
  struct Current {
    Vector<W> vector;
    Number<W> halfPairs;  // H
  };

  const Current& current(int first, int last) const { return currents_.at({first, last}); }

  Vector<W> momentum(int first, int last) const {
    Vector<W> total = legs_[last].momentum;
    for (int leg = last - 1; leg >= first; --leg) total = sumOf(total, legs_[leg].momentum);
    return total;
  }

  /// K^2 J / 2, and H.
  Current vertices(int first, int last, const Vector<W>& total) const {
    Vector<W> result{nothing_, nothing_, nothing_, nothing_};
    Number<W> pairs = nothing_;
    for (int cut = last - 1; cut >= first; --cut) {
      const Current& u = current(first, cut);
      const Current& w = current(cut + 1, last);
      result = addMultiple(addDot(u.vector, total, -u.halfPairs), w.vector, result);
      result = addMultiple(-addDot(w.vector, total, w.halfPairs), u.vector, result);
      // A leg's momentum is part of P at this cut and at all later ones.
      pairs = addDot(u.vector, w.vector, pairs);
      result = addMultiple(pairs, legs_[cut].momentum, result);
      for (int end = cut + 1; end < last; ++end) {
        const Number<W> outer = addDot(u.vector, current(end + 1, last).vector, nothing_);
        result = addMultiple(outer, current(cut + 1, end).vector, result);
      }
    }
    const Number<W> halfPairs = half_ * pairs;
    return {addMultiple(-halfPairs, total, result), halfPairs};
  }

  void add(int first, int last) {
    const Vector<W> total = momentum(first, last);
    const auto [j, halfPairs] = vertices(first, last, total);
    const Number<W> factor = two_ / addDot(total, total, nothing_);
    const auto kept = keep(factor * j[0], factor * j[1], factor * j[2], factor * j[3], halfPairs);
    currents_.emplace(std::pair{first, last},
                      Current{{kept[0], kept[1], kept[2], kept[3]}, kept[4]});
  }

  const std::vector<Leg<W>>& legs_;
  std::map<std::pair<int, int>, Current> currents_;
  Number<W> nothing_ = numberOf<W>(zero);
  Number<W> half_ = numberOf<W>(0.5);
  Number<W> two_ = numberOf<W>(2);
};

}  // namespace

template <class W>
Number<W> amplitudeOf(const std::vector<Leg<W>>& legs, const Vector<W>& lastPolarisation) {
  return Recursion<W>(legs).amplitude(lastPolarisation);
}

template Number<float> amplitudeOf(const std::vector<Leg<float>>&, const Vector<float>&);
template Number<double> amplitudeOf(const std::vector<Leg<double>>&, const Vector<double>&);

}  // namespace detail::gluons

template <class W>
OLattice<detail::RealSite<W>> orderedAmplitude(
    const std::vector<LatticeFourVector<W>>& momenta,
    const std::vector<LatticeFourVector<W>>& polarisations) {
  using detail::gluons::partsOf;
  if (momenta.size() < 3 || polarisations.size() != momenta.size()) {
    throw Error(fmt::format(
        "an amplitude was asked for {} momenta and {} polarisations: give 3 or more gluons, with "
        "one of each",
        momenta.size(), polarisations.size()));
  }
  std::vector<detail::gluons::Leg<W>> legs;
  for (std::size_t i = 0; i + 1 < momenta.size(); ++i) {
    legs.push_back({partsOf(momenta[i]), partsOf(polarisations[i])});
  }
  OLattice<detail::RealSite<W>> amplitude;
  fuse([&] { amplitude = amplitudeOf(legs, partsOf(polarisations.back())); });
  return amplitude;
}

template LatticeRealF orderedAmplitude(const std::vector<LatticeFourVector<float>>&,
                                       const std::vector<LatticeFourVector<float>>&);
template LatticeRealD orderedAmplitude(const std::vector<LatticeFourVector<double>>&,
                                       const std::vector<LatticeFourVector<double>>&);

}  // namespace latjit
