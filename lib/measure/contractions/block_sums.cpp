#include "block_sums.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace latjit::detail {
namespace {

constexpr int kBlocks = Ns * Ns;

Complex hostComplex(Coefficient z) { return cmplx(Real(z.real()), Real(z.imag())); }

}  // namespace

std::vector<SpinEntry> entriesOf(const SpinMatrix& matrix) {
  if (!std::isfinite(toDouble(norm2(matrix)))) throw Error("a hadron's spin matrix must be finite");
  std::vector<SpinEntry> entries;
  for (int row = 0; row < Ns; ++row) {
    for (int column = 0; column < Ns; ++column) {
      const Complex z = peekSpin(matrix, row, column);
      const Coefficient value(toDouble(real(z)), toDouble(imag(z)));
      if (value != 0.0) entries.push_back({row, column, value});
    }
  }
  return entries;
}

/// Fields are numbered as they come, so that the order of the products is the same on every rank.
int BlockSums::numberOf(const Block& block) {
  const auto termOf = [](const AnyExpr& x) { return x.node().get(); };
  const auto field = std::ranges::find(fields_, termOf(block.field), termOf) - fields_.begin();
  if (field == std::ssize(fields_)) fields_.push_back(block.field);
  return static_cast<int>(field) * kBlocks + block.row * Ns + block.column;
}

void BlockSums::add(int function, Coefficient weight, const Block& a, const Block& b) {
  products_[{numberOf(a), numberOf(b)}][function] += weight;
}

void BlockSums::add(int function, Coefficient weight, const Block& a, const Block& b,
                    const Block& c) {
  Product product{numberOf(a), numberOf(b), numberOf(c)};
  std::ranges::sort(product);  // colorContract is symmetric
  products_[product][function] += weight;
}

void BlockSums::accumulate(LatticeComplex& sum, Coefficient weight, const Product& product) const {
  const auto block = [&](int i) {
    return peekSpin(fields_[product[i] / kBlocks], product[i] / Ns % Ns, product[i] % Ns);
  };
  if (product.size() == 2) {
    sum += hostComplex(weight) * localInnerProduct(block(0), block(1));
  } else {
    sum += hostComplex(weight) * colorContract(block(0), block(1), block(2));
  }
}

std::vector<Correlator> BlockSums::correlators(const MomentumProjector& projector) const {
  // Products that enter the functions in the same proportions are added up first.
  using Proportions = std::vector<std::tuple<int, double, double>>;
  std::map<Proportions, std::vector<std::pair<Product, Coefficient>>> groups;
  for (const auto& [product, weights] : products_) {
    Proportions proportions;
    Coefficient first;
    for (const auto& [function, weight] : weights) {
      if (weight == 0.0) continue;
      if (proportions.empty()) first = weight;
      const Coefficient ratio = weight / first;
      proportions.emplace_back(function, ratio.real(), ratio.imag());
    }
    if (!proportions.empty()) groups[proportions].emplace_back(product, first);
  }

  std::vector<LatticeComplex> functions(count_);
  for (const auto& [proportions, members] : groups) {
    LatticeComplex sum;
    for (const auto& [product, weight] : members) accumulate(sum, weight, product);
    for (const auto& [function, re, im] : proportions) {
      functions[function] += hostComplex({re, im}) * sum;
    }
  }
  std::vector<Correlator> result;
  result.reserve(functions.size());
  for (const LatticeComplex& function : functions) result.push_back(projector.project(function));
  return result;
}

void addLoop(BlockSums& sums, int function, const AnyExpr& s1, const AnyExpr& s2,
             const SpinMatrix& sink, const SpinMatrix& source) {
  for (const SpinEntry& a : entriesOf(Gamma(15) * sink)) {
    for (const SpinEntry& b : entriesOf(source * Gamma(15))) {
      sums.add(function, a.value * b.value, {s2, a.row, b.column}, {s1, a.column, b.row});
    }
  }
}

}  // namespace latjit::detail
