// Progress is silent on short work, and then tells the time that remains.
#include <doctest/doctest.h>
#include <latjit/progress.h>

#include <sstream>

TEST_CASE("progress on long work") {
  using std::chrono::seconds;
  std::ostringstream out;
  const latjit::Progress::Clock::time_point start;
  latjit::Progress progress("flow", 100, out, start);
  progress.advance(4, start + seconds(9));
  CHECK(out.str().empty());
  progress.advance(6, start + seconds(20));
  progress.advance(1, start + seconds(22));
  progress.advance(89, start + seconds(200));
  CHECK(out.str() == "latjit: flow: 10 of 100 after 20 s; about 3 min left\n");
}
