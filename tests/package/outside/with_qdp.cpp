// Prints the number of colours times the number of sites, as a QDP++ program would.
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
  QDPIO::cout << sum(real(trace(u * shift(u, FORWARD, 0)))) << '\n';
  QDP_finalize();
}
