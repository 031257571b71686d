// For skips_test.py, which chooses among them.
#include <doctest/doctest.h>

TEST_CASE("passes") { CHECK(true); }
TEST_CASE("fails") { CHECK(false); }
TEST_CASE("skips") { MESSAGE("skipped: no luck"); }
TEST_CASE("is slow" * doctest::test_suite("long") * doctest::skip()) { CHECK(true); }
