// Random numbers, which depend only on the seed and the lattice's extents. `random` and `gaussian`
// draw from one global state: by default QDP++'s, multiplied modulo 2^47, whose uniform numbers
// they equal bit for bit and the Gaussian ones to rounding; or else that of Philox4x32-10.
// `uniformNoise` and `gaussianNoise` are formulas of Philox numbers, and have no state.
#pragma once

#include <latjit/dsl/names.h>

#include <array>
#include <cstdint>

namespace latjit {

enum class Generator : std::uint8_t { Congruential, Philox };

/// A generator and its state.
class Seed {
 public:
  Seed(std::uint64_t state = 0) : state_(state & ((std::uint64_t{1} << 47) - 1)) {}
  /// From limbs of 12, 12, 12 and 11 bits, lowest first, as Chroma's files have them.
  static Seed fromLimbs(const std::array<int, 4>& limbs);
  /// Draw number n is the noise of RandomAddress{key, n}. `draws` of them have been made.
  static Seed philox(std::uint64_t key, std::uint64_t draws = 0);

  Generator generator() const { return generator_; }
  /// Throws for Philox, whose state they cannot hold.
  std::array<int, 4> limbs() const;
  /// For Philox, the key.
  std::uint64_t state() const { return state_; }
  std::uint64_t draws() const { return draws_; }
  bool operator==(const Seed& other) const {
    return state_ == other.state_ && draws_ == other.draws_ && generator_ == other.generator_;
  }

  /// QDP++'s state after this many more steps. Throws if it has then come full circle since the
  /// seed was made from a number.
  Seed advanced(std::uint64_t steps) const;

 private:
  std::uint64_t state_;
  std::uint64_t draws_ = 0;
  std::uint64_t steps_ = 0;
  Generator generator_ = Generator::Congruential;
};

/// Its four limbs, or "Philox", the key and the draws.
std::ostream& operator<<(std::ostream& out, const Seed& seed);

namespace RNG {

/// Also chooses the generator. The state is QDP++'s 11 at the start, and again after
/// Layout::create. Each factor of 2 in QDP++'s state halves its period of 2^45, so a multiple of
/// 2^17 is refused.
void setrn(const Seed& seed);
void savern(Seed& seed);

}  // namespace RNG

/// Names a field of random numbers. Fields that differ in seed or stream are independent.
struct RandomAddress {
  std::uint64_t seed = 0;
  std::uint64_t stream = 0;
  /// Added to each site's rank, so that a long sequence may be made in pieces. Sums stay below
  /// 2^48.
  std::int64_t firstSite = 0;
};

namespace detail {

Ref noise(Op distribution, SiteType type, const RandomAddress& address, const Geometry& geometry);
void drawField(Op distribution, SiteType type, const Ref& field, const Selection& sites);
void drawOnHost(Op distribution, SiteType type, void* words);

template <class T>
inline constexpr SiteType kRandomSite = [] {
  static_assert(isFloat(kSite<T>.word), "random numbers fill real or complex types");
  return kSite<T>;
}();

}  // namespace detail

// Formulas with the site type of `Field`, as in uniformNoise<LatticeComplex>({seed, stream}). They
// read no memory, and give the same values each time. Uniform words have 52 bits and lie in (0, 1).
// Single precision rounds the double values. A complex number costs as much as a real one.
#define LATJIT_NOISE(name, op)                                                                \
  template <class Field, class T = typename Field::Site>                                      \
  Expr<T> name(const RandomAddress& address, const Geometry& geometry = defaultGeometry()) {  \
    return Expr<T>(detail::noise(detail::Op::op, detail::kRandomSite<T>, address, geometry)); \
  }
LATJIT_NOISE(uniformNoise, Uniform)
LATJIT_NOISE(gaussianNoise, Gaussian)
#undef LATJIT_NOISE

/// The four words of Philox4x32-10 for a counter that each site computes. Low words come first.
Expr<RealVectorN<4, int>::Site> philoxWords(std::uint64_t key,
                                            const Expr<RealVectorN<4, int>::Site>& counter);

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
