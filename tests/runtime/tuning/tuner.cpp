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

}  // namespace
