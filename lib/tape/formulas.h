// Formulas in a normal form, in which equal formulas are the same node:
//
//   - shifts stand directly on fields and coordinates, so that no product needs a temporary;
//   - short products of colour matrices nest to the right and have `adj` on their factors, so that
//     a sum of them can take out common factors on the left.
#pragma once

#include <latjit/detail/inspection.h>
#include <latjit/detail/result_type.h>

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "nodes.h"

namespace latjit::detail::tape {

struct Weighted {
  double weight;
  Ref formula;
};

/// Its formulas have one type and differ from each other.
using WeightedSum = std::vector<Weighted>;

void addTo(WeightedSum& sum, const Weighted& term);

/// What stands under a chain of shifts, and where it is read.
struct Leaf {
  explicit Leaf(Term* node);

  Term* base;
  Offset offset{};
};

class Formulas {
 public:
  /// The normal form of any formula.
  Ref normal(const Ref& formula);

  // These take and give normal forms.
  Ref node(Op op, SiteType type, int imm, const Ref& a = {}, const Ref& b = {}, const Ref& c = {});
  /// Of the operand's type.
  Ref unary(Op op, const Ref& a) { return node(op, a.get()->type, 0, a); }
  Ref number(double value, Word word);
  Ref unit(SiteType type);
  Ref zero(SiteType type) { return node(Op::Zero, type, 0); }
  /// Any operation on two operands but a product.
  Ref joined(Op op, const Ref& a, const Ref& b, int variant = 0);
  Ref times(const Ref& a, const Ref& b);
  Ref adjoint(const Ref& a);
  /// Traces the levels that the type lacks, takes the real part if it is real, and converts.
  Ref as(SiteType type, Ref a);
  /// a(x + offset)
  Ref shifted(const Ref& a, const Offset& offset);
  /// Of one term or more.
  Weighted total(const WeightedSum& sum);
  Ref scaled(const Weighted& term);

 private:
  struct Key {
    Op op;
    SiteType type;
    int imm;
    std::array<Term*, 3> in;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const;
  };

  Ref normalLeaf(Term* leaf);
  bool isUnit(const Ref& a);

  std::unordered_map<Key, Ref, KeyHash> known_;
  std::map<std::string, Ref> values_;  // by type and words
  std::map<std::pair<const Lattice*, int>, Ref> coordinates_;
};

}  // namespace latjit::detail::tape
