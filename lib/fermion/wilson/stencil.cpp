#include "stencil.h"

#include <cmath>

namespace latjit::detail {

template <class W>
auto WilsonStencil<W>::hop(const Spinor& x, Dagger dagger, const Blocks* blocks) const -> Spinor {
  const Geometry geometry = links[0].geometry();
  const auto along = [&](int mu) -> Spinor {
    const auto last = latticeCoordinate(geometry, mu) == geometry.extents()[mu] - 1;
    const auto moved = [&](const Spinor& y, int sign) -> Spinor {
      return blocks != nullptr ? blocks->shift(y, sign, mu) : shift(y, sign, mu);
    };
    // The link or its adjoint, with its weight, at the link's own site.
    const auto carried = [&](Spinor y, int sign) -> Spinor {
      const auto [scale, angle, across] = weights[mu];
      if (angle != 0)
        y = cmplx(HostReal<W>(std::cos(angle)), HostReal<W>(sign * std::sin(angle))) * y;
      if (across != 1) {
        y = where(last, HostReal<W>(across * scale), HostReal<W>(scale)) * y;
      } else if (scale != 1) {
        y = scale * y;
      }
      const Spinor product = sign == FORWARD ? links[mu] * y : adj(links[mu]) * y;
      return mu == unitDirection ? whereRarely(last, product, y) : product;
    };
    const Gamma g(1 << mu);
    const Spinor forward = dagger == Dagger::No ? x - g * x : x + g * x;
    const Spinor backward = dagger == Dagger::No ? x + g * x : x - g * x;
    return carried(moved(forward, FORWARD), FORWARD) + moved(carried(backward, BACKWARD), BACKWARD);
  };
  return along(0) + along(1) + along(2) + along(3);
}

template <class W>
void WilsonStencil<W>::apply(Field& out, const Field& in, Dagger dagger) const {
  out[sites()] = times(in, dagger, [](const Subset& held) { return Field(held); });
}

template <class W>
void WilsonStencil<W>::applyToBatch(Batch<Field>& out, const Batch<Field>& in,
                                    Dagger dagger) const {
  out[sites()] = times(in, dagger, [&](const Subset& held) {
    Batch<Field> scratch(in.size(), held);
    scratch.storeAs({.sixteenBits = sixteenBits});
    scratch.setActive(in.active());
    return scratch;
  });
}

template struct WilsonStencil<float>;
template struct WilsonStencil<double>;

}  // namespace latjit::detail
