#include "reverse.h"

#include <algorithm>
#include <tuple>

#include "rules.h"

namespace latjit::detail::tape {
namespace {

constexpr Parities kEvenSites = 1;
constexpr Parities kOddSites = 2;

/// A temporary must save this many reads of its own size: it goes to memory and back, whereas
/// repeated reads mostly come from a cache.
constexpr int kPriceOfTemporary = 8;

/// After so many instructions the next step starts a new program. Until a program ends, its
/// operands stay alive.
constexpr int kMostWaiting = 24;

/// By the parities on which the terms hold; elsewhere they are 0, and must not be evaluated.
using Adjoint = std::map<Parities, WeightedSum>;

void addAll(WeightedSum& sum, const WeightedSum& terms) {
  for (const Weighted& term : terms) addTo(sum, term);
}

/// The terms that hold on all of these parities.
WeightedSum termsOn(const Adjoint& adjoint, Parities sites) {
  WeightedSum sum;
  for (const auto& [support, terms] : adjoint) {
    if ((support & sites) == sites) addAll(sum, terms);
  }
  return sum;
}

/// What evaluating a formula at one site costs, as bytes read. Two operations count as one byte.
int priceOf(const Ref& formula) {
  int price = 0;
  for (const Term* node : Nodes(formula, Shifts::AreLeaves)) {
    if (node->op == Op::Field || node->op == Op::Shift) {
      price += node->type.bytes();
    } else if (isBilinear(node->op)) {
      const int sums = std::min(node->in[0]->type.colour.size, node->in[1]->type.colour.size);
      price += node->type.words() * sums;
    } else if (node->op == Op::Add || node->op == Op::Sub || !isLinear(node->op)) {
      price += node->type.words() / 2 + 1;
    }
  }
  return price;
}

/// For each active node at which paths to different leaves part, the number of those leaves;
/// and 0 for the others.
std::vector<int> forksAmong(const Nodes& nodes, const Marks& active) {
  std::vector<std::vector<int>> leaves(nodes.size());
  std::vector<int> forks(nodes.size());
  for (int place = 0; place < nodes.size(); ++place) {
    if (!active[place]) continue;
    std::vector<int>& own = leaves[place];
    std::size_t most = 0;
    for (const int operand : nodes.operands(place)) {
      own.insert(own.end(), leaves[operand].begin(), leaves[operand].end());
      most = std::max(most, leaves[operand].size());
    }
    std::ranges::sort(own);
    own.erase(std::ranges::unique(own).begin(), own.end());
    if (own.size() > most) forks[place] = static_cast<int>(own.size());
    if (own.empty()) own.push_back(place);
  }
  return forks;
}

class ReversePass {
 public:
  explicit ReversePass(Steps& steps) : steps_(steps), numbering_(steps.numbering) {
    steps_.divertTo(&derivation_.instructions);
  }

  Derivation run() {
    for (int number = steps_.size() - 1; number >= 0; --number) {
      steps_.reverseTo(number);
      const auto large = steps_.largeCheckpoints.find(number + 1);
      if (large != steps_.largeCheckpoints.end()) {
        steps_.computeApart(large->second, large->first);
        waiting_ = 0;
      }
      const Step& step = steps_[number];
      if (step.hasRule()) reverseRule(step);
      if (step.formula.get() != nullptr && step.active) reverseStatement(step);
      if (steps_.checkpointBegins.contains(number)) settle();
      if (waiting_ >= kMostWaiting) cut();
    }
    Refs gradients;
    for (int number = 0; number < steps_.size(); ++number) {
      if (steps_[number].watches())
        gradients.push_back(formulaOnHeldSites(steps_[number].results[0]));
    }
    steps_.compute(gradients);
    for (const Ref& gradient : gradients)
      derivation_.gradients.push_back(numbering_.flat(gradient));
    derivation_.slots = numbering_.frame.slots.size();
    return std::move(derivation_);
  }

 private:
  using Kind = Instruction::Kind;

  /// Where one statement's adjoint holds.
  struct Region {
    Geometry geometry;
    Parities parities;
    Ref guard;  // if it is masked
  };

  /// On these of the sites that a name holds.
  Instruction assignment(const Ref& name, const Ref& formula, Parities sites) {
    steps_.compute({formula});
    return {.results = {numbering_.slotOf(name)},
            .formulas = {numbering_.flat(formula)},
            .geometry = numbering_.numberOf(geometryOf(name)),
            .subset = sites,
            .held = heldParities(name)};
  }

  void emit(Instruction instruction) {
    derivation_.instructions.push_back(std::move(instruction));
    ++waiting_;
  }

  void cut() {
    derivation_.instructions.push_back({.kind = Kind::Cut});
    waiting_ = 0;
  }

  WeightedSum stored(const Weighted& term, const Geometry& geometry, Parities sites) {
    const Ref field = numbering_.newName(typeOfNode(term.formula), geometry, sites);
    emit(assignment(field, term.formula, sites));
    return {{term.weight, field}};
  }

  Ref formulaOf(const WeightedSum& sum, SiteType type) {
    return sum.empty() ? f_.zero(type) : f_.scaled(f_.total(sum));
  }

  /// Adds up both parities in a field.
  Ref wholeField(const Adjoint& adjoint, const Ref& version) {
    const SiteType type = typeOfNode(version);
    Ref field = numbering_.newName(type, geometryOf(version), kBothParities);
    for (const Parities sites : {kEvenSites, kOddSites}) {
      Instruction half = assignment(field, formulaOf(termsOn(adjoint, sites), type), sites);
      if (sites == kOddSites) half.inputs = half.results;
      emit(std::move(half));
    }
    return field;
  }

  /// Removes a version's adjoint from the table.
  Adjoint take(const Ref& version) {
    const auto entry = adjoints_.extract(keyOf(version.get()));
    Adjoint adjoint = entry ? entry.mapped() : Adjoint();
    std::erase_if(adjoint, [](const auto& part) { return part.second.empty(); });
    return adjoint;
  }

  /// The same, as one sum and the parities on which it holds.
  std::pair<Parities, WeightedSum> takeAsOne(const Ref& version) {
    const Adjoint adjoint = take(version);
    if (adjoint.empty()) return {kBothParities, {}};
    if (adjoint.size() == 1) return *adjoint.begin();
    return {kBothParities, {{1, wholeField(adjoint, version)}}};
  }

  Ref formulaOnHeldSites(const Ref& version) {
    const auto [support, sum] = takeAsOne(version);
    const Parities held = heldParities(version);
    if ((support & held) == held) return formulaOf(sum, typeOfNode(version));
    return wholeField({{support, sum}}, version);
  }

  /// The table is ordered by step, not by address, so that all ranks run the same statements.
  std::pair<int, int> keyOf(const Term* version) {
    const int number = steps_.numberOf(version);
    const Refs& results = steps_[number].results;
    return {number, std::ranges::find(results, version, &Ref::get) - results.begin()};
  }

  void deposit(Term* version, Parities support, const WeightedSum& terms) {
    if (terms.empty() || !steps_.isActive(version)) return;
    requireReadable(Ref(version), support);
    addAll(adjoints_[keyOf(version)][support], terms);
    unsettled_.insert(keyOf(version));
  }

  /// Evaluates the adjoints that are still formulas, so that they hold no other field's memory.
  void settle() {
    for (const auto& [number, index] : std::exchange(unsettled_, {})) {
      if (!adjoints_.contains({number, index})) continue;
      const Ref version = steps_[number].results[index];
      const auto [support, sum] = takeAsOne(version);
      if (sum.empty()) continue;
      const Weighted total = f_.total(sum);
      const bool plain = total.formula.get()->op == Op::Field || priceOf(total.formula) == 0;
      adjoints_[{number, index}][support] =
          plain ? WeightedSum{total} : stored(total, geometryOf(version), support);
    }
    cut();
  }

  void reverseRule(const Step& step) {
    const auto reached = [&](const Ref& result) { return adjoints_.contains(keyOf(result.get())); };
    if (std::ranges::none_of(step.results, reached)) return;
    Refs adjoints;
    for (const Ref& result : step.results) adjoints.push_back(formulaOnHeldSites(result));
    Refs operands = step.inputs;
    operands.insert(operands.end(), adjoints.begin(), adjoints.end());
    steps_.compute(operands);
    Instruction call{
        .kind = Kind::PullBack, .inputs = step.instruction.inputs, .rule = step.instruction.rule};
    for (const Ref& adjoint : adjoints) call.formulas.push_back(numbering_.flat(adjoint));
    for (const Ref& input : step.inputs) {
      const Ref pulled =
          numbering_.newName(typeOfNode(input), geometryOf(step.results[0]), kBothParities);
      call.results.push_back(numbering_.slotOf(pulled));
      call.types.push_back(typeOfNode(input));
      if (steps_.isActive(input.get())) deposit(input.get(), storedParities(input), {{1, pulled}});
    }
    emit(std::move(call));
  }

  /// The adjoint of a lift is a fold, and the other way round.
  void reverseRelation(const Step& step) {
    const Ref& version = step.results[0];
    if (!adjoints_.contains(keyOf(version.get()))) return;
    const Ref operand = operandOf(step.formula, 0);
    const Ref bar = formulaOnHeldSites(version);
    const auto support = static_cast<Parities>(immOf(step.formula));
    const Ref pulled = numbering_.newName(typeOfNode(bar), geometryOf(operand), support);
    Instruction across = assignment(pulled, bar, support);
    across.kind = lifts(opOf(step.formula)) ? Kind::Fold : Kind::Lift;
    across.geometryOfOperand = step.instruction.geometry;
    emit(std::move(across));
    deposit(operand.get(), support, {{1, pulled}});
  }

  void reverseStatement(const Step& step) {
    if (joinsGeometries(opOf(step.formula))) return reverseRelation(step);
    Region region{numbering_.frame.geometries[step.instruction.geometry], step.parities,
                  step.guard.get() != nullptr ? f_.normal(step.guard) : Ref()};
    if (step.results.empty())
      return propagate(step.formula, {{step.weight, f_.unit(typeOfNode(step.formula))}}, region);

    Term* const previous = step.inputs.empty() ? nullptr : step.inputs[0].get();
    const Ref& version = step.results[0];
    WeightedSum sum;
    if (region.parities == kBothParities) {
      std::tie(region.parities, sum) = takeAsOne(version);
    } else {
      const Adjoint adjoint = take(version);
      const Parities others = region.parities ^ kBothParities;
      deposit(previous, others, termsOn(adjoint, others));
      sum = termsOn(adjoint, region.parities);
    }
    if (sum.empty()) return;
    if (region.guard.get() != nullptr) {
      const auto [weight, bar] = f_.total(sum);
      const SiteType type = typeOfNode(bar);
      deposit(previous, region.parities,
              {{weight, f_.node(Op::Where, type, 0, region.guard, f_.zero(type), bar)}});
    }
    propagate(step.formula, sum, region);
  }

  /// Takes an adjoint from the root of a formula to the leaves of its normal form.
  void propagate(const Ref& formula, const WeightedSum& adjoint, const Region& region) {
    const Ref root = f_.normal(formula);
    const Nodes nodes(root, Shifts::AreLeaves);
    const Marks active = steps_.active(nodes);
    const std::vector<int> forks = forksAmong(nodes, active);
    std::vector<WeightedSum> sums(nodes.size());
    sums.back() = adjoint;
    for (int place = nodes.size() - 1; place >= 0; --place) {
      Term* const node = nodes[place];
      WeightedSum sum = std::move(sums[place]);
      if (sum.empty() || !active[place]) continue;
      if (node->op == Op::Field || node->op == Op::Shift) {
        reachLeaf(Leaf(node), sum, region);
        continue;
      }
      if (node->op == Op::Band) {  // in a field, where the leaves' shifts cannot enter it
        const auto [weight, bar] = f_.total(sum);
        const Ref pulled = f_.node(Op::Band, node->type, node->imm ^ kBandTransposed, bar,
                                   Ref(node->in[1]), Ref(node->in[2]));
        addAll(sums[nodes.operands(place)[0]],
               stored({weight, pulled}, region.geometry, region.parities));
        continue;
      }
      if (const std::int64_t uses = forks[place]; uses != 0) {
        const Weighted total = f_.total(sum);
        if ((uses - 1) * priceOf(total.formula) > (uses + kPriceOfTemporary) * node->type.bytes()) {
          sum = stored(total, region.geometry, region.parities);
        }
      }
      const std::span<const int> operands = nodes.operands(place);
      for (int k = 0; k < std::ssize(operands); ++k) {
        if (active[operands[k]]) addAll(sums[operands[k]], pullBack(f_, Ref(node), k, sum));
      }
    }
  }

  /// The mask comes last, so that whatever the formula gives outside the subset does no harm.
  void reachLeaf(const Leaf& leaf, WeightedSum sum, const Region& region) {
    if (region.guard.get() != nullptr) {
      const auto [weight, bar] = f_.total(sum);
      const SiteType type = typeOfNode(bar);
      sum = {{weight, f_.node(Op::Where, type, 0, region.guard, bar, f_.zero(type))}};
    }
    Offset back{};
    std::ranges::transform(leaf.offset, back.begin(), std::negate());
    for (Weighted& term : sum) term.formula = f_.shifted(term.formula, back);
    const bool flips = isOdd(back) && region.parities != kBothParities;
    deposit(leaf.base, flips ? region.parities ^ kBothParities : region.parities, sum);
  }

  Steps& steps_;
  Numbering& numbering_;
  Formulas f_;
  Derivation derivation_;
  std::map<std::pair<int, int>, Adjoint> adjoints_;  // by step and result
  std::set<std::pair<int, int>> unsettled_;
  int waiting_ = 0;
};

}  // namespace

Derivation reverse(Steps& steps) { return ReversePass(steps).run(); }

}  // namespace latjit::detail::tape
