// Real matrices along the layers of an extended geometry, which are the same at every site.
#pragma once

#include <latjit/dsl/operand.h>

#include <vector>

namespace latjit {

/// (B x)_s = diagonal[s] x_s + neighbour[s] x_(s + sign), where the layers form a ring.
struct LayerBand {
  std::vector<double> diagonal;
  std::vector<double> neighbour;
  int sign;  // FORWARD or BACKWARD
};

/// A band, its inverse or their transposes. A product with one costs a few operations a word for
/// any number of layers, and shares the kernel of the formula that it stands in.
class LayerMatrix {
 public:
  static constexpr int kMostLayers = 64;

  explicit LayerMatrix(const LayerBand& band) : LayerMatrix(std::vector{band}) {}
  /// One band for the upper half of a spin vector, and one for the lower.
  LayerMatrix(const LayerBand& upper, const LayerBand& lower)
      : LayerMatrix(std::vector{upper, lower}) {}

  /// False if it is singular, or has a 0 on its diagonal.
  bool invertible() const;
  LayerMatrix inverse() const;
  LayerMatrix transposed() const;

  /// In the precision of x, which has at most 48 real numbers at a site.
  template <LatticeValue X>
  Expr<typename X::Site> operator*(const X& x) const {
    return Expr<typename X::Site>(times(x.node()));
  }

 private:
  explicit LayerMatrix(std::vector<LayerBand> bands);
  detail::Ref times(const detail::Ref& x) const;

  std::vector<LayerBand> bands_;
  bool inverted_ = false;
  bool transposed_ = false;
};

}  // namespace latjit
