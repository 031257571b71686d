// Contractions with their spin sums worked out on the host. The spin matrices of hadrons are
// sparse, so a contraction is a short sum of products of the propagators' colour blocks, and
// different hadrons need the same products. Each distinct product is computed once, by a kernel
// that loads only its blocks.
#pragma once

#include <latjit/dsl.h>
#include <latjit/measure/momenta.h>

#include <complex>
#include <map>
#include <vector>

namespace latjit::detail {

using Coefficient = std::complex<double>;

struct SpinEntry {
  int row;
  int column;
  Coefficient value;
};

/// Those that are not zero.
std::vector<SpinEntry> entriesOf(const SpinMatrix& matrix);

/// A list of site functions, each a sum of products of blocks.
class BlockSums {
 public:
  struct Block {
    AnyExpr field;  // a propagator
    int row;
    int column;
  };

  explicit BlockSums(int count) : count_(count) {}

  /// Adds weight tr[a^dagger b] to a function.
  void add(int function, Coefficient weight, const Block& a, const Block& b);
  /// Adds weight colorContract(a, b, c).
  void add(int function, Coefficient weight, const Block& a, const Block& b, const Block& c);

  /// Of every function.
  std::vector<Correlator> correlators(const MomentumProjector& projector) const;

 private:
  using Product = std::vector<int>;            // the numbers of its blocks
  using Weights = std::map<int, Coefficient>;  // by function

  int numberOf(const Block& block);
  void accumulate(LatticeComplex& sum, Coefficient weight, const Product& product) const;

  int count_;
  std::vector<AnyExpr> fields_;
  std::map<Product, Weights> products_;
};

/// Adds tr[(g5 s2 g5)^dagger sink s1 source] to a function.
void addLoop(BlockSums& sums, int function, const AnyExpr& s1, const AnyExpr& s2,
             const SpinMatrix& sink, const SpinMatrix& source);

}  // namespace latjit::detail
