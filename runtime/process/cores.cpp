#include "runtime/process/cores.h"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace latjit::detail {
namespace {

void addPlace(int place, cpu_set_t& cores) {
  std::vector<int> ids(omp_get_place_num_procs(place));
  omp_get_place_proc_ids(place, ids.data());
  for (const int id : ids) CPU_SET(id, &cores);
}

}  // namespace

const cpu_set_t& allowedCores() {
  static const cpu_set_t allowed = [] {
    cpu_set_t cores{};
    ::sched_getaffinity(::getpid(), sizeof cores, &cores);
    for (int place = 0; place < omp_get_num_places(); ++place) addPlace(place, cores);
    return cores;
  }();
  return allowed;
}

void useAllowedCores() { ::sched_setaffinity(0, sizeof(cpu_set_t), &allowedCores()); }

std::optional<cpu_set_t> coresOfWorker(int worker, int workers) {
  constexpr int kBindToPrimary = 2;  // its name depends on the version of OpenMP
  const omp_proc_bind_t binding = omp_get_proc_bind();
  const int places = omp_get_num_places();
  if (binding == omp_proc_bind_false || places == 0) return std::nullopt;
  const bool spread = binding == omp_proc_bind_spread || workers > places;
  const int offset = binding == kBindToPrimary ? 0 : spread ? worker * places / workers : worker;
  cpu_set_t cores{};
  addPlace((std::max(omp_get_place_num(), 0) + offset) % places, cores);
  return cores;
}

}  // namespace latjit::detail
