#include <latjit/solver/linear_operator.h>

namespace latjit {

AnyField Space::vectorLike(const AnyField& model) const {
  AnyField made(model.members(), type, geometry, sites);
  if (model.members() != 0) made.setActive(model.active());
  return made;
}

AnyField Operator::operator()(const AnyField& x, Dagger asked) const {
  AnyField result = rangeOf(asked).vectorLike(x);
  apply(result, x, asked);
  return result;
}

Operator normalOperator(const Operator& n, double shift) {
  const auto factor = std::make_shared<const Operator>(n);
  const auto apply = [factor, shift](AnyField& out, const AnyExpr& in, Dagger /*dagger*/) {
    AnyField image = factor->image.vectorLike(out);
    factor->apply(image, in, Dagger::No);
    if (shift == 0) return factor->apply(out, image, Dagger::Yes);
    out[factor->domain.sites] = (*factor)(image, Dagger::Yes) + shift * in;
  };
  return {.domain = n.domain,
          .apply = apply,
          .positive = true,
          .onlyAssigns = n.onlyAssigns,
          .hints = n.hints,
          .factor = factor,
          .shift = shift};
}

Operator adjointOf(const Operator& n) {
  if (n.positive) return n;
  const auto other = [](Dagger dagger) { return dagger == Dagger::No ? Dagger::Yes : Dagger::No; };
  Operator adjoint = n;
  std::swap(adjoint.domain, adjoint.image);
  adjoint.apply = [apply = n.apply, other](AnyField& out, const AnyExpr& in, Dagger dagger) {
    apply(out, in, other(dagger));
  };
  adjoint.dagger = other(n.dagger);
  return adjoint;
}

namespace detail {

void Untyped::apply(const Ref& out, const Ref& in, Dagger dagger) const {
  AnyField result(out);
  if (own) return own->apply(result, AnyExpr(in), dagger);
  make(geometryOf(in)).apply(result, AnyExpr(in), dagger);
}

Untyped untypedOf(SiteType type, const Subset& sites, const Subset& imageSites, bool positive,
                  NodeMap onFields, NodeMap onBatches) {
  if (!onFields) throw Error("an operator was given an empty function as its `apply`");
  const auto make = [=, onFields = std::move(onFields),
                     onBatches = std::move(onBatches)](const Geometry& geometry) -> Operator {
    const Space domain{geometry, sites, type};
    const Space image = domain.on(imageSites);
    const auto apply = [=](AnyField& out, const AnyExpr& in, Dagger dagger) {
      const bool stored = opOf(in.node()) == Op::Field && isBatch(in.node()) == isBatch(out.node());
      AnyField x =
          stored ? AnyField(in.node()) : (dagger == Dagger::No ? domain : image).vectorLike(out);
      if (!stored) x = in;
      if (out.members() == 0) return onFields(out.node(), x.node(), dagger);
      if (onBatches) return onBatches(out.node(), x.node(), dagger);
      for (const int member : out.active()) onFields(out[member].node(), x[member].node(), dagger);
    };
    return {domain, apply, image, positive};
  };
  return {nullptr, make};
}

Untyped normalOf(const Untyped& n, double shift) {
  if (n.own) return {std::make_shared<const Operator>(normalOperator(*n.own, shift))};
  return {nullptr,
          [n, shift](const Geometry& geometry) { return normalOperator(n.on(geometry), shift); }};
}

}  // namespace detail
}  // namespace latjit
