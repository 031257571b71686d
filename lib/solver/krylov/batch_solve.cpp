#include "batch_solve.h"

#include <latjit/operation.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>

#include "convergence.h"

namespace latjit::detail {
namespace {

/// Beyond this many sums for a batch, neighbouring slices are taken together.
constexpr int kMostSliceSums = 1 << 18;

bool isFirstOfItsKind(std::size_t kind, bool severalMembers, bool unshifted) {
  static std::mutex mutex;
  static std::set<std::tuple<std::size_t, bool, bool>> known;
  const std::scoped_lock lock(mutex);
  return known.emplace(kind, severalMembers, unshifted).second;
}

class BatchSolve {
 public:
  BatchSolve(OperatorForms& forms, const AnyField& b, std::vector<int> members,
             const std::vector<double>& shifts)
      : forms_(forms),
        members_(std::move(members)),
        space_(forms.shape(b.members(), shifts), {forms.given()}),
        b_(space_.plainVector()),
        y_(space_.plainVector()),
        r_(space_.plainVector()),
        adjoint_(space_.plainVector()),
        scales_(b.members()),
        progress_(b.members()) {
    space_.activate(members_);
    b_ = b;
  }

  /// Leaves x as it was if it throws.
  std::vector<SolveResult> run(AnyField& x, Start start) {
    std::vector<int> open = begin(start == Start::Converged);
    if (start != Start::Zero) {
      y_ = space_.coefficient(scales_) * x;
      open = unfinished(open);
    }
    while (!open.empty()) {
      for (const Precision precision : {Precision::Half, Precision::Single, Precision::Double})
        correct(open, precision);
      open = unfinished(open);
      for (const int member : open) progress_[member]->restart();
    }
    std::vector<SolveResult> results(scales_.size());
    std::vector<double> inverses(scales_.size());
    for (const int member : members_) {
      if (!progress_[member]) continue;
      results[member] = progress_[member]->result();
      inverses[member] = 1 / scales_[member];
    }
    space_.activate(members_);
    x[space_.sites()] = space_.coefficient(inverses) * y_;
    return results;
  }

  /// Tells the cache of the kernels for reliable updates, breakdowns and higher precisions.
  void rehearseRareKernels() {
    rehearse([&] {
      begin(false);
      for (int level = static_cast<int>(forms_.highest());
           level <= static_cast<int>(forms_.params().precision); ++level) {
        std::vector<Cycle> cycles(scales_.size());
        y_ += forms_.correct(space_, static_cast<Precision>(level), r_, adjoint_, cycles);
      }
      y_ = space_.coefficient(scales_) * b_;
      trueResiduals();
      sliceSquares(r_);
      space_.norms([&] { return space_.leftSide(r_); });
    });
  }

 private:
  /// Returns the members whose source is not zero.
  std::vector<int> begin(bool recursionMet) {
    // Scaling by a power of two is exact, and keeps the recursion far from overflow and underflow.
    std::vector<double> norms = space_.norms([&] { return AnyExpr(b_); });
    std::vector<int> open;
    for (const int member : members_) {
      scales_[member] = unitScale(norms[member]);
      norms[member] *= scales_[member];
      if (scales_[member] != 0) open.push_back(member);
    }
    space_.activate(open);
    if (open.empty()) return open;
    r_ = space_.coefficient(scales_) * b_;
    const std::vector<double> method =
        forms_.normalEquations() ? space_.norms([&] { return adjointOfResidual(); }) : norms;
    for (const int member : open) {
      progress_[member].emplace(forms_.params(), forms_.normalEquations(), forms_.epsilon(),
                                Residuals{norms[member], method[member]}, forms_.highest(),
                                recursionMet);
    }
    return open;
  }

  AnyExpr adjointOfResidual() { return adjoint_ = space_.image(r_, Dagger::Yes); }

  std::vector<Residuals> trueResiduals() {
    Pending<multi1d<Double>> system;
    Pending<multi1d<Double>> method;
    fuse([&] {
      r_ = space_.coefficient(scales_) * b_ - space_.leftSide(y_);
      method = system = later::sumEach(localNorm2(r_), space_.sites());
      if (forms_.normalEquations())
        method = later::sumEach(localNorm2(adjointOfResidual()), space_.sites());
    });
    const multi1d<Double> ofSystem = system.get();
    const multi1d<Double> ofMethod = method.get();
    std::vector<Residuals> residuals;
    residuals.reserve(ofSystem.size());
    for (int i = 0; i < ofSystem.size(); ++i)
      residuals.push_back({std::sqrt(toDouble(ofSystem[i])), std::sqrt(toDouble(ofMethod[i]))});
    return residuals;
  }

  /// Starts the sums, by member and slice.
  Pending<multi1d<Double>> sliceSquares(const AnyField& v) const {
    const Geometry& geometry = space_.n.domain.geometry;
    const int direction =
        forms_.params().sliceDirection.value_or(geometry.parent().dimensions() - 1);
    checkIndex("the direction of a solver's slices", direction, geometry.dimensions());
    const int extent = geometry.extents()[direction];
    const int width = (extent - 1) / (kMostSliceSums / space_.members) + 1;
    const int slices = (extent - 1) / width + 1;
    const auto entry =
        latticeCoordinate(geometry, direction) / width + slices * memberNumber(space_.members);
    return onDevice::sumByEntry(localNorm2(v), entry, slices * space_.members, space_.sites())
        .read();
  }

  std::vector<double> sliceNormsIn(const multi1d<Double>& squares, int member) const {
    const int slices = squares.size() / space_.members;
    std::vector<double> norms(slices);
    for (int t = 0; t < slices; ++t) norms[t] = std::sqrt(toDouble(squares[member * slices + t]));
    return norms;
  }

  /// Runs a cycle for the members that are in this precision.
  void correct(std::vector<int> members, Precision precision) {
    std::erase_if(members, [&](int member) { return progress_[member]->precision() != precision; });
    if (members.empty()) return;
    space_.activate(members);
    std::vector<Cycle> cycles(scales_.size());
    for (const int member : members) cycles[member] = progress_[member]->nextCycle();
    const AnyField e = forms_.correct(space_, precision, r_, adjoint_, cycles);
    for (const int member : members) progress_[member]->endCycle(cycles[member]);
    std::erase_if(members, [&](int member) { return !cycles[member].useful(); });
    space_.activate(members);
    y_ += e;
  }

  /// Those whose true residuals miss the tolerances, by more than rounding excuses.
  std::vector<int> unfinished(std::vector<int> members) {
    if (members.empty()) return members;
    space_.activate(members);
    const auto ofSolution = sliceSquares(y_);
    const std::vector<Residuals> latest = trueResiduals();
    const multi1d<Double> solution = ofSolution.get();
    std::optional<multi1d<Double>> residual;
    std::erase_if(members, [&](int member) {
      return progress_[member]->meetsTolerances(latest[member], sliceNormsIn(solution, member),
                                                [&] {
                                                  if (!residual) residual = sliceSquares(r_).get();
                                                  return sliceNormsIn(*residual, member);
                                                });
    });
    if (std::ranges::none_of(members, [&](int i) { return progress_[i]->recursionMet(); }))
      return members;
    space_.activate(members);
    const std::vector<double> images = space_.norms([&] { return space_.leftSide(r_); });
    std::erase_if(members, [&](int member) {
      return progress_[member]->atRoundingFloor(images[member] / latest[member].system);
    });
    return members;
  }

  OperatorForms& forms_;
  std::vector<int> members_;
  Workspace space_;
  AnyField b_;
  AnyField y_;  // the solution, scaled
  AnyField r_;
  AnyField adjoint_;
  std::vector<double> scales_;
  std::vector<std::optional<Convergence>> progress_;
};

}  // namespace

std::vector<SolveResult> KrylovSolver::solve(AnyField& x, const AnyField& b, Start start,
                                             const std::vector<double>& shifts) {
  const std::vector<int> members = activeInBoth(x, b);
  if (members.empty()) return std::vector<SolveResult>(b.members());
  const Operation operation("solver", Operation::Counting::ByKernel);
  try {
    if (forms.traced() && isFirstOfItsKind(forms.kind(), b.members() > 1, shifts.empty())) {
      BatchSolve(forms, b, members, shifts).rehearseRareKernels();
      // A larger lattice may leave room for only one right-hand side, whose kernels differ.
      const Space& space = op_.domain;
      if (b.members() > 1 && shifts.empty()) {
        BatchSolve(forms, AnyField(1, space.type, space.geometry, space.sites), {0}, {})
            .rehearseRareKernels();
      }
    }
    return BatchSolve(forms, b, members, shifts).run(x, start);
  } catch (const SolveFailure& failure) {
    if (!forms.params().backup) throw;
    warnOfSolver(std::string(failure.what()) + ". The backup solver takes over");
    if (!backup_) backup_ = std::make_unique<KrylovSolver>(op_, *forms.params().backup);
    return backup_->solve(x, b, start, shifts);
  }
}

}  // namespace latjit::detail
