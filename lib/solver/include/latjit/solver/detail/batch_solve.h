// A whole solve: cycles, each followed by the true residual with the operator as it was given.
#pragma once

#include <latjit/operation.h>
#include <latjit/solver/detail/operator_forms.h>

namespace latjit::detail {

template <class Field>
class BatchSolve {
 public:
  BatchSolve(OperatorForms<Field>& forms, const Batch<Field>& b, std::vector<int> members,
             const std::vector<double>& shifts)
      : forms_(forms),
        members_(std::move(members)),
        space_(forms.exactSpace(b[members_[0]].geometry(), b.size(), shifts)),
        b_(space_.plainVector()),
        y_(space_.plainVector()),
        r_(space_.plainVector()),
        adjoint_(space_.plainVector()),
        scales_(b.size()),
        progress_(b.size()) {
    space_.activate(members_);
    b_ = b;
  }

  /// Leaves x as it was if it throws.
  std::vector<SolveResult> run(Batch<Field>& x, bool useGuess) {
    std::vector<int> open = begin();
    if (useGuess) {
      y_ = Space<Field>::coefficient(scales_) * x;
      open = unfinished(open);
    }
    while (!open.empty()) {
      for (const Precision precision : {Precision::Half, Precision::Single, Precision::Double})
        correct(open, precision);
      open = unfinished(open);
      if (!open.empty()) open = restarted(open);
    }
    std::vector<SolveResult> results(scales_.size());
    std::vector<double> inverses(scales_.size());
    for (const int member : members_) {
      if (!progress_[member]) continue;
      results[member] = progress_[member]->result();
      inverses[member] = 1 / scales_[member];
    }
    space_.activate(members_);
    x[space_.sites] = Space<Field>::coefficient(inverses) * y_;
    return results;
  }

  /// Tells the cache of the kernels for reliable updates, breakdowns and higher precisions.
  void rehearseRareKernels() {
    rehearse([&] {
      begin();
      for (int level = static_cast<int>(forms_.highest());
           level <= static_cast<int>(std::max(forms_.params().precision, forms_.highest()));
           ++level) {
        std::vector<Cycle> cycles(scales_.size());
        y_ += forms_.correct(space_, static_cast<Precision>(level), r_, adjoint_, cycles);
      }
      y_ = Space<Field>::coefficient(scales_) * b_;
      trueResiduals();
      space_.norms([&] { return space_.leftSide(r_); });
    });
  }

 private:
  using Value = Space<Field>::Value;

  /// Returns the members whose source is not zero.
  std::vector<int> begin() {
    // Scaling by a power of two is exact, and keeps the recursion far from overflow and underflow.
    std::vector<double> norms = space_.norms([&] { return Value(b_); });
    std::vector<int> open;
    for (const int member : members_) {
      scales_[member] = unitScale(norms[member]);
      norms[member] *= scales_[member];
      if (scales_[member] != 0) open.push_back(member);
    }
    space_.activate(open);
    if (open.empty()) return open;
    r_ = Space<Field>::coefficient(scales_) * b_;
    const std::vector<Residuals> residuals = withMethodNorms(norms);
    for (const int member : open) {
      progress_[member].emplace(forms_.params(), forms_.normalEquations(),
                                OperatorForms<Field>::kEpsilon, residuals[member],
                                forms_.highest());
    }
    return open;
  }

  std::vector<Residuals> withMethodNorms(const std::vector<double>& norms) {
    const std::vector<double> method = !forms_.normalEquations() ? norms : space_.norms([&] {
      return Value(adjoint_ = space_.image(r_, Dagger::Yes));
    });
    std::vector<Residuals> residuals(norms.size());
    for (std::size_t i = 0; i < norms.size(); ++i) residuals[i] = {norms[i], method[i]};
    return residuals;
  }

  std::vector<Residuals> trueResiduals() {
    return withMethodNorms(space_.norms(
        [&] { return Value(r_ = Space<Field>::coefficient(scales_) * b_ - space_.leftSide(y_)); }));
  }

  /// Runs a cycle for the members that are in this precision.
  void correct(std::vector<int> members, Precision precision) {
    std::erase_if(members, [&](int member) { return progress_[member]->precision() != precision; });
    if (members.empty()) return;
    space_.activate(members);
    std::vector<Cycle> cycles(scales_.size());
    for (const int member : members) cycles[member] = progress_[member]->nextCycle();
    const Batch<Field> e = forms_.correct(space_, precision, r_, adjoint_, cycles);
    for (const int member : members) progress_[member]->endCycle(cycles[member]);
    std::erase_if(members, [&](int member) { return !cycles[member].useful(); });
    space_.activate(members);
    y_ += e;
  }

  std::vector<int> unfinished(std::vector<int> members) {
    if (members.empty()) return members;
    space_.activate(members);
    latest_ = trueResiduals();
    std::erase_if(members,
                  [&](int member) { return progress_[member]->meetsTolerance(latest_[member]); });
    return members;
  }

  /// Those that rounding does not excuse.
  std::vector<int> restarted(std::vector<int> members) {
    space_.activate(members);
    const std::vector<double> images = space_.norms([&] { return space_.leftSide(r_); });
    const std::vector<double> solutions = space_.norms([&] { return Value(y_); });
    std::erase_if(members, [&](int member) {
      return progress_[member]->atRoundingFloor(images[member] / latest_[member].system,
                                                solutions[member]);
    });
    for (const int member : members) progress_[member]->restart();
    return members;
  }

  OperatorForms<Field>& forms_;
  std::vector<int> members_;
  Space<Field> space_;
  Batch<Field> b_;
  Batch<Field> y_;  // the solution, scaled
  Batch<Field> r_;
  Batch<Field> adjoint_;
  std::vector<double> scales_;
  std::vector<Residuals> latest_;
  std::vector<std::optional<Convergence>> progress_;
};

/// What a BatchSolver holds.
template <class Field>
class KrylovSolver {
 public:
  KrylovSolver(const LinearOperator<Field>& op, const SolverParams& params)
      : forms(op, params), sites_(op.sites) {
    if (params.backup) backup_ = std::make_unique<KrylovSolver>(op, *params.backup);
  }

  std::vector<SolveResult> solve(Batch<Field>& x, const Batch<Field>& b, bool useGuess,
                                 const std::vector<double>& shifts) {
    const std::vector<int> members = activeInBoth(x.node(), b.node());
    const SolverMethod method = forms.params().method;
    const bool keepsBasis =
        shifts.empty() && (method == SolverMethod::GCR || method == SolverMethod::FGMRES);
    if (!members.empty() && (!keepsBasis || b.size() == 1))
      return solveTogether(x, b, members, useGuess, shifts);
    std::vector<SolveResult> results(b.size());
    const BatchSolver<Field> alone = [&](Batch<Field>& y, const Batch<Field>& c) {
      return solve(y, c, useGuess, {});
    };
    for (const int member : members)
      results[member] = OneOfBatch<Field>{alone, sites_, useGuess}(x[member], b[member]);
    return results;
  }

  OperatorForms<Field> forms;

 private:
  std::vector<SolveResult> solveTogether(Batch<Field>& x, const Batch<Field>& b,
                                         const std::vector<int>& members, bool useGuess,
                                         const std::vector<double>& shifts) {
    const Operation operation("solver", Operation::Counting::ByKernel);
    try {
      if (forms.replayable() && !std::exchange(rehearsed_, true)) {
        forms.form(std::max(forms.params().precision, forms.highest()));  // looks at the real links
        BatchSolve<Field>(forms, b, members, shifts).rehearseRareKernels();
        if (b.size() > 1 && shifts.empty()) rehearseAlone(b[members[0]]);
      }
      return BatchSolve<Field>(forms, b, members, shifts).run(x, useGuess);
    } catch (const SolveFailure& failure) {
      if (!backup_) throw;
      warnOfSolver(std::string(failure.what()) + ". The backup solver takes over");
      return backup_->solve(x, b, useGuess, shifts);
    }
  }

  /// A larger lattice may leave room for only one right-hand side, whose kernels differ.
  void rehearseAlone(const Field& source) {
    Batch<Field> b(1, sites_);
    b[0] = Field(source.geometry(), sites_);
    BatchSolve<Field>(forms, b, {0}, {}).rehearseRareKernels();
  }

  Subset sites_;
  std::unique_ptr<KrylovSolver> backup_;
  bool rehearsed_ = false;
};

}  // namespace latjit::detail
