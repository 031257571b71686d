// A short random program over fields, as plain data. The reference and latjit both run it.
#pragma once

#include <latjit/detail/graph.h>

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace fuzz {

using latjit::detail::Level;
using latjit::detail::Op;
using latjit::detail::Partition;
using latjit::detail::Rank;
using latjit::detail::SiteType;
using latjit::detail::Word;
using Complex = std::complex<double>;

inline constexpr int kNone = -1;

/// Sets of parities are bits: 1 for even sites and 2 for odd.
inline constexpr int kBothParities = 3;

/// A correct result lies within `error` of `value`. The error is not finite where rounding may
/// change the outcome altogether, as in a comparison of nearly equal numbers.
struct Number {
  Complex value;
  double error = 0;
};

using Tensor = std::vector<Number>;  // spin row, spin column, colour row, colour column
using Sites = std::vector<Tensor>;   // in rank order

inline Tensor zeroTensor(SiteType type) { return Tensor(type.spin.count() * type.colour.count()); }

struct Variable {
  SiteType type;
  int held = kBothParities;
  bool batch = false;
  bool copied = false;     // a copy made beforehand shares its memory
  bool untouched = false;  // zero, and without memory so far
  std::vector<int> active;
  std::vector<Sites> members;  // one, unless it is a batch
};

/// A field, a whole batch, or one member of a batch.
struct Place {
  int variable = kNone;
  int member = kNone;
};

struct Formula {
  Op op = Op::Zero;
  SiteType type{};
  std::vector<int> in{};  // earlier formulas
  int first = 0;          // row, direction, Gamma's number, contracted pair or spin half
  int second = 0;         // column, or the sign of a shift
  Place place{};
  std::vector<Tensor> values{};  // a host value, or one for each member
  bool batched = false;
  bool onLattice = false;
  int parities = kBothParities;  // where all its fields can be read
};

enum class Kind : std::uint8_t { Assign, Uniform, Gaussian, Sum, SumEachSubset, Max };

struct Statement {
  Kind kind = Kind::Assign;
  Place target{};
  int formula = kNone;
  Partition partition = Partition::Whole;
  int subset = 0;
  bool readAtOnce = false;  // of a reduction: before the next statement
};

struct Scenario {
  std::uint64_t seed = 0;
  std::vector<int> extents;
  int volume = 1;
  int batchSize = 0;
  bool fused = false;
  int customSubsets = 1;
  std::vector<int> customSubsetOfSite;
  std::vector<Variable> variables;
  std::vector<Formula> formulas;
  std::vector<Statement> statements;

  std::vector<int> coordinates(int site) const;
  int subsetCount(Partition partition) const;
  int subsetOf(Partition partition, int site) const;
  bool holds(int parities, int site) const {
    return (parities >> subsetOf(Partition::Parity, site) & 1) != 0;
  }
  bool isBatch(Place place) const {
    return place.variable != kNone && place.member == kNone && variables[place.variable].batch;
  }
  /// Where the random numbers start.
  std::uint64_t generatorState() const { return 2 * seed + 1; }
};

/// Any `kOperations` consecutive seeds use every operation.
Scenario invent(std::uint64_t seed);
inline constexpr int kOperations = static_cast<int>(Op::Ldexp) + 1;

std::string describe(const Scenario& scenario);

}  // namespace fuzz
