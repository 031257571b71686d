// loop_job PASSES: a loop that reads nothing on the host, so its windows depend on the count.
// Prints its result, how many kernels it compiled, and how many launches the tuner used.
#include <fmt/format.h>
#include <latjit/dsl.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include <stdexcept>

using namespace latjit;

int main(int argc, char** argv) {
  try {
    initialize(argc, argv);
    if (argc != 2) throw std::invalid_argument("usage: loop_job PASSES");
    setDefaultGeometry(Geometry({4, 4, 4, 8}));
    LatticeComplex x;
    random(x);
    for (int pass = std::stoi(argv[1]); pass > 0; --pass) {
      const LatticeComplex before = x;
      const LatticeComplex product = before * conj(x);
      x = 0.5 * before + 0.1 * shift(product, FORWARD, 3);
      x += 0.25 * before;
    }
    const double result = toDouble(norm2(x));
    fmt::print("{:a}\n{} {}\n", result, statistics().kernelsCompiled, statistics().untunedLaunches);
  } catch (const std::exception& error) {
    Ranks::fail(error.what());
  }
}
