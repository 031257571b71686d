// doctest's main, which also tells ctest of skips. A case that cannot run has `doctest::skip`, or
// says MESSAGE("skipped: why") and returns. Each is noted in the file LATJIT_SKIP_LIST, and if
// nothing else was checked the exit status is 77.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>

namespace {

bool longSuite = false;
bool skipped = false;
bool checked = false;

void noteSkip(const doctest::TestCaseData& test, std::string_view reason) {
  skipped = true;
  if (const char* const list = std::getenv("LATJIT_SKIP_LIST"))
    std::ofstream(list, std::ios::app) << test.m_name + std::string(reason) + '\n';
}

struct SkipListener : doctest::IReporter {
  explicit SkipListener(const doctest::ContextOptions& /*options*/) {}

  /// Also called for those that a filter leaves out.
  void test_case_skipped(const doctest::TestCaseData& test) override {
    if (test.m_skip && longSuite == (test.m_test_suite == std::string_view("long")))
      noteSkip(test, "");
  }
  void log_message(const doctest::MessageData& message) override {
    constexpr std::string_view kMark = "skipped";
    const std::string_view text = message.m_string.c_str();
    if (text.starts_with(kMark)) noteSkip(*running, text.substr(kMark.size()));
  }
  void test_case_start(const doctest::TestCaseData& test) override { running = &test; }
  void test_run_end(const doctest::TestRunStats& stats) override { checked = stats.numAsserts > 0; }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}

  const doctest::TestCaseData* running = nullptr;
};

REGISTER_LISTENER("skips", 1, SkipListener);

}  // namespace

int main(int argc, char** argv) {
  longSuite = std::count(argv, argv + argc, std::string_view("--test-suite=long")) != 0;
  const int status = doctest::Context(argc, argv).run();
  return status == 0 && skipped && !checked ? 77 : status;
}
