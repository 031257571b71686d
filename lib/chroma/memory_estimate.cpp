#include "memory_estimate.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "job_lattice.h"

namespace latjit::detail::chroma {
namespace {

std::string sizeText(double bytes) {
  constexpr double kMebibyte = 1 << 20, kGibibyte = 1 << 30;
  return bytes < kGibibyte ? fmt::format("{:.1f} MiB", bytes / kMebibyte)
                           : fmt::format("{:.1f} GiB", bytes / kGibibyte);
}

std::string sizeLine(const std::string& label, double bytes) {
  return fmt::format("  {:<43}{:>12}\n", label, sizeText(bytes));
}

double productOf(const std::vector<int>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 1.0, std::multiplies());
}

/// Bytes for a site, for the job's colours.
struct PeakBytes {
  double fields = 0;
  double withRoom = 0;
  double face = 0;
};

/// An inbox has two halves for the largest exchange, each a power of two. Smaller inboxes and
/// carried messages take about as much as one more.
double messageBytes(const JobLattice& lattice, double bytesPerFaceSite) {
  double faceSites = 0;
  for (int mu = 0; mu < Nd; ++mu)
    faceSites += lattice.grid[mu] > 1 ? productOf(lattice.box) / lattice.box[mu] : 0;
  const auto bytes = static_cast<std::uint64_t>(faceSites * bytesPerFaceSite);
  return 3 * static_cast<double>(std::bit_ceil(std::max<std::uint64_t>(bytes, 1 << 20)));
}

std::string reportOnRank(const JobLattice& lattice, const PeakBytes& peak) {
  const double sites = productOf(lattice.box);
  const double messages = messageBytes(lattice, peak.face);
  std::string text = fmt::format(
      "With -geom {}, each of {} ranks holds {} sites, and needs about\n",
      fmt::join(lattice.grid, " "), productOf(lattice.grid), fmt::join(lattice.box, "x"));
  text += sizeLine("for fields", peak.fields * sites) + sizeLine("for messages", messages) +
          sizeLine("in all", peak.fields * sites + messages);
  if (peak.withRoom > peak.fields)
    text += sizeLine("to solve all columns at once", peak.withRoom * sites + messages);
  if (std::ranges::any_of(lattice.box, [](int extent) { return extent % 2 != 0; }))
    text += "An odd extent there is slower, and makes fields on one parity twice as large.\n";
  return text;
}

}  // namespace

std::string memoryReport(const MemorySteps& steps, const MemoryUse& program,
                         const GaugeGroup& group) {
  const JobLattice lattice = jobLattice();
  const double sites = productOf(lattice.extents);
  const double ofVectors = group.colours() / 3.0;
  const double ofMatrices = ofVectors * ofVectors;
  const auto scaled = [](std::int64_t bytes, double by) { return static_cast<double>(bytes) * by; };

  PeakBytes peak;
  const auto count = [&](const MemoryUse& step) {
    const double fields = scaled(step.objects + program.objects, ofMatrices) +
                          scaled(step.work + program.work, std::max(ofVectors, ofMatrices));
    peak.fields = std::max(peak.fields, fields);
    peak.withRoom = std::max(peak.withRoom, fields + scaled(step.optional, ofMatrices));
    // Fewer colours do not make messages smaller, since more terms then fit into one kernel.
    peak.face =
        std::max(peak.face, scaled(std::max(step.face, program.face), std::max(1.0, ofMatrices)));
    return fields;
  };
  // Making the links takes less than an update.
  count({.objects = kGaugeBytes, .work = program.work == 0 ? 3 * kColourMatrixBytes : 0});
  std::string text;
  for (const auto& [label, use] : steps) text += sizeLine(label, count(use) * sites);
  text += "Estimated memory for fields at the peak: " + sizeText(peak.fields * sites);
  if (peak.withRoom > peak.fields)
    text += fmt::format(", or {} to solve all columns at once", sizeText(peak.withRoom * sites));
  return text + '\n' + (productOf(lattice.grid) > 1 ? reportOnRank(lattice, peak) : "");
}

}  // namespace latjit::detail::chroma
