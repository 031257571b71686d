#include "results.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace latjit::cli {
namespace {

constexpr std::size_t kMostProfileBytes = 64 << 20;
constexpr double kMostInProfile = 1e30;

double shareOfReport(const BenchOptions& options) {
  return checkedSubject(options).perVector ? 1.0 / options.rightHandSides : 1;
}

Json newCaseResult(const char* kind, const Case& subject) {
  Json result = newResult(kind, subject.machine);
  const BenchOptions& options = subject.options;
  result.update({{"name", options.name},
                 {"lattice", options.lattice},
                 {"precision", options.precision},
                 {"reconstruct", options.reconstruct},
                 {"rhs", options.rightHandSides},
                 {"unit", checkedSubject(options).unit}});
  return result;
}

Json splitRow(const Prediction& split) {
  return {{"ranks", ranksOf(split.grid)},
          {"geom", split.grid},
          {"local_lattice", fmt::format("{}", fmt::join(split.local, "x"))}};
}

void addSplits(Json& row, const std::vector<Prediction>& splits, double share) {
  row.update(splitRow(splits.front()));
  addCost(row, splits.front().total * share);
  row["memory_bytes"] = countOrNumber(std::round(splits.front().footprint));
  row["fits_memory"] = splits.front().fits;
  for (const Prediction& split : splits) {
    Json other = splitRow(split);
    other.update({{"predicted_seconds", share * split.total.seconds},
                  {"bound_by", kPathNames[split.total.binding()]},
                  {"halo_bytes", countOrNumber(share * split.total.haloBytes)}});
    row["splits"].push_back(other);
  }
}

/// The steps that run one kernel share a row.
Json kernelRows(const Workload& workload, const Prediction& prediction, double share) {
  std::vector<const KernelCount*> distinct;
  std::map<std::string, Cost> costs;
  for (std::size_t i = 0; i < workload.kernels.size(); ++i) {
    if (!costs.contains(workload.kernels[i].id)) distinct.push_back(&workload.kernels[i]);
    costs[workload.kernels[i].id] += prediction.kernels[i] * share;
  }
  Json rows;
  for (const KernelCount* const kernel : distinct) {
    double words = 0;
    for (const FaceCount& face : kernel->faces) words += face.words;
    Json row{{"id", kernel->id}, {"formula", kernel->formula}, {"sums", kernel->sums}};
    row["halo_reals_per_face_site"] =
        countOrNumber(words > 0 ? words / std::ssize(kernel->faces) : 0);
    addCost(row, costs[kernel->id]);
    rows.push_back(row);
  }
  return rows;
}

struct ProfiledKernel {
  KernelCount total;
  double seconds;
};

std::vector<ProfiledKernel> profiledKernels(const Json& profile) {
  if (!profile.contains("kernels") || !profile["kernels"].is_array() ||
      !profile.contains("launches"))
    throw Error("expected a profile, found none; a job writes one with LATJIT_PROFILE=FILE.json");
  std::vector<ProfiledKernel> kernels;
  for (const Json& row : profile["kernels"]) {
    const auto number = [&](const char* key, double least = 0) {
      return numberBetween(row, key, least, kMostInProfile);
    };
    kernels.push_back({{.id = textOr(row, "id", "").substr(0, 12),
                        .formula = textOr(row, "formula", ""),
                        .launches = number("calls", 1),
                        .bytes = number("bytes"),
                        .flops = number("flops"),
                        .wide = textOr(row, "precision", "double") != "single"},
                       number("seconds")});
  }
  return kernels;
}

}  // namespace

Json newResult(const char* kind, const MachineFile& machine) {
  return {{"prediction", kind}, {"machine", machine.device}};
}

void addCost(Json& row, const Cost& cost) {
  row["predicted_seconds"] = cost.seconds;
  row["bound_by"] = kPathNames[cost.binding()];
  for (std::size_t path = 0; path < kPathNames.size(); ++path)
    row["path_seconds"][kPathNames[path]] = cost.paths[path];
  row.update({{"launches", countOrNumber(cost.launches)},
              {"bytes", countOrNumber(cost.bytes)},
              {"flops", countOrNumber(cost.flops)},
              {"messages", countOrNumber(cost.messages)},
              {"halo_bytes", countOrNumber(cost.haloBytes)}});
}

void addMeasurement(Json& row, double seconds) {
  row["measured_seconds"] = seconds;
  row["ratio"] = seconds > 0 ? row["predicted_seconds"].get<double>() / seconds : 0;
}

Json kernelResult(const Case& subject, const std::vector<Prediction>& splits) {
  const double share = shareOfReport(subject.options);
  Json result = newCaseResult("kernel", subject);
  addSplits(result, splits, share);
  result["kernels"] = kernelRows(subject.workload, splits.front(), share);
  return result;
}

Json scalingResult(const Case& subject, const std::vector<std::vector<Prediction>>& curve) {
  const auto deviceSeconds = [](const Prediction& best) {
    return ranksOf(best.grid) * best.total.seconds;
  };
  Json result = newCaseResult("scaling", subject);
  for (const std::vector<Prediction>& splits : curve) {
    Json row{{"efficiency", deviceSeconds(curve.front().front()) / deviceSeconds(splits.front())}};
    addSplits(row, splits, shareOfReport(subject.options));
    result["scaling"].push_back(row);
  }
  return result;
}

/// A profile has no reloads, and its times leave out the messages. The working set is one launch's.
Json profileResult(const std::string& path, const std::function<MachineFile()>& machine) {
  std::vector<ProfiledKernel> kernels;
  readJsonObject(path, kMostProfileBytes,
                 [&](const Json& json) { kernels = profiledKernels(json); });
  const MachineFile described = machine();
  Json rows = Json::array();
  Cost total;
  double measured = 0;
  for (const auto& [kernel, seconds] : kernels) {
    Cost cost = costOfWork(kernel, 1, kernel.bytes / kernel.launches, described);
    cost += costOfLaunches(kernel.launches, described);
    Json row{{"id", kernel.id}, {"formula", kernel.formula}};
    addCost(row, cost);
    addMeasurement(row, seconds);
    rows.push_back(row);
    total += cost;
    measured += seconds;
  }
  Json result = newResult("profile", described);
  result["profile"] = path;
  addCost(result, total);
  addMeasurement(result, measured);
  result["kernels"] = rows;
  return result;
}

}  // namespace latjit::cli
