// Statements: each right side is evaluated whole before its target is written.
#include "reference.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace fuzz {
namespace {

constexpr std::uint64_t kMultiplier = 84000335758957;

/// QDP++'s map from a state to (0, 1], rounding to single precision after each limb.
double uniformOf(std::uint64_t state) {
  const auto limb = [&](int k, int mask) { return static_cast<float>(state >> 12 * k & mask); };
  float u = limb(0, 0xfff);
  u = limb(1, 0xfff) + u * 0x1p-12F;
  u = limb(2, 0xfff) + u * 0x1p-12F;
  return (limb(3, 0x7ff) + u * 0x1p-12F) * 0x1p-11F;
}

class Machine {
 public:
  explicit Machine(const Scenario& scenario) : s_(scenario), state_(scenario.generatorState()) {
    result_.variables = scenario.variables;
  }

  Expected run() {
    for (const Statement& statement : s_.statements) {
      result_.reductions.emplace_back();
      if (statement.kind == Kind::Assign) {
        assign(statement);
      } else if (statement.kind >= Kind::Sum) {
        reduce(statement, result_.reductions.back());
      } else {
        const SiteType type = s_.variables[statement.target.variable].type;
        write(statement, 0, statement.kind == Kind::Uniform ? uniform(type) : gaussian(type));
      }
    }
    return std::move(result_);
  }

 private:
  Sites& sitesOf(Place place, int member) {
    const int index = s_.isBatch(place) ? member : std::max(place.member, 0);
    return result_.variables[place.variable].members[index];
  }

  bool isActive(Place place, int member) const {
    return !s_.isBatch(place) ||
           std::ranges::count(s_.variables[place.variable].active, member) > 0;
  }

  bool isActive(const Formula& formula, int member) const {
    if (!formula.batched) return true;
    return isActive(formula.place, member) && std::ranges::all_of(formula.in, [&](int id) {
             return isActive(s_.formulas[id], member);
           });
  }

  int neighbour(int site, int direction, int sign) const {
    std::vector<int> x = s_.coordinates(site);
    x[direction] = (x[direction] + sign + s_.extents[direction]) % s_.extents[direction];
    int rank = 0;
    for (int mu = static_cast<int>(x.size()) - 1; mu >= 0; --mu)
      rank = rank * s_.extents[mu] + x[mu];
    return rank;
  }

  Tensor valueAt(const Formula& f, int member, int site) {
    switch (f.op) {
      case Op::Field: return sitesOf(f.place, member)[site];
      case Op::Scalar: return f.values[f.batched ? member : 0];
      case Op::Zero: return zeroTensor(f.type);
      case Op::Coordinate: return {{s_.coordinates(site)[f.first]}};
      case Op::Shift: return value(f.in[0], member)[neighbour(site, f.first, f.second)];
      default: break;
    }
    std::vector<Operand> operands;
    operands.reserve(f.in.size());
    for (const int id : f.in) operands.push_back({s_.formulas[id].type, &value(id, member)[site]});
    return applyAtSite(f, operands);
  }

  const Sites& value(int id, int member) {
    const Formula& formula = s_.formulas[id];
    Sites& sites = values_[{id, formula.batched ? member : 0}];
    while (std::ssize(sites) < s_.volume) {
      sites.push_back(valueAt(formula, member, static_cast<int>(sites.size())));
    }
    return sites;
  }

  void write(const Statement& statement, int member, const Sites& source) {
    Sites& target = sitesOf(statement.target, member);
    for (int site = 0; site < s_.volume; ++site) {
      if (s_.subsetOf(statement.partition, site) == statement.subset) target[site] = source[site];
    }
  }

  void assign(const Statement& statement) {
    values_.clear();
    std::vector<int> members;
    for (int i = 0; i < (s_.isBatch(statement.target) ? s_.batchSize : 1); ++i) {
      if (!isActive(statement.target, i) || !isActive(s_.formulas[statement.formula], i)) continue;
      members.push_back(i);
      value(statement.formula, i);
    }
    for (const int i : members) write(statement, i, value(statement.formula, i));
  }

  Number combine(Kind kind, const std::vector<Number>& terms) const {
    std::complex<long double> sum;
    double largest = -kUnknown;
    double error = 0;
    for (const Number& term : terms) {
      sum += term.value;
      largest = std::max(largest, term.value.real());
      error += term.error + (kind == Kind::Max ? 0 : 0x1p-64 * s_.volume * std::abs(term.value));
    }
    if (kind == Kind::Max) return {largest, error};
    return {Complex(sum), error + 2 * roundoff(Word::F64) * std::abs(Complex(sum))};
  }

  void reduce(const Statement& statement, Sites& results) {
    values_.clear();
    const Formula& formula = s_.formulas[statement.formula];
    const int entries = formula.type.spin.count() * formula.type.colour.count();
    const bool each = statement.kind == Kind::SumEachSubset;
    for (int member = 0; member < (formula.batched ? s_.batchSize : 1); ++member) {
      std::vector<std::vector<int>> subsets(s_.subsetCount(statement.partition));
      for (int site = 0; site < s_.volume && isActive(formula, member); ++site) {
        subsets[s_.subsetOf(statement.partition, site)].push_back(site);
      }
      if (!each) subsets = {subsets[statement.subset]};
      const Sites& values = value(statement.formula, member);
      for (const std::vector<int>& subset : subsets) {
        Tensor& result = results.emplace_back();
        for (int k = 0; k < entries; ++k) {
          std::vector<Number> terms;
          terms.reserve(subset.size());
          for (const int site : subset) terms.push_back(values[site][k]);
          result.push_back(combine(statement.kind, terms));
        }
      }
    }
  }

  /// Word after word, each site takes the next state, and then one state is skipped.
  Sites uniform(SiteType type) {
    Sites sites(s_.volume, zeroTensor(type));
    for (int k = 0; k < type.words(); ++k) {
      for (Tensor& site : sites) {
        const double u = uniformOf(state_ *= kMultiplier);
        const bool imaginary = type.complex && k % 2 != 0;
        site[type.complex ? k / 2 : k].value += imaginary ? Complex(0, u) : u;
      }
      state_ *= kMultiplier;
    }
    return sites;
  }

  Sites gaussian(SiteType type) {
    Sites sites = uniform(type);
    const Sites angles = uniform(type);
    for (int site = 0; site < s_.volume; ++site) {
      for (std::size_t k = 0; k < sites[site].size(); ++k) {
        const double radius = std::sqrt(-2 * std::log(sites[site][k].value.real()));
        const Complex z = std::polar(radius, 6.283185307 * angles[site][k].value.real());
        sites[site][k] = {type.complex ? z : z.real(), 12 * roundoff(type.word) * radius};
      }
    }
    return sites;
  }

  const Scenario& s_;
  std::uint64_t state_;
  Expected result_;
  std::map<std::pair<int, int>, Sites> values_;  // by formula and member, within one statement
};

}  // namespace

Expected runReference(const Scenario& scenario) { return Machine(scenario).run(); }

}  // namespace fuzz
