// From estimates of traces to susceptibilities and freeze-out conditions, for 2+1 flavours. No
// result has a bias from the noise before ratios are taken. See docs/reference/thermo.md.
#pragma once

#include <latjit/thermo/estimates.h>

#include <functional>
#include <map>
#include <optional>

namespace latjit {

struct Jackknifed {
  double value = 0;
  std::vector<double> samples{};  ///< Each without one bin; none if there is nothing to leave out.

  std::optional<double> error() const;
};

/// The means over one configuration's sources, with their errors from the noise.
struct ConfigurationTraces {
  std::string name;
  int vectors = 0;
  TraceEstimate means, errors;
};

struct AnalysisParams {
  int bin = 1;               ///< Successive configurations in a jackknife bin.
  double chargeRatio = 0.4;  ///< r = n_Q / n_B
};

struct Susceptibilities {
  using Group = std::map<std::string, Jackknifed>;

  std::array<int, 4> lattice{};
  ThermoParams params;
  std::vector<ConfigurationTraces> configurations;
  std::vector<std::string> unfinished;  ///< Left out, as they have too few sources so far.

  Group condensate;  ///< "light" and "strange": tr M^-1 / V.
  Group chiUds;      ///< The digits of a key count derivatives, as in "211".
  Group chiBqs;
  Group neutral;  ///< "q1", "s1", "R12Q_1", "q3", "s3", "R12Q_3", "R31Q_0", ...
};

/// `read` gives configuration 0, 1, ... count - 1 in turn; one is held at a time. The jackknife is
/// over configurations or, if there is only one, over its noise vectors.
Susceptibilities analyseEstimates(int count, const std::function<Estimates(int)>& read,
                                  const AnalysisParams& params = {});

struct WithError {
  double value = 0;
  double error = 0;
};

struct FreezeOut {
  WithError temperature, muOverT, mu;  ///< mu is mu_B, in the unit of the temperatures.
};

/// Solves R12(T, mu_B) = r12 and R31(T, mu_B) = r31, with coefficients that are linear in T between
/// runs. Throws unless there is exactly one solution inside the range of the temperatures.
FreezeOut solveFreezeOut(const std::map<double, Susceptibilities::Group>& neutralByTemperature,
                         WithError r12, WithError r31);

/// In MeV, for the HISQ/tree action with 2+1 flavours at the physical strange mass.
double hisqTreeTemperature(double beta, int timeExtent);

}  // namespace latjit
