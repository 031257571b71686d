#include "scenario.h"

#include <fmt/format.h>

#include <array>

namespace fuzz {
namespace {

#define FUZZ_NAME(name) #name,
constexpr std::array kOps{LATJIT_OPS(FUZZ_NAME)};
#undef FUZZ_NAME
constexpr std::array kWords{"bool", "int", "long", "float", "double"};
constexpr std::array kRanks{"", "vector", "matrix"};
constexpr std::array kKinds{"assign", "random", "gaussian", "sum", "sumMulti", "max"};
constexpr std::array kPartitions{"all", "rb", "rb3", "mcb", "custom"};
constexpr std::array kParities{"", " even", " odd", ""};

template <class Names, class Enum>
const char* nameOf(const Names& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

std::string text(const char* what, Level level) {
  return level.scalar() ? ""
                        : fmt::format(" {}-{}{}", what, nameOf(kRanks, level.rank), level.size);
}

std::string text(SiteType type) {
  return fmt::format("{}{}{}{}", nameOf(kWords, type.word), type.complex ? " complex" : "",
                     text("spin", type.spin), text("colour", type.colour));
}

std::string text(Place place) {
  if (place.variable == kNone) return "";
  if (place.member == kNone) return fmt::format("v{}", place.variable);
  return fmt::format("v{}[{}]", place.variable, place.member);
}

}  // namespace

std::vector<int> Scenario::coordinates(int site) const {
  std::vector<int> x;
  for (const int extent : extents) {
    x.push_back(site % extent);
    site /= extent;
  }
  return x;
}

int Scenario::subsetCount(Partition partition) const {
  return std::array{1, 2, 2, 32, customSubsets}.at(static_cast<std::size_t>(partition));
}

int Scenario::subsetOf(Partition partition, int site) const {
  const std::vector<int> x = coordinates(site);
  int sum = 0;
  int sumOfHalves = 0;
  int parityBits = 0;
  for (int mu = 0; mu < std::ssize(x); ++mu) {
    sum += x[mu];
    sumOfHalves += x[mu] / 2;
    parityBits |= x[mu] % 2 << mu;
  }
  switch (partition) {
    case Partition::Parity: return sum % 2;
    case Partition::SpatialParity: return (sum - x.back()) % 2;
    case Partition::ThirtyTwoColours: return parityBits + sumOfHalves % 2 * 16;
    case Partition::Custom: return customSubsetOfSite[site];
    default: return 0;
  }
}

std::string describe(const Scenario& scenario) {
  std::string out = fmt::format("seed {} on {}{}\n", scenario.seed,
                                fmt::join(scenario.extents, "x"), scenario.fused ? ", fused" : "");
  for (int id = 0; const Variable& v : scenario.variables) {
    out += fmt::format("v{}: {}{}{}", id++, text(v.type), kParities.at(v.held),
                       v.copied ? ", copied" : "");
    if (v.untouched) out += ", untouched";
    if (v.batch) out += fmt::format(", {} of {}", fmt::join(v.active, " "), v.members.size());
    out += '\n';
  }
  for (int id = 0; const Formula& f : scenario.formulas) {
    out += fmt::format("e{} = {}<{}, {}>({}{}{}): {}{}\n", id++, nameOf(kOps, f.op), f.first,
                       f.second, text(f.place), f.in.empty() ? "" : "e", fmt::join(f.in, ", e"),
                       text(f.type), f.batched ? ", batched" : "");
  }
  for (const Statement& s : scenario.statements) {
    out += fmt::format("{} {} on {}[{}]{}{}\n", nameOf(kKinds, s.kind), text(s.target),
                       nameOf(kPartitions, s.partition), s.subset,
                       s.formula == kNone ? "" : fmt::format(": e{}", s.formula),
                       s.readAtOnce ? ", read at once" : "");
  }
  return out;
}

}  // namespace fuzz
