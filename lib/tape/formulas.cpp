#include "formulas.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace latjit::detail::tape {
namespace {

/// Longer products keep their brackets, since they may share parts, as in repeated squaring.
constexpr int kMostFactors = 8;

bool areLinkLike(const Term* a, const Term* b) {
  return a->type == b->type && a->type.spin.scalar() && a->type.colour.matrix();
}

bool isChain(const Term* node) {
  return node->op == Op::Mul && areLinkLike(node->in[0], node->in[1]);
}

/// Stops counting once past `most`.
int factorsOf(const Term* node, int most = kMostFactors) {
  if (most < 1 || !isChain(node)) return 1;
  const int left = factorsOf(node->in[0], most - 1);
  return left + factorsOf(node->in[1], most - left);
}

void step(Offset& offset, const Term* shift) {
  offset = operandOffset({.op = Op::Shift, .imm = shift->imm}, offset);
}

}  // namespace

void addTo(WeightedSum& sum, const Weighted& term) {
  const auto same = std::ranges::find(sum, term.formula.get(),
                                      [](const Weighted& old) { return old.formula.get(); });
  if (same == sum.end()) {
    if (term.weight != 0) sum.push_back(term);
    return;
  }
  same->weight += term.weight;
  if (same->weight == 0) sum.erase(same);
}

Leaf::Leaf(Term* node) : base(node) {
  for (; base->op == Op::Shift; base = base->in[0]) step(offset, base);
}

std::size_t Formulas::KeyHash::operator()(const Key& key) const {
  constexpr std::size_t kMultiplier = 0x9e3779b97f4a7c15;
  std::size_t hash = static_cast<std::size_t>(key.op) + 256 * static_cast<std::size_t>(key.imm);
  for (const Term* operand : key.in) hash = hash * kMultiplier + std::hash<const Term*>()(operand);
  return hash;
}

Ref Formulas::node(Op op, SiteType type, int imm, const Ref& a, const Ref& b, const Ref& c) {
  Ref& term = known_[{op, type, imm, {a.get(), b.get(), c.get()}}];
  if (term.get() == nullptr) term = apply(op, type, imm, a, b, c);
  return term;
}

Ref Formulas::normalLeaf(Term* leaf) {
  if (leaf->op == Op::Field || leaf->relates) return Ref(leaf);
  if (leaf->op == Op::Coordinate) {
    const Lattice* const lattice = placeOf(*leaf)->lattice().get();
    return coordinates_.try_emplace({lattice, leaf->imm}, leaf).first->second;
  }
  std::string key(reinterpret_cast<const char*>(&leaf->type), sizeof leaf->type);
  key.append(hostWordsOf(*leaf), leaf->type.bytes());
  return values_.try_emplace(key, leaf).first->second;
}

Ref Formulas::normal(const Ref& formula) {
  const Nodes terms(formula, Shifts::AreEntered);
  std::vector<int> uses(terms.size());
  for (int place = 0; place < terms.size(); ++place) {
    for (const int operand : terms.operands(place)) ++uses[operand];
  }
  std::vector<Ref> images(terms.size());
  for (int place = 0; place < terms.size(); ++place) {
    Term* const term = terms[place];
    const auto [a, b, c] = terms.imagesOfOperands(place, images);
    Ref& image = images[place];
    switch (term->op) {
      case Op::Field:
      case Op::Scalar:
      case Op::Coordinate: image = normalLeaf(term); break;
      case Op::Mul: image = times(a, b); break;
      case Op::Adj:  // x - adj(x) must remain one product
        image =
            isChain(a.get()) && uses[terms.operands(place)[0]] > 1 ? unary(Op::Adj, a) : adjoint(a);
        break;
      case Op::Shift: {
        Offset offset{};
        step(offset, term);
        image = shifted(a, offset);
        break;
      }
      default: image = node(term->op, term->type, term->imm, a, b, c);
    }
  }
  return images.back();
}

Ref Formulas::number(double value, Word word) {
  const auto single = static_cast<float>(value);
  const Ref term = word == Word::F32 ? hostValue({word}, &single) : hostValue({Word::F64}, &value);
  return normalLeaf(term.get());
}

Ref Formulas::unit(SiteType type) { return node(Op::Convert, type, 0, number(1, type.word)); }

bool Formulas::isUnit(const Ref& a) {
  const Term* const term = a.get();
  return term->op == Op::Convert && term->in[0]->op == Op::Scalar &&
         term->in[0] == number(1, term->type.word).get();
}

Ref Formulas::joined(Op op, const Ref& a, const Ref& b, int variant) {
  return node(op, resultType(op, variant, {typeOfNode(a), typeOfNode(b)}).type, 0, a, b);
}

Ref Formulas::times(const Ref& a, const Ref& b) {
  const SiteType type = resultType(Op::Mul, 0, {typeOfNode(a), typeOfNode(b)}).type;
  if (type == typeOfNode(b) && isUnit(a)) return b;
  if (type == typeOfNode(a) && isUnit(b)) return a;
  if (isChain(a.get()) && areLinkLike(a.get(), b.get()) &&
      factorsOf(a.get()) + factorsOf(b.get()) <= kMostFactors) {
    return times(operandOf(a, 0), times(operandOf(a, 1), b));
  }
  return node(Op::Mul, type, 0, a, b);
}

Ref Formulas::adjoint(const Ref& a) {
  if (typeOfNode(a).realScalar() || isUnit(a)) return a;
  if (a.get()->op == Op::Adj) return operandOf(a, 0);
  if (isChain(a.get()) && factorsOf(a.get()) <= kMostFactors) {
    return times(adjoint(operandOf(a, 1)), adjoint(operandOf(a, 0)));
  }
  return unary(Op::Adj, a);
}

Ref Formulas::as(SiteType type, Ref a) {
  SiteType traced = typeOfNode(a);
  if (type.spin.scalar()) traced.spin = {};
  if (type.colour.scalar()) traced.colour = {};
  if (traced != typeOfNode(a)) a = node(Op::Trace, traced, 0, a);
  if (isUnit(a)) return unit(type);
  if (traced.complex && !type.complex) a = node(Op::RealPart, traced.withComplex(false), 0, a);
  return typeOfNode(a) == type ? a : node(Op::Convert, type, 0, a);
}

Ref Formulas::shifted(const Ref& a, const Offset& offset) {
  if (offset == Offset{}) return a;
  const Nodes terms(a, Shifts::AreLeaves);
  std::vector<Ref> images(terms.size());
  for (int place = 0; place < terms.size(); ++place) {
    Term* const term = terms[place];
    const Leaf leaf(term);
    Ref& image = images[place] = Ref(leaf.base);
    if (leaf.base->op == Op::Field || leaf.base->op == Op::Coordinate) {
      for (int mu = 0; mu < std::ssize(offset); ++mu) {
        const int steps = leaf.offset[mu] + offset[mu];
        for (int i = 0; i < std::abs(steps); ++i) {
          image = node(Op::Shift, term->type, shiftCode(mu, steps), image);
        }
      }
    } else if (term->in[0] != nullptr) {
      const auto [first, second, third] = terms.imagesOfOperands(place, images);
      image = node(term->op, term->type, term->imm, first, second, third);
    }
  }
  return images.back();
}

Weighted Formulas::total(const WeightedSum& sum) {
  struct Group {
    const Weighted* first;
    WeightedSum rests;  // of the products that begin as the first does
  };
  std::vector<Group> groups;
  for (const Weighted& term : sum) {
    const Term* const product = term.formula.get();
    if (!isChain(product)) {
      groups.push_back({&term, {}});
      continue;
    }
    auto group = std::ranges::find_if(groups, [&](const Group& old) {
      return !old.rests.empty() && old.first->formula.get()->in[0] == product->in[0];
    });
    if (group == groups.end()) group = groups.insert(group, {&term, {}});
    group->rests.push_back({term.weight, Ref(product->in[1])});
  }

  Weighted result{};
  for (const Group& group : groups) {
    Weighted term = *group.first;
    if (group.rests.size() > 1) {
      const Weighted rest = total(group.rests);
      term = {rest.weight, times(operandOf(term.formula, 0), rest.formula)};
    }
    if (result.formula.get() == nullptr) {
      result = term;
      continue;
    }
    const double ratio = term.weight / result.weight;
    result.formula = ratio == -1 ? joined(Op::Sub, result.formula, term.formula)
                                 : joined(Op::Add, result.formula, scaled({ratio, term.formula}));
  }
  return result;
}

Ref Formulas::scaled(const Weighted& term) {
  if (term.weight == 1) return term.formula;
  return times(number(term.weight, typeOfNode(term.formula).word), term.formula);
}

}  // namespace latjit::detail::tape
