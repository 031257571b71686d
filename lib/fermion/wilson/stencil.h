// The parts of a Wilson or clover operator as they are stored, and the formulas that use them.
#pragma once

#include <latjit/detail/known_to_fit.h>
#include <latjit/dsl/blocks.h>
#include <latjit/fermion/wilson.h>

#include <array>
#include <optional>

#include "../clover.h"

namespace latjit::detail {

/// A or its inverse: a number for Wilson quarks, and chiral blocks for clover.
template <class W>
struct Diagonal {
  using Spinor = Expr<FermionSite<W>>;

  Spinor operator*(const Spinor& x) const { return blocks ? *blocks * x : number * x; }

  double number = 0;
  std::optional<ChiralBlocks<W>> blocks{};
};

/// What a link is multiplied by, apart from it so that the link can be compressed.
struct LinkWeight {
  double scale = 1;
  double angle = 0;
  int acrossBoundary = 1;
};

template <class W>
struct WilsonStencil {
  using Field = OLattice<FermionSite<W>>;
  using Spinor = Expr<FermionSite<W>>;

  /// H x. With `blocks`, only the hops within each.
  Spinor hop(const Spinor& x, Dagger dagger, const Blocks* blocks = nullptr) const;
  /// The expression for N x, after the statements that it needs. `scratch(sites)` makes a field or
  /// batch like x.
  template <class Scratch>
  Spinor times(const Spinor& x, Dagger dagger, const Scratch& scratch) const {
    if (preconditioning == Preconditioning::None) return diagonal * x - 0.5 * hop(x, dagger);
    auto onEven = scratch(even);
    if (preconditioning == Preconditioning::EvenOdd) {
      onEven = evenInverse * hop(x, dagger);
      return diagonal * x - 0.25 * hop(onEven, dagger);
    }
    if (dagger == Dagger::No) {
      onEven = evenInverse * hop(x, dagger);
      return x - 0.25 * (oddInverse * hop(onEven, dagger));
    }
    auto onOdd = scratch(odd);
    onOdd = oddInverse * x;
    onEven = evenInverse * hop(onOdd, dagger);
    return x - 0.25 * hop(onEven, dagger);
  }

  void apply(Field& out, const Field& in, Dagger dagger) const;
  void applyToBatch(Batch<Field>& out, const Batch<Field>& in, Dagger dagger) const;
  const Subset& sites() const { return preconditioning == Preconditioning::None ? all : odd; }

  Preconditioning preconditioning = Preconditioning::None;
  multi1d<OLattice<ColorMatrixSite<W>>> links{};
  std::array<LinkWeight, Nd> weights{};
  int unitDirection = -1;  // whose links are 1 but on the last slice
  bool sixteenBits = false;
  Diagonal<W> diagonal{};  // on `sites()`
  Diagonal<W> evenInverse{};
  Diagonal<W> oddInverse{};
};

extern template struct WilsonStencil<float>;
extern template struct WilsonStencil<double>;

/// In the precision W, packed.
template <class W, class From>
Diagonal<W> storedDiagonal(const Diagonal<From>& given, const Subset& sites, Codec codec) {
  if (!given.blocks) return {given.number};
  ChiralBlocks<W> blocks(given.blocks->upper.geometry(), sites);
  const KnownToFit byConstruction;
  blocks.upper.storeAs(codec);
  blocks.lower.storeAs(codec);
  blocks.upper = given.blocks->upper;
  blocks.lower = given.blocks->lower;
  return {0, blocks};
}

}  // namespace latjit::detail
