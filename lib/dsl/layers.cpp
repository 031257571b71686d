// The coefficients of Op::Band, which BandCode describes.
#include <fmt/format.h>
#include <latjit/detail/rewriting.h>
#include <latjit/dsl/any_field.h>
#include <latjit/dsl/layers.h>
#include <latjit/dsl/shift.h>
#include <latjit/error.h>

#include <algorithm>
#include <cmath>

namespace latjit {
namespace {

bool allFinite(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

/// Row after row.
std::vector<double> sweepCoefficients(LayerBand band, bool inverted) {
  std::vector<double>& d = band.diagonal;
  std::vector<double>& e = band.neighbour;
  if (band.sign == FORWARD) {
    std::ranges::reverse(d);
    std::ranges::reverse(e);
  }
  const std::size_t n = d.size();
  if (!inverted) {
    d.insert(d.end(), e.begin(), e.end());
    return d;
  }
  // y_k = u_k + p_k y_last, where p_k is the product of l_0 to l_k.
  std::vector<double> rows(3 * n);
  double product = 1;
  for (std::size_t k = 0; k < n; ++k) {
    rows[k] = 1 / d[k];
    rows[n + k] = -e[k] / d[k];
    rows[2 * n + k] = product *= rows[n + k];
  }
  for (std::size_t k = 0; k < n; ++k) rows[2 * n + k] /= 1 - product;
  return rows;
}

}  // namespace

LayerMatrix::LayerMatrix(std::vector<LayerBand> bands) : bands_(std::move(bands)) {
  const std::size_t layers = bands_[0].diagonal.size();
  for (const auto& [diagonal, neighbour, sign] : bands_) {
    if (layers >= 1 && layers <= kMostLayers && diagonal.size() == layers &&
        neighbour.size() == layers && allFinite(diagonal) && allFinite(neighbour) &&
        (sign == FORWARD || sign == BACKWARD))
      continue;
    throw Error(fmt::format(
        "a band has {} and {} numbers and the sign {}: it needs finite numbers for the same 1 to "
        "{} layers in all its lists, and FORWARD or BACKWARD",
        diagonal.size(), neighbour.size(), sign, kMostLayers));
  }
}

bool LayerMatrix::invertible() const {
  return std::ranges::all_of(
      bands_, [](const LayerBand& band) { return allFinite(sweepCoefficients(band, true)); });
}

LayerMatrix LayerMatrix::inverse() const {
  if (!invertible()) {
    throw Error(
        "the inverse of a band was asked for, but it is singular or has a 0 on its diagonal");
  }
  LayerMatrix other = *this;
  other.inverted_ = !inverted_;
  return other;
}

LayerMatrix LayerMatrix::transposed() const {
  LayerMatrix other = *this;
  other.transposed_ = !transposed_;
  return other;
}

detail::Ref LayerMatrix::times(const detail::Ref& x) const {
  using namespace detail;
  constexpr int kMostWords = 48;
  const SiteType type = typeOfNode(x);
  const bool hasHalves = type.spin.vector() && type.spin.size % 2 == 0;
  if (!isFloat(type.word) || type.words() > kMostWords || type.looped() ||
      (bands_.size() == 2 && !hasHalves)) {
    throw Error(fmt::format(
        "a matrix along the layers was applied to a {}: it needs at most {} real numbers at a "
        "site, and with two bands an even number of spins",
        nameOf(type), kMostWords));
  }
  const auto vector = [](std::size_t size) {
    return Level{Rank::Vector, static_cast<std::uint8_t>(size)};
  };
  const SiteType rows{Word::F64, false, vector(inverted_ ? 3 : 2),
                      vector(bands_[0].diagonal.size())};
  int code = transposed_ ? kBandTransposed : 0;
  std::array<Ref, 2> numbers;
  for (std::size_t half = 0; half < bands_.size(); ++half) {
    numbers[half] = hostValue(rows, sweepCoefficients(bands_[half], inverted_).data());
    if (type.word != Word::F64) numbers[half] = leafInWord(numbers[half], type.word);
    if (bands_[half].sign == FORWARD) code |= kBandSweepsDown << half;
  }
  return apply(Op::Band, type, code, x, numbers[0], numbers[1]);
}

}  // namespace latjit
