// small_job EXTENTxEXTENT... SCALE [REPEATS]: prints a hash of the bits of its results, and on a
// second line how many kernels it compiled and how many launches the tuner used. Each statement is
// one that would give another result if it ran twice.
#include <fmt/format.h>
#include <latjit/dsl.h>
#include <latjit/error.h>

#include <functional>
#include <sstream>
#include <string_view>

using namespace latjit;

namespace {

std::vector<int> extentsIn(const char* text) {
  std::vector<int> extents;
  std::istringstream in(text);
  for (int extent = 0; in >> extent; in.ignore()) extents.push_back(extent);
  return extents;
}

std::size_t run(const Geometry& geometry, double scale, int repeats) {
  setDefaultGeometry(geometry);
  LatticeColorVector x;
  LatticeColorVector y;
  random(x);
  synchronize();  // or the first pass would have kernels of its own, too seldom run to be tuned
  for (int i = 0; i < repeats; ++i) {
    random(y);
    x += y;
    x += scale * shift(y, FORWARD, 0);
    x = x - localInnerProduct(shift(y, BACKWARD, 1), x) * y / norm2(y);
  }
  std::vector<double> words(geometry.volume() * 2 * Nc);
  exportField(x, words);
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(double)});
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw Error("usage: small_job EXTENTS SCALE [REPEATS]");
    const std::size_t hash =
        run(Geometry(extentsIn(argv[1])), std::stod(argv[2]), argc > 3 ? std::stoi(argv[3]) : 1);
    fmt::print("{:x}\n{} {}\n", hash, statistics().kernelsCompiled, statistics().untunedLaunches);
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
