// Host work that may throw, spread over the OpenMP threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>

namespace latjit::detail {

/// Calls `work(first, count)` on pieces that cover 0 to `total`, and rethrows one of its failures.
template <class Work>
void inThreads(std::uint64_t total, std::uint64_t piece, const Work& work) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (total > piece)
  for (std::uint64_t first = 0; first < total; first += piece) {
    try {
      work(first, std::min(piece, total - first));
    } catch (...) {
#pragma omp critical(latjit_io_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace latjit::detail
