// The tuner's decisions, from timings that the test makes up.
#include "runtime/tuning/tuner.h"

#include <doctest/doctest.h>
#include <unistd.h>

#include <limits>

namespace {

using namespace latjit;
using namespace latjit::detail;
namespace fs = std::filesystem;

struct Bench {
  ~Bench() { fs::remove_all(base); }

  Tuner tuner(std::vector<int> values, bool measuring = true,
              const std::string& situation = "here") const {
    return {folder,
            {"kernel", "f0 = f1", situation, 2, 0.01},
            {{"size", std::move(values)}},
            measuring};
  }

  /// Launches until the tuner is done, and returns its choice.
  static int settle(Tuner tuner, const std::map<int, double>& seconds) {
    while (!tuner.finished()) tuner.report(1, seconds.at(tuner.parameters().at("size")));
    return tuner.parameters().at("size");
  }

  fs::path base = fs::temp_directory_path() / ("latjit-tuner-" + std::to_string(::getpid()));
  cache::Folder folder{base, "QUDA_RESOURCE_PATH", cache::Holding::Data, cache::Sharing::Private};
};

TEST_CASE_FIXTURE(Bench, "the fastest value is remembered, for its own situation only") {
  CHECK(settle(tuner({128, 64, 256}), {{128, 3}, {64, 2}, {256, 1}}) == 256);
  CHECK(settle(tuner({128, 64, 256}), {}) == 256);
  CHECK(settle(tuner({128, 64, 256}, false), {}) == 256);
  CHECK_FALSE(tuner({128, 64, 256}, true, "another device").finished());
}

TEST_CASE_FIXTURE(Bench, "a gain within the margin leaves the default") {
  CHECK(settle(tuner({128, 64}), {{128, 1}, {64, 0.995}}) == 128);
}

TEST_CASE_FIXTURE(Bench, "what was not measured is not settled") {
  CHECK(settle(tuner({128, 64}, false), {}) == 128);
  CHECK(settle(tuner({128}), {}) == 128);
  CHECK(settle(tuner({128, 64}), {{128, 1}, {64, std::numeric_limits<double>::infinity()}}) == 128);
  CHECK_FALSE(tuner({128, 64}).finished());
}

TEST_CASE_FIXTURE(Bench, "a stored value that is illegal here is tuned again") {
  CHECK(settle(tuner({128, 1024}), {{128, 2}, {1024, 1}}) == 1024);
  CHECK(settle(tuner({128, 64}, false), {}) == 128);
  CHECK(settle(tuner({128, 64}), {{128, 2}, {64, 1}}) == 64);
}

TEST_CASE_FIXTURE(Bench, "a value that is far behind gets two trials") {
  Tuner many(folder, {"kernel", "f0 = f1", "here", 5, 0.01}, {{"size", {128, 64, 256}}}, true);
  const std::map<int, double> seconds{{128, 1.1}, {64, 2}, {256, 1}};
  std::map<int, int> trials;
  while (!many.finished()) {
    ++trials[many.parameters().at("size")];
    many.report(1, seconds.at(many.parameters().at("size")));
  }
  CHECK(trials == std::map<int, int>{{128, 5}, {64, 2}, {256, 5}});
  CHECK(many.best().at("size") == 256);
}

TEST_CASE_FIXTURE(Bench, "another binary has its own best settings") {
  const auto make = [&] {
    return Tuner(folder, {"kernel", "f0 = f1", "here", 2, 0.01},
                 {{"size", {128, 64, 256}}, {"cap", {0, 96}, 100}}, true);
  };
  const std::map<std::pair<int, int>, double> seconds{
      {{128, 0}, 5}, {{64, 0}, 4}, {{256, 0}, 6}, {{128, 96}, 3}, {{64, 96}, 3}, {{256, 96}, 2}};
  const auto launch = [&](Tuner& tuner) {
    tuner.report(1, seconds.at({tuner.parameters().at("size"), tuner.parameters().at("cap")}));
  };
  Tuner brief = make();
  while (brief.wantsTime()) launch(brief);
  CHECK(brief.best() == cache::Parameters{{"size", 64}, {"cap", 0}});
  for (Tuner longer = make(); !longer.finished();) launch(longer);
  CHECK(make().finished());
  CHECK(make().best() == cache::Parameters{{"size", 256}, {"cap", 96}});
}

}  // namespace
