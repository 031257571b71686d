// The JSON of results.h, for reading.
#include <fmt/format.h>

#include "results.h"

namespace latjit::cli {
namespace {

std::string textAt(const Json& row, const char* key) { return row[key]; }
double numberAt(const Json& row, const char* key) { return row[key]; }

/// With at least three digits, and no exponent.
std::string microseconds(double seconds) {
  const double value = 1e6 * seconds;
  return fmt::format("{:.{}f}", value, value == 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2);
}

std::string predictedTime(const Json& row) { return microseconds(row["predicted_seconds"]); }

std::string geomOf(const Json& row) {
  return fmt::format("{}", fmt::join(row["geom"].get<std::vector<int>>(), " "));
}

std::string commandOf(const Json& result) {
  std::string words = textAt(result, "name");
  if (result["precision"] != "double") words += " --precision " + textAt(result, "precision");
  if (result["reconstruct"] != 18) words += " --reconstruct " + result["reconstruct"].dump();
  if (result["rhs"] != 1) words += " --rhs " + result["rhs"].dump();
  return words;
}

std::string heading(const Json& result, const std::string& subject) {
  return fmt::format("Prediction for {}\nMachine: {}\n\n", subject, textAt(result, "machine"));
}

std::string caseHeading(const Json& result) {
  return heading(result, fmt::format("{} on {}, in microseconds {}", commandOf(result),
                                     textAt(result, "lattice"), textAt(result, "unit")));
}

std::string pathLine(const Json& row, const std::string& label) {
  std::string line = fmt::format("{:>9.4g}", numberAt(row, "launches"));
  for (const char* path : kPathNames)
    line += fmt::format("{:>9}", microseconds(row["path_seconds"][path]));
  return fmt::format("{}{:>11}  {:<9}{:.60}\n", line, predictedTime(row), textAt(row, "bound_by"),
                     label);
}

constexpr const char* kSplitColumns = "{:<16}{:<18}{:>12}{:>12}  {}\n";

std::string splitHeader(const char* last) {
  return fmt::format(fmt::runtime(kSplitColumns), "-geom", "a rank's box", "MB sent", "predicted",
                     last);
}

std::string splitLine(const Json& row, const std::string& last) {
  return fmt::format(fmt::runtime(kSplitColumns), geomOf(row), textAt(row, "local_lattice"),
                     fmt::format("{:.3f}", 1e-6 * numberAt(row, "halo_bytes")), predictedTime(row),
                     last);
}

std::string kernelTable(const Json& result) {
  std::string text = caseHeading(result);
  if (result["splits"].size() > 1) {
    text += splitHeader("binds");
    for (const Json& split : result["splits"]) text += splitLine(split, split["bound_by"]);
    text += "\nThe best is ";
  }
  if (result["ranks"] != 1)
    text += fmt::format("-geom {}, with {} on each rank:\n\n", geomOf(result),
                        textAt(result, "local_lattice"));
  text += fmt::format("{:>9}{:>9}{:>11}  {:<9}kernel\n", "launches", fmt::join(kPathNames, ""),
                      "predicted", "binds");
  for (const Json& kernel : result["kernels"]) text += pathLine(kernel, kernel["formula"]);
  if (result["kernels"].size() > 1) text += pathLine(result, "all");
  text += fmt::format("\npredicted {} us, for {:.4g} MB and {:.4g} Mflop on a rank\n",
                      predictedTime(result), 1e-6 * numberAt(result, "bytes"),
                      1e-6 * numberAt(result, "flops"));
  if (result.contains("ratio")) {
    text += fmt::format("measured  {} us\nratio     {:.2f}\n",
                        microseconds(result["measured_seconds"]), numberAt(result, "ratio"));
  }
  if (!result["fits_memory"].get<bool>()) {
    text += fmt::format(
        "Its {:.4g} GB of fields do not fit the device, and spilling is not modelled: use more "
        "ranks.\n",
        1e-9 * numberAt(result, "memory_bytes"));
  }
  return text;
}

std::string scalingTable(const Json& result) {
  std::string text = caseHeading(result) + " ranks  " + splitHeader("binds    efficiency");
  for (const Json& row : result["scaling"]) {
    text += fmt::format("{:>6}  {}", row["ranks"].get<int>(),
                        splitLine(row, fmt::format("{:<9}{:.2f}", textAt(row, "bound_by"),
                                                   numberAt(row, "efficiency"))));
  }
  return text +
         "\nEach row has the best -geom; --ranks N without --scaling lists the others. Efficiency "
         "is\n"
         "against the first row, the fewest ranks whose memory holds the fields.\n";
}

constexpr const char* kComparedColumns = "{:>12}{:>12}{:>7}  {:<9}{:.70}\n";

std::string comparedLine(const Json& row, const std::string& label) {
  const bool measured = row.contains("ratio");
  return fmt::format(fmt::runtime(kComparedColumns), predictedTime(row),
                     measured ? microseconds(row["measured_seconds"]) : "-",
                     measured ? fmt::format("{:.2f}", numberAt(row, "ratio")) : "-",
                     textAt(row, "bound_by"), label);
}

std::string comparedHeader(const Json& result, const std::string& subject) {
  return heading(result, subject + ", in microseconds") +
         fmt::format(fmt::runtime(kComparedColumns), "predicted", "measured", "ratio", "binds",
                     "kernel");
}

std::string mainTable(const Json& result) {
  std::string text = comparedHeader(result, "the main kernels on " + textAt(result, "lattice"));
  for (const Json& row : result["cases"]) text += comparedLine(row, commandOf(row));
  return text;
}

std::string profileTable(const Json& result) {
  std::string text = comparedHeader(result, "the kernels of " + textAt(result, "profile"));
  for (const Json& row : result["kernels"])
    text += comparedLine(row, textAt(row, "id") + "  " + textAt(row, "formula"));
  return text + comparedLine(result, "all");
}

}  // namespace

std::string tableOf(const Json& result) {
  const std::string kind = result["prediction"];
  if (kind == "kernel") return kernelTable(result);
  if (kind == "scaling") return scalingTable(result);
  return kind == "main" ? mainTable(result) : profileTable(result);
}

}  // namespace latjit::cli
