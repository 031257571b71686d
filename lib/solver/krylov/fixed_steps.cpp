#include "fixed_steps.h"

#include <latjit/dsl/recording.h>

#include "operator_forms.h"
#include "recurrence.h"

namespace latjit::detail {
namespace {

class FixedSteps {
 public:
  FixedSteps(const Operator& op, const SolverParams& params) : op_(op), forms_(op, params) {}

  std::vector<SolveResult> solve(AnyField& x, const AnyField& b) {
    const SolverParams& params = forms_.params();
    const std::vector<int> active = activeInBoth(x, b);
    std::vector<SolveResult> results(b.members());
    if (active.empty()) return results;
    AnyField source(b.members(), op_.domain.type, op_.domain.geometry, op_.domain.sites);
    source.setActive(active);
    source = params.useGuess ? b - op_(x) : AnyExpr(b);
    forms_.enter(source);

    // What a user's recording makes belongs to it.
    std::optional<Run> own;
    std::optional<Run>& run = recording() ? own : kept_;
    if (!run || run->space.members != b.members() || run->space.active() != active)
      run.emplace(forms_, b.members(), active);
    run->source = source;
    run->go(params);
    source = run->method->x;
    forms_.leave(source);
    x[op_.domain.sites] = params.useGuess ? x + source : AnyExpr(source);
    for (const int member : active) results[member].iterations = params.steps;
    return results;
  }

 private:
  struct Run {
    Run(OperatorForms& forms, int members, const std::vector<int>& active)
        : normalEquations(forms.normalEquations()),
          space(normalEquations ? Shape{Equation::Normal, members} : forms.shape(members),
                forms.form(forms.params().precision)),
          source(space.plainVector()),
          method(makeRecurrence(space, forms.params())) {
      space.activate(active);
    }

    void go(const SolverParams& params) {
      const auto statements = [&] {
        method->x = zero;
        method->r = normalEquations ? space.image(source, Dagger::Yes) : 1 * source;
        method->start(std::vector<int>(space.members));
        for (int i = 0; i < params.steps; ++i)
          method->repeats() ? fuse([&] { method->iterate(); }) : method->iterate();
      };
      if (space.preconditioner || !space.n.onlyAssigns || recording()) return statements();
      if (!replayed) replayed.emplace(statements);
      replayed->replay();
    }

    bool normalEquations;
    Workspace space;
    AnyField source;
    std::unique_ptr<Recurrence> method;
    std::optional<Recording> replayed;
  };

  Operator op_;
  OperatorForms forms_;
  std::optional<Run> kept_;
};

}  // namespace

AnySolver fixedSteps(const Operator& op, const SolverParams& params) {
  return std::bind_front(&FixedSteps::solve, std::make_shared<FixedSteps>(op, params));
}

}  // namespace latjit::detail
