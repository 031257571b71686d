// Operators and systems on fields of one C++ type. Solvers work on the `Operator` behind them.
#pragma once

#include <latjit/solver/operator.h>

namespace latjit {

template <class Field>
using BatchMap = std::function<void(Batch<Field>& out, const Batch<Field>& in, Dagger dagger)>;

/// An operator N on the values of a field at `sites`.
template <class Field>
struct LinearOperator {
  /// out = N in, or N^dagger in, at `sites`.
  std::function<void(Field& out, const Field& in, Dagger dagger)> apply;
  Subset sites{};  // all, or one parity

  // The rest is optional.
  /// Where N maps to, and N^dagger from, if that is not `sites`.
  std::optional<Subset> imageSites{};
  /// The same for the active members of a batch.
  BatchMap<Field> applyToBatch{};
  /// A promise that N is Hermitian and positive, so that CG runs on N itself.
  bool positive = false;
};

/// An equation M x = b on all sites, restated as N y = prepare(b) with x = reconstruct(y, b).
template <class Field>
struct LinearSystem {
  LinearOperator<Field> op;  // N
  std::function<Field(const Field& b)> prepare;
  std::function<Field(const Field& y, const Field& b)> reconstruct;
};

namespace detail {

/// The `apply` of a typed operator that has an `Operator` behind it.
struct Untyped {
  Operator on(const Geometry& geometry) const { return own ? *own : make(geometry); }
  void apply(const Ref& out, const Ref& in, Dagger dagger) const;

  template <class Vector>
  void operator()(Vector& out, const Vector& in, Dagger dagger) const {
    apply(out.node(), in.node(), dagger);
  }

  std::shared_ptr<const Operator> own;
  /// Otherwise: a user's function may read fields that change, so each solve asks anew.
  std::function<Operator(const Geometry&)> make{};
};

/// From functions on second names of fields, and of batches if that one is not empty.
using NodeMap = std::function<void(const Ref& out, const Ref& in, Dagger)>;
Untyped untypedOf(SiteType type, const Subset& sites, const Subset& imageSites, bool positive,
                  NodeMap onFields, NodeMap onBatches);

template <class Vector, class Map>
NodeMap onNodes(const Map& map) {
  if (!map) return {};
  return [map](const Ref& out, const Ref& in, Dagger dagger) {
    Vector result(out);
    map(result, Vector(in), dagger);
  };
}

template <class Field>
Untyped untypedOf(const LinearOperator<Field>& op) {
  const auto* const known = op.apply.template target<Untyped>();
  if (known != nullptr && (!op.positive || (known->own && known->own->positive) || !known->own))
    return *known;
  return untypedOf(siteTypeOf<Field>, op.sites, op.imageSites.value_or(op.sites), op.positive,
                   onNodes<Field>(op.apply), onNodes<Batch<Field>>(op.applyToBatch));
}

Untyped normalOf(const Untyped& n, double shift);

}  // namespace detail

template <class Field>
Operator untyped(const LinearOperator<Field>& op, const Geometry& geometry = defaultGeometry()) {
  return detail::untypedOf(op).on(geometry);
}

/// `Field` must be the operator's type.
template <class Field>
LinearOperator<Field> typed(const Operator& op) {
  op.domain.vector().as<Field>();
  const detail::Untyped apply{std::make_shared<const Operator>(op)};
  return {apply, op.domain.sites, op.image.sites, apply, op.positive};
}

template <class Field>
LinearSystem<Field> typed(const System& system) {
  return {typed<Field>(system.op),
          [prepare = system.prepare](const Field& b) {
            return prepare(AnyField(b.node())).template as<Field>();
          },
          [reconstruct = system.reconstruct](const Field& y, const Field& b) {
            return reconstruct(AnyField(y.node()), AnyField(b.node())).template as<Field>();
          }};
}

/// N^dagger N + shift, on N's sites.
template <class Field>
LinearOperator<Field> normalOperator(const LinearOperator<Field>& op, double shift = 0) {
  const detail::Untyped apply = detail::normalOf(detail::untypedOf(op), shift);
  return {.apply = apply, .sites = op.sites, .applyToBatch = apply, .positive = true};
}

}  // namespace latjit
