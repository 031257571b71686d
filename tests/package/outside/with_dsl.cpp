// Prints the number of colours times the number of sites.
#include <latjit/dsl.h>

#include <iostream>

int main(int argc, char** argv) {
  using namespace latjit;
  initialize(argc, argv);
  setDefaultGeometry(Geometry({4, 4, 4, 8}));
  const LatticeColorMatrix u = 1;
  std::cout << sum(realTrace(u * shift(u, FORWARD, 0))) << '\n';
}
