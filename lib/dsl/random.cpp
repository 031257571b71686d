#include <fmt/format.h>
#include <latjit/detail/rewriting.h>
#include <latjit/dsl/functions.h>
#include <latjit/dsl/layout.h>
#include <latjit/dsl/random.h>
#include <latjit/dsl/related.h>
#include <latjit/error.h>

#include <bit>
#include <ostream>

#include "runtime/process/turn.h"

namespace latjit {
namespace {

using detail::Op;
using detail::Ref;
using detail::SiteType;
using detail::Word;

// Products wrap modulo 2^64, of which the generator uses the low 47 bits.
constexpr std::uint64_t kMultiplier = 84000335758957;
constexpr SiteType kStateType{Word::I64};

constexpr SiteType kPairType{Word::I64, true};
constexpr int kPhilox = 1;  // the imm of its operations

/// Of an odd state. Each factor of 2 in the state halves the period.
constexpr int kPeriodBits = 45;
/// A shorter period could pass unnoticed in a chain of jobs, since each counts only its own draws.
constexpr int kLeastPeriodBits = 29;

int periodBits(const Seed& seed) {
  return std::max(0, kPeriodBits - std::countr_zero(seed.state()));
}

void refuseDrawInRecording() {
  if (!detail::recording()) return;
  throw Error(
      "a recording draws random numbers, which every replay would repeat: draw them into a field "
      "before each replay");
}

Seed& current() {
  static Seed seed = 11;
  return seed;
}

void countPhiloxDraw() { current() = Seed::philox(current().state(), current().draws() + 1); }

std::uint64_t power(std::uint64_t base, std::uint64_t exponent) {
  std::uint64_t result = 1;
  for (; exponent != 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) result *= base;
  }
  return result;
}

/// a^(r + 1) at the site of rank r.
Ref makeSiteMultipliers(const Geometry& geometry) {
  std::vector<std::uint64_t> multipliers;
  multipliers.reserve(geometry.localVolume());
  std::vector<int> site = geometry.localOrigin();
  do {
    const bool startsRow = site[0] == geometry.localOrigin()[0];
    multipliers.push_back(startsRow ? power(kMultiplier, geometry.indexOfSite(site) + 1)
                                    : multipliers.back() * kMultiplier);
  } while (geometry.nextLocalSite(site));
  Ref field = newField(kStateType, geometry);
  importSites(field, multipliers.data(), Word::I64, multipliers.size());
  return field;
}

/// The same on any geometry. Each layer has the numbers of a draw of its own on the parent, which
/// takes so many steps.
Ref siteMultipliers(const Geometry& geometry, std::uint64_t steps) {
  const Geometry parent = geometry.parent();
  Ref product = constantField(parent, makeSiteMultipliers);
  if (geometry == parent) return product;
  product = lifted(product, parent, geometry);
  const auto layer = latticeCoordinate(geometry, parent.dimensions());
  for (int bit = 1; bit < geometry.extents().back(); bit *= 2) {
    const std::uint64_t factor = power(kMultiplier, steps * bit);
    product =
        apply(Op::Where, kStateType, 0, ((layer & bit) != 0).node(),
              apply(Op::Mul, kStateType, 0, product, hostValue(kStateType, &factor)), product);
  }
  return product;
}

/// The second operand of a random operation, and the state after it, for `stride` steps between
/// words.
struct Draw {
  Draw(Op distribution, SiteType type, std::uint64_t stride, std::uint64_t layers = 1)
      : startsType{Word::I64, distribution == Op::Gaussian, type.spin},
        step(power(kMultiplier, stride)),
        layerSteps(stride * type.words() * (startsType.complex ? 2 : 1)),
        after(current().advanced(layerSteps * layers)) {
    const std::uint64_t wholeField = power(step, type.words());
    for (int block = 0; block < type.spin.count(); ++block) {
      const std::uint64_t start = current().state() * power(step, block * type.blockWords());
      starts.push_back(start);
      if (startsType.complex) starts.push_back(start * wholeField);
    }
  }

  SiteType startsType;
  std::uint64_t step;
  std::uint64_t layerSteps;
  Seed after;
  std::vector<std::uint64_t> starts;
};

}  // namespace

Seed Seed::fromLimbs(const std::array<int, 4>& limbs) {
  std::uint64_t state = 0;
  for (int k = 3; k >= 0; --k) {
    detail::checkIndex("seed limb", limbs[k], k == 3 ? 1 << 11 : 1 << 12);
    state = state << 12 | limbs[k];
  }
  return {state};
}

Seed Seed::philox(std::uint64_t key, std::uint64_t draws) {
  Seed seed;
  seed.state_ = key;
  seed.draws_ = draws;
  seed.generator_ = Generator::Philox;
  return seed;
}

Seed Seed::advanced(std::uint64_t steps) const {
  Seed after(state_ * power(kMultiplier, steps));
  after.steps_ = steps_ + steps;
  if (after.steps_ <= std::uint64_t{1} << periodBits(*this)) return after;
  throw Error(fmt::format(
      "this job needs more than the 2^{} random numbers after which QDP++'s generator repeats "
      "itself from its seed: use {}Philox, whose numbers do not run out",
      periodBits(*this),
      state_ % 2 == 0 ? "an odd seed such as 11 0 0 0, which gives 2^45, or " : ""));
}

std::array<int, 4> Seed::limbs() const {
  if (generator_ == Generator::Philox) {
    throw Error("QDP++'s four limbs cannot hold a state of Philox: keep its state() and draws()");
  }
  std::array<int, 4> result{};
  for (int k = 0; k < 4; ++k) result[k] = static_cast<int>(state_ >> 12 * k & 0xfff);
  return result;
}

std::ostream& operator<<(std::ostream& out, const Seed& seed) {
  if (seed.generator() == Generator::Philox) {
    return out << "Philox " << seed.state() << ' ' << seed.draws();
  }
  const std::array<int, 4> limbs = seed.limbs();
  return out << limbs[0] << ' ' << limbs[1] << ' ' << limbs[2] << ' ' << limbs[3];
}

void RNG::setrn(const Seed& seed) {
  if (seed == Seed(0)) {
    throw Error("the random seed is 0, from which the generator gives only zeros: use an odd seed");
  }
  if (seed.generator() == Generator::Congruential && periodBits(seed) < kLeastPeriodBits) {
    throw Error(fmt::format(
        "the random seed {} is a multiple of 2^{}, so QDP++'s generator would repeat itself after "
        "only 2^{} numbers: use a seed whose first number is odd, such as 11 0 0 0",
        fmt::join(seed.limbs(), " "), std::countr_zero(seed.state()), periodBits(seed)));
  }
  const detail::Turn turn(detail::Waiting{});  // it also restores states in destructors
  current() = seed;
}

void RNG::savern(Seed& seed) {
  const detail::Turn turn;
  seed = current();
}

Ref detail::noise(Op distribution, SiteType type, const RandomAddress& address,
                  const Geometry& geometry) {
  if (address.firstSite < 0 || address.firstSite > (std::int64_t{1} << 48) - geometry.volume()) {
    throw Error("noise was asked for the sites from " + std::to_string(address.firstSite) +
                " on, but a stream has those from 0 to 2^48 - 1: use another stream");
  }
  Ref site = hostValue(kStateType, &address.firstSite);
  std::int64_t stride = 1;
  for (int mu = 0; mu < geometry.dimensions(); stride *= geometry.extents()[mu++]) {
    const Ref place = apply(Op::Convert, kStateType, 0, coordinate(geometry, mu));
    site = apply(Op::Add, kStateType, 0, site,
                 apply(Op::Mul, kStateType, 0, place, hostValue(kStateType, &stride)));
  }
  const std::array pair{address.seed, address.stream};
  return apply(distribution, type, kPhilox, site, hostValue(kPairType, pair.data()));
}

Expr<RealVectorN<4, int>::Site> philoxWords(std::uint64_t key,
                                            const Expr<RealVectorN<4, int>::Site>& counter) {
  using Site = RealVectorN<4, int>::Site;
  return Expr<Site>(apply(Op::Uniform, detail::kSite<Site>, kPhilox, counter.node(),
                          hostValue(kStateType, &key)));
}

void detail::drawField(Op distribution, SiteType type, const Ref& field, const Selection& sites) {
  if (isBatch(field)) throw Error("random numbers were asked for a batch: draw for each member");
  const Turn turn;
  refuseDrawInRecording();
  const Geometry geometry = geometryOf(field);
  if (current().generator() == Generator::Philox) {
    assign(field, noise(distribution, type, {current().state(), current().draws()}, geometry),
           sites);
    return countPhiloxDraw();
  }
  const std::int64_t layerSites = geometry.parent().volume();
  const Draw draw(distribution, type, layerSites + 1, geometry.volume() / layerSites);
  assign(field,
         apply(distribution, type, 0, siteMultipliers(geometry, draw.layerSteps),
               hostValue(draw.startsType, draw.starts.data()), hostValue(kStateType, &draw.step)),
         sites);
  current() = draw.after;
}

void detail::drawOnHost(Op distribution, SiteType type, void* words) {
  const Turn turn;
  refuseDrawInRecording();
  if (current().generator() == Generator::Philox) {
    const std::int64_t site = 0;
    const std::array pair{current().state(), current().draws()};
    evaluateOnHost(distribution, kPhilox, type, words,
                   {{kStateType, &site}, {kPairType, pair.data()}});
    return countPhiloxDraw();
  }
  const Draw draw(distribution, type, 1);
  evaluateOnHost(distribution, 0, type, words,
                 {{kStateType, &kMultiplier},
                  {draw.startsType, draw.starts.data()},
                  {kStateType, &kMultiplier}});
  current() = draw.after;
}

}  // namespace latjit
