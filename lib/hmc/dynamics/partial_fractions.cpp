#include <latjit/hmc/rational.h>

namespace latjit {

double PartialFractions::operator()(double y) const {
  double total = norm;
  for (std::size_t i = 0; i < poles.size(); ++i) total += residues.at(i) / (y + poles[i]);
  return total;
}

}  // namespace latjit
