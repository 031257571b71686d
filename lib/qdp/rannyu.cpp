#include <latjit/error.h>
#include <qdp_rannyu.h>

namespace QDP::RANNYU {
namespace {

constexpr std::int64_t kMultiplier = 31167285;
constexpr int kLimbBits = 12;
constexpr std::int64_t kLimb = 1 << kLimbBits;

RNGState_t& programsState() {
  static RNGState_t state{{13, 15, 1, 17}};
  return state;
}

}  // namespace

// The lower 36 bits follow x -> a x + 1. The top limb is what QDP++ makes it: the carry out of that
// limb, in place of its remainder. Noise that was stored must be met again, so that stays.
void random(RNGState_t& state) {
  multi1d<int>& limbs = state.seed;
  if (limbs.size() != 4) throw latjit::Error("RANNYU needs a seed of four limbs; give it four");
  const std::int64_t next = ((limbs[1] * kLimb + limbs[2]) * kLimb + limbs[3]) * kMultiplier + 1;
  const std::int64_t top = limbs[0] * (kMultiplier % kLimb) + (next >> 3 * kLimbBits);
  limbs[0] = static_cast<int>(top >> kLimbBits) - limbs[1];
  for (int i = 1; i < 4; ++i) limbs[i] = static_cast<int>((next >> (3 - i) * kLimbBits) % kLimb);
  state.ran = 0;
  for (int i = 3; i >= 0; --i) state.ran = (state.ran + limbs[i]) / kLimb;
}

double random() {
  random(programsState());
  return programsState().ran;
}

void setrn(const multi1d<int>& seed) { programsState().seed = seed; }
multi1d<int> savern() { return programsState().seed; }

}  // namespace QDP::RANNYU
