#include <fmt/format.h>
#include <latjit/dsl/explain.h>

#include <bit>
#include <iostream>

#include "codegen/emit/generate.h"
#include "codegen/lowering/trace.h"
#include "codegen/plan/describe.h"
#include "codegen/plan/planner.h"
#include "runtime/graph/recorder.h"
#include "runtime/lattice/lattice.h"

namespace latjit::detail {
namespace {

constexpr std::size_t kFormulaLength = 4000;

/// Each field moved once, as the profile counts it.
int bytesPerSite(const Step& step) {
  const Signature signature(step.kernel);
  const std::vector<int> loaded = siteWork(step.kernel).wordsLoaded;
  int bytes = 0;
  for (std::size_t i = 0; i < step.fields.size(); ++i) {
    const SiteType type = signature.fields[i].type;
    bytes += storedBytes(type.word) * (std::popcount(step.fields[i].read) * loaded[i] +
                                       std::popcount(step.fields[i].written) * type.words());
  }
  return bytes / std::popcount(paritiesOf(step.sites));
}

}  // namespace

std::ostream& standardOutput() { return std::cout; }

void explainAssignment(const Ref& value, std::ostream& out) {
  const auto [program, geometry] = rehearseAssignment(value);
  const Target target = geometry.lattice()->target();
  const std::vector<Step> steps = makePlan(program).steps;
  int number = 0;
  for (const Step& step : steps) {
    const Source source = generate(step.kernel, target);
    out << fmt::format(
        "kernel {} of {}\nformula: {}\nflops a site: {}\nbytes a site: {}\nsource for {}:\n{}\n",
        ++number, steps.size(), formula(step.kernel, kFormulaLength), source.flops,
        bytesPerSite(step), target.name(), source.text);
  }
}

}  // namespace latjit::detail
