// The last rank does something alone, as the argument says, while the others wait in a sum or
// for its faces.
#include <latjit/dsl.h>
#include <latjit/ranks.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

using namespace latjit;

int main(int argc, char** argv) try {
  const std::string deed = argc > 1 ? argv[1] : "";
  setDefaultGeometry(Geometry({4, 12}));
  LatticeReal x = 1;
  x = shift(x, FORWARD, 1);
  synchronize();
  if (Ranks::self() == Ranks::count() - 1) {
    if (deed == "throw") throw Error("the last rank gave up");
    if (deed == "exit") std::exit(3);
    if (deed == "die") std::raise(SIGKILL);
    if (deed == "stall") ::pause();
    x = 3 * x + x * x;
    synchronize();
  }
  x = shift(x, FORWARD, 1);
  return toDouble(sum(x)) == 48 + 3 * 48.0 / Ranks::count() ? 0 : 2;
} catch (const Error& error) {
  Ranks::fail(error.what());
}
