// Kernels compute only what their results need, on every target.
#include <doctest/doctest.h>

#include "codegen/emit/generate.h"
#include "tests/codegen/sketch.h"

namespace sketch {
namespace {

void checkOneKernel(const Sketch& sketch, std::int64_t flops) {
  const Plan plan = sketch.plan();
  REQUIRE(plan.steps.size() == 1);
  const SiteOrder eightLanes{.lanes = {1, 2, 2, 2, 1}, .halvedDirection = 3};
  const std::vector<Target> targets{{Compiler::HostLlvm, "x86-64-v3", {}},
                                    {Compiler::HostLlvm, "x86-64-v3", {.evenOdd = false}},
                                    {Compiler::Nvrtc, "sm_90", {}},
                                    {Compiler::GpuLlvm, "sm_90", {}},
                                    {Compiler::HostLlvm, "x86-64-v3", eightLanes}};
  for (const Target& target : targets) {
    CAPTURE(target.name());
    CHECK(generate(plan.steps[0].kernel, target).flops == flops);
  }
}

TEST_CASE("the Wilson hopping term is one kernel of 1,320 flops") {
  for (const Word word : {Word::F32, Word::F64}) {
    Sketch s;
    s.assign(s.field(kFermion.withWord(word)), hopping(s, s.field(kFermion.withWord(word))),
             Sites::Even);
    checkOneKernel(s, 1320);
  }
}

// A complex product is 6 flops, and adding it to a sum 2 more.
constexpr int sumOfProducts(int terms) { return 8 * terms - 2; }

TEST_CASE("a product of links is nine sums of three products") {
  Sketch s;
  s.assign(s.field(kLink), adj(s.field(kLink)) * s.field(kLink));
  checkOneKernel(s, 9 * sumOfProducts(3));
}

TEST_CASE("trace(a * b) does not form the product") {
  Sketch s;
  s.assign(s.field(kComplex), trace(s.field(kLink) * s.field(kLink)));
  checkOneKernel(s, sumOfProducts(9));
}

TEST_CASE("nor does it for propagators") {
  Sketch s;
  s.assign(s.field(kComplex), trace(adj(s.field(kPropagator)) * s.field(kPropagator)));
  const Plan plan = s.plan();
  REQUIRE(plan.steps.size() == 1);
  // Sums in loops start from zero, which costs a few additions.
  const auto flops = generate(plan.steps[0].kernel, {Compiler::Nvrtc, "sm_90", {}}).flops;
  CHECK(flops >= sumOfProducts(144));
  CHECK(flops <= sumOfProducts(144) + 32);
}

TEST_CASE("a repeated subexpression is computed once") {
  Sketch s;
  const Value a = s.field(kLink);
  const Value b = s.field(kLink);
  s.assign(s.field(kLink), a * b + adj(a * b));
  const Plan plan = s.plan();
  CHECK(generate(plan.steps[0].kernel, {Compiler::Nvrtc, "sm_90", {}}).flops <=
        9 * sumOfProducts(3) + 18);
}

}  // namespace
}  // namespace sketch
