#include "frame.h"

#include <latjit/detail/known_to_fit.h>
#include <latjit/detail/relations.h>
#include <latjit/error.h>

#include <algorithm>
#include <optional>

#include "runtime/graph/leaves.h"
#include "runtime/graph/observer.h"

namespace latjit::detail::tape {
namespace {

using Kind = Instruction::Kind;

void emptyLastUses(Frame& frame, const Instruction& instruction) {
  for (const int slot : instruction.lastUses) frame.slots[slot] = {};
}

void runAssignment(Frame& frame, const Instruction& assignment) {
  const Geometry& geometry = frame.geometries[assignment.geometry];
  Ref value = frame.formula(assignment.formulas[0]);
  if (assignment.kind != Kind::Assign) {
    const Geometry& other = frame.geometries[assignment.geometryOfOperand];
    value = assignment.kind == Kind::Lift ? lifted(value, other, geometry)
                                          : folded(value, other, geometry, {});
  }
  std::optional<KnownToFit> known;
  if (assignment.knownToFit) known.emplace();
  Ref target = frame.slots[assignment.results[0]];
  if (assignment.inputs != assignment.results) {
    target = frame.targetOf(assignment);
    for (const int previous : assignment.inputs) assignField(target, frame.slots[previous]);
    frame.slots[assignment.results[0]] = target;
  }
  emptyLastUses(frame, assignment);
  assign(target, value, frame.subsets[assignment.subset]);
}

void runRule(Frame& frame, const Instruction& call) {
  const WrittenRule& rule = frame.rules[call.rule];
  Refs inputs;
  for (const int slot : call.inputs) inputs.push_back(frame.slots[slot]);
  Refs results;
  if (call.kind == Kind::Function) {
    results = rule.function(inputs);
    if (!std::ranges::equal(results, call.types, {}, typeOfNode))
      throw Error("the function of a written rule gave other kinds of fields when called again");
  } else {
    Refs adjoints;
    for (const FlatFormula& adjoint : call.formulas) adjoints.push_back(frame.formula(adjoint));
    results = rule.pullBack(inputs, adjoints);
    if (results.size() != inputs.size())
      throw Error("a written rule must return one adjoint for each input of its function");
    for (std::size_t i = 0; i < results.size(); ++i) {
      trustParities(results[i]);
      results[i] = converted(results[i], call.types[i]);
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) frame.slots[call.results[i]] = results[i];
  emptyLastUses(frame, call);
}

}  // namespace

Ref emptyField(SiteType type, const Geometry& geometry, Parities held, Codec codec) {
  Ref field = newField(type, geometry, selectionOf(held));
  if (codec != Codec()) setCodec(field, codec);
  return field;
}

Ref Frame::targetOf(const Instruction& assignment) const {
  return emptyField(assignment.formulas[0].nodes.back().type, geometries[assignment.geometry],
                    assignment.held, assignment.codec);
}

Ref Frame::formula(const FlatFormula& flat) const {
  Refs terms;
  terms.reserve(flat.nodes.size());
  const Ref none;
  const auto operand = [&](int place) -> const Ref& {
    return place == kAbsent ? none : terms[place];
  };
  for (const Node& node : flat.nodes) {
    if (node.op == Op::Field) {
      const Ref& leaf = terms.emplace_back(slots[node.imm]);
      if (opOf(leaf) == Op::Field) trustParities(leaf);  // the user's own field was checked
    } else if (node.op == Op::Scalar) {
      terms.push_back(flat.numbers[node.imm]);
    } else {
      terms.push_back(apply(node.op, node.type, node.imm, operand(node.in[0]), operand(node.in[1]),
                            operand(node.in[2])));
    }
  }
  return terms.back();
}

void Frame::run(const Instruction& instruction) {
  switch (instruction.kind) {
    case Kind::Assign:
    case Kind::Lift:
    case Kind::Fold: return runAssignment(*this, instruction);
    case Kind::Function:
    case Kind::PullBack: return runRule(*this, instruction);
    case Kind::Cut: return cutWindow();
  }
}

void Description::addOne(const Description& other) {
  addOne(other.bytes_.size());
  bytes_ += other.bytes_;
}

void Description::addOne(const FlatFormula& formula) {
  addOne(formula.nodes);
  for (const Ref& number : formula.numbers)
    bytes_.append(hostWordsOf(*number.get()), typeOfNode(number).bytes());
}

void Description::addOne(const Instruction& instruction) {
  add(instruction.kind, instruction.inputs, instruction.geometry, instruction.geometryOfOperand,
      instruction.subset, instruction.held, instruction.codec, instruction.knownToFit,
      instruction.rule, instruction.types, instruction.formulas.size());
  for (const FlatFormula& formula : instruction.formulas) addOne(formula);
}

}  // namespace latjit::detail::tape
