#include "journal.h"

#include <latjit/detail/known_to_fit.h>
#include <latjit/detail/relations.h>
#include <latjit/error.h>
#include <latjit/memory.h>

#include <algorithm>
#include <numeric>

#include "formulas.h"

namespace latjit::detail::tape {
namespace {

/// A version that is only a few shifts and `adj`s of another is replaced by that formula.
constexpr int kLargestRenaming = 5;

/// A checkpoint is large if its values take more than this part of the device's memory, or those of
/// all that are kept more than the second.
constexpr std::size_t kPartsForOne = 32;
constexpr std::size_t kPartsForAll = 4;

bool onlyRenames(const Term* node) {
  return node->op == Op::Field || node->op == Op::Shift || node->op == Op::Adj;
}

/// For the nodes that hold shifts and arithmetic and are used at several offsets, the parities on
/// which they are needed; and 0 for the others. Pushing shifts through them would repeat their
/// work. Bands count too, since no shift may be pushed through one.
std::vector<Parities> repeatedStencils(const Nodes& nodes, Parities sites) {
  Marks shifting(nodes.size());
  Marks computing(nodes.size());
  for (int place = 0; place < nodes.size(); ++place) {
    const Op op = nodes[place]->op;
    shifting[place] = op == Op::Shift || op == Op::Band || nodes.anyOperand(place, shifting);
    computing[place] = !onlyRenames(nodes[place]) || nodes.anyOperand(place, computing);
  }
  struct Use {
    std::optional<Offset> offset;
    bool elsewhereToo = false;
    Parities parities = 0;
  };
  std::vector<Use> uses(nodes.size());
  uses.back() = {Offset{}, false, sites};
  std::vector<Parities> stencils(nodes.size());
  for (int place = nodes.size() - 1; place >= 0; --place) {
    if (!shifting[place] || !computing[place]) continue;
    const Term* const node = nodes[place];
    Use use = uses[place];
    use.elsewhereToo |= node->op == Op::Band;
    if (use.elsewhereToo) stencils[place] = use.parities;
    const Offset at = operandOffset({.op = node->op, .imm = node->imm},
                                    use.elsewhereToo ? Offset{} : use.offset.value_or(Offset{}));
    const bool flips = node->op == Op::Shift && directionOfShiftCode(node->imm) != kLayerDirection;
    if (flips && use.parities != kBothParities) use.parities ^= kBothParities;
    if (joinsGeometries(node->op)) use.parities = node->imm;
    for (const int operand : nodes.operands(place)) {
      uses[operand].parities |= use.parities;
      uses[operand].elsewhereToo |= std::exchange(uses[operand].offset, at).value_or(at) != at;
    }
  }
  return stencils;
}

}  // namespace

Geometry geometryOfFormula(const Ref& formula) {
  if (formula.get()->relates) return geometryOfOperands(formula);
  for (const Term* node : Nodes(formula, Shifts::AreEntered)) {
    if (node->op != Op::Field && node->op != Op::Coordinate) continue;
    if (const std::optional<Geometry> geometry = placeOf(*node)) return *geometry;
  }
  return defaultGeometry();
}

void Journal::watch(const Ref& field) {
  if (!isFloat(typeOfNode(field).word)) {
    throw Error("a tape was asked to watch integers or Booleans: they have no derivative");
  }
  const auto same = [&](const Watched& old) { return old.field.get() == field.get(); };
  if (follows(field.get()) || std::ranges::any_of(watched, same)) {
    throw Error(
        "a tape was asked to watch a field that it follows already: watch each input once, and no "
        "result");
  }
  flush();  // which a recording refuses
  geometryOf(field);
  const Ref value = copyField(field);
  const Ref version = steps.numbering.nameFor(value);
  steps.append({.results = {version}, .computed = true});
  watched.push_back({field, value});
  bindings_[field.get()] = {field, version};
}

void Journal::refuseBatchOfFollowed(Term* node) const {
  if (node->op != Op::Field || !node->batched) return;
  const Ref batch(node);
  for (const Ref& member : membersOf(batch)) {
    if (!follows(member.get())) continue;
    throw Error("a tape follows a member of a batch, so use the members one by one");
  }
}

bool Journal::dependsOnWatched(const Ref& formula) const {
  const Nodes nodes(formula, Shifts::AreEntered);
  for (Term* node : nodes) refuseBatchOfFollowed(node);
  return activeAmong(nodes, [&](const Term* field) { return follows(field); }).back();
}

void Journal::bind(const Ref& field, const Ref& version) {
  const bool alreadyEmpty = follows(field.get()) && Contents(field).unwritten() &&
                            geometryOf(field) == geometryOf(version) &&
                            codecOf(field) == codecOf(version);
  if (!alreadyEmpty) swapFields(field, emptyLike(version));
  bindings_[field.get()] = {field, version};
}

std::unordered_set<int> Journal::namedSteps() {
  std::erase_if(bindings_, [](const auto& entry) { return !hasOtherOwners(entry.second.field); });
  std::unordered_set<int> numbers;
  for (const auto& [term, binding] : bindings_)
    numbers.insert(steps.numberOf(binding.version.get()));
  return numbers;
}

void Journal::deliverFields(const Refs& fields) {
  if (fields.empty()) return;
  Refs versions;
  for (const Ref& field : fields) versions.push_back(bindings_.at(field.get()).version);
  steps.compute(versions, namedSteps());
  flush();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Ref value = steps.numbering.valueOf(versions[i]);
    // `forgetOverwritten` cannot tell unwritten contents apart.
    if (Contents(value).unwritten()) {
      detail::assign(value, apply(Op::Zero, typeOfNode(value), 0), {});
      flush();
    }
    assignField(fields[i], value);
  }
}

void Journal::deliver(const Ref& formula) {
  Refs fields;
  for (Term* node : Nodes(formula, Shifts::AreEntered)) {
    if (follows(node)) fields.emplace_back(node);
  }
  deliverFields(fields);
}

void Journal::deliverAll() {
  namedSteps();
  Refs fields;
  for (const auto& [term, binding] : bindings_) fields.push_back(binding.field);
  deliverFields(fields);
}

void Journal::forgetOverwritten() {
  flush();
  std::erase_if(bindings_, [&](const auto& entry) {
    const auto& [field, version] = entry.second;
    return Contents(copyField(field)) != Contents(steps.numbering.valueOf(version));
  });
}

void Journal::finish() {
  deliverAll();
  bindings_.clear();
  constants_.clear();
  results_.clear();
}

Ref Journal::versionOf(const Ref& field) {
  if (follows(field.get())) return bindings_.at(field.get()).version;
  Ref copy = copyField(field);
  if (Contents(copy).unwritten()) return copy;
  return constants_.try_emplace({Contents(copy), heldParities(copy)}, copy).first->second;
}

Ref Journal::captureField(const Ref& field) {
  Ref version = versionOf(field);
  if (!follows(field.get())) return version;
  const Step& step = steps[steps.numberOf(version.get())];
  const bool whole = step.instruction.subset == kBothParities && !isCompressed(version);
  if (step.formula.get() == nullptr || !whole) return version;
  const Nodes nodes(step.formula, Shifts::AreEntered);
  const bool renames = nodes.size() <= kLargestRenaming && std::ranges::all_of(nodes, onlyRenames);
  return renames ? step.formula : version;
}

Ref Journal::capture(const Ref& formula, const Selection& sites) {
  if (isBatch(formula)) {
    throw Error("a tape cannot differentiate a statement on a batch: use the members one by one");
  }
  const Geometry geometry = geometryOfFormula(formula);
  const Ref layered = withLayerShifts(formula, geometry);
  const Nodes nodes(layered, Shifts::AreEntered);
  requireReadable(formula, sites, geometry);
  const Sites range = sitesOf(sites, *geometry.lattice());
  const auto stencils = repeatedStencils(nodes, paritiesOf(range));
  std::vector<Ref> images(nodes.size());
  for (int place = 0; place < nodes.size(); ++place) {
    Term* const node = nodes[place];
    if (node->op == Op::Lookup) {
      throw Error("a statement on a tape reads a table: assign its entries to a field first");
    }
    Ref& image = images[place] = Ref(node);
    if (node->op == Op::Field) image = captureField(image);
    if (node->in[0] != nullptr) {
      auto [a, b, c] = nodes.imagesOfOperands(place, images);
      // A lift or fold is a step of its own, from one field to another.
      if (joinsGeometries(node->op) && opOf(a) != Op::Field)
        a = appendAssignment(a, selectionOf(node->imm), node->imm, {}, {});
      image = apply(node->op, node->type, node->imm, a, b, c);
    }
    if (const Parities needed = joinsGeometries(node->op) ? kBothParities : stencils[place];
        needed != 0)
      image = appendAssignment(image, selectionOf(needed), needed, {}, {});
  }
  return images.back();
}

Ref Journal::appendAssignment(const Ref& formula, const Selection& sites, Parities held,
                              Codec codec, const Ref& previous) {
  const bool whole = previous.get() == nullptr;
  const Geometry geometry = geometryOfFormula(whole ? formula : previous);
  Step step = steps.stepFor(formula, sites, geometry);
  step.instruction.held = held;
  step.instruction.codec = codec;
  step.instruction.knownToFit = KnownToFit::exists();
  Description statement;
  statement.add(step.instruction);
  if (const auto known = results_.find(statement.bytes()); whole && known != results_.end())
    return known->second;
  Ref version = steps.numbering.newName(typeOfNode(formula), geometry, held, codec);
  step.results = {version};
  if (!whole) step.inputs = {previous};
  step.active =
      steps.isActive(previous.get()) || steps.active(Nodes(formula, Shifts::AreEntered)).back();
  step.fused = fusing();
  steps.append(std::move(step));
  if (whole) results_[statement.bytes()] = version;
  return version;
}

void Journal::addSum(const Ref& density, const Selection& sites) {
  if (!dependsOnWatched(density)) return;
  const Ref formula = capture(density, sites);
  hasSums = true;
  Step step = steps.stepFor(formula, sites, geometryOfFormula(formula));
  step.weight = weight;
  steps.append(std::move(step));
}

bool Journal::assign(const Ref& target, const Ref& value, const Selection& sites) {
  const Unobserved unobserved;
  refuseBatchOfFollowed(target.get());
  const bool partial = sites.partition != Partition::Whole;
  if (!dependsOnWatched(value) && !(partial && follows(target.get()))) {
    deliver(value);
    bindings_.erase(target.get());
    return false;
  }
  if (isBatch(target)) {
    throw Error("a tape cannot differentiate a statement on a batch: use the members one by one");
  }
  const Parities held = heldParities(target);
  const Codec codec = codecOf(target);
  if (!partial && follows(value.get()) && held == heldParities(value) && codec == codecOf(value)) {
    bind(target, versionOf(value));
    return true;
  }
  const Selection written = partial ? sites : selectionOf(held);
  const Ref formula = capture(value, written);
  if (!placeOf(*target.get())) setPlace(target, geometryOfFormula(formula));
  bind(target,
       appendAssignment(formula, written, held, codec, partial ? versionOf(target) : Ref()));
  return true;
}

bool Journal::swap(const Ref& a, const Ref& b) {
  auto first = bindings_.extract(a.get());
  auto second = bindings_.extract(b.get());
  if (first) bindings_[b.get()] = {b, first.mapped().version};
  if (second) bindings_[a.get()] = {a, second.mapped().version};
  return false;
}

bool Journal::setCodec(const Ref& field, Codec codec) {
  refuseBatchOfFollowed(field.get());
  if (!follows(field.get())) return false;
  const Unobserved unobserved;
  const Parities held = heldParities(field);
  bind(field, appendAssignment(versionOf(field), selectionOf(held), held, codec, {}));
  return true;
}

Ref Journal::copy(const Ref& field) {
  refuseBatchOfFollowed(field.get());
  if (!follows(field.get())) return {};
  const Unobserved unobserved;
  const Ref version = versionOf(field);
  Ref copy = emptyLike(version);
  bindings_[copy.get()] = {copy, version};
  return copy;
}

void Journal::hostUses(const Ref& value) {
  // Several threads may come here for the sites of one field.
  if (value.get()->op == Op::Field && !isBatch(value) && !follows(value.get())) return;
  const Unobserved unobserved;
  if (!dependsOnWatched(value)) return deliver(value);
  throw Error(
      "a value that a tape follows was reduced or used on the host, where its derivative would be "
      "lost: give sums to Tape::add, and put checks and solves inside untaped");
}

Refs Journal::applyRule(const Refs& inputs, WrittenRule rule) {
  if (std::ranges::none_of(inputs, [&](const Ref& input) { return follows(input.get()); })) {
    return rule.function(inputs);
  }
  Numbering& numbering = steps.numbering;
  Step step{.instruction = {.kind = Instruction::Kind::Function}, .computed = true};
  for (const Ref& input : inputs) step.inputs.push_back(versionOf(input));
  steps.compute(step.inputs, namedSteps());
  Refs arguments;
  for (const Ref& input : step.inputs) arguments.push_back(numbering.valueOf(input));
  Refs results;
  for (const Ref& value : rule.function(arguments)) {
    const Ref& version = step.results.emplace_back(numbering.nameFor(value));
    const Ref& result = results.emplace_back(emptyLike(value));
    bindings_[result.get()] = {result, version};
    step.instruction.types.push_back(typeOfNode(value));
  }
  step.instruction.rule = static_cast<int>(numbering.frame.rules.size());
  numbering.frame.rules.push_back(std::move(rule));
  steps.append(std::move(step));
  return results;
}

int Journal::openCheckpoint() {
  ++openCheckpoints;
  results_.clear();
  return steps.size();
}

bool Journal::findsRoom(int begin, const std::unordered_set<int>& named) {
  std::size_t bytes = 0;
  for (int number = begin; number < steps.size(); ++number) {
    if (!steps[number].needed || named.contains(number)) continue;
    for (const Ref& version : steps[number].results) {
      const Geometry geometry = geometryOf(version);
      if (!memory_) memory_ = deviceMemory(geometry);
      const std::vector<int>& grid = geometry.grid();
      const int ranks = std::reduce(grid.begin(), grid.end(), 1, std::multiplies());
      bytes += geometry.volume() / ranks * typeOfNode(version).bytes();
    }
  }
  const std::size_t memory = memory_.value_or(0);
  if (bytes > memory / kPartsForOne || keptBytes_ + bytes > memory / kPartsForAll) return false;
  keptBytes_ += bytes;
  return true;
}

void Journal::closeCheckpoint(int begin, Frees frees) {
  --openCheckpoints;
  results_.clear();
  steps.checkpointBegins.insert(begin);
  const std::unordered_set<int> named = namedSteps();
  const bool mayKeep = frees == Frees::IfLarge && begin < steps.size();
  if (mayKeep) {
    // The kernels are then the same whether the values are kept or computed again.
    steps.largeCheckpoints[steps.size()] = begin;
    steps.computeApart(begin, steps.size());
  }
  const bool keeps = mayKeep && findsRoom(begin, named);
  Refs outputs;
  std::vector<int> holdingMemory;
  for (int number = begin; number < steps.size(); ++number) {
    Step& step = steps[number];
    if (named.contains(number)) {
      outputs.insert(outputs.end(), step.results.begin(), step.results.end());
    } else if (step.scopeEnd == 0 && !step.watches() && !keeps) {
      step.scopeBegin = begin;
      step.scopeEnd = steps.size();
      if (step.computed) holdingMemory.push_back(number);
    }
  }
  if (mayKeep || !holdingMemory.empty()) steps.compute(outputs);
  for (const int number : holdingMemory) steps.drop(number);
}

}  // namespace latjit::detail::tape
