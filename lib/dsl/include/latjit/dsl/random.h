// QDP++'s generator: one state, multiplied modulo 2^47. Uniform numbers equal QDP++'s bit for bit
// and Gaussian ones to rounding. They depend only on the seed and the lattice's extents.
#pragma once

#include <latjit/dsl/field.h>

#include <array>
#include <cstdint>

namespace latjit {

/// A state of the generator.
class Seed {
 public:
  Seed(std::uint64_t state = 0) : state_(state & ((std::uint64_t{1} << 47) - 1)) {}
  /// From limbs of 12, 12, 12 and 11 bits, lowest first, as Chroma's files have them.
  static Seed fromLimbs(const std::array<int, 4>& limbs);

  std::array<int, 4> limbs() const;
  std::uint64_t state() const { return state_; }
  bool operator==(const Seed&) const = default;

 private:
  std::uint64_t state_;
};

/// Its four limbs.
std::ostream& operator<<(std::ostream& out, const Seed& seed);

namespace RNG {

/// The state is 11 at the start, and again after Layout::create. A state of 0 is refused.
void setrn(const Seed& seed);
void savern(Seed& seed);

}  // namespace RNG

namespace detail {

void drawField(Op distribution, SiteType type, const Ref& field, const Selection& sites);
void drawOnHost(Op distribution, SiteType type, void* words);

template <class T>
inline constexpr SiteType kRandomSite = [] {
  static_assert(isFloat(kSite<T>.word), "random numbers fill real or complex types");
  return kSite<T>;
}();

}  // namespace detail

// `random` makes each word uniform in (0, 1]; `gaussian` gives each mean 0 and variance 1. A draw
// on a subset gives those sites the values of a full draw, and advances the state as far.
#define LATJIT_DISTRIBUTION(name, op)                                                           \
  template <class T>                                                                            \
  void name(OLattice<T>& field, const Subset& sites = all) {                                    \
    drawField(detail::Op::op, detail::kRandomSite<T>, field.node(), sites.selection());         \
  }                                                                                             \
  template <class T>                                                                            \
  void name(const OSubLattice<T>& part) {                                                       \
    drawField(detail::Op::op, detail::kRandomSite<T>, part.field(), part.subset().selection()); \
  }                                                                                             \
  template <class T>                                                                            \
  void name(OScalar<T>& value) {                                                                \
    drawOnHost(detail::Op::op, detail::kRandomSite<T>, value.words());                          \
  }
LATJIT_DISTRIBUTION(random, Uniform)
LATJIT_DISTRIBUTION(gaussian, Gaussian)
#undef LATJIT_DISTRIBUTION

}  // namespace latjit
