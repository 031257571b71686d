// QDP++'s type names. Each is a host value, and with the prefix Lattice a field. The plain name is
// double precision; the suffixes F and D say which.
#pragma once

#include <latjit/dsl/field.h>

namespace latjit {

using REAL = double;
using REAL32 = float;
using REAL64 = double;

namespace detail {

// clang-format off
template <class W> using ColorVectorSite = PScalar<PColorVector<RComplex<W>, Nc>>;
template <class W> using ColorMatrixSite = PScalar<PColorMatrix<RComplex<W>, Nc>>;
template <class W> using SpinVectorSite = PSpinVector<PScalar<RComplex<W>>, Ns>;
template <class W> using SpinMatrixSite = PSpinMatrix<PScalar<RComplex<W>>, Ns>;
template <class W> using FermionSite = PSpinVector<PColorVector<RComplex<W>, Nc>, Ns>;
template <class W> using DiracFermionSite = FermionSite<W>;
template <class W> using HalfFermionSite = PSpinVector<PColorVector<RComplex<W>, Nc>, Ns / 2>;
template <class W> using StaggeredFermionSite = PSpinVector<PColorVector<RComplex<W>, Nc>, 1>;
template <class W> using PropagatorSite = PSpinMatrix<PColorMatrix<RComplex<W>, Nc>, Ns>;
template <class W> using DiracPropagatorSite = PropagatorSite<W>;
template <class W> using HalfPropagatorSite = PSpinMatrix<PColorMatrix<RComplex<W>, Nc>, Ns / 2>;
template <class W> using StaggeredPropagatorSite = PSpinMatrix<PColorMatrix<RComplex<W>, Nc>, 1>;
template <class W> using ColorVectorSpinMatrixSite = PSpinMatrix<PColorVector<RComplex<W>, Nc>, Ns>;
// clang-format on

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define LATJIT_NAME(name, site) \
  using name = OScalar<site>;   \
  using Lattice##name = OLattice<site>;
// NOLINTEND(bugprone-macro-parentheses)
#define LATJIT_NAMES(name)                         \
  LATJIT_NAME(name, detail::name##Site<REAL>)      \
  LATJIT_NAME(name##F, detail::name##Site<REAL32>) \
  LATJIT_NAME(name##D, detail::name##Site<REAL64>)

LATJIT_NAMES(Real)
LATJIT_NAMES(Complex)
LATJIT_NAMES(ColorVector)
LATJIT_NAMES(ColorMatrix)
LATJIT_NAMES(SpinVector)
LATJIT_NAMES(SpinMatrix)
LATJIT_NAMES(Fermion)
LATJIT_NAMES(DiracFermion)
LATJIT_NAMES(HalfFermion)
LATJIT_NAMES(StaggeredFermion)
LATJIT_NAMES(Propagator)
LATJIT_NAMES(DiracPropagator)
LATJIT_NAMES(HalfPropagator)
LATJIT_NAMES(StaggeredPropagator)
LATJIT_NAMES(ColorVectorSpinMatrix)

LATJIT_NAME(Integer, detail::RealSite<int>)
LATJIT_NAME(Int, detail::RealSite<int>)
LATJIT_NAME(Boolean, detail::RealSite<bool>)
LATJIT_NAME(Double, detail::RealSite<REAL64>)
LATJIT_NAME(Real32, detail::RealSite<REAL32>)
LATJIT_NAME(Real64, detail::RealSite<REAL64>)
LATJIT_NAME(DComplex, detail::ComplexSite<REAL64>)
LATJIT_NAME(Complex32, detail::ComplexSite<REAL32>)
LATJIT_NAME(Complex64, detail::ComplexSite<REAL64>)
LATJIT_NAME(DFermion, detail::FermionSite<REAL64>)
LATJIT_NAME(DPropagator, detail::PropagatorSite<REAL64>)

#undef LATJIT_NAME
#undef LATJIT_NAMES

// With N colours instead of Nc.
// clang-format off
template <int N, class W = REAL> using ColorVectorN = OScalar<PScalar<PColorVector<RComplex<W>, N>>>;
template <int N, class W = REAL> using ColorMatrixN = OScalar<PScalar<PColorMatrix<RComplex<W>, N>>>;
template <int N, class W = REAL> using FermionN = OScalar<PSpinVector<PColorVector<RComplex<W>, N>, Ns>>;
template <int N, class W = REAL> using PropagatorN = OScalar<PSpinMatrix<PColorMatrix<RComplex<W>, N>, Ns>>;
template <int N, class W = REAL> using LatticeColorVectorN = OLattice<PScalar<PColorVector<RComplex<W>, N>>>;
template <int N, class W = REAL> using LatticeColorMatrixN = OLattice<PScalar<PColorMatrix<RComplex<W>, N>>>;
template <int N, class W = REAL> using LatticeFermionN = OLattice<PSpinVector<PColorVector<RComplex<W>, N>, Ns>>;
template <int N, class W = REAL> using LatticePropagatorN = OLattice<PSpinMatrix<PColorMatrix<RComplex<W>, N>, Ns>>;
// N real numbers, with a colour index.
template <int N, class W = REAL> using RealVectorN = OScalar<PScalar<PColorVector<RScalar<W>, N>>>;
template <int N, class W = REAL> using LatticeRealVectorN = OLattice<PScalar<PColorVector<RScalar<W>, N>>>;
// clang-format on

/// The links U_mu(x), by direction.
using GaugeField = multi1d<LatticeColorMatrix>;
using GaugeFieldF = multi1d<LatticeColorMatrixF>;

}  // namespace latjit
