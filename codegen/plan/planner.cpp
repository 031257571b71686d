#include "codegen/plan/planner.h"

#include "codegen/plan/forwarding.h"
#include "codegen/plan/grouping.h"
#include "codegen/plan/lives.h"
#include "codegen/plan/sharing.h"
#include "codegen/plan/storage.h"
#include "codegen/plan/temporaries.h"
#include "codegen/plan/tiles.h"

namespace latjit::detail {
namespace {

/// The readers of a value may have merged in one round, so that it pays to forward it in the next.
constexpr int kForwardingRounds = 3;

void simplify(Rewriting& program) {
  dropDeadStores(program);
  separateLives(program);
  for (int round = 0; round < kForwardingRounds && forwardValues(program); ++round)
    separateLives(program);
  shareSubexpressions(program);
  for (Statement& statement : program.statements)
    statement.transient = statement.action == Action::Assign && program.dies(statement.target);
}

}  // namespace

Plan makePlan(const Program& given, bool fused) {
  Program program = inTiles(given);
  Plan plan;
  plan.firstTemporary = static_cast<int>(Signature(program).fields.size());
  std::vector<bool> dies(plan.firstTemporary);
  for (const Statement& statement : program.statements) {
    if (statement.transient) dies[statement.target] = true;
  }

  int firstSplit = plan.firstTemporary;
  if (fused && (program.statements.size() != 1 || program.statements[0].transient)) {
    Rewriting rewriting(program);
    simplify(rewriting);
    program = rewriting.program();
    firstSplit = rewriting.fieldCount();
  }
  plan.steps = groupIntoKernels(introduceTemporaries(program, firstSplit), firstSplit, fused);
  settleStorage(plan, dies);
  return plan;
}

}  // namespace latjit::detail
