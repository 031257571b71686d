// Estimates of tr M^-1 and of D_n = d^n ln det M / d mu^n at mu = 0, for a light and a strange
// staggered quark on one configuration, and the files that hold them. A run is a folder with one
// such file for each configuration; docs/reference/thermo.md has the format.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace latjit {

enum class Sources : std::uint8_t {
  Z2,
  Z4,
  Gaussian,
  Basis,  // every unit vector on the even sites, whose mean is exact
};

/// "z2", "z4", "gaussian" or "basis", and back.
std::string nameOf(Sources sources);
Sources sourcesNamed(const std::string& name);

/// All that decides the estimates on a configuration. One run has one set.
struct ThermoParams {
  static constexpr int kMaxOrder = 8;

  bool hisq = true;                ///< Or else naive staggered quarks.
  std::array<double, 2> masses{};  ///< Light and strange.
  double naikEpsilon = 0;
  int order = 6;  ///< The highest n; even.
  Sources sources = Sources::Z4;
  std::uint64_t seed = 1;
  double tolerance = 1e-8;  ///< For |b - M x| / |b|.
};

/// Throws for a value that cannot be used.
void checkParams(const ThermoParams& params);

/// From one source, by flavour: entry 0 is for tr M^-1, and entry n for the real part of D_n if n
/// is even and for its imaginary part if n is odd. The other part of D_n is zero.
using TraceEstimate = std::array<std::vector<double>, 2>;

struct Estimates {
  std::string name;  ///< Of the gauge file, without its folder.
  std::array<int, 4> lattice{};
  ThermoParams params;
  double plaquette = 0;  ///< With `checksum`, it tells a field from another of the same name.
  std::string checksum;
  std::vector<TraceEstimate> vectors;
  /// It tells apart fields with one plaquette, such as those of two centre sectors.
  std::optional<double> linkTrace{};

  std::int64_t volume() const;
  /// The number of sources in a complete basis.
  std::int64_t basisSize() const { return 3 * volume() / 2; }
};

/// Throws unless both have the same lattice and parameters.
void checkSameRun(const Estimates& a, const Estimates& b);

/// Throws unless both were also measured on the same field.
void checkSameField(const Estimates& saved, const Estimates& field);

/// The names of the configurations in a run, with numbers in rising order: cfg.9 before cfg.10.
std::vector<std::string> savedConfigurations(const std::string& folder);
/// Throws if the file is damaged.
Estimates loadEstimates(const std::string& folder, const std::string& name);
/// Whole or not at all. A file with more vectors stays, and one of another run or field is an
/// Error. None of these three communicates.
void saveEstimates(const std::string& folder, const Estimates& estimates);

}  // namespace latjit
