// Measurements with staggered quarks: traces for derivatives in the chemical potential, on one
// field or over a list of files, and the Goldstone pion. All of it is collective.
#pragma once

#include <latjit/fermion/staggered.h>
#include <latjit/thermo/estimates.h>

#include <iosfwd>
#include <optional>

namespace latjit {

/// How the solves are done. Results depend on it only within the tolerance.
struct ThermoSolving {
  int maxIterations = 20000;
  bool mixedPrecision = true;
  int deflation = 0;  ///< How many of the lowest modes of -D^2 on the even sites to deflate with.
};

/// Sources number first, first + 1, ..., each of which depends on its number and the key alone.
Batch<LatticeColorVector> thermoSources(const Geometry& geometry, Sources sources,
                                        std::uint64_t key, int first, int count);

/// Gives an estimate from each source, for `order` solves a flavour.
using TraceEstimator = std::function<std::vector<TraceEstimate>(const Batch<LatticeColorVector>&)>;
TraceEstimator traceEstimator(const GaugeField& u, const ThermoParams& params,
                              const ThermoSolving& solving = {});

/// The sum of |M^-1(x, source)|^2 over colours and a time slice, by time from the source.
std::vector<double> goldstonePion(const StaggeredHopping<>& d, double mass,
                                  const std::array<int, 4>& source);

/// The links of a gauge file, with each one's rows made orthonormal. The name "unit" stands for
/// unit links on `lattice`.
GaugeField loadThermoField(const std::string& file,
                           const std::optional<std::array<int, 4>>& lattice = {});

struct ThermoRun {
  std::vector<std::string> files;
  std::optional<std::array<int, 4>> lattice;  ///< For files that do not state it.
  std::string folder;
  ThermoParams params;
  ThermoSolving solving;
  int vectors = 1500;       ///< For each configuration. A basis has its own number.
  int batch = 0;            ///< Vectors that are solved together; with 0, as the pool allows.
  double saveSeconds = 10;  ///< The least time between two saves of an unfinished configuration.
};

/// Measures what the folder still lacks, and writes a line to `log` for each configuration.
void measureRun(const ThermoRun& run, std::ostream& log);

}  // namespace latjit
