// The last rank does something alone, as the argument says, while the others wait in a sum.
#include <latjit/dsl.h>
#include <latjit/ranks.h>

#include <cstdlib>

using namespace latjit;

int main(int argc, char** argv) try {
  const std::string deed = argc > 1 ? argv[1] : "";
  setDefaultGeometry(Geometry({4, 12}));
  LatticeReal x = 1;
  if (Ranks::self() == Ranks::count() - 1) {
    if (deed == "throw") throw Error("the last rank gave up");
    if (deed == "exit") std::exit(3);
    x = 3 * x + x * x;
    synchronize();
  }
  return toDouble(sum(x)) == 48 + 3 * 48.0 / Ranks::count() ? 0 : 2;
} catch (const Error& error) {
  Ranks::fail(error.what());
}
