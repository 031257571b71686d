// QDP++'s second generator of host numbers, from which Chroma makes the noise of distillution.
#pragma once

#include <qdp.h>

namespace QDP::RANNYU {

struct RNGState_t {
  multi1d<int> seed;  ///< Four limbs of 12 bits, the highest first.
  double ran = 0;
};

/// Advances the seed, and sets `ran`.
void random(RNGState_t& state);

/// The same with one state for the program, which starts as 13 15 1 17.
double random();
void setrn(const multi1d<int>& seed);
multi1d<int> savern();

}  // namespace QDP::RANNYU
