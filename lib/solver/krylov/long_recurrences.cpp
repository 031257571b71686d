// GCR and FGMRES-DR, which keep a basis.
#include <algorithm>
#include <numeric>

#include "../dense/least_squares.h"
#include "linear_combination.h"
#include "recurrence.h"

namespace latjit::detail {
namespace {

/// The images N z are kept orthonormal, and the directions z follow them. So x is always up to
/// date, and a new residual needs no restart.
class Gcr final : public Recurrence {
 public:
  Gcr(Workspace& space, int size) : Recurrence(space, space.plainVector()), size_(size) {}

  bool repeats() const override { return false; }
  int distinctIterations() const override { return kTerms + 2; }

  void start(const std::vector<int>& /*breakdowns*/) override { basis_.clear(); }

  RealScalar replaceResidual(const AnyExpr& residual, const AnyExpr& factor) override {
    replaced_ = space_.active();
    return Recurrence::replaceResidual(residual, factor);
  }

  void iterate() override {
    if (std::ssize(basis_) == size_) basis_.clear();
    const int count = static_cast<int>(basis_.size());
    projectNewResiduals();
    AnyField z = space_.scratch();
    AnyField w = space_.scratch();
    z = space_.preconditioned(r);
    space_.n.apply(w, z, Dagger::No);

    const std::vector<ComplexScalar> c = overlapsWith(w);
    subtractTerms(w, count, [&](int i) { return times(c[i], basis_[i].image); });
    subtractTerms(z, count, [&](int i) { return times(c[i], basis_[i].direction); });

    RealScalar scale = space_.realScalar();
    ComplexScalar step = space_.complexScalar();
    fuse([&] {
      const auto [overlap, length] = std::pair{space_.dot(w, r), space_.squared(w)};
      scale = where(length != 0, 1 / sqrt(length), zero);
      step = overlap * scale;
      w = times(scale, w);
      z = times(scale, z);
      x += times(step, z);
      r -= times(step, w);
      squared = where(scale != 0, space_.squared(r), -1.0);
    });
    basis_.push_back({AnyField(z.node()), AnyField(w.node())});
  }

 private:
  struct Pair {
    AnyField direction;
    AnyField image;
  };

  std::vector<ComplexScalar> overlapsWith(const AnyField& v) const {
    std::vector<ComplexScalar> c;
    c.reserve(basis_.size());
    inRuns(static_cast<int>(basis_.size()), [&](int first, int end) {
      for (int i = first; i < end; ++i) c.push_back(space_.dot(basis_[i].image, v));
    });
    return c;
  }

  /// A recomputed residual has a part along the images, which no later step could remove.
  void projectNewResiduals() {
    const std::vector<int> active = space_.active();
    std::vector<int> members;
    std::ranges::set_intersection(active, std::exchange(replaced_, {}),
                                  std::back_inserter(members));
    if (members.empty()) return;
    space_.activate(members);
    const std::vector<ComplexScalar> c = overlapsWith(r);
    const int count = static_cast<int>(c.size());
    subtractTerms(r, count, [&](int i) { return times(c[i], basis_[i].image); });
    subtractTerms(x, count, [&](int i) { return times(-c[i], basis_[i].direction); });
    space_.activate(active);
  }

  int size_;
  std::vector<Pair> basis_;
  std::vector<int> replaced_;  // members whose residual is new
};

/// A. Frommer, A. Nobile and P. Zingler, arXiv:1204.5463. The members go through the preconditioner
/// and the operator together, and each has a basis of its own. A true residual starts it afresh.
class Fgmres final : public Recurrence {
 public:
  Fgmres(Workspace& space, const SolverParams& params)
      : Recurrence(space, space.plainVector()),
        size_(params.krylovVectors),
        deflated_(params.deflatedVectors) {
    const Space& domain = space.n.domain;
    members_.reserve(space.members);
    for (int i = 0; i < space.members; ++i)
      members_.push_back({AnyField(size_ + 1, domain.type, domain.geometry, domain.sites)});
  }

  bool repeats() const override { return false; }
  int distinctIterations() const override { return std::min(kTerms + 1, size_); }

  void iterate() override {
    const std::vector<int> active = space_.active();
    AnyField v = space_.scratch();
    for (const int i : active) {
      Member& member = members_[i];
      if (member.problem.columns() == 0) begin(member, r[i]);
      if (member.problem.columns() == size_) restart(member, x[i]);
      v[i] = member.basis[member.problem.columns()];
    }
    const AnyField z = space_.preconditioned(v);
    AnyField w = space_.scratch();
    space_.n.apply(w, z, Dagger::No);

    std::vector<std::pair<Pending<multi1d<DComplex>>, Pending<multi1d<Double>>>> columns;
    columns.reserve(active.size());
    for (const int i : active) {
      members_[i].directions.push_back(copyOf(z[i]));
      columns.push_back(extend(members_[i], copyOf(w[i])));
    }
    multi1d<Double> squares(space_.members);
    for (std::size_t k = 0; k < active.size(); ++k) {
      LeastSquares& problem = members_[active[k]].problem;
      const multi1d<DComplex> overlaps = columns[k].first.get();
      const double length = toDouble(columns[k].second.get()[0]);
      Coefficients column;
      for (int j = 0; j <= problem.columns(); ++j)
        column.emplace_back(toDouble(real(overlaps[j])), toDouble(imag(overlaps[j])));
      column.emplace_back(length);
      problem.addColumn(column);
      squares[active[k]] = length == 0 ? -1 : problem.residual() * problem.residual();
    }
    squared = RealScalar(squares, r.geometry());
  }

  void settle() override {
    for (const int i : space_.active()) {
      Member& member = members_[i];
      add(x[i], member.problem.solution(), [&](int j) -> AnyExpr { return member.directions[j]; });
      member.directions.clear();
      member.problem = LeastSquares();
    }
  }

 private:
  struct Member {
    AnyField basis;                      // a batch of its vectors
    std::vector<AnyField> directions{};  // the z of each column
    LeastSquares problem{};
  };
  using Vectors = std::function<AnyExpr(int)>;

  static AnyField copyOf(const AnyField& field) { return field; }

  void add(AnyField target, const Coefficients& c, const Vectors& vectors) const {
    multi1d<DComplex> negatives(size_ + 1);
    for (int i = 0; i < std::ssize(c); ++i) negatives[i] = cmplx(-c[i].real(), -c[i].imag());
    const Table<DComplex> table(negatives, target.geometry());
    subtractTerms(target, static_cast<int>(c.size()),
                  [&](int i) { return times(table[i], vectors(i)); });
  }

  /// Makes the next vector of the basis from w, and starts copies of its overlaps and its length.
  std::pair<Pending<multi1d<DComplex>>, Pending<multi1d<Double>>> extend(Member& member,
                                                                         AnyField w) const {
    const int count = member.problem.columns() + 1;
    std::vector<int> first(count);
    std::iota(first.begin(), first.end(), 0);
    member.basis.setActive(first);
    const auto orthogonalise = [&] {
      Table<DComplex> overlaps = space_.dot(member.basis, w);
      subtractTerms(w, count, [&](int i) { return times(overlaps[i], member.basis[i]); });
      return overlaps;
    };
    // Restarts pass the basis on, so it must stay orthogonal to rounding: that takes two passes.
    Table<DComplex> column = orthogonalise();
    column = column + orthogonalise();
    RealScalar length(1, w.geometry());
    fuse([&] {
      length = sqrt(space_.squared(w));
      member.basis[count] = times(where(length != 0, 1 / length, zero), w);
    });
    return {column.read(), length.read()};
  }

  void begin(Member& member, const AnyField& residual) const {
    const double norm = std::sqrt(toDouble(norm2(residual, space_.sites())));
    member.basis[0] = 1 / norm * residual;
    member.problem = LeastSquares({norm});
  }

  void restart(Member& member, const AnyField& solution) const {
    const Vectors oldDirections = [&](int j) -> AnyExpr { return member.directions[j]; };
    const auto combined = [&](const Coefficients& c, const Vectors& vectors) {
      AnyField sum = space_.n.domain.vector();
      add(AnyField(sum.node()), c, vectors);
      return sum;
    };
    add(AnyField(solution.node()), member.problem.solution(), oldDirections);
    std::vector<AnyField> basis;
    std::vector<AnyField> directions;
    const std::vector<Coefficients> combinations = member.problem.deflate(deflated_);
    for (Coefficients c : combinations) {
      basis.push_back(combined(c, [&](int j) -> AnyExpr { return member.basis[j]; }));
      if (basis.size() == combinations.size()) break;
      c.pop_back();
      directions.push_back(space_.preconditioner ? combined(c, oldDirections) : basis.back());
    }
    for (int i = 0; i < std::ssize(basis); ++i) member.basis[i] = basis[i];
    member.directions.swap(directions);
  }

  int size_;
  int deflated_;
  std::vector<Member> members_;
};

}  // namespace

std::unique_ptr<Recurrence> makeGcr(Workspace& space, const SolverParams& params) {
  return std::make_unique<Gcr>(space, params.krylovVectors);
}

std::unique_ptr<Recurrence> makeFgmres(Workspace& space, const SolverParams& params) {
  return std::make_unique<Fgmres>(space, params);
}

}  // namespace latjit::detail
