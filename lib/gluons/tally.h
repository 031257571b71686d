// The sums over events from which a cross section and its distributions follow.
#pragma once

#include <latjit/gluons/scattering.h>

#include <array>
#include <string>
#include <vector>

namespace latjit::detail::gluons {

/// H_T and the least separation.
inline constexpr int kObservables = 2;
using Edges = std::array<std::vector<double>, kObservables>;

class Tally {
 public:
  /// The places of the first sums, of the weight w.
  enum Total : int {
    kWeight,
    kSquare,
    kAboveKnots,  // w, where the scale is above the density's
    kMoments,     // w X, w^2 X and w^2 X^2, for each observable X
    kTotals = kMoments + 3 * kObservables,
  };
  /// Then each bin, and the overflow, has w and w^2 for each observable.
  static constexpr int kSumsPerBin = 2 * kObservables;

  explicit Tally(int bins);

  void add(const std::vector<double>& sums, double largestWeight);
  void count(std::int64_t events) { evaluated_ += events; }

  /// For messages between ranks.
  std::string bytes() const;
  void addBytes(const std::string& bytes);

  std::int64_t evaluated() const { return evaluated_; }
  double sum(int place) const { return sums_[place] + lost_[place]; }
  CrossSection result(std::int64_t events, const Edges& edges) const;

 private:
  Distribution distribution(int observable, double events, const std::vector<double>& edges) const;

  std::vector<double> sums_;
  std::vector<double> lost_;  // what rounding took from each sum
  double largest_ = 0;
  std::int64_t evaluated_ = 0;
};

}  // namespace latjit::detail::gluons
