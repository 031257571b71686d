// Two-point and three-point functions, and distillation.
#include <latjit/fermion/boundary.h>
#include <latjit/measure/distillation.h>
#include <latjit/measure/spin_matrices.h>
#include <latjit/measure/three_point.h>
#include <pybind11/numpy.h>

#include "binding.h"

namespace latjit::python {
namespace {

using Origin = std::array<int, Nd>;
using Quark = const AnyField&;
using Matrices = py::array_t<std::complex<double>, py::array::c_style | py::array::forcecast>;

MomentumProjector projectorFor(Quark s, int maxSquared, const Origin& origin) {
  return MomentumProjector({.maxSquared = maxSquared, .origin = origin}, s.geometry());
}

LatticePropagator dirac(Quark s) { return s.as<LatticePropagator>(); }

int checkedGamma(int n) {
  if (n >= 0 && n < Ns * Ns) return n;
  throw py::value_error("a gamma matrix has a number from 0 to 15, not " + std::to_string(n));
}

void bindTwoPoint(py::module_& module) {
  module.def("momenta", [](int maxSquared) { return listMomenta({.maxSquared = maxSquared}); });
  module.def(
      "mesons",
      [](Quark a, Quark b, int maxSquared, const Origin& origin) {
        return mesonCorrelators(a, b, projectorFor(a, maxSquared, origin));
      },
      Work());
  module.def(
      "baryons",
      [](Quark a, Quark b, int maxSquared, const Origin& origin, int timeBoundary) {
        return baryonCorrelators(dirac(a), dirac(b), projectorFor(a, maxSquared, origin),
                                 {timeBoundary});
      },
      Work());
  module.def(
      "currents",
      [](const AnyGaugeField& u, const FermionBoundary& boundary, Quark a, Quark b,
         const Origin& origin) {
        const CurrentCorrelators found =
            currentCorrelators(withBoundary(u, boundary), a, b, projectorFor(a, 0, origin));
        return std::pair{found.vector, found.axial};
      },
      Work());
}

void bindThreePoint(py::module_& module) {
  py::class_<HadronSink>(module, "HadronSink")
      .def(py::init([](int time, const Momentum& momentum, const Origin& origin) {
        return HadronSink{time, momentum, Nd - 1, origin};
      }));
  module.def(
      "meson_sequential_source",
      [](Quark s, int gamma, const HadronSink& sink) {
        return AnyField(mesonSequentialSource(dirac(s), checkedGamma(gamma), sink));
      },
      Work());
  module.def(
      "nucleon_sequential_source",
      [](Quark s, bool doubled, bool polarised, const HadronSink& sink, int timeBoundary) {
        const SpinMatrix plus = parityProjector(1);
        const BaryonOperator nucleon{BaryonOperator::Kind::Nucleon,
                                     polarised ? SpinMatrix(plus * spinAlongZ()) : plus,
                                     chargeConjugation() * spinMatrix(Ns * Ns - 1)};
        return AnyField(baryonSequentialSource(
            dirac(s), dirac(s), nucleon, doubled ? BaryonFlavour::Doubled : BaryonFlavour::Single,
            sink, timeBoundary));
      },
      Work());
  module.def(
      "three_point",
      [](const AnyGaugeField& u, const FermionBoundary& boundary, Quark forward, Quark sequential,
         int gamma, int maxSquared, const Origin& origin) {
        const ThreePointFunctions found =
            threePointFunctions(withBoundary(u, boundary), dirac(forward), dirac(sequential),
                                checkedGamma(gamma), projectorFor(forward, maxSquared, origin));
        return std::pair{found.local, found.pointSplit};
      },
      Work());
}

Matrices arrayOf(const SliceMatrices& m) {
  return Matrices({m.slices, m.rows, m.columns}, m.entries.data());
}

SliceMatrices matricesOf(const Matrices& array) {
  if (array.ndim() != 3) throw py::value_error("give an array of one matrix for each time");
  const auto extent = [&](int axis) { return static_cast<int>(array.shape(axis)); };
  SliceMatrices m(extent(0), extent(1), extent(2));
  std::copy_n(array.data(), array.size(), m.entries.begin());
  return m;
}

DistillationBasis basisOf(const std::vector<AnyField>& vectors) {
  if (vectors.empty()) throw py::value_error("distillation needs at least one vector");
  DistillationBasis basis;
  basis.direction = Nd - 1;
  for (const AnyField& vector : vectors) basis.vectors.push_back(vector.as<LatticeColorVector>());
  return basis;
}

/// Runs the library's part of a call whose result is an array.
SliceMatrices atWork(const std::function<SliceMatrices()>& work) {
  const InLibrary inLibrary;
  const py::gil_scoped_release others;
  return work();
}

void bindDistillation(py::module_& module) {
  module.def(
      "laplace_eigenpairs",
      [](const AnyGaugeField& u, int count, double tolerance) {
        const DistillationBasis found = distillationBasis(u, {count, tolerance});
        return std::pair{found.values,
                         std::vector<AnyField>(found.vectors.begin(), found.vectors.end())};
      },
      Work());
  module.def("perambulator", [](const std::vector<AnyField>& vectors, const BoundSolver& solver,
                                int time) {
    return arrayOf(atWork([&] {
      return computePerambulator(basisOf(vectors), detail::TypedSolver{solver.solve}, time).tau;
    }));
  });
  module.def("elemental", [](const std::vector<AnyField>& vectors, const AnyGaugeField& u,
                             const Momentum& momentum, const HopPath& path) {
    return arrayOf(
        atWork([&] { return mesonElementals(basisOf(vectors), u, {momentum}, path)[0]; }));
  });
  module.def("distilled_mesons", [](const Matrices& quark, const Matrices& antiquark, int time,
                                    const std::vector<std::pair<int, Matrices>>& given) {
    std::vector<SliceMatrices> elementals;
    std::vector<MesonOperator> operators;
    for (const auto& [gamma, elemental] : given) {
      operators.push_back({spinMatrix(checkedGamma(gamma)), static_cast<int>(elementals.size())});
      elementals.push_back(matricesOf(elemental));
    }
    const Perambulator first{Nd - 1, time, matricesOf(quark)},
        second{Nd - 1, time, matricesOf(antiquark)};
    return arrayOf(
        atWork([&] { return connectedCorrelators(first, second, elementals, operators); }));
  });
}

}  // namespace

void bindContractions(py::module_& module) {
  bindTwoPoint(module);
  bindThreePoint(module);
  bindDistillation(module);
}

}  // namespace latjit::python
