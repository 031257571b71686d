#include "subspaces.h"

#include <fmt/format.h>
#include <latjit/solver/multigrid.h>

#include <algorithm>

#include "measurements.h"

namespace latjit::detail::chroma {
namespace {

struct SubspaceObject {
  static constexpr std::string_view kDescription = "a multigrid subspace";

  void release() const {
    if (!servesAllSources) *setup = {};
  }

  bool servesAllSources;
  std::shared_ptr<MultigridSetup> setup = std::make_shared<MultigridSetup>();
};

bool exists(const XmlElement& id, const Job& job) {
  return std::ranges::count(job.objects.ids(), readName(id)) != 0;
}

}  // namespace

void provideForSolver(SolverParams& params, const XmlElement& inverter, Job& job, std::int64_t work,
                      int columns) {
  if (params.method != SolverMethod::Multigrid) return job.objects.reserveWork(work);
  const std::vector<XmlElement> ids = inverter.select("SubspaceID | SubspaceId");
  job.objects.reserveWork(work + std::max(kBuildingBytes, columns * kColumnBytes) +
                          (ids.empty() ? kSetupBytes : 0));
  auto& setups = job.setupsOfAllSources;
  if (!ids.empty()) {
    if (!exists(ids[0], job))
      job.objects.declare(ids[0], SubspaceObject{setups.has_value()}, kSetupBytes);
    params.multigrid.setup = job.objects.get<SubspaceObject>(ids[0])->setup;
  }
  if (!setups) return;
  params.multigrid.setup =
      setups->try_emplace(inverter.path(), withSetup(params).multigrid.setup).first->second;
}

bool namesMultigrid(const XmlElement& input) {
  return !input.select(".//invType[contains(., 'MULTIGRID') or contains(., 'MG_PROTO')]").empty();
}

SolverParams withSetup(SolverParams params) {
  if (!params.multigrid.setup) params.multigrid.setup = std::make_shared<MultigridSetup>();
  return params;
}

std::string levelsUsedBy(const SolverParams& params) {
  std::string text;
  for (const MultigridLevel& level : params.multigrid.setup->levels()) {
    text += fmt::format("{} {} blocks with {} vectors", text.empty() ? ", multigrid on" : ", then",
                        fmt::join(level.block, "x"), level.vectors);
  }
  return text;
}

// A monomial's set-up is no named object, and lasts for one trajectory.
Action readEraseSubspace(const XmlElement& input, Job& job) {
  const XmlElement id = input.child("NamedObject/object_id");
  std::function<void()> release;
  if (exists(id, job)) {
    job.objects.get<SubspaceObject>(id);
    release = job.objects.erase(id);
  }
  return [name = readName(id), release](XmlWriter& xml) {
    if (release) release();
    xml.write("object_id", name);
    return release ? name : name + ", which no measurement has made";
  };
}

}  // namespace latjit::detail::chroma
