#include "prediction.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "runtime/ranks/grid.h"
#include "runtime/transports/choices.h"

namespace latjit::cli {
namespace {

/// Ranks are numbered with x fastest, so later nodes repeat the neighbourhoods of the first.
constexpr int kSampledNodes = 8;

double sitesOf(const Box& box) {
  return std::accumulate(box.begin(), box.end(), 1.0, std::multiplies());
}

Cost busy(Path path, double seconds) {
  Cost cost{seconds};
  cost.paths[path] = seconds;
  return cost;
}

/// The faces of a rank whose neighbours are on other nodes, as a set of these bits.
unsigned faceBit(int direction, int sign) { return 1U << (2 * direction + (sign > 0 ? 1 : 0)); }

std::set<unsigned> neighbourhoods(const Box& box, int devicesPerNode) {
  const std::vector<int> grid(box.begin(), box.end());
  std::set<unsigned> found;
  for (int rank = 0; rank < std::min(ranksOf(box), kSampledNodes * devicesPerNode); ++rank) {
    std::vector<int> place = detail::gridCoordinates(grid, rank);
    unsigned remote = 0;
    for (int mu = 0; mu < std::ssize(grid); ++mu) {
      for (const int sign : {1, -1}) {
        place[mu] += sign;
        if (detail::gridRank(grid, place) / devicesPerNode != rank / devicesPerNode)
          remote |= faceBit(mu, sign);
        place[mu] -= sign;
      }
    }
    found.insert(remote);
  }
  return found;
}

/// One rank of a grid.
class RankModel {
 public:
  RankModel(const Workload& workload, const MachineFile& machine, const Box& lattice,
            const Box& grid, unsigned remoteFaces)
      : workload_(workload), machine_(machine), grid_(grid), remoteFaces_(remoteFaces) {
    std::ranges::transform(lattice, grid, local_.begin(), std::divides());
    masked_ = std::ranges::any_of(local_, [](int extent) { return extent % 2 != 0; });
    workingSet_ = workload.workingSet * sitesOf(local_);
  }

  Prediction prediction() const {
    const double footprint = workload_.footprint * sitesOf(local_);
    const bool fits = machine_.memoryBytes == 0 || footprint <= machine_.memoryBytes;
    Prediction result{grid_, local_, footprint, fits, {}, {}};
    for (const KernelCount& kernel : workload_.kernels) {
      Cost cost = withMessages(kernel);
      cost += sums(kernel);
      result.total += result.kernels.emplace_back(cost);
    }
    return result;
  }

 private:
  bool split(int mu) const { return grid_[mu] > 1 || workload_.selfExchange[mu] != 0; }

  /// With an odd extent a parity is a mask, so its kernels pass over all sites.
  Cost work(const KernelCount& kernel) const {
    const double passes = masked_ && kernel.oneParity ? 2 : 1;
    return costOfWork(kernel, passes * sitesOf(local_), workingSet_, machine_);
  }

  double bytesOf(const FaceCount& face) const {
    const double share = face.oneParity && !masked_ ? 0.5 : 1;
    return face.bytes * share * sitesOf(local_) / local_[face.direction];
  }

  /// A face has one shift's share of the kernel's work on one slice, but finds nothing in a cache
  /// that a neighbour has loaded.
  Cost packing(const KernelCount& kernel, const FaceCount& face) const {
    KernelCount uncached = kernel;
    uncached.bytes += std::exchange(uncached.reloads, 0);
    Cost cost = work(uncached) * (1.0 / local_[face.direction] / std::ssize(kernel.faces));
    cost.bytes = cost.flops = 0;
    return cost;
  }

  bool isRemote(const FaceCount& face) const {
    return (remoteFaces_ & faceBit(face.direction, -face.sign)) != 0;
  }
  bool isCarried(const FaceCount& face) const { return !machine_.direct || isRemote(face); }

  /// Messages within the node and those that leave it travel side by side. A link's rate includes
  /// the plainest packing.
  Cost exchange(const KernelCount& kernel, const std::vector<FaceCount>& faces) const {
    double near = 0;
    double far = 0;
    double carried = 0;
    Cost packed = costOfLaunches(kernel.launches, machine_);
    for (const FaceCount& face : faces) {
      (isRemote(face) ? far : near) += bytesOf(face);
      carried += isCarried(face) ? bytesOf(face) : 0;
      packed += packing(kernel, face);
    }
    const auto over = [&](const Link& link, double bytes) {
      return bytes > 0 ? kernel.launches * link.latency + bytes / link.rate : 0;
    };
    Cost cost = busy(kNetwork, std::max(over(machine_.node, near), over(machine_.network, far)));
    if (machine_.staged && carried > 0) cost += busy(kPcie, machine_.stagingSeconds(carried));
    cost += packed;
    cost.messages = static_cast<double>(faces.size());
    cost.haloBytes = near + far;
    return cost;
  }

  bool carriesAlongX() const {
    return split(0) && (!machine_.direct || (remoteFaces_ & (faceBit(0, 1) | faceBit(0, -1))) != 0);
  }

  double interiorShare(const KernelCount& kernel) const {
    double share = 1;
    for (int mu = carriesAlongX() ? 0 : 1; mu < std::ssize(local_); ++mu) {
      if (split(mu)) share *= std::max(0.0, 1 - 1.0 * kernel.reach[mu] / local_[mu]);
    }
    return share;
  }

  /// Only the last phase of messages travels beside the interior, and only where the runtime lets
  /// it.
  Cost withMessages(const KernelCount& kernel) const {
    const Cost whole = work(kernel);
    const Cost launch = costOfLaunches(kernel.launches, machine_);
    Cost cost = whole;
    cost += launch;
    std::map<int, std::vector<FaceCount>> phases;
    bool carries = false;
    for (const FaceCount& face : kernel.faces) {
      if (!split(face.direction)) continue;
      phases[face.phase].push_back(face);
      carries |= isCarried(face);
    }
    Cost last;
    for (const auto& [phase, faces] : phases) cost += last = exchange(kernel, faces);
    if (phases.empty()) return cost;
    const double interior = interiorShare(kernel);
    const bool overlaps =
        interior > 0 && (carries || (machine_.hidesMessages && !split(0) &&
                                     cost.haloBytes >= detail::kLeastOverlappedBytes));
    if (!overlaps) return cost;
    cost += launch;
    if (machine_.hidesMessages) {
      // Every warp then has boundary sites, and runs twice.
      if (carriesAlongX()) cost += busy(kFlops, interior * whole.seconds);
      cost.seconds -= std::min(last.paths[kNetwork] + last.paths[kPcie],
                               launch.seconds + interior * whole.seconds);
    }
    return cost;
  }

  /// Over several ranks a sum climbs a binary tree.
  Cost sums(const KernelCount& kernel) const {
    if (kernel.sums == 0) return {};
    const int ranks = ranksOf(grid_);
    Cost cost;
    if (kernel.sumsToHost) {
      cost += busy(kLatency, std::max(0.0, machine_.sumLatency - machine_.launchLatency));
    } else if (ranks > 1 || workload_.selfExchange != Box{}) {
      cost += busy(kLatency, machine_.rankSumLatency);
    }
    const double steps = std::ceil(std::log2(ranks));
    const double near = std::min(steps, std::ceil(std::log2(machine_.devicesPerNode)));
    cost +=
        busy(kNetwork, near * machine_.node.latency + (steps - near) * machine_.network.latency);
    return cost;
  }

  const Workload& workload_;
  const MachineFile& machine_;
  Box grid_;
  unsigned remoteFaces_;
  Box local_{};
  bool masked_ = false;
  double workingSet_ = 0;
};

}  // namespace

Cost& Cost::operator+=(const Cost& other) {
  for (const auto total : {&Cost::seconds, &Cost::launches, &Cost::bytes, &Cost::flops,
                           &Cost::messages, &Cost::haloBytes})
    this->*total += other.*total;
  std::ranges::transform(paths, other.paths, paths.begin(), std::plus());
  return *this;
}

Cost Cost::operator*(double factor) const {
  Cost product{factor * seconds,  paths,          factor * launches,
               factor * bytes,    factor * flops, factor * messages,
               factor * haloBytes};
  for (double& path : product.paths) path *= factor;
  return product;
}

Path Cost::binding() const {
  const auto* const longest = std::max_element(paths.begin(), paths.begin() + kPcie);
  if (*longest >= paths[kPcie] + paths[kNetwork]) return static_cast<Path>(longest - paths.begin());
  return paths[kPcie] > paths[kNetwork] ? kPcie : kNetwork;
}

Cost costOfWork(const KernelCount& kernel, double sites, double workingSet,
                const MachineFile& machine) {
  const Arithmetic& arithmetic = machine.arithmetic[kernel.wide ? 1 : 0];
  Cost cost{.bytes = sites * kernel.bytes, .flops = sites * kernel.flops};
  const double held = workingSet > 0 ? std::min(1.0, machine.cacheBytes / workingSet) : 0;
  const double hits = std::pow(held, machine.cacheFalloff);
  const double cached = hits > 0 ? hits * cost.bytes / machine.cacheRate : 0;
  const auto unlessFree = [&](double amount, double rate) {
    return rate > 0 ? sites * amount / rate : 0;
  };
  const double reloads = unlessFree(kernel.reloads, machine.reloadRate);
  const double conversions = unlessFree(kernel.conversions, machine.conversionRate);
  const double flops =
      sites * (kernel.flops + kernel.codecFlops) / (arithmetic.sustained * arithmetic.peak);
  cost.paths[kMemory] = (1 - hits) * cost.bytes / machine.memoryRate;
  cost.paths[kCache] = cached + reloads;
  cost.paths[kFlops] = flops + conversions;
  const double stream = cost.paths[kMemory] + cached;
  cost.seconds = std::lerp(stream + reloads + flops + conversions,
                           std::max({stream, reloads, flops, conversions}), arithmetic.overlap);
  if (kernel.reloads > 0) {
    const double fetching = unlessFree((1 - hits) * kernel.bytes, machine.stencilRate);
    cost.paths[kMemory] = std::max(cost.paths[kMemory], fetching);
    cost.seconds = std::max(cost.seconds, fetching + cached);
  }
  return cost;
}

Cost costOfLaunches(double launches, const MachineFile& machine) {
  Cost cost = busy(kLatency, launches * machine.launchLatency);
  cost.launches = launches;
  return cost;
}

Prediction predict(const Workload& workload, const MachineFile& machine, const Box& lattice,
                   const Box& grid) {
  std::vector<Prediction> ranks;
  for (const unsigned remote : neighbourhoods(grid, static_cast<int>(machine.devicesPerNode)))
    ranks.push_back(RankModel(workload, machine, lattice, grid, remote).prediction());
  return std::ranges::max(ranks, {}, [](const Prediction& rank) { return rank.total.seconds; });
}

std::vector<Prediction> predictSplits(const Workload& workload, const MachineFile& machine,
                                      const Box& lattice, int ranks) {
  std::multimap<float, Prediction> byTime;  // so that rounding does not decide between equals
  for (const std::vector<int>& grid :
       detail::fittingGrids({lattice.begin(), lattice.end()}, ranks)) {
    const Prediction split = predict(workload, machine, lattice, boxOf(grid));
    byTime.emplace(split.total.seconds, split);
  }
  std::vector<Prediction> splits;
  splits.reserve(byTime.size());
  for (auto& [seconds, split] : byTime) splits.push_back(std::move(split));
  return splits;
}

std::vector<std::vector<Prediction>> predictScaling(const Workload& workload,
                                                    const MachineFile& machine, const Box& lattice,
                                                    int mostRanks) {
  const auto node = static_cast<int>(machine.devicesPerNode);
  std::vector<std::vector<Prediction>> curve;
  for (int ranks = 1; ranks <= mostRanks; ranks += ranks < node ? 1 : node) {
    if (std::fmod(sitesOf(lattice), ranks) != 0) continue;
    std::vector<Prediction> splits = predictSplits(workload, machine, lattice, ranks);
    if (!splits.empty() && splits.front().fits) curve.push_back(std::move(splits));
  }
  return curve;
}

int ranksOf(const Box& grid) { return static_cast<int>(sitesOf(grid)); }

Box boxOf(const std::vector<int>& four) { return {four[0], four[1], four[2], four[3]}; }

}  // namespace latjit::cli
