#include <latjit/dsl/random.h>
#include <latjit/error.h>

#include <ostream>

namespace latjit {
namespace {

using detail::Op;
using detail::Ref;
using detail::SiteType;
using detail::Word;

// Products wrap modulo 2^64, of which the generator uses the low 47 bits.
constexpr std::uint64_t kMultiplier = 84000335758957;
constexpr SiteType kStateType{Word::I64};

std::uint64_t generatorState = 11;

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

/// The second operand of a random operation, and the state after it, for one step between words.
struct Draw {
  Draw(Op distribution, SiteType type, std::uint64_t step)
      : startsType{Word::I64, distribution == Op::Gaussian, type.spin} {
    const std::uint64_t wholeField = power(step, type.words());
    for (int block = 0; block < type.spin.count(); ++block) {
      const std::uint64_t start = generatorState * power(step, block * type.blockWords());
      starts.push_back(start);
      if (startsType.complex) starts.push_back(start * wholeField);
    }
    after = generatorState * power(wholeField, startsType.complex ? 2 : 1);
  }

  SiteType startsType;
  std::vector<std::uint64_t> starts;
  std::uint64_t after;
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

std::array<int, 4> Seed::limbs() const {
  std::array<int, 4> result{};
  for (int k = 0; k < 4; ++k) result[k] = static_cast<int>(state_ >> 12 * k & 0xfff);
  return result;
}

std::ostream& operator<<(std::ostream& out, const Seed& seed) {
  const std::array<int, 4> limbs = seed.limbs();
  return out << limbs[0] << ' ' << limbs[1] << ' ' << limbs[2] << ' ' << limbs[3];
}

void RNG::setrn(const Seed& seed) {
  if (seed.state() == 0) {
    throw Error("the random seed is 0, from which the generator gives only zeros: use an odd seed");
  }
  generatorState = seed.state();
}

void RNG::savern(Seed& seed) { seed = generatorState; }

void detail::drawField(Op distribution, SiteType type, const Ref& field, const Selection& sites) {
  if (isBatch(field)) throw Error("random numbers were asked for a batch: draw for each member");
  const Geometry geometry = geometryOf(field);
  const std::uint64_t step = power(kMultiplier, geometry.volume() + 1);
  const Draw draw(distribution, type, step);
  assign(field,
         apply(distribution, type, 0, constantField(geometry, makeSiteMultipliers),
               hostValue(draw.startsType, draw.starts.data()), hostValue(kStateType, &step)),
         sites);
  generatorState = draw.after;
}

void detail::drawOnHost(Op distribution, SiteType type, void* words) {
  const Draw draw(distribution, type, kMultiplier);
  evaluateOnHost(distribution, 0, type, words,
                 {{kStateType, &kMultiplier},
                  {draw.startsType, draw.starts.data()},
                  {kStateType, &kMultiplier}});
  generatorState = draw.after;
}

}  // namespace latjit
