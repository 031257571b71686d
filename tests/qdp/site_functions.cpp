// Kernels that a program builds as it would for QDP-JIT, each beside the statement that it equals.
#include <latjit/gauge/group.h>

#include "tests/qdp/io/support.h"

// NOLINTBEGIN(readability-identifier-naming): the names are QDP-JIT's
void function_get_fs_bs_exec(const QDP::JitFunction&, const QDP::LatticeColorMatrixD&,
                             const QDP::LatticeColorMatrixD&, QDP::multi1d<QDP::LatticeComplexD>&,
                             QDP::multi1d<QDP::LatticeComplexD>&,
                             QDP::multi1d<QDP::LatticeComplexD>&, bool);

namespace QDP {

template <class T>
struct Five {
  using Sub_t = T;
  enum : std::uint8_t { ThisSize = 5 };
  T members[ThisSize];
};
template <class T>
struct FiveJIT : BaseJIT<T, 5> {};
template <class T>
struct JITType<Five<T>> {
  using Type_t = FiveJIT<typename JITType<T>::Type_t>;
};

}  // namespace QDP
// NOLINTEND(readability-identifier-naming)

namespace {

using namespace QDP;

template <class X>
using Parameter = typename LeafFunctor<X, ParamLeaf>::Type_t;

template <class X>
Parameter<X> parameterLike(const X& x) {
  return forEach(x, ParamLeaf(), TreeCombine());
}

template <class... X>
void dispatch(const JitFunction& function, AddressLeaf leaf, const X&... arguments) {
  (forEach(arguments, leaf, NullCombine()), ...);
  const Subset& sites = leaf.sites;
  jit_dispatch(function.func().at(0), sites.numSiteTable(), getDataLayoutInnerSize(),
               sites.hasOrderedRep(), sites.start(), leaf);
}

/// chi = psi - scale * link * psi
JitFunction linkProduct() {
  JitFunction function;
  const JitMainLoop loop;
  Parameter<LatticeFermion> chi(parameterLike(LatticeFermion()));
  Parameter<LatticeFermion> psi(parameterLike(LatticeFermion()));
  Parameter<LatticeColorMatrix> link(parameterLike(LatticeColorMatrix()));
  Parameter<Real> scale(parameterLike(Real()));
  REGType<Parameter<LatticeFermion>::Subtype_t>::Type_t sum;
  sum.setup(psi.elem(JitDeviceLayout::LayoutCoalesced, JitMainLoop::getIdx()));
  for (int spin = 0; spin < Ns; ++spin) {
    for (int row = 0; row < Nc; ++row) {
      RComplexREG<WordREG<REAL>> product;
      for (int column = 0; column < Nc; ++column)
        product += link.elem().elem().elem(row, column) * psi.elem().elem(spin).elem(column);
      sum.elem(spin).elem(row) -= scale.elem().elem().elem() * product;
    }
  }
  chi.elem() = sum;
  function.func().push_back(jit_function_epilogue_get("product"));
  return function;
}

}  // namespace

TEST_CASE("a function that is built once runs on other fields, values and subsets") {
  useLattice({4, 4, 2, 4});
  CHECK(!JitFunction().built());
  const JitFunction function = linkProduct();
  CHECK(function.built());
  for (const Subset& sites : {rb[0], rb[1], Subset(all)}) {
    const auto link = drawn<LatticeColorMatrix>();
    const auto psi = drawn<LatticeFermion>();
    const Real scale = 1 + sites.start();
    auto found = drawn<LatticeFermion>();
    LatticeFermion expected = found;
    dispatch(function, AddressLeaf(sites), found, psi, link, scale);
    expected[sites] = psi - scale * (link * psi);
    CHECK(toDouble(norm2(found - expected) / norm2(expected)) < 1e-13);
  }
  const LatticeFermion psi;
  CHECK_FAILS(dispatch(function, AddressLeaf(all), psi, psi, psi, Real()), "other types");
  CHECK_FAILS(jit_dispatch(function.func()[0], 1, 1, true, 0, AddressLeaf(all)), "not the subset");
}

TEST_CASE("results come from the old values, and fields may have levels of a program's own") {
  useLattice({4, 4, 2, 4});
  OLattice<Five<Five<RComplex<Word<REAL>>>>> table;
  const auto first = drawn<LatticeComplex>();
  LatticeComplex number;
  number = first;
  JitFunction exchange;
  {
    const JitMainLoop loop;
    Parameter<decltype(table)> tableSite(parameterLike(table));
    Parameter<LatticeComplex> numberSite(parameterLike(number));
    auto& entry = tableSite.elem().arrayF(3).arrayF(1);
    const RComplexREG<WordREG<REAL>> old = entry;
    entry = numberSite.elem().elem().elem();
    numberSite.elem().elem().elem() = old + 1;
    exchange.func().push_back(jit_function_epilogue_get("exchange"));
    CHECK_FAILS(JitMainLoop(), "while another exists");
  }
  dispatch(exchange, AddressLeaf(all), table, number);
  CHECK(distance(number, LatticeComplex(1)) == 0);
  CHECK(table.elem(2).members[3].members[1].imag() == first.elem(2).elem().elem().imag());
  CHECK(table.elem(2).members[1].members[3].imag() == 0);
  dispatch(exchange, AddressLeaf(all), table, number);
  CHECK(distance(number, first + 1) == 0);
}

TEST_CASE("a switch stores only what its case does") {
  useLattice({4, 4, 2, 4});
  JitFunction function;
  {
    const JitMainLoop loop;
    llvm::Value* const choice = llvm_derefParam(llvm_add_param<int>());
    Parameter<LatticeReal> field(parameterLike(LatticeReal()));
    auto& x = field.elem().elem().elem();
    llvm::BasicBlock* const end = llvm_new_basic_block();
    llvm::SwitchInst* const cases = llvm_switch(choice, end);
    for (const int factor : {3, 5}) {
      llvm::BasicBlock* const block = llvm_new_basic_block();
      cases->addCase(llvm_create_const_int(factor), block);
      llvm_set_insert_point(block);
      x *= factor;
      llvm_branch(end);
    }
    llvm_set_insert_point(end);
    x += 1;
    CHECK_FAILS(llvm_branch(end), "unroll");
    function.func().push_back(jit_function_epilogue_get("switch"));
  }
  for (const auto& [choice, expected] : {std::pair{3, 7}, {4, 3}, {5, 11}}) {
    const LatticeReal x = 2;
    AddressLeaf leaf(all);
    leaf.setLit(choice);
    dispatch(function, leaf, x);
    CHECK(toDouble(sum(x)) == expected * Layout::vol());
  }
}

TEST_CASE("the coefficients of stout smearing give the exponential and its finite differences") {
  useLattice({4, 4, 2, 4});
  const auto hermitian = [](double size) -> LatticeColorMatrixD {
    return size * timesI(latjit::tracelessAntiHermitian(drawn<LatticeColorMatrixD>()));
  };
  const auto exponentialOf = [](const LatticeColorMatrixD& q) -> LatticeColorMatrixD {
    return latjit::exponential(timesI(q));
  };
  for (const double size : {0.0, 1e-4, 6e-4, 1e-2, 1.0}) {
    CAPTURE(size);
    const LatticeColorMatrixD q = hermitian(size), qq = q * q, step = hermitian(1);
    multi1d<LatticeComplexD> f(3), b1(3), b2(3);
    function_get_fs_bs_exec({}, q, qq, f, b1, b2, true);
    const auto polynomial = [&](const multi1d<LatticeComplexD>& c) {
      return c[0] + c[1] * q + c[2] * qq;
    };
    CHECK(distance(polynomial(f), exponentialOf(q)) < 1e-12);
    const LatticeColorMatrixD slope = trace(q * step) * polynomial(b1) +
                                      trace(qq * step) * polynomial(b2) + f[1] * step +
                                      f[2] * (q * step + step * q);
    constexpr double kStep = 1e-5;
    const LatticeColorMatrixD difference =
        exponentialOf(q + kStep * step) - exponentialOf(q - kStep * step);
    CHECK(distance(slope, difference / (2 * kStep)) < 1e-7);
  }
}
