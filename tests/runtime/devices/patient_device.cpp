// Work keeps its order while kernels are being compiled.
#include "runtime/devices/patient_device.h"

#include <doctest/doctest.h>

#include "paper_device.h"

namespace {

using namespace latjit;
using namespace latjit::detail;
using Notes = std::vector<std::string>;

struct Waiting {
  Notes notes;
  PatientDevice device{std::make_unique<PaperDevice>(notes)};
  std::promise<std::string> compiler;
  std::unique_ptr<Code> slow = device.loadInOrder(compiler.get_future(), "a slow kernel", 2);
  std::unique_ptr<Code> cached = device.loadInOrder("cached", "a cached kernel", 2);
};

TEST_CASE_FIXTURE(Waiting, "work behind a kernel that is being compiled keeps its order") {
  std::string arguments = "1";
  cached->launch(arguments.c_str(), {});
  arguments[0] = '2';
  slow->launch(arguments.c_str(), {});
  device.clear(nullptr, 0);
  arguments[0] = '3';
  cached->launch(arguments.c_str(), {});
  arguments[0] = '4';
  const std::function<void()> wait = device.copyToHost(nullptr, nullptr, 0);
  CHECK(notes == Notes{"cached1"});

  compiler.set_value("slow");
  SUBCASE("until a copy is awaited") { wait(); }
  SUBCASE("until the device is") { device.synchronize(); }
  SUBCASE("until memory goes back") {
    device.release(nullptr, 0);
    CHECK(notes.back() == "release");
    notes.pop_back();
  }
  CHECK(notes == Notes{"cached1", "slow2", "clear", "cached3"});
}

TEST_CASE_FIXTURE(Waiting, "a row that is held for its bundle keeps its place among other work") {
  const auto row = [&](const std::function<void()>& ending) {
    notes.clear();
    const PatientDevice::Rows rows(device);
    for (const char* arguments : {"1", "2", "3"}) cached->launch(arguments, {});
    ending();
  };
  for (int pass = 0; pass < 3; ++pass) row([&] { CHECK(notes.size() == 3); });
  row([&] { CHECK(notes.empty()); });
  Notes expected{"cached1", "cached2", "cached3"};
  CHECK(notes == expected);

  SUBCASE("another launch") {
    row([&] { cached->launch("4", {}); });
    expected.emplace_back("cached4");
  }
  SUBCASE("a clearing") {
    row([&] { device.clear(nullptr, 0); });
    expected.emplace_back("clear");
  }
  SUBCASE("a kernel that is being compiled") {
    row([&] { slow->launch("4", {}); });
    compiler.set_value("slow");
    device.synchronize();
    expected.emplace_back("slow4");
  }
  CHECK(notes == expected);
}

TEST_CASE_FIXTURE(Waiting, "after a failed compilation nothing runs, and no result is given") {
  slow->launch("1", {});
  cached->launch("2", {});
  compiler.set_exception(std::make_exception_ptr(Error("it does not compile")));
  CHECK_THROWS_WITH(device.synchronize(), "it does not compile");
  CHECK_THROWS_WITH(device.synchronize(), "it does not compile");
  CHECK_THROWS_WITH(cached->launch("3", {}), "it does not compile");
  CHECK(notes.empty());
}

}  // namespace
