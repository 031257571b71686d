// As much of the way in which programs build kernels of their own for QDP-JIT as Chroma's clover
// term needs. Each number of a site is a formula. A `JIT` type stands for the numbers of a field,
// and a `REG` type for those of a variable.
#pragma once

#include <latjit/qdp/site_function.h>
#include <latjit/qdp/traits.h>

namespace latjit::detail {

/// A program's own level of a site. The inner one counts as colour, and the outer one as spin.
template <class T>
  requires requires {
    typename T::Sub_t;
    T::ThisSize;
  }
inline constexpr SiteType kSite<T> =
    kSite<typename T::Sub_t>.scalar()
        ? kSite<typename T::Sub_t>.withColour({Rank::Vector, T::ThisSize})
    : kSite<typename T::Sub_t>.spin.scalar()
        ? kSite<typename T::Sub_t>.withSpin({Rank::Vector, T::ThisSize})
        : kNoType;

}  // namespace latjit::detail

namespace QDP {

template <class T, int N>
class BaseJIT {
 public:
  T& arrayF(int i) { return entries_[checked(i)]; }
  const T& arrayF(int i) const { return entries_[checked(i)]; }

  /// To the numbers from `next` on, which it passes.
  void bind(detail::JitEntry& next) {
    for (T& entry : entries_) entry.bind(next);
  }

 private:
  static int checked(int i) {
    latjit::detail::checkIndex("index within a site", i, N);
    return i;
  }

  T entries_[N];
};

namespace detail {

/// A number of a variable or, with `kStored`, of a parameter. It starts as zero.
template <bool kStored, class S>
class JitNumber : public latjit::Expr<S> {
 public:
  JitNumber() : latjit::Expr<S>(latjit::detail::nodeAs<S>(zero)) {}
  JitNumber(const JitNumber&)
    requires(!kStored)
  = default;
  template <latjit::detail::AssignableTo<S> X>
    requires(!kStored)
  JitNumber(const X& x) : latjit::Expr<S>(latjit::detail::nodeAs<S>(x)) {}
  ~JitNumber() = default;

  // NOLINTNEXTLINE(*-unhandled-self-assignment,cert-oop54-cpp): that is harmless
  JitNumber& operator=(const JitNumber& x) { return operator= <latjit::Expr<S>>(x); }
  template <latjit::detail::AssignableTo<S> X>
  JitNumber& operator=(const X& x) {
    const latjit::AnyExpr value(latjit::detail::nodeAs<S>(x));
    hold(kStored ? SiteFunctionBuilder::current().store(entry_, value) : value);
    return *this;
  }
  // clang-format off
  template <latjit::Operand X> JitNumber& operator+=(const X& x) { return *this = *this + x; }
  template <latjit::Operand X> JitNumber& operator-=(const X& x) { return *this = *this - x; }
  template <latjit::Operand X> JitNumber& operator*=(const X& x) { return *this = *this * x; }
  template <latjit::Operand X> JitNumber& operator/=(const X& x) { return *this = *this / x; }
  // clang-format on

  void setup(const JitNumber<true, S>& stored) { *this = stored; }
  void bind(JitEntry& next) {
    entry_ = {next.parameter, next.number++};
    hold(SiteFunctionBuilder::current().load(entry_));
  }

 private:
  void hold(const latjit::AnyExpr& value) {
    latjit::Expr<S>::operator=(latjit::Expr<S>(value.node()));
  }

  JitEntry entry_;
};

/// A scalar, vector or matrix of either kind.
template <class T, int kRows, int kColumns>
struct JitLevel : BaseJIT<T, kRows * kColumns> {
  T& elem(int row = 0, int column = 0) { return this->arrayF(row * kColumns + column); }
  const T& elem(int row = 0, int column = 0) const { return this->arrayF(row * kColumns + column); }

  template <class U>
  JitLevel& operator=(const JitLevel<U, kRows, kColumns>& other) {
    for (int i = 0; i < kRows * kColumns; ++i) this->arrayF(i) = other.arrayF(i);
    return *this;
  }
  template <class U>
  void setup(const JitLevel<U, kRows, kColumns>& stored) {
    *this = stored;
  }
};

template <class T>
struct Is {
  using Type_t = T;
};

}  // namespace detail

// Words are plain numbers here.
#ifdef LATJIT_AS_QDPXX
template <class W>
using Word = W;
#endif
template <class W>
using WordREG = W;
template <class W>
using RScalarREG = detail::JitNumber<false, latjit::detail::RealSite<W>>;
template <class W>
using RComplexREG = detail::JitNumber<false, latjit::detail::ComplexSite<W>>;

template <class T>
struct JITType;
template <class T>
struct REGType;

// clang-format off
template <class S, bool kStored> struct JITType<detail::JitNumber<kStored, S>> : detail::Is<detail::JitNumber<true, S>> {};
template <class W> struct JITType<RScalar<W>> : JITType<RScalarREG<W>> {};
template <class W> struct JITType<RComplex<W>> : JITType<RComplexREG<W>> {};
template <class T, int kRows, int kColumns> struct JITType<detail::JitLevel<T, kRows, kColumns>>
    : detail::Is<detail::JitLevel<typename JITType<T>::Type_t, kRows, kColumns>> {};
template <class T> struct JITType<PScalar<T>> : JITType<detail::JitLevel<T, 1, 1>> {};
template <class T, int N> struct JITType<PColorVector<T, N>> : JITType<detail::JitLevel<T, N, 1>> {};
template <class T, int N> struct JITType<PColorMatrix<T, N>> : JITType<detail::JitLevel<T, N, N>> {};
template <class T, int N> struct JITType<PSpinVector<T, N>> : JITType<detail::JitLevel<T, N, 1>> {};
template <class T, int N> struct JITType<PSpinMatrix<T, N>> : JITType<detail::JitLevel<T, N, N>> {};

template <class S> struct REGType<detail::JitNumber<true, S>> : detail::Is<detail::JitNumber<false, S>> {};
template <class T, int kRows, int kColumns> struct REGType<detail::JitLevel<T, kRows, kColumns>>
    : detail::Is<detail::JitLevel<typename REGType<T>::Type_t, kRows, kColumns>> {};
// clang-format on

// Building a function.

/// Stands for the one site that a function sees.
struct IndexDomainVector {};
enum class JitDeviceLayout : std::uint8_t { LayoutCoalesced };

struct JitMainLoop : detail::SiteFunctionBuilder {
  static IndexDomainVector getIdx() { return {}; }
  static void done() {}
};

struct ParamLeaf {};
struct TreeCombine {};

namespace detail {

template <class X>
class JitParameter {
 public:
  using Subtype_t = typename JITType<typename X::Site>::Type_t;

  explicit JitParameter(ParamLeaf /*unused*/) {
    JitEntry next{
        SiteFunctionBuilder::current().addParameter(latjit::detail::typeOf<X>(), X::kOnLattice)};
    site_.bind(next);
  }

  Subtype_t& elem(JitDeviceLayout /*layout*/ = {}, IndexDomainVector /*site*/ = {}) {
    return site_;
  }

 private:
  Subtype_t site_;
};

}  // namespace detail

template <class X, class Leaf>
struct LeafFunctor : detail::Is<detail::JitParameter<X>> {};

template <latjit::Tensor X>
detail::JitParameter<X> forEach(const X& /*like*/, ParamLeaf leaf, TreeCombine /*unused*/) {
  return detail::JitParameter<X>(leaf);
}

class JitFunction {
 public:
  bool built() const { return !parts_.empty(); }
  std::vector<detail::SiteFunction>& func() { return parts_; }
  const std::vector<detail::SiteFunction>& func() const { return parts_; }

 private:
  std::vector<detail::SiteFunction> parts_;
};

inline detail::SiteFunction jit_function_epilogue_get(const char* /*name*/) {
  return detail::SiteFunctionBuilder::current().finish();
}

// Its numbers and branches.

using ParamRef = int;

template <class W>
ParamRef llvm_add_param() {
  return detail::SiteFunctionBuilder::current().addParameter({latjit::detail::kWordOf<W>}, false);
}
latjit::AnyExpr* llvm_derefParam(ParamRef parameter);
latjit::AnyExpr* llvm_create_const_int(int number);
detail::JitBlock* llvm_new_basic_block();
void llvm_set_insert_point(detail::JitBlock* block);
void llvm_branch(detail::JitBlock* block);
detail::JitSwitch* llvm_switch(const latjit::AnyExpr* value, detail::JitBlock* otherwise);

// Running it.

struct NullCombine {};

struct AddressLeaf {
  explicit AddressLeaf(Subset subset) : sites(std::move(subset)) {}
  void setLit(int number) { arguments.push_back(latjit::detail::nodeOf(Integer(number))); }

  Subset sites;
  detail::JitArguments arguments;
};

template <latjit::Tensor X>
int forEach(const X& x, AddressLeaf& leaf, NullCombine /*unused*/) {
  leaf.arguments.push_back(latjit::detail::nodeOf(x));
  return 0;
}

inline int getDataLayoutInnerSize() { return 1; }
/// The numbers must describe the subset of the arguments.
void jit_dispatch(const detail::SiteFunction& function, int count, int innerSize, bool ordered,
                  int start, const AddressLeaf& arguments);

}  // namespace QDP

#ifdef LATJIT_AS_QDPXX
namespace llvm {
using Value = latjit::AnyExpr;
using BasicBlock = QDP::detail::JitBlock;
using SwitchInst = QDP::detail::JitSwitch;
}  // namespace llvm
#endif
