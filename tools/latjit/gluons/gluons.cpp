#include "gluons.h"

#include <fmt/format.h>
#include <latjit/backend.h>
#include <latjit/error.h>
#include <latjit/io/output_file.h>
#include <latjit/ranks.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <iostream>

#include "../json_text.h"
#include "lib/io/text.h"

namespace latjit::cli {
namespace {

/// Above this share of one event, the error is itself uncertain.
constexpr double kWorryingShare = 0.01;

std::int64_t parseEvents(const std::string& text) {
  const std::optional<double> number = detail::parseReal(text);
  if (number && *number == std::floor(*number) && std::abs(*number) < 0x1p63)
    return static_cast<std::int64_t>(*number);
  throw Error(
      fmt::format("--events is {}: give a whole number, as 500000 or 1e9", detail::excerpt(text)));
}

std::uint64_t parseSeed(const std::string& text) {
  std::uint64_t seed = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, seed);
  if (parsed.ec == std::errc() && parsed.ptr == end) return seed;
  throw Error(
      fmt::format("--seed is {}: give a whole number from 0 to 2^64 - 1", detail::excerpt(text)));
}

void parseScale(const std::string& text, ScatteringParams& params) {
  const std::string word = detail::lowerCase(text);
  const bool moves = word.starts_with("ht");
  std::optional<double> number;
  if (!moves) number = detail::parseReal(word);
  if (word == "ht") number = 1;
  if (word.starts_with("ht/")) number = detail::parseReal(word.substr(3));
  if (!number || *number <= 0) {
    throw Error(fmt::format("--scale is {}: give a number of GeV, HT, or a fraction such as HT/2",
                            detail::excerpt(text)));
  }
  params.fixedScale = moves ? 0 : *number;
  params.htScale = moves ? 1 / *number : 0;
}

struct GluonsRun {
  const GluonsOptions& options;
  ScatteringParams params;
  std::string grid;
  CrossSection result;
  double seconds;
};

Json jsonOf(const Distribution& distribution) {
  Json json{{"mean", distribution.mean.value},
            {"mean_error", distribution.mean.error},
            {"edges", distribution.edges}};
  for (std::size_t bin = 0; bin < distribution.shape.size(); ++bin) {
    json["pb"].push_back(distribution.picobarns[bin].value);
    json["error_pb"].push_back(distribution.picobarns[bin].error);
    json["shape"].push_back(distribution.shape[bin].value);
    json["shape_error"].push_back(distribution.shape[bin].error);
  }
  json["overflow_pb"] = distribution.overflow.value;
  json["overflow_error_pb"] = distribution.overflow.error;
  return json;
}

std::string jsonOf(const GluonsRun& run) {
  const ScatteringParams& params = run.params;
  const CrossSection& result = run.result;
  const Json json{
      {"gluons", params.gluons},
      {"cross_section_pb", result.picobarns.value},
      {"error_pb", result.picobarns.error},
      {"events", params.events},
      {"evaluated_events", result.evaluated},
      {"largest_weight_share", result.largestShare},
      {"energy", params.energy},
      {"pt_min", params.cuts.leastPt},
      {"eta_max", params.cuts.mostEta},
      {"r_min", params.cuts.leastSeparation},
      {"scale", params.htScale > 0 ? Json(run.options.scale) : Json(params.fixedScale)},
      {"alpha_s", params.coupling ? Json(*params.coupling) : Json()},
      {"pdf", run.grid},
      {"precision", run.options.precision},
      {"seed", params.seed},
      {"backend", nameOf(defaultBackend())},
      {"ranks", Ranks::count()},
      {"seconds", run.seconds},
      {"histograms", {{"ht", jsonOf(result.ht)}, {"r_min", jsonOf(result.leastSeparation)}}}};
  return jsonLine(json);
}

std::string printedTable(const char* name, const Distribution& distribution) {
  std::string text =
      fmt::format("\n{}: mean {:.6g} +- {:.2g}\n{:>10}{:>10}{:>14}{:>10}{:>14}{:>10}\n", name,
                  distribution.mean.value, distribution.mean.error, "from", "to", "pb", "error",
                  "shape", "error");
  const auto pair = [](const MonteCarloValue& x) {
    return fmt::format("{:14.5e}{:10.2e}", x.value, x.error);
  };
  const std::vector<double>& edges = distribution.edges;
  for (std::size_t bin = 0; bin + 1 < edges.size(); ++bin) {
    text += fmt::format("{:10.5g}{:10.5g}{}{}\n", edges[bin], edges[bin + 1],
                        pair(distribution.picobarns[bin]), pair(distribution.shape[bin]));
  }
  return text + fmt::format("{:10.5g}{:>10}{}\n", edges.back(), "inf", pair(distribution.overflow));
}

std::string printedTable(const GluonsRun& run) {
  const ScatteringParams& params = run.params;
  const CrossSection& result = run.result;
  return fmt::format(
             "process         g g -> {} g at {} GeV\n"
             "cuts            p_T > {} GeV, |eta| < {}, R > {}\n"
             "densities       {}\n"
             "scale           {}{}, alpha_s {}\n"
             "events          {}, of which {} passed; seed {}, {} precision, {:.3g} s\n"
             "cross section   {:.6e} +- {:.2e} pb\n"
             "largest weight  {:.2g} of the sum\n",
             params.gluons - 2, params.energy, params.cuts.leastPt, params.cuts.mostEta,
             params.cuts.leastSeparation, run.grid, run.options.scale,
             params.htScale > 0 ? "" : " GeV",
             params.coupling ? fmt::format("{}", *params.coupling) : "from the set", params.events,
             result.evaluated, params.seed, run.options.precision, run.seconds,
             result.picobarns.value, result.picobarns.error, result.largestShare) +
         printedTable("H_T in GeV", result.ht) + printedTable("R_min", result.leastSeparation);
}

}  // namespace

void gluons(const GluonsOptions& options) {
  ScatteringParams params = options.params;
  params.events = parseEvents(options.events);
  params.seed = parseSeed(options.seed);
  params.singlePrecision = options.precision == "single";
  parseScale(options.scale, params);
  if (options.output) Ranks::onFirst([&] { checkWritable(*options.output); });

  const auto& [set, member] = options.densities;
  const PartonGrid grid =
      readPartonGrid({.set = set, .member = member.value_or(0), .withCoupling = !params.coupling});
  if (member && !grid.path.ends_with(fmt::format("_{:04}.dat", *member))) {
    throw Error(fmt::format(
        "--member is {}, but --pdf names the file {}; name the set's folder, or leave --member out",
        *member, grid.path));
  }
  const auto start = std::chrono::steady_clock::now();
  GluonScattering scattering(
      params, {grid.x, grid.scales, grid.values, grid.couplingScales, grid.couplings});
  const CrossSection result = scattering.run();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  Ranks::onFirst([&] {
    const GluonsRun run{options, params, grid.path, result, taken.count()};
    std::cout << (options.json ? jsonOf(run) : printedTable(run)) << std::flush;
    if (result.largestShare > kWorryingShare) {
      std::cerr << fmt::format(
          "latjit: warning: one event has {:.0f}% of the cross section, so the error is itself "
          "uncertain: take more events\n",
          100 * result.largestShare);
    }
    if (options.output) writeWholeFile(*options.output, jsonOf(run));
  });
}

}  // namespace latjit::cli
