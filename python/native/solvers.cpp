// Linear operators, solvers and eigenpairs.
#include <latjit/measure/propagator.h>
#include <latjit/progress.h>
#include <latjit/solver/eigen.h>
#include <latjit/solver/solve.h>

#include "binding.h"

namespace latjit::python {
namespace {

/// Python's side of a `LinearFormula`.
using PythonFormula = std::function<AnyExpr(const AnyExpr& x, bool dagger)>;

Operator operatorOf(const PythonFormula& formula, SiteType type, const Geometry& geometry,
                    const Subset& sites, bool positive) {
  if (sites.selection().partition > detail::Partition::Parity)
    throw py::value_error("an operator acts on all sites, or on the even or the odd ones");
  const auto apply = [formula, sites](AnyField& out, const AnyExpr& in, Dagger dagger) {
    out[sites] = formula(in, dagger == Dagger::Yes);
  };
  return {.domain = {geometry, sites, type}, .apply = apply, .positive = positive};
}

/// For one solve at a time. Of several right-hand sides, it follows the one that is ahead.
std::function<void(double)> progressOfSolves() {
  static constexpr int kPerCent = 100;
  const auto progress = std::make_shared<std::pair<std::optional<Progress>, int>>();
  return [progress](double share) {
    auto& [shown, done] = *progress;
    if (share == 0 || !shown) {
      shown.emplace("solve, in per cent of its digits", kPerCent);
      done = 0;
    }
    const int before = std::exchange(done, std::max(done, static_cast<int>(kPerCent * share)));
    shown->advance(done - before);
  };
}

SolverParams solverParamsOf(const std::string& method, double tolerance, int maxIterations,
                            const std::string& precision) {
  SolverParams params{.method = chosen<SolverMethod>("the method", method,
                                                     {{"cg", SolverMethod::CG},
                                                      {"bicgstab", SolverMethod::BiCGStab},
                                                      {"mr", SolverMethod::MR},
                                                      {"gcr", SolverMethod::GCR},
                                                      {"schwarz", SolverMethod::GCR},
                                                      {"fgmres", SolverMethod::FGMRES},
                                                      {"multigrid", SolverMethod::Multigrid}}),
                      .tolerance = tolerance,
                      .maxIterations = maxIterations,
                      .precision = chosen<Precision>("the precision", precision,
                                                     {{"double", Precision::Double},
                                                      {"single", Precision::Single},
                                                      {"half", Precision::Half}})};
  if (method == "schwarz") params.schwarz.emplace();
  params.onProgress = progressOfSolves();
  checkParams(params);
  return params;
}

void bindOperators(py::module_& module) {
  py::class_<Operator>(module, "Operator")
      .def(py::init(&operatorOf))
      .def_property_readonly("type", [](const Operator& n) { return n.domain.type; })
      .def_property_readonly("lattice", [](const Operator& n) { return n.domain.geometry; })
      .def_property_readonly("sites", [](const Operator& n) { return n.domain.sites; })
      .def(
          "apply",
          [](const Operator& n, const AnyField& x, bool dagger) {
            return n(x, dagger ? Dagger::Yes : Dagger::No);
          },
          Work())
      .def("normal", [](const Operator& n, double shift) { return normalOperator(n, shift); })
      .def("adjoint", [](const Operator& n) { return adjointOf(n); });
  py::class_<System>(module, "System").def_property_readonly("operator", [](const System& system) {
    return system.op;
  });
  module.def(
      "lowest_eigenpairs",
      [](const Operator& n, int count, double tolerance, std::optional<int> direction) {
        Eigenpairs<AnyField> found =
            lowestEigenpairs(n, {count, tolerance, direction.value_or(kWholeLattice)});
        return std::pair{found.values, std::move(found.vectors)};
      },
      Work());
}

}  // namespace

void bindSolvers(py::module_& module) {
  bindOperators(module);
  py::class_<SolverParams>(module, "SolverParams")
      .def(py::init(&solverParamsOf))
      .def("add_level", [](SolverParams& params, const std::vector<int>& block, int vectors,
                           int smoothing, int relaxation, int coarse) {
        params.multigrid.levels.push_back({block, vectors, smoothing, relaxation, coarse});
      });
  py::class_<SolveResult>(module, "SolveResult", "What a solve took, and its true residual.")
      .def_readonly("iterations", &SolveResult::iterations)
      .def_readonly("residual", &SolveResult::residual)
      .def("__repr__", [](const SolveResult& result) {
        return py::str("<SolveResult: {} iterations, residual {:.1e}>")
            .format(result.iterations, result.residual);
      });
  py::class_<BoundSolver>(module, "Solver")
      .def(
          "solve",
          [](const BoundSolver& solver, const AnyField& b, const Subset& sites) {
            AnyField x(b.members(), b.type(), b.geometry(), sites);
            std::vector<SolveResult> results = solver.solve(x, b);
            return std::pair{std::move(x), results};
          },
          Work())
      .def(
          "propagator",
          [](const BoundSolver& solver, const AnyField& source, int layers) {
            SolvedPropagator<AnyField> solved =
                solvePropagator(solver.solve, source, QuarkSpins::Full, layers);
            std::vector<SolveResult> results;
            results.reserve(solved.columns.size());
            for (const ColumnSolve& column : solved.columns) results.push_back(column.result);
            return std::pair{std::move(solved.field), results};
          },
          Work());
  module.def(
      "operator_solver",
      [](const Operator& n, const SolverParams& params) { return BoundSolver{krylov(params)(n)}; },
      Work());
  module.def(
      "system_solver",
      [](const System& system, const SolverParams& params) {
        return BoundSolver{solverOf(system, krylov(params))};
      },
      Work());
  module.def(
      "solve_shifted",
      [](const Operator& n, const SolverParams& params, const std::vector<double>& shifts,
         const AnyField& b) {
        std::vector<AnyField> x;
        shiftedSolverOf(n, params, shifts)(x, b);
        return x;
      },
      Work());
}

}  // namespace latjit::python
