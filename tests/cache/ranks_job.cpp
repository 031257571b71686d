// ranks_job X Y Z T [FLAGS]: prints a sum that no split changes, how many kernels all ranks
// together compiled, and how many launches their tuners used. One statement runs on the last rank
// alone.
#include <fmt/format.h>
#include <latjit/dsl.h>
#include <latjit/options.h>
#include <latjit/ranks.h>

#include <stdexcept>

using namespace latjit;

namespace {

double run(const std::vector<int>& extents) {
  setDefaultGeometry(Geometry(extents));
  LatticeComplex x;
  LatticeComplex y;
  random(x);
  fuse([&] {  // which keeps the other windows equal on all ranks
    if (Ranks::self() == Ranks::count() - 1) y = timesI(x);
  });
  // Enough launches to settle the tuner, on a lattice that is large enough.
  for (int i = 0; i < 40; ++i) {
    fuse([&] {
      y = 0.5 * (shift(shift(x, FORWARD, 3), BACKWARD, 0) + shift(x, BACKWARD, 2));
      x[rb[i % 2]] = y;
    });
  }
  return toDouble(norm2(x));
}

std::int64_t totalOf(std::int64_t count) {
  std::int64_t total = 0;
  for (const std::string& part : Ranks::gather(std::to_string(count))) total += std::stoll(part);
  return total;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    initialize(argc, argv);
    if (argc < 5) throw std::invalid_argument("usage: ranks_job X Y Z T [FLAGS]");
    std::vector<int> extents(Nd);
    for (int mu = 0; mu < Nd; ++mu) extents[mu] = std::stoi(argv[mu + 1]);
    const double result = run(extents);
    const std::int64_t compiled = totalOf(statistics().kernelsCompiled);
    fmt::print("{:a}\n{} {}\n", result, compiled, totalOf(statistics().untunedLaunches));
  } catch (const std::exception& error) {
    Ranks::fail(error.what());
  }
}
