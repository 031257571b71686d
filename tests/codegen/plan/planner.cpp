// Where the planner cuts a program into kernels, and where it does not.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "codegen/lowering/arguments.h"
#include "codegen/plan/describe.h"
#include "tests/codegen/sketch.h"

namespace sketch {
namespace {

std::size_t distinctKernels(const Plan& plan) {
  std::set<std::string> descriptions;
  for (const Step& step : plan.steps) descriptions.insert(describe(step.kernel));
  return descriptions.size();
}

TEST_CASE("ten nested Laplacians are ten runs of one kernel") {
  Sketch s;
  const std::vector links{s.field(kLink), s.field(kLink), s.field(kLink)};
  const Value six = s.scalar(kReal);
  Value psi = s.field(kFermion);
  for (int n = 0; n < 10; ++n) {
    Value result = six * psi;
    for (int mu = 0; mu < 3; ++mu) {
      result = result - links[mu] * shift(psi, 1, mu) - shift(adj(links[mu]) * psi, -1, mu);
    }
    psi = result;
  }
  s.assign(s.field(kFermion), psi);
  const Plan plan = s.plan();
  CHECK(plan.steps.size() == 10);
  CHECK(distinctKernels(plan) == 1);
  CHECK(plan.temporaries.size() == 2);
}

TEST_CASE("shifts of shifts compose, so a staple needs no temporary") {
  Sketch s;
  const Value u = s.field(kLink);
  const Value v = s.field(kLink);
  s.assign(s.field(kLink),
           v * shift(u, 1, 1) * adj(shift(v, 1, 0)) + shift(adj(v) * u * shift(v, 1, 0), -1, 1));
  CHECK(s.plan().steps.size() == 1);
}

TEST_CASE("a target on the right needs a temporary only if another site reads it") {
  Sketch s;
  const Value psi = s.field(kFermion);
  std::size_t temporaries = 0;
  SUBCASE("the same site") { s.assign(psi, s.field(kLink) * gamma(5, psi)); }
  SUBCASE("there and back") { s.assign(psi, psi + shift(shift(psi, 1, 2), -1, 2)); }
  SUBCASE("the other parity") { s.assign(psi, hopping(s, psi), Sites::Odd); }
  SUBCASE("a neighbour") {
    s.assign(psi, hopping(s, psi));
    temporaries = 1;
  }
  SUBCASE("the same parity") {
    s.assign(psi, shift(shift(psi, 1, 0), 1, 3), Sites::Odd);
    temporaries = 1;
  }
  const Plan plan = s.plan();
  CHECK(plan.temporaries.size() == temporaries);
  CHECK(plan.steps.size() == temporaries + 1);
  CHECK(plan.steps.back().plainCopy == (temporaries == 1));
}

TEST_CASE("a propagator needs a temporary where its spin loops would repeat or overwrite") {
  Sketch s;
  const Value p = s.field(kPropagator);
  const Value q = s.field(kPropagator);
  std::size_t temporaries = 1;
  SUBCASE("a product inside a product") { s.assign(s.field(kPropagator), p * q * p); }
  SUBCASE("the target's adjoint") { s.assign(p, adj(p) + q); }
  SUBCASE("the target as a factor") { s.assign(p, q * p); }
  SUBCASE("the target, block by block") {
    s.assign(p, s.field(kLink) * p + q);
    temporaries = 0;
  }
  SUBCASE("a product under a trace") {
    s.assign(s.field(kComplex), trace(p * q * p));
    temporaries = 0;
  }
  CHECK(s.plan().temporaries.size() == temporaries);
}

TEST_CASE("a temporary covers only the parity that is read") {
  Sketch s;
  s.assign(s.field(kFermion), hopping(s, hopping(s, s.field(kFermion))), Sites::Odd);
  const Plan plan = s.plan();
  REQUIRE(plan.steps.size() == 2);
  CHECK(plan.temporaries.at(0).sites == Sites::Even);
  CHECK(plan.steps[0].sites == Sites::Even);
  CHECK(plan.steps[1].sites == Sites::Odd);
}

TEST_CASE("long sums are cut, and each part's arguments fit") {
  for (const SiteType type : {kLink, kReal}) {
    Sketch s;
    Value sum = s.field(type);
    for (int n = 0; n < 600; ++n) sum = sum + s.field(type) * s.scalar(type);
    s.assign(s.field(type), sum);
    const Plan plan = s.plan();
    CHECK(plan.steps.size() > 1);
    CHECK(plan.steps.size() < 60);
    for (const Step& step : plan.steps) CHECK_NOTHROW(ArgumentLayout(Signature(step.kernel)));
  }
}

TEST_CASE("statements share a kernel unless one site would see another's result") {
  Sketch s;
  const Value x = s.field(kFermion);
  const Value y = s.field(kFermion);
  const Value z = s.field(kFermion);
  const auto steps = [&] { return s.plan().steps.size(); };
  SUBCASE("updates and a norm") {
    s.assign(x, x + s.scalar(kReal) * y);
    s.assign(y, y - s.scalar(kReal) * z);
    s.reduce(Action::Sum, node(Op::Inner, kReal, 0, {y, y}));
    CHECK(steps() == 1);
  }
  SUBCASE("written, then read shifted") {
    s.assign(x, y + z);
    s.assign(y, shift(x, 1, 0));
    CHECK(steps() == 2);
  }
  SUBCASE("read shifted, then written") {
    s.assign(y, shift(x, 1, 0));
    s.assign(x, y + z);
    CHECK(steps() == 2);
  }
  SUBCASE("read shifted on the other parity") {
    s.assign(x, y + z, Sites::Even);
    s.assign(y, shift(x, 1, 0), Sites::Even);
    CHECK(steps() == 1);
  }
  SUBCASE("on different sites") {
    s.assign(x, y + z, Sites::Even);
    s.assign(x, y - z, Sites::Odd);
    CHECK(steps() == 2);
  }
}

TEST_CASE("both parities run the same kernel, and a step says which sites it reads") {
  Sketch s;
  const Value x = s.field(kFermion);
  const Value y = s.field(kFermion);
  s.assign(x, shift(y, 1, 0), Sites::Even);
  s.assign(y, shift(x, 1, 0), Sites::Odd);
  const Plan plan = s.plan();
  CHECK(distinctKernels(plan) == 1);
  for (const FieldUse& use : plan.steps.at(0).fields) {
    CHECK(use.read == (use.slot == y->imm ? paritiesOf(Sites::Odd) : 0));
    CHECK(use.written == (use.slot == x->imm ? paritiesOf(Sites::Even) : 0));
  }
}

}  // namespace
}  // namespace sketch
