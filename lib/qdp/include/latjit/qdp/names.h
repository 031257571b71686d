// The names of the language that QDP++ has too. They are the same types and functions, so fields
// pass freely between code in either namespace. latjit's other names stay out of a program's way.
#pragma once

#include <latjit/dsl/array_algebra.h>
#include <latjit/dsl/colour.h>
#include <latjit/dsl/layout.h>
#include <latjit/dsl/names.h>
#include <latjit/dsl/random.h>
#include <latjit/dsl/reductions.h>
#include <latjit/dsl/shift.h>
#include <latjit/dsl/sites.h>
#include <qdp_config.h>

namespace QDP {

using latjit::BACKWARD, latjit::FORWARD, latjit::Nc, latjit::Nd, latjit::Ns;
using latjit::zero, latjit::Zero;

using latjit::REAL32, latjit::REAL64;
using REAL = std::conditional_t<BASE_PRECISION == 32, REAL32, REAL64>;
using DOUBLE = double;
using INTEGER32 = int;
using LOGICAL = bool;

using latjit::OLattice, latjit::OScalar, latjit::PScalar, latjit::RComplex, latjit::RScalar;
using latjit::PColorMatrix, latjit::PColorVector, latjit::PSpinMatrix, latjit::PSpinVector;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LATJIT_NAME(name) using latjit::name, latjit::Lattice##name;
#define LATJIT_NAMES(name) \
  LATJIT_ALIAS(name, latjit::detail::name##Site<REAL>) LATJIT_NAME(name##F) LATJIT_NAME(name##D)
#define LATJIT_ALIAS(name, ...)      \
  using name = OScalar<__VA_ARGS__>; \
  using Lattice##name = OLattice<__VA_ARGS__>;
#define LATJIT_COLOURS(name, n, Spin, spins, Colour)                         \
  LATJIT_ALIAS(name##n, detail::Spin<Colour<RComplex<REAL>, n>, spins>)      \
  LATJIT_ALIAS(name##F##n, detail::Spin<Colour<RComplex<REAL32>, n>, spins>) \
  LATJIT_ALIAS(name##D##n, detail::Spin<Colour<RComplex<REAL64>, n>, spins>)
#define LATJIT_COLOURED(name, ...)     \
  LATJIT_NAMES(name)                   \
  LATJIT_COLOURS(name, 1, __VA_ARGS__) \
  LATJIT_COLOURS(name, 2, __VA_ARGS__) \
  LATJIT_COLOURS(name, 3, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

namespace detail {

template <class T, int>
using NoSpin = PScalar<T>;
using latjit::PSpinMatrix, latjit::PSpinVector;

}  // namespace detail

LATJIT_NAMES(Real)
LATJIT_NAMES(Complex)
LATJIT_NAMES(SpinVector)
LATJIT_NAMES(SpinMatrix)
LATJIT_COLOURED(ColorVector, NoSpin, 1, PColorVector)
LATJIT_COLOURED(ColorMatrix, NoSpin, 1, PColorMatrix)
LATJIT_COLOURED(Fermion, PSpinVector, Ns, PColorVector)
LATJIT_COLOURED(DiracFermion, PSpinVector, Ns, PColorVector)
LATJIT_COLOURED(HalfFermion, PSpinVector, Ns / 2, PColorVector)
LATJIT_COLOURED(StaggeredFermion, PSpinVector, 1, PColorVector)
LATJIT_COLOURED(Propagator, PSpinMatrix, Ns, PColorMatrix)
LATJIT_COLOURED(DiracPropagator, PSpinMatrix, Ns, PColorMatrix)
LATJIT_COLOURED(StaggeredPropagator, PSpinMatrix, 1, PColorMatrix)
LATJIT_COLOURED(ColorVectorSpinMatrix, PSpinMatrix, Ns, PColorVector)

LATJIT_NAME(Integer)
LATJIT_NAME(Int)
LATJIT_NAME(Boolean)
LATJIT_NAME(Double)
LATJIT_NAME(Real32)
LATJIT_NAME(Real64)
LATJIT_NAME(DComplex)
LATJIT_NAME(Complex32)
LATJIT_NAME(Complex64)
LATJIT_NAME(DFermion)
LATJIT_NAME(DPropagator)
LATJIT_ALIAS(DColorVector, ColorVectorD::Site)
LATJIT_ALIAS(DColorMatrix, ColorMatrixD::Site)
LATJIT_ALIAS(DSpinVector, SpinVectorD::Site)
LATJIT_ALIAS(DSpinMatrix, SpinMatrixD::Site)
LATJIT_ALIAS(DHalfFermion, HalfFermionD::Site)
LATJIT_ALIAS(DDiracFermion, DiracFermionD::Site)
LATJIT_ALIAS(DDiracPropagator, DiracPropagatorD::Site)
LATJIT_ALIAS(DStaggeredFermion, StaggeredFermionD::Site)
LATJIT_ALIAS(DStaggeredPropagator, StaggeredPropagatorD::Site)

#undef LATJIT_NAME
#undef LATJIT_NAMES
#undef LATJIT_ALIAS
#undef LATJIT_COLOURS
#undef LATJIT_COLOURED

using latjit::all, latjit::even, latjit::mcb, latjit::odd, latjit::rb, latjit::rb3;
using latjit::Set, latjit::SetFunc, latjit::shift, latjit::Subset;

using latjit::gaussian, latjit::random, latjit::Seed;
namespace RNG = latjit::RNG;

using latjit::adj, latjit::cmplx, latjit::conj, latjit::imag, latjit::real;
using latjit::chiralProjectMinus, latjit::chiralProjectPlus, latjit::Gamma, latjit::GammaConst;
using latjit::colorContract, latjit::colorCrossProduct, latjit::colorVectorContract;
using latjit::copymask, latjit::where;
using latjit::imagTrace, latjit::realTrace, latjit::trace, latjit::traceColor, latjit::traceSpin;
using latjit::localColorInnerProduct, latjit::localInnerProduct, latjit::localInnerProductReal;
using latjit::localNorm2, latjit::outerProduct, latjit::timesI, latjit::timesMinusI;
using latjit::peekColor, latjit::peekSite, latjit::peekSpin;
using latjit::pokeColor, latjit::pokeSite, latjit::pokeSpin;
using latjit::quarkContract12, latjit::quarkContract13, latjit::quarkContract14;
using latjit::quarkContract23, latjit::quarkContract24, latjit::quarkContract34;
using latjit::toBool, latjit::toDouble, latjit::toFloat, latjit::toInt, latjit::toWordType;
using latjit::transpose, latjit::transposeColor, latjit::transposeSpin;

using latjit::acos, latjit::asin, latjit::atan, latjit::atan2, latjit::cos, latjit::sin;
using latjit::ceil, latjit::fabs, latjit::floor, latjit::fmod, latjit::ldexp;
using latjit::cosh, latjit::sinh, latjit::tan, latjit::tanh;
using latjit::exp, latjit::log, latjit::log10, latjit::pow, latjit::sqrt;

using latjit::globalMax, latjit::globalMin, latjit::isfinite;
using latjit::innerProduct, latjit::innerProductReal, latjit::norm2, latjit::sum, latjit::sumMulti;

}  // namespace QDP
