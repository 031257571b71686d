// Many small statements with temporaries: the kernels and the traffic that they come to.
#include <doctest/doctest.h>

#include <bit>
#include <utility>

#include "codegen/emit/generate.h"
#include "codegen/plan/describe.h"
#include "tests/codegen/sketch.h"

namespace sketch {
namespace {

/// For each site of the lattice.
int bytesMoved(const Plan& plan) {
  int bytes = 0;
  for (const Step& step : plan.steps) {
    const Signature signature(step.kernel);
    for (std::size_t i = 0; i < step.fields.size() && !step.plainCopy; ++i) {
      bytes += signature.fields[i].type.bytes() *
               (std::popcount(step.fields[i].read) + std::popcount(step.fields[i].written));
    }
  }
  return bytes / 2;
}

Value zeroOf(SiteType type) { return node(Op::Zero, type, 0); }
Value norm(const Value& x) { return node(Op::Inner, kReal, 0, {x, x}); }
std::vector<Value> linksOf(Sketch& s) {
  return {s.field(kLink), s.field(kLink), s.field(kLink), s.field(kLink)};
}

void plainHop(Sketch& s, const Value& out, const std::vector<Value>& u, const Value& in, Sites to) {
  const Sites from = to == Sites::Even ? Sites::Odd : Sites::Even;
  s.assign(out, zeroOf(kFermion), to);
  for (int mu = 0; mu < 4; ++mu) {
    const Value turned = s.field(kFermion);
    const Value ahead = s.field(kFermion);
    const Value behind = s.field(kFermion);
    s.assign(turned, gamma(1 << mu, in), from);
    s.assign(turned, node(Op::Neg, kFermion, 0, {turned}), from);
    s.assign(ahead, in - turned, from);
    s.assign(behind, adj(u[mu]) * (in + turned), from);
    s.assign(out, out + u[mu] * shift(ahead, 1, mu), to);
    s.assign(out, out + shift(behind, -1, mu), to);
    s.drop({turned, ahead, behind});
  }
}

TEST_CASE("a hop in 25 statements is one kernel of 1,320 flops") {
  Sketch s;
  plainHop(s, s.field(kFermion), linksOf(s), s.field(kFermion), Sites::Even);
  const Plan plan = s.plan();
  REQUIRE(plan.steps.size() == 1);
  CHECK(plan.temporaries.empty());
  CHECK(generate(plan.steps[0].kernel, {Compiler::Nvrtc, "sm_90", {}}).flops == 1320);
}

TEST_CASE("the second hop takes the update and the norm, and the first keeps its kernel") {
  Sketch s;
  const std::vector<Value> u = linksOf(s);
  const Value in = s.field(kFermion);
  const Value once = s.field(kFermion);
  const Value twice = s.field(kFermion);
  const Value out = s.field(kFermion);
  plainHop(s, once, u, in, Sites::Even);
  const std::string alone = describe(s.plan().steps.at(0).kernel);
  plainHop(s, twice, u, once, Sites::Odd);
  s.assign(out, in - s.scalar(kReal) * twice, Sites::Odd);
  s.reduce(Action::Sum, norm(out), {}, Sites::Odd);
  s.drop({once, twice});
  const Plan plan = s.plan();
  REQUIRE(plan.steps.size() == 2);
  CHECK(describe(plan.steps[0].kernel) == alone);
  CHECK(bytesMoved(plan) == (16 * kLink.bytes() + 5 * kFermion.bytes()) / 2);
  REQUIRE(plan.temporaries.size() == 1);
  CHECK(plan.temporaries[0].sites == Sites::Even);
}

TEST_CASE("what nothing reads is not computed") {
  Sketch s;
  const Value x = s.field(kFermion);
  const Value y = s.field(kFermion);
  s.assign(x, hopping(s, y));
  SUBCASE("a field that dies") {
    s.drop({x});
    CHECK(s.plan().steps.empty());
  }
  SUBCASE("a value that is replaced") {
    s.assign(x, y + y);
    CHECK(bytesMoved(s.plan()) == 2 * kFermion.bytes());
  }
  SUBCASE("one parity") {
    s.assign(x, y + y, Sites::Even);
    CHECK(s.plan().steps.at(0).sites == Sites::Odd);
  }
}

TEST_CASE("under many shifts a costly formula is stored, and a cheap one is not") {
  for (const bool named : {false, true}) {
    for (const bool costly : {false, true}) {
      Sketch s;
      const Value x = s.field(kFermion);
      Value value = costly ? s.field(kLink) * (s.field(kLink) * x) : gamma(15, x);
      const Value name = s.field(kFermion);
      if (named) s.assign(name, std::exchange(value, name));
      s.assign(s.field(kFermion), hopping(s, value));
      s.drop({name});
      CHECK(s.plan().steps.size() == (costly ? 2 : 1));
    }
  }
}

TEST_CASE("smearing in place is one kernel a step, with two temporaries for any number") {
  Sketch s;
  const std::vector<Value> u = linksOf(s);
  const Value psi = s.field(kFermion);
  const Value sum = s.field(kFermion);
  for (int step = 0; step < 20; ++step) {
    s.assign(sum, zeroOf(kFermion));
    for (int mu = 0; mu < 3; ++mu)
      s.assign(sum, sum + u[mu] * shift(psi, 1, mu) + shift(adj(u[mu]) * psi, -1, mu));
    s.assign(psi, psi + s.scalar(kReal) * sum);
  }
  s.drop({sum});
  const Plan plan = s.plan();
  REQUIRE(plan.steps.size() == 20);
  CHECK(plan.temporaries.size() == 2);
  for (const Step& step : plan.steps)
    CHECK(describe(step.kernel) == describe(plan.steps[0].kernel));
}

TEST_CASE("a costly subexpression of two kernels is computed once") {
  Sketch s;
  const Value x = s.field(kFermion);
  const Value y = s.field(kFermion);
  const Value hop = hopping(s, x);
  s.assign(y, x + hop);
  std::int64_t hops = 1;
  SUBCASE("unless its operand has changed") {
    s.assign(x, x + x);
    hops = 2;
  }
  SUBCASE("as it stands") {}
  s.assign(s.field(kFermion), shift(y, 1, 0) - hop);
  std::int64_t flops = 0;
  for (const Step& step : s.plan().steps)
    flops += generate(step.kernel, {Compiler::Nvrtc, "sm_90", {}}).flops;
  CHECK(flops / 1320 == hops);
}

TEST_CASE("a statement passes others to join the kernel that makes its operand") {
  Sketch s;
  const Value x = s.field(kFermion);
  const Value y = s.field(kFermion);
  const Value z = s.field(kFermion);
  s.assign(x, y + y, Sites::Even);
  s.assign(z, shift(x, 1, 0), Sites::Odd);
  s.reduce(Action::Sum, norm(x), {}, Sites::Even);
  s.reduce(Action::Sum, norm(z), {}, Sites::Odd);
  CHECK(s.plan().steps.size() == 2);
}

TEST_CASE("statements with nothing in common keep one kernel, which each of them runs") {
  Sketch s;
  for (int mu = 0; mu < 4; ++mu) s.assign(s.field(kLink), s.field(kLink) * s.field(kLink));
  const Plan plan = s.plan();
  REQUIRE(plan.steps.size() == 4);
  CHECK(describe(plan.steps[3].kernel) == describe(plan.steps[0].kernel));
}

}  // namespace
}  // namespace sketch
