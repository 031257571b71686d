// An operator as a solver sees it: the equation, the exact map, and a fast form for each precision.
#pragma once

#include <latjit/solver/detail/correction.h>

#include <array>
#include <limits>

namespace latjit::detail {

template <class Field>
class OperatorForms {
 public:
  using Word = Space<Field>::Word;
  static constexpr double kEpsilon = std::numeric_limits<Word>::epsilon();

  OperatorForms(const LinearOperator<Field>& op, const SolverParams& params)
      : n_(op.factor ? *op.factor : op),
        shift_(op.shift),
        params_(params),
        equation_(op.factor     ? Equation::Normal
                  : op.positive ? Equation::Positive
                                : Equation::General) {
    if (n_.fastForm) return;
    params_.precision = highest();
    if (params.schwarz)
      throw Error(
          "a Schwarz preconditioner was asked of an operator that has none: use a Wilson or clover "
          "operator");
  }

  const SolverParams& params() const { return params_; }
  Precision highest() const {
    return std::is_same_v<Word, double> ? Precision::Double : Precision::Single;
  }
  bool replayable() const { return static_cast<bool>(n_.applyToBatch); }
  /// Whether N x = b is solved as N^dagger N x = N^dagger b.
  bool normalEquations() const {
    return equation_ == Equation::General && params_.method == SolverMethod::CG;
  }

  /// With these shifts added, one for each member, if there are any.
  Space<Field> exactSpace(const Geometry& geometry, int members,
                          std::vector<double> shifts = {}) const {
    if (shift_ != 0) shifts.resize(members);
    for (double& shift : shifts) shift += shift_;
    return {{geometry, n_.sites, n_.imageSites.value_or(n_.sites), members, equation_, shifts,
             replayable()},
            {exactMap()}};
  }

  /// In a rehearsal it is made anew, and holds no values.
  FastForm<Field> form(Precision precision) {
    if (!n_.fastForm) return {.full = {exactMap()}};
    const bool symmetric = params_.symmetric && equation_ == Equation::General;
    const FormRequest request{precision, params_.linkReals, symmetric, params_.temporalGauge,
                              params_.schwarz};
    if (rehearsing()) return n_.fastForm(request);
    std::optional<FastForm<Field>>& known = forms_[static_cast<int>(precision)];
    if (!known) known = n_.fastForm(request);
    return *known;
  }

  /// One cycle for each active member of `exact`. `adjoint` is N^dagger r, on the normal equations.
  Batch<Field> correct(const Space<Field>& exact, Precision precision, const Batch<Field>& r,
                       const Batch<Field>& adjoint, std::vector<Cycle>& cycles) {
    const FastForm<Field> fast = form(precision);
    const double rounding = precision == Precision::Half     ? 0x1p-15
                            : precision == Precision::Single ? 0x1p-23
                                                             : 0;
    for (Cycle& cycle : cycles) {
      cycle.delta = reliableDelta(params_, std::max(rounding, fast.error), kEpsilon);
      cycle.adapts = params_.reliableDelta == 0;
    }

    SpaceShape shape = exact;
    if (normalEquations()) shape.equation = Equation::Normal;
    Space<Field> outer(shape, {fast.accurate ? fast.accurate : exactMap()});
    outer.activate(exact.active());
    Batch<Field> source = outer.plainVector();
    source = normalEquations() && !fast.enter ? adjoint : r;
    if (fast.enter) fast.enter(source);
    if (fast.enter && normalEquations()) source = outer.image(source, Dagger::Yes);

    Batch<Field> e = fast.full.apply ? solveIn(outer, fast.full, false, source, cycles)
                                     : solveIn(outer, fast.reduced, precision == Precision::Half,
                                               source, cycles);
    if (fast.leave) fast.leave(e);
    return e;
  }

 private:
  BatchMap<Field> exactMap() const {
    if (n_.applyToBatch) return n_.applyToBatch;
    return [apply = n_.apply](Batch<Field>& out, const Batch<Field>& in, Dagger dagger) {
      for (const int member : in.active()) apply(out[member], in[member], dagger);
    };
  }

  template <class V>
  Batch<Field> solveIn(Space<Field>& outer, const InnerOperator<V>& map, bool sixteenBits,
                       const Batch<Field>& source, std::vector<Cycle>& cycles) const {
    const bool inTwoSteps = equation_ == Equation::Normal && params_.method != SolverMethod::CG &&
                            outer.shifts.empty() && !n_.imageSites;
    if (!inTwoSteps) {
      Space<V> inner(outer, map, sixteenBits);
      return correction(outer, inner, params_, source, cycles);
    }
    // N^dagger y = b and N e = y. The second residual is multiplied by N^dagger, so it aims lower.
    const auto step = [&](Dagger dagger, const Batch<Field>& b, double margin,
                          std::vector<Cycle>& own) {
      SpaceShape shape = outer;
      shape.equation = Equation::General;
      Space<Field> accurate(shape, withDagger(outer.n, dagger));
      Space<V> inner(shape, withDagger(map, dagger), sixteenBits);
      accurate.activate(outer.active());
      for (Cycle& cycle : own) cycle.aim *= margin;
      return correction(accurate, inner, params_, b, own);
    };
    std::vector<Cycle> first = cycles;
    const Batch<Field> y = step(Dagger::Yes, source, 0.5, first);
    for (std::size_t i = 0; i < cycles.size(); ++i) cycles[i].iterations = first[i].iterations;
    Batch<Field> e = step(Dagger::No, y, 0.125, cycles);
    for (std::size_t i = 0; i < cycles.size(); ++i) {
      cycles[i].updates += first[i].updates;
      if (first[i].outcome != Cycle::Outcome::Reached) cycles[i].outcome = first[i].outcome;
    }
    return e;
  }

  template <class V>
  static InnerOperator<V> withDagger(const InnerOperator<V>& map, Dagger dagger) {
    const auto bound = [dagger](const BatchMap<V>& each) -> BatchMap<V> {
      if (!each) return {};
      return [each, dagger](Batch<V>& out, const Batch<V>& in, Dagger /*asked*/) {
        each(out, in, dagger);
      };
    };
    return {bound(map.apply), bound(map.precondition)};
  }

  LinearOperator<Field> n_;
  double shift_;
  SolverParams params_;
  Equation equation_;
  std::array<std::optional<FastForm<Field>>, 3> forms_;
};

}  // namespace latjit::detail
