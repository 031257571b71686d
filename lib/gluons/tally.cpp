#include "tally.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace latjit::detail::gluons {
namespace {

double rootOfVariance(double variance) { return std::sqrt(std::max(variance, 0.0)); }

MonteCarloValue meanOf(double weights, double squares, double events) {
  return {weights / events, rootOfVariance(squares - weights * weights / events) / events};
}

}  // namespace

Tally::Tally(int bins) : sums_(kTotals + kSumsPerBin * (bins + 1)), lost_(sums_.size()) {}

void Tally::add(const std::vector<double>& sums, double largestWeight) {
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const double total = sums_[i] + sums[i];
    const double taken = total - sums_[i];
    lost_[i] += (sums_[i] - (total - taken)) + (sums[i] - taken);
    sums_[i] = total;
  }
  largest_ = std::max(largest_, largestWeight);
}

std::string Tally::bytes() const {
  std::vector<double> numbers(sums_.size());
  for (int i = 0; i < std::ssize(numbers); ++i) numbers[i] = sum(i);
  numbers.insert(numbers.end(), {largest_, static_cast<double>(evaluated_)});
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)};
}

void Tally::addBytes(const std::string& bytes) {
  std::vector<double> numbers(sums_.size() + 2);
  std::memcpy(numbers.data(), bytes.data(), numbers.size() * sizeof(double));
  add(numbers, numbers[sums_.size()]);
  count(static_cast<std::int64_t>(numbers.back()));
}

/// The ratio r = sum(w X) / sum(w) has the variance sum(w^2 (X - r)^2) / sum(w)^2. For a bin's
/// share, X is 1 or 0.
Distribution Tally::distribution(int observable, double events,
                                 const std::vector<double>& edges) const {
  const auto ratio = [&](double weighted, double linear, double quadratic) {
    const double r = weighted / sum(kWeight);
    return MonteCarloValue{r, rootOfVariance(quadratic - 2 * r * linear + r * r * sum(kSquare)) /
                                  std::abs(sum(kWeight))};
  };
  const int moments = kMoments + 3 * observable;
  Distribution result;
  result.mean = ratio(sum(moments), sum(moments + 1), sum(moments + 2));
  result.edges = edges;
  for (int bin = 0; bin < std::ssize(edges); ++bin) {
    const int place = kTotals + kSumsPerBin * bin + 2 * observable;
    const MonteCarloValue picobarns = meanOf(sum(place), sum(place + 1), events);
    if (bin + 1 == std::ssize(edges)) {
      result.overflow = picobarns;
      break;
    }
    const double width = edges[bin + 1] - edges[bin];
    const MonteCarloValue share = ratio(sum(place), sum(place + 1), sum(place + 1));
    result.picobarns.push_back(picobarns);
    result.shape.push_back({share.value / width, share.error / width});
  }
  return result;
}

CrossSection Tally::result(std::int64_t events, const Edges& edges) const {
  const auto count = static_cast<double>(events);
  return {meanOf(sum(kWeight), sum(kSquare), count), evaluated_, largest_ / std::abs(sum(kWeight)),
          distribution(0, count, edges[0]), distribution(1, count, edges[1])};
}

}  // namespace latjit::detail::gluons
