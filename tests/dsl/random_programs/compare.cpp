// Seeded random programs agree with plain host loops, and give the same bits on every back end.
//
// LATJIT_FUZZ_SEED is the first seed and LATJIT_FUZZ_COUNT the number of seeds.
// LATJIT_FUZZ_DIGESTS names a file for a digest of each result, to compare with other processors'.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <latjit/detail/device_graph.h>
#include <latjit/ranks.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <random>
#include <stdexcept>

#include "execute.h"
#include "reference.h"
#include "runtime/ranks/grid.h"

namespace fuzz {
namespace {

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

bool sameBits(const Words& a, const Words& b) {
  return std::ranges::equal(a, b, [](double x, double y) {
    return std::bit_cast<std::uint64_t>(x) == std::bit_cast<std::uint64_t>(y) ||
           (std::isnan(x) && std::isnan(y));
  });
}

/// FNV-1a, with all NaNs alike.
std::uint64_t digestOf(const Outcome& outcome) {
  std::uint64_t digest = 0xcbf29ce484222325;
  const auto add = [&](const std::vector<Words>& members) {
    for (const Words& words : members) {
      for (const double word : words) {
        for (const auto byte : std::bit_cast<std::array<unsigned char, sizeof word>>(word))
          digest = (digest ^ (std::isnan(word) ? 0xff : byte)) * 0x100000001b3;
      }
    }
  };
  std::ranges::for_each(outcome.variables, add);
  add(outcome.reductions);
  return digest;
}

/// Throws at the first difference.
class Judge {
 public:
  void compare(const Scenario& s, const Expected& expected, const Outcome& outcome) {
    for (std::size_t id = 0; id < s.variables.size(); ++id) {
      compare(s, fmt::format("v{}", id), expected.variables[id], outcome.variables[id]);
      compare(s, fmt::format("the copy of v{}", id), s.variables[id], outcome.copies[id]);
    }
    for (std::size_t id = 0; id < s.statements.size(); ++id) {
      if (s.statements[id].kind < Kind::Sum) continue;
      compare(fmt::format("statement {}", id), s.formulas[s.statements[id].formula].type,
              expected.reductions[id], outcome.reductions[id], [](int) { return true; });
    }
  }

  static void compareBits(const Outcome& a, const Outcome& b) {
    for (std::size_t id = 0; id < a.variables.size(); ++id) {
      if (std::ranges::equal(a.variables[id], b.variables[id], sameBits)) continue;
      throw std::runtime_error(fmt::format("v{} differs from the first back end's", id));
    }
    if (std::ranges::equal(a.reductions, b.reductions, sameBits)) return;
    throw std::runtime_error("a reduction differs from the first back end's");
  }

  /// Of the numbers that were rounded, the share whose bound left at least three digits.
  double shareOfSharpBounds() const { return rounded_ == 0 ? 1 : sharp_ / rounded_; }

 private:
  void compare(const Scenario& s, const std::string& name, const Variable& variable,
               const std::vector<Words>& members) {
    for (std::size_t i = 0; i < members.size(); ++i) {
      compare(fmt::format("{}, member {}", name, i), variable.type, variable.members[i], members[i],
              [&](int site) { return s.holds(variable.held, site); });
    }
  }

  template <class Held>
  void compare(const std::string& name, SiteType type, const Sites& expected, const Words& found,
               Held held) {
    if (found.size() != expected.size() * type.words()) {
      throw std::runtime_error(fmt::format("{} has {} words", name, found.size()));
    }
    for (int site = 0; site < std::ssize(expected); ++site) {
      if (!held(site)) continue;
      const double* word = &found[site * type.words()];
      for (int k = 0; const auto& [value, error] : expected[site]) {
        const Complex z = type.complex ? Complex(word[2 * k], word[2 * k + 1]) : word[k];
        rounded_ += error != 0 ? 1 : 0;
        sharp_ += error != 0 && error < 1e-3 * (1 + std::abs(value)) ? 1 : 0;
        if (z != value && std::isfinite(error) && !(std::abs(z - value) <= error)) {
          throw std::runtime_error(
              fmt::format("{}, place {}, entry {} is ({}, {}), not ({}, {}) +- {:.1e}", name, site,
                          k, z.real(), z.imag(), value.real(), value.imag(), error));
        }
        ++k;
      }
    }
  }

  double rounded_ = 0;
  double sharp_ = 0;
};

/// The whole lattice on each rank; then under mpirun some grid that fits, and on one rank, for some
/// of the seeds, messages to itself.
std::vector<latjit::Decomposition> decompositions(const Scenario& s, std::uint64_t seed) {
  std::vector<latjit::Decomposition> cuts{{.replicated = true}};
  std::mt19937_64 choices(seed);
  const int ranks = latjit::Ranks::count();
  const auto grids = latjit::detail::fittingGrids(s.extents, ranks);
  if (grids.empty() || (ranks == 1 && choices() % setting("LATJIT_FUZZ_HALO_PERIOD", 4) != 0))
    return cuts;
  latjit::Decomposition& cut =
      cuts.emplace_back(latjit::Decomposition{grids[choices() % grids.size()]});
  for (int mu = 0; mu < std::ssize(s.extents); ++mu) {
    if (choices() % 4 < (ranks == 1 ? 3 : 1)) cut.selfExchange.push_back(mu);
  }
  return cuts;
}

TEST_CASE("random programs agree with host loops, and bit for bit between back ends and grids") {
  const std::uint64_t first = setting("LATJIT_FUZZ_SEED", 0);
  const std::uint64_t rounds = std::getenv("LATJIT_FULL_TESTS") != nullptr ? 8 : 4;
  const std::uint64_t count = setting("LATJIT_FUZZ_COUNT", rounds * kOperations);
  Judge judge;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    const Scenario scenario = invent(seed);
    const Expected expected = runReference(scenario);
    std::vector<Outcome> outcomes;
    for (const latjit::Backend backend : latjit::availableBackends()) {
      for (const latjit::Decomposition& cut : decompositions(scenario, seed)) {
        try {
          outcomes.push_back(execute(scenario, {scenario.extents, backend, cut}));
          judge.compare(scenario, expected, outcomes.back());
          Judge::compareBits(outcomes.front(), outcomes.back());
        } catch (const std::exception& error) {
          FAIL_CHECK(fmt::format("{}, grid [{}], exchanging along [{}]: {}\n{}", nameOf(backend),
                                 fmt::join(cut.grid, " "), fmt::join(cut.selfExchange, " "),
                                 error.what(), describe(scenario)));
        }
      }
    }
    REQUIRE_FALSE(outcomes.empty());
    if (!scenario.fused && scenario.statements.size() > 1) {
      const latjit::detail::Undeferred undeferred;
      const latjit::Geometry whole(scenario.extents, latjit::availableBackends()[0],
                                   {.replicated = true});
      CHECK_NOTHROW(Judge::compareBits(outcomes.front(), execute(scenario, whole)));
    }
    if (const char* const file = std::getenv("LATJIT_FUZZ_DIGESTS"); file != nullptr)
      std::ofstream(file, std::ios::app) << seed << ' ' << digestOf(outcomes.front()) << '\n';
  }
  if (count >= kOperations) CHECK(judge.shareOfSharpBounds() > 0.9);
}

}  // namespace
}  // namespace fuzz
