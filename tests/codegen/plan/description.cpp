// A kernel's description can be read back, and its formula by people.
#include <doctest/doctest.h>
#include <latjit/error.h>

#include "codegen/emit/generate.h"
#include "codegen/plan/describe.h"
#include "tests/codegen/sketch.h"

namespace sketch {
namespace {

constexpr SiteType kInteger{Word::I32};

TEST_CASE("a description gives back the kernel, and so the same code") {
  Sketch s;
  const Value psi = s.field(kFermion.withWord(Word::F32));
  const Value p = s.field(kPropagator);
  const Value guard = node(Op::Equal, {Word::Bool}, 0, {s.field(kInteger), s.scalar(kInteger)});
  s.assign(psi, hopping(s, psi));
  s.assignWhere(guard, p, p * adj(p));
  s.reduce(Action::Sum, trace(p), s.field(kInteger));
  s.reduce(Action::Max, s.field(kReal));
  const Target target{Compiler::Nvrtc, "sm_90", {}};
  for (const Step& step : s.plan().steps) {
    const Program copy = parseDescription(describe(step.kernel));
    CHECK(copy.nodes == step.kernel.nodes);
    CHECK(generate(copy, target).text == generate(step.kernel, target).text);
  }
}

TEST_CASE("text that is no description is refused") {
  Sketch s;
  s.assign(s.field(kLink), adj(s.field(kLink)));
  const std::string text = describe(s.plan().steps.at(0).kernel);
  for (const std::string& bad :
       {std::string(), std::string("hello"), text.substr(0, text.size() - 9), text + "node"}) {
    CHECK_THROWS_AS(parseDescription(bad), latjit::Error);
  }
}

TEST_CASE("a formula is short and readable") {
  Sketch s;
  const Value x = s.field(kFermion);
  const Value y = s.field(kFermion);
  s.assign(y, s.scalar(kReal) * (shift(x, -1, 2) + y));
  const Program kernel = s.plan().steps.at(0).kernel;
  CHECK(formula(kernel, 100) == "f1 = s0 * (shift(f0, -2) + f1)");
  CHECK(formula(kernel, 7) == "f1 = s0...");
}

}  // namespace
}  // namespace sketch
