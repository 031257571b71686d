#include "workspace.h"

#include <cmath>
#include <numeric>

namespace latjit::detail {
namespace {

Ref sumOfProducts(int variant, const AnyExpr& a, const AnyExpr& b, const Subset& sites) {
  return sumIntoTable(applyTyped(Op::Inner, variant, 0, {a.node(), b.node()}), {}, 0,
                      sites.selection(), true);
}

}  // namespace

Workspace::Workspace(const Shape& shape, const Form& form)
    : Shape(shape), Form(form), active_(members) {
  std::iota(active_.begin(), active_.end(), 0);
  if (!shifts.empty()) {
    shiftTable.emplace(multi1d<Double>(std::vector<Double>(shifts.begin(), shifts.end())),
                       n.domain.geometry);
  }
}

AnyField Workspace::plainVector() {
  AnyField made = scratch();
  vectors_.push_back(made.node());
  return made;
}

AnyField Workspace::vector(const Space& space) {
  AnyField made = scratch(space);
  made.storeAs(codecFor(space.type, precision));
  vectors_.push_back(made.node());
  return made;
}

AnyField Workspace::scratch(const Space& space) const {
  AnyField made(members, space.type, space.geometry, space.sites);
  made.setActive(active_);
  return made;
}

void Workspace::activate(const std::vector<int>& chosen) {
  active_ = chosen;
  for (const Ref& vector : vectors_) setActiveMembers(vector, chosen);
}

AnyExpr Workspace::coefficient(const std::vector<double>& numbers) const {
  const int count = static_cast<int>(numbers.size());
  if (n.domain.type.word == Word::F64)
    return AnyExpr(hostValues({Word::F64}, numbers.data(), count));
  const std::vector<float> singles(numbers.begin(), numbers.end());
  return AnyExpr(hostValues({Word::F32}, singles.data(), count));
}

ComplexScalar Workspace::dot(const AnyExpr& a, const AnyExpr& b) const {
  return ComplexScalar(sumOfProducts(kInnerComplex + (deep ? 0 : kInOwnWord), a, b, sites()));
}

RealScalar Workspace::realDot(const AnyExpr& a, const AnyExpr& b, const Subset& over) const {
  return RealScalar(sumOfProducts(kInnerReal + (deep ? 0 : kInOwnWord), a, b, over));
}

std::vector<double> Workspace::norms(const std::function<AnyExpr()>& value) const {
  Pending<multi1d<Double>> sums;
  fuse([&] { sums = later::sumEach(localNorm2(value()), sites()); });
  std::vector<double> result;
  for (const Double& square : sums.get()) result.push_back(std::sqrt(toDouble(square)));
  return result;
}

AnyExpr Workspace::image(const AnyExpr& x, Dagger dagger) const {
  AnyField result = scratch(n.rangeOf(dagger));
  n.apply(result, x, dagger);
  return result;
}

AnyExpr Workspace::shifted(const AnyExpr& value, const AnyExpr& x) const {
  return shiftTable ? value + coefficient(*shiftTable) * x : value;
}

AnyExpr Workspace::leftSide(const AnyExpr& x) const {
  return shifted(equation == Equation::Normal ? image(image(x), Dagger::Yes) : image(x), x);
}

AnyField Workspace::preconditioned(const AnyField& x) const {
  if (!preconditioner) return AnyField(x.node());
  const auto inType = [&](SiteType type, const AnyField& given) {
    if (given.type() == type) return AnyField(given.node());
    AnyField copy = scratch({n.domain.geometry, sites(), type});
    copy = given;
    return copy;
  };
  const AnyField source = inType(preconditionerType, x);
  AnyField solution = scratch({n.domain.geometry, sites(), preconditionerType});
  if (!rehearsing()) preconditioner(solution, source);  // it tells of its own kernels
  return inType(n.domain.type, solution);
}

}  // namespace latjit::detail
