// LAPLACE_EIGENVECTORS and PERAMBULATORS.
#include <fmt/format.h>
#include <latjit/progress.h>

#include <algorithm>
#include <numeric>

#include "boundary_input.h"
#include "distillation/objects.h"
#include "fermion_action.h"
#include "glue/link_smearing.h"
#include "inverter.h"
#include "subspaces.h"

namespace latjit::detail::chroma {
namespace {

constexpr int kMostVectors = 4096;
constexpr int kLargestBatch = 1024;
constexpr int kUsualBatch = 16;
/// Sources, solutions and a solver's vectors.
constexpr int kFieldsForEachSolve = 8;

EigenParams readEigenParams(const XmlElement& param, const PerDirection& extents) {
  EigenParams params{.direction = readDirection(param.child("decay_dir"))};
  std::int64_t dimension = Nc;
  for (int mu = 0; mu < Nd; ++mu) dimension *= mu == params.direction ? 1 : extents[mu];
  params.count =
      param.child("num_vecs").inRange<int>(1, std::min<std::int64_t>(dimension, kMostVectors));
  if (const auto given = param.optionalChild("tolerance"))
    params.tolerance = given->inRange(1e-15, 0.1);
  if (const auto given = param.optionalChild("max_restarts"))
    params.maxRestarts = given->atLeast(0);
  if (const auto given = param.optionalChild("seed")) params.seed = given->atLeast<std::int64_t>(0);
  return params;
}

std::vector<int> readSourceTimes(const XmlElement& param, int slices) {
  const auto element = param.optionalChild("t_sources");
  std::vector<int> every(slices);
  std::iota(every.begin(), every.end(), 0);
  if (!element) return every;
  std::vector<int> times = element->list<int>();
  std::vector<int> sorted = times;
  std::ranges::sort(sorted);
  if (times.empty() || !std::ranges::includes(every, sorted)) {
    element->fail(
        fmt::format("expected different times from 0 to {}, but found \"{}\"; without this "
                    "element every time is a source",
                    slices - 1, fmt::join(times, " ")));
  }
  return times;
}

}  // namespace

Action readLaplaceEigenvectors(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param");
  const EigenParams params = readEigenParams(param, job.extents);
  const LinkSmearing smear = readLinkSmearing(param.child("LinkSmearing"));
  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const std::int64_t vectorBytes = sizeof(ColorVector);
  const auto made =
      job.objects.declare(ids.child("colorvec_id"),
                          BasisObject{params.count, params.direction, param.child("LinkSmearing")},
                          params.count * vectorBytes + kGaugeBytes);
  job.objects.reserveWork(2 * (params.count + 32) * vectorBytes);
  job.objects.reserveShifts(16 * vectorBytes);

  return [=](XmlWriter& xml) {
    made->links = smear(gauge->links);
    made->basis = distillationBasis(made->links, params);
    const DistillationBasis& basis = made->basis;
    xml.embed(param);
    xml.write("eigenvalues", basis.values);
    xml.write("residual", basis.residual);
    xml.write("degree", basis.degree);
    xml.write("restarts", basis.restarts);
    xml.write("applications", basis.applications);
    return fmt::format("{} on each of {} slices, {} applications", params.count,
                       basis.values.size(), basis.applications);
  };
}

Action readPerambulators(const XmlElement& input, Job& job) {
  const XmlElement param = input.child("Param");
  const ActionInput action = readFermionAction(param.child("FermionAction"), job.extents);
  const XmlElement inverter = param.child("InvertParam");
  SolverParams solverParams = readInvertParam(inverter, action);
  const int batch =
      param.has("batch") ? param.child("batch").inRange(1, kLargestBatch) : kUsualBatch;

  const XmlElement ids = input.child("NamedObject");
  const auto gauge = job.objects.gauge(ids.child("gauge_id"));
  const auto vectors = job.objects.get<BasisObject>(ids.child("colorvec_id"));
  const std::vector<int> times = readSourceTimes(param, job.extents[vectors->timeDirection]);
  const XmlElement files = input.child("file_prefix");
  const std::string prefix = readName(files);
  for (const int t : times) {
    checkSourceSlice(param, action.state.boundary.ends, vectors->timeDirection, t);
    const std::string role = fmt::format("a perambulator of line {}", files.line());
    blaming(files, [&] { job.files.addOutput(perambulatorPath(prefix, t), role); });
  }
  const auto made =
      job.objects.declare(ids.child("perambulator_id"),
                          PerambulatorObject{vectors, times, param.child("FermionAction")}, 0);
  provideForSolver(solverParams, inverter, job,
                   std::int64_t{kFieldsForEachSolve} * batch * sizeof(Fermion), batch);
  job.objects.reserveShifts(batch * std::int64_t{sizeof(Fermion)} / 2);

  return [=, &job](XmlWriter& xml) {
    made->prefix = job.atUpdate(prefix);
    const GaugeField& links = gauge->links;
    const PerambulatorOrigin& origin = made->origin = {
        markOf(vectors->basis),
        markOf(action.systemOn(links, Preconditioning::None).op, links[0].geometry()),
        solverParams.tolerance, solverParams.sliceTolerance};
    std::vector<int> kept, missing;
    for (const int t : times) {
      (hasPerambulator(perambulatorPath(made->prefix, t), t, origin) ? kept : missing).push_back(t);
    }

    xml.embed(param);
    xml.write("kept_t_sources", kept);
    xml.push("solved");
    const auto solver = makeBatchSolver(action.systemOn(links, action.preconditioning),
                                        withSlicesAlong(vectors->timeDirection, solverParams));
    Progress progress("perambulators", std::ssize(missing));
    bool atFloor = false;
    for (const int t : missing) {
      const Perambulator solved = computePerambulator(vectors->basis, solver, t, batch);
      savePerambulator(perambulatorPath(made->prefix, t), solved, origin);
      atFloor |= solved.atRoundingFloor;
      xml.push("elem");
      xml.write("t_source", t);
      xml.write("iterations", solved.iterations);
      xml.write("residual", solved.residual);
      xml.pop();
      progress.advance();
    }
    xml.pop();
    if (atFloor)
      job.warnings.add(inverter, "the target is below the rounding floor, where some solves ended");
    return fmt::format("{} source times solved, {} kept from their files", missing.size(),
                       kept.size());
  };
}

}  // namespace latjit::detail::chroma
