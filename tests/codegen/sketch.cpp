#include "sketch.h"

#include <map>

namespace sketch {
namespace {

int append(const Value& value, std::vector<Node>& nodes, std::map<Value, int>& known) {
  if (!value) return kAbsent;
  if (known.contains(value)) return known[value];
  Node node{.op = value->op, .type = value->type, .imm = value->imm};
  for (std::size_t k = 0; k < value->in.size(); ++k)
    node.in[k] = append(value->in[k], nodes, known);
  nodes.push_back(node);
  return known[value] = static_cast<int>(nodes.size()) - 1;
}

}  // namespace

Value node(Op op, SiteType type, int imm, std::vector<Value> in) {
  return std::make_shared<const Tree>(Tree{op, type, imm, std::move(in)});
}

Value operator+(const Value& a, const Value& b) {
  return node(Op::Add, combine(a->type, b->type, sumLevel), 0, {a, b});
}
Value operator-(const Value& a, const Value& b) {
  return node(Op::Sub, combine(a->type, b->type, sumLevel), 0, {a, b});
}
Value operator*(const Value& a, const Value& b) {
  return node(Op::Mul, combine(a->type, b->type, productLevel), 0, {a, b});
}
Value adj(const Value& x) { return node(Op::Adj, x->type, 0, {x}); }
Value trace(const Value& x) { return node(Op::Trace, kComplex, 0, {x}); }
Value shift(const Value& x, int sign, int direction) {
  return node(Op::Shift, x->type, shiftCode(direction, sign), {x});
}
Value gamma(int n, const Value& fermion) {
  return node(Op::GammaLeft, fermion->type, gammaCode(n, false), {fermion});
}

void Sketch::assign(const Value& target, const Value& value, Sites sites) {
  add({.target = target->imm, .sites = sites}, value, {}, {});
}

void Sketch::assignWhere(const Value& guard, const Value& target, const Value& value) {
  add({.target = target->imm, .sites = Sites::Masked}, value, guard, {});
}

void Sketch::reduce(Action action, const Value& value, const Value& groups, Sites sites) {
  add({.target = reductions_++, .action = action, .sites = sites}, value, {}, groups);
}

void Sketch::drop(const std::vector<Value>& fields) {
  for (Statement& statement : program_.statements) {
    for (const Value& field : fields)
      statement.transient |= statement.action == Action::Assign && statement.target == field->imm;
  }
}

void Sketch::add(Statement statement, const Value& root, const Value& guard, const Value& groups) {
  std::map<Value, int> known;
  statement.root = append(root, program_.nodes, known);
  statement.guard = append(guard, program_.nodes, known);
  statement.groups = append(groups, program_.nodes, known);
  program_.statements.push_back(statement);
}

Value hopping(Sketch& sketch, const Value& psi) {
  Value sum;
  for (int mu = 0; mu < 4; ++mu) {
    const Value u = sketch.field(kLink.withWord(psi->type.word));
    const Value term = u * shift(psi - gamma(1 << mu, psi), 1, mu) +
                       shift(adj(u) * (psi + gamma(1 << mu, psi)), -1, mu);
    sum = mu == 0 ? term : sum + term;
  }
  return sum;
}

}  // namespace sketch
