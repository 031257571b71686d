// Traces of perambulators and elementals. With G = spin, and Gbar = g_t G^dagger g_t,
//
//   connected = -tr[G Phi(t) tau(t, t0) Gbar Phi(t0)^dagger g5 tau'(t, t0)^dagger g5]
//
// The products over the vectors' indices are formed once for each pair of elementals, with all four
// spin indices open, and serve every spin matrix.
#include <fmt/format.h>
#include <latjit/detail/threads.h>
#include <latjit/measure/distillation.h>

#include <Eigen/Core>
#include <set>

namespace latjit {
namespace {

using RowMatrix =
    Eigen::Matrix<std::complex<double>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using DenseSpin = Eigen::Matrix<std::complex<double>, Ns, Ns, Eigen::RowMajor>;

constexpr int kSpinPairs = Ns * Ns;

Eigen::Map<const RowMatrix> sliceOf(const SliceMatrices& matrices, int t) {
  return {&matrices(t, 0, 0), matrices.rows, matrices.columns};
}

auto spinBlock(const Perambulator& quark, int t, int pair) {
  const int n = quark.tau.rows / Ns;
  return sliceOf(quark.tau, t).block(pair / Ns * n, pair % Ns * n, n, n).eval();
}

DenseSpin denseSpin(const SpinMatrix& matrix) {
  return Eigen::Map<const DenseSpin>(reinterpret_cast<const std::complex<double>*>(matrix.words()));
}

SpinMatrix barred(const SpinMatrix& matrix, int timeDirection) {
  return Gamma(1 << timeDirection) * adj(matrix) * Gamma(1 << timeDirection);
}

void checkShapes(const Perambulator& quark, const std::vector<SliceMatrices>& elementals,
                 const std::vector<MesonOperator>& operators) {
  const SliceMatrices& tau = quark.tau;
  detail::checkIndex("the source time", quark.sourceTime, tau.slices);
  for (const MesonOperator& meson : operators) {
    detail::checkIndex("an operator's elemental", meson.elemental,
                       static_cast<int>(elementals.size()));
    const SliceMatrices& phi = elementals[meson.elemental];
    if (phi.slices == tau.slices && Ns * phi.rows == tau.rows && Ns * phi.columns == tau.columns)
      continue;
    throw Error(
        fmt::format("an elemental of {} vectors on {} slices met a perambulator of {} on {}: make "
                    "both from one basis",
                    phi.rows, phi.slices, tau.rows / Ns, tau.slices));
  }
}

}  // namespace

SliceMatrices connectedCorrelators(const Perambulator& quark, const Perambulator& antiquark,
                                   const std::vector<SliceMatrices>& elementals,
                                   const std::vector<MesonOperator>& operators) {
  checkShapes(quark, elementals, operators);
  checkShapes(antiquark, elementals, operators);
  if (quark.sourceTime != antiquark.sourceTime || quark.timeDirection != antiquark.timeDirection) {
    throw Error(fmt::format("perambulators from the times {} and {} were joined: give one source",
                            quark.sourceTime, antiquark.sourceTime));
  }
  std::set<int> used;
  std::vector<DenseSpin> sinks, sources;
  for (const MesonOperator& meson : operators) {
    used.insert(meson.elemental);
    sinks.push_back(denseSpin(Gamma(15) * meson.spin));
    sources.push_back(denseSpin(barred(meson.spin, quark.timeDirection) * Gamma(15)));
  }
  const int slices = quark.tau.slices;
  const int count = static_cast<int>(operators.size());
  const int n = quark.tau.rows / Ns;
  const auto place = [&](int a) {
    return kSpinPairs * std::distance(used.begin(), used.find(operators[a].elemental));
  };

  SliceMatrices correlators(slices, count, count);
  detail::forEachInThreads(slices, true, [&](int dt) {
    const int t = (quark.sourceTime + dt) % slices;
    // A column for each elemental and pair of spins.
    Eigen::MatrixXcd backward(n * n, kSpinPairs * used.size()), forward(n * n, backward.cols());
    int column = 0;
    for (const int elemental : used) {
      const RowMatrix atSink = sliceOf(elementals[elemental], t).adjoint();
      const RowMatrix atSource = sliceOf(elementals[elemental], quark.sourceTime).adjoint();
      for (int pair = 0; pair < kSpinPairs; ++pair, ++column) {
        Eigen::Map<RowMatrix>(&backward(0, column), n, n).noalias() =
            atSink * spinBlock(antiquark, t, pair);
        Eigen::Map<RowMatrix>(&forward(0, column), n, n).noalias() =
            spinBlock(quark, t, pair) * atSource;
      }
    }
    const Eigen::MatrixXcd traces = backward.adjoint() * forward;
    for (int a = 0; a < count; ++a) {
      for (int b = 0; b < count; ++b) {
        const auto spins = traces.block(place(a), place(b), kSpinPairs, kSpinPairs);
        for (int back = 0; back < kSpinPairs; ++back) {
          for (int forth = 0; forth < kSpinPairs; ++forth) {
            correlators(dt, a, b) -= sinks[a](back / Ns, forth / Ns) *
                                     sources[b](forth % Ns, back % Ns) * spins(back, forth);
          }
        }
      }
    }
  });
  return correlators;
}

QuarkLoops quarkLoops(const Perambulator& quark, const std::vector<SliceMatrices>& elementals,
                      const std::vector<MesonOperator>& operators) {
  checkShapes(quark, elementals, operators);
  const auto loop = [&](const SpinMatrix& spin, const RowMatrix& phi) {
    const DenseSpin g = denseSpin(spin);
    std::complex<double> total;
    for (int pair = 0; pair < kSpinPairs; ++pair) {
      total += g(pair % Ns, pair / Ns) *
               phi.transpose().cwiseProduct(spinBlock(quark, quark.sourceTime, pair)).sum();
    }
    return total;
  };
  QuarkLoops loops{quark.sourceTime, {}, {}};
  for (const MesonOperator& meson : operators) {
    const RowMatrix phi = sliceOf(elementals[meson.elemental], quark.sourceTime);
    loops.ofOperator.push_back(loop(meson.spin, phi));
    loops.ofAdjoint.push_back(loop(barred(meson.spin, quark.timeDirection), phi.adjoint()));
  }
  return loops;
}

SliceMatrices disconnectedCorrelators(const std::vector<QuarkLoops>& loops, int sourceTime) {
  const int slices = static_cast<int>(loops.size());
  detail::checkIndex("the source time", sourceTime, slices);
  const std::vector<std::complex<double>>& source = loops[sourceTime].ofAdjoint;
  const int count = static_cast<int>(source.size());
  SliceMatrices correlators(slices, count, count);
  for (int dt = 0; dt < slices; ++dt) {
    const int t = (sourceTime + dt) % slices;
    if (loops[t].time != t || loops[t].ofOperator.size() != source.size()) {
      throw Error(
          fmt::format("the loops in place {} are those of {} operators at time {}: give those of "
                      "the same {} at every time, in order",
                      t, loops[t].ofOperator.size(), loops[t].time, count));
    }
    for (int a = 0; a < count; ++a) {
      for (int b = 0; b < count; ++b) correlators(dt, a, b) = loops[t].ofOperator[a] * source[b];
    }
  }
  return correlators;
}

}  // namespace latjit
