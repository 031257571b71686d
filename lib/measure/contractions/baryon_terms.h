// The contractions of baryons. For a projector R, a diquark matrix S and quarks a, b and c:
//
//   Q = quarkContract13(b S, S c)
//   X(a; b, c) = tr_colour[tr_spin(R a) tr_spin Q]        Y(a; b, c) = tr[R a Q]
#pragma once

#include <latjit/measure/three_point.h>

#include <vector>

namespace latjit::detail {

/// x X(a; b, c) + y Y(a; b, c)
struct BaryonTerm {
  BaryonFlavour a, b, c;
  double x, y;
};

enum class BaryonContraction { Sigma, SigmaStar, Xi, Lambda, Lambda0 };

std::vector<BaryonTerm> termsOf(BaryonContraction contraction);

inline BaryonContraction contractionOf(const BaryonOperator& baryon) {
  return baryon.kind == BaryonOperator::Kind::Nucleon ? BaryonContraction::Sigma
                                                      : BaryonContraction::SigmaStar;
}

}  // namespace latjit::detail
