// Prints the number of colours times the number of sites, and the bits of a real number.
#include "qdp.h"

int main(int argc, char** argv) {
  using namespace QDP;
  QDP_initialize(&argc, &argv);
  multi1d<int> extents(Nd);
  extents = 4;
  extents[3] = 8;
  Layout::setLattSize(extents);
  Layout::create();
  const LatticeColorMatrix u = 1;
  QDPIO::cout << sum(real(trace(u * shift(u, FORWARD, 0)))) << ' ' << 8 * sizeof(REAL) << '\n';
  QDP_finalize();
}
