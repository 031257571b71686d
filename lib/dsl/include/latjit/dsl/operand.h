// What may stand in a formula, and the one place where an operation is either evaluated on the host
// or appended to the graph.
#pragma once

#include <latjit/detail/graph.h>
#include <latjit/detail/host_tensor.h>
#include <latjit/detail/inspection.h>
#include <latjit/detail/result_type.h>
#include <latjit/dsl/site.h>
#include <latjit/dsl/type_errors.h>

#include <type_traits>
#include <utility>

namespace latjit {

template <class T>
class OScalar;
template <class T>
class OSubLattice;

/// A formula over the lattice whose value at each site has the type T. It keeps its fields alive
/// and reads them when it is assigned or summed; host values are copied when it is built.
template <class T>
class Expr {
 public:
  using Site = T;
  static constexpr bool kOnLattice = true;

  explicit Expr(detail::Ref node) : node_(std::move(node)) {}
  /// From a field of the same type, so that a loop can build on it.
  template <class X>
    requires(X::kOnLattice && (std::is_same_v<typename X::Site, T> || std::is_same_v<T, AnySite>))
  Expr(const X& field) : node_(field.node()) {}

  const detail::Ref& node() const { return node_; }

 private:
  detail::Ref node_;
};

/// A formula of any type. The same functions take it, and throw where a type has no meaning.
using AnyExpr = Expr<AnySite>;

/// Clears any type.
struct Zero {};
inline constexpr Zero zero;

/// A field, a batch of fields or an expression.
template <class X>
concept LatticeValue = X::kOnLattice;

/// An `OScalar`.
template <class X>
concept HostValue = !X::kOnLattice;

template <class X>
concept Tensor = LatticeValue<X> || HostValue<X>;

/// A tensor, or a C++ number, which takes the word of the other operand.
template <class X>
concept Operand = Tensor<X> || std::is_arithmetic_v<X>;

template <class A, class B>
concept Operands = Operand<A> && Operand<B> && (Tensor<A> || Tensor<B>);

namespace detail {

/// The type of an X that stands beside a `Beside`.
template <class X, class Beside = X>
constexpr SiteType typeOf() {
  if constexpr (Tensor<X>) {
    return kSite<typename X::Site>;
  } else if constexpr (Tensor<Beside>) {
    return {kSite<typename Beside::Site>.word};
  } else {
    return {kWordOf<X> == Word::I64 ? Word::I32 : kWordOf<X>};
  }
}

template <class X, class Beside = X>
inline constexpr auto kName = kSpelled<spell(typeOf<X, Beside>(), LatticeValue<X>)>;

/// Whether the type of one of them is known only at run time.
template <class... X>
inline constexpr bool kAny = ((typeOf<X>() == kAnyType) || ...);

/// Finds the result's type at run time, or throws.
Ref applyTyped(Op op, int variant, int imm, std::initializer_list<Ref> operands);
/// As assignment converts it, or throws.
Ref converted(const Ref& value, SiteType type);
Ref numberIn(Word word, double number) noexcept;

template <Tensor X>
SiteType typeOfValue(const X& x) {
  if constexpr (kAny<X>) {
    return typeOfNode(x.node());
  } else {
    return typeOf<X>();
  }
}

/// A tensor as it is; a C++ number as a host scalar of the word that it takes.
template <class Beside, Operand X>
decltype(auto) asTensor(const X& x) {
  if constexpr (Tensor<X>) {
    return x;
  } else {
    return OScalar<SiteOf<typeOf<X, Beside>()>>(x);
  }
}

template <Operand X, class Beside>
decltype(auto) asTensor(const X& x, const Beside& beside) {
  if constexpr (!Tensor<X> && kAny<Beside>) {
    return AnyExpr(numberIn(typeOfValue(beside).word, static_cast<double>(x)));
  } else {
    return asTensor<Beside>(x);
  }
}

/// Of `field[subset]`, the field; anything else as it is.
template <class X>
const X& whole(const X& x) {
  return x;  // NOLINT(bugprone-return-const-ref-from-parameter)
}
template <class T>
Expr<T> whole(const OSubLattice<T>& part) {
  return Expr<T>(part.field());
}

template <Tensor X>
decltype(auto) nodeOf(const X& x) {
  if constexpr (LatticeValue<X>) {
    return x.node();
  } else {
    return hostValue(typeOf<X>(), &x.elem());
  }
}

/// One copy for each set of types compiles faster than one for each use.
template <SiteType kResult, Tensor... X>
[[gnu::noinline]] auto evaluate(Op op, int imm, const X&... x) {
  if constexpr (!kResult.valid()) {
    return OperationHasNoMeaningFor<kName<X>...>();
  } else if constexpr ((LatticeValue<X> || ...)) {
    return Expr<SiteOf<kResult>>(apply(op, kResult, imm, nodeOf(x)...));
  } else {
    OScalar<SiteOf<kResult>> result;
    evaluateOnHost(op, imm, kResult, &result.elem(), {{typeOf<X>(), &x.elem()}...});
    return result;
  }
}

/// What the compiler knows of an operation's result. A C++ number stands beside the other operand.
template <Op kOp, int kVariant, class A, class B = A, class... C>
inline constexpr SiteType kResultOf =
    !kAny<A, B, C...>
        ? resultType(kOp, kVariant, {typeOf<A, B>(), typeOf<B, A>(), typeOf<C>()...}).type
    : kOp == Op::Inner && kVariant <= kInnerReal ? SiteType{Word::F64, kVariant == kInnerComplex}
                                                 : kAnyType;

template <Op kOp, int kVariant = 0, Tensor... X>
auto operate(int imm, const X&... x) {
  constexpr SiteType kResult = kResultOf<kOp, kVariant, X...>;
  if constexpr (kAny<X...>) {
    return Expr<SiteOf<kResult>>(applyTyped(kOp, kVariant, imm, {nodeOf(x)...}));
  } else {
    return evaluate<kResult>(kOp, imm, x...);
  }
}

/// What may be assigned to a site of type T.
template <class X, class T>
concept AssignableTo = std::is_same_v<X, Zero> ||
                       (Operand<X> && (kAny<X, Expr<T>> || assignable(kSite<T>, typeOf<X>())));

/// The graph of `x` as a value of the type T. For `AnySite`, it is still to be `converted`.
template <class T, AssignableTo<T> X>
Ref nodeAs(const X& x) {
  if constexpr (std::is_same_v<X, Zero>) {
    return apply(Op::Zero, kAny<Expr<T>> ? SiteType{Word::Bool} : kSite<T>, 0);
  } else if constexpr (kAny<Expr<T>>) {
    return nodeOf(asTensor<Expr<T>>(x));
  } else if constexpr (kAny<X>) {
    return converted(x.node(), kSite<T>);
  } else if constexpr (typeOf<X, Expr<T>>() == kSite<T>) {
    return nodeOf(asTensor<Expr<T>>(x));
  } else {
    return apply(Op::Convert, kSite<T>, 0, nodeOf(asTensor<Expr<T>>(x)));
  }
}

/// Throws unless 0 <= index < size.
void checkIndex(const char* what, int index, int size);

}  // namespace detail
}  // namespace latjit
