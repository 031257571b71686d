// GCR and FGMRES-DR, for one right-hand side. Both keep a basis, and take any preconditioner.
// Beside the members of a short recurrence they have `settle()`, which brings x up to date, and
// `iterate()` returns |r|, after one copy to the host.
#pragma once

#include <latjit/solver/detail/least_squares.h>
#include <latjit/solver/detail/space.h>
#include <latjit/solver/params.h>

#include <numeric>

namespace latjit::detail {

template <class V>
class LongRecurrence {
 public:
  using Value = Space<V>::Value;
  using Factor = Expr<RealSite<typename Space<V>::Word>>;
  static constexpr bool kWaitsForHost = true;

  void start(const std::vector<int>& /*breakdowns*/) {
    if (rehearsing()) rehearseLongBasis();
  }

  void settle() {
    add(x[0], problem_.solution(), directions_);
    directions_.clear();
    problem_ = LeastSquares();
  }

  DeviceScalar<Double> replaceResidual(const Value& residual, const Factor& /*factor*/) {
    r = residual;
    return onDevice::sum(siteNorm2(r), space_.sites);
  }

  Batch<V> x;
  Batch<V> r;

 protected:
  /// Terms of one kernel of a linear combination.
  static constexpr int kTerms = 4;
  /// Numbers that an iteration reports beside its column.
  static constexpr int kExtras = 3;

  LongRecurrence(Space<V>& space, const SolverParams& params)
      : x(space.plainVector()),
        r(space.plainVector()),
        space_(space),
        size_(params.krylovVectors),
        basis_(std::max(size_ + 1, kTerms), space.sites),
        w_(space.plainVector()),
        places_(countingFromZero(basis_.size() + kExtras), space.geometry) {}

  /// Sets w = N z, and returns z: the preconditioned vector.
  V expand(const V& v) {
    Batch<V> z = space_.scratch(space_.sites);
    z[0] = v;
    if (space_.n.precondition) space_.n.precondition(z, z, Dagger::No);
    space_.n.apply(w_, z, Dagger::No);
    return z[0];
  }

  /// target -= sum_i c_i vectors[i], for i below `count`
  template <class Vectors>
  static void subtract(V& target, const Table<DComplex>& c, const Vectors& vectors, int count) {
    const auto term = [&](int i) { return Space<V>::coefficient(c[i]) * vectors[i]; };
    int i = 0;
    for (; i + kTerms <= count; i += kTerms)
      target -= term(i) + term(i + 1) + term(i + 2) + term(i + 3);
    for (; i < count; ++i) target -= term(i);
  }

  template <class Vectors>
  void add(V& target, const Coefficients& c, const Vectors& vectors) const {
    const int count = static_cast<int>(c.size());
    multi1d<DComplex> negatives(basis_.size());
    for (int i = 0; i < count; ++i)
      negatives[i] = cmplx(Double(-c[i].real()), Double(-c[i].imag()));
    subtract(target, Table<DComplex>(negatives, space_.geometry), vectors, count);
  }

  /// One pass of classical Gram-Schmidt on w, against the first vectors of the basis.
  Table<DComplex> orthogonalise(int count) {
    if (count == 0) return Table<DComplex>(basis_.size(), space_.geometry);
    std::vector<int> first(count);
    std::iota(first.begin(), first.end(), 0);
    basis_.setActive(first);
    Table<DComplex> overlaps = onDevice::sum(siteProduct(basis_, w_[0]), space_.sites);
    subtract(w_[0], overlaps, basis_, count);
    return overlaps;
  }

  /// The column's first entries, and then the three extras.
  template <class A, class B, class C>
  Coefficients fetch(const Table<DComplex>& column, int count, const A& a, const B& b,
                     const C& c) const {
    const int end = basis_.size();
    Table<DComplex> report(places_.size(), space_.geometry);
    report = where(places_ < end, column[places_],
                   where(places_ == end, a, where(places_ == end + 1, b, c)));
    const multi1d<DComplex> entries = report.read().get();
    Coefficients numbers;
    for (int i = 0; i < entries.size(); ++i) {
      if (i < count || i >= end)
        numbers.emplace_back(toDouble(real(entries[i])), toDouble(imag(entries[i])));
    }
    return numbers;
  }

  /// Kernels that a short solve never reaches.
  void rehearseLongBasis() {
    for (int i = 0; i < kTerms; ++i) basis_[i] = V(space_.geometry, space_.sites);
    orthogonalise(kTerms);
    orthogonalise(1);
  }

  Space<V>& space_;
  int size_;
  Batch<V> basis_;
  std::vector<V> directions_;  // the z of each column
  LeastSquares problem_;
  Batch<V> w_;

 private:
  static multi1d<Integer> countingFromZero(int count) {
    multi1d<Integer> numbers(count);
    for (int i = 0; i < count; ++i) numbers[i] = i;
    return numbers;
  }

  Table<Integer> places_;
};

template <class V>
class Gcr : public LongRecurrence<V> {
  using Base = LongRecurrence<V>;
  using Base::space_, Base::basis_, Base::directions_, Base::problem_, Base::w_;

 public:
  using Base::x, Base::r;

  Gcr(Space<V>& space, const SolverParams& params) : Base(space, params) {}

  double iterate() {
    if (problem_.columns() == this->size_) this->settle();
    const int j = problem_.columns();
    directions_.push_back(this->expand(r[0]));
    const Table<DComplex> column = this->orthogonalise(j);
    auto length = space_.scalar();
    auto squared = space_.scalar();
    auto step = space_.template scalar<DComplex>();
    fuse([&] {
      const auto overlap = onDevice::sum(siteProduct(w_[0], r[0]), space_.sites);
      length = sqrt(onDevice::sum(siteNorm2(w_[0]), space_.sites));
      step = quotientOrZero(overlap, length);
      basis_[j] = Space<V>::coefficient(where(length != 0, 1 / length, zero)) * w_[0];
      r[0] -= Space<V>::coefficient(step) * basis_[j];
      squared = onDevice::sum(siteNorm2(r[0]), space_.sites);
    });
    Coefficients numbers = this->fetch(column, j, length, step, squared);
    const double residual = std::sqrt(numbers[j + 2].real());
    problem_.extend(numbers[j + 1]);
    numbers.resize(j + 1);
    problem_.addColumn(numbers);
    return numbers[j] == 0.0 ? -1 : residual;
  }
};

/// A. Frommer, A. Nobile and P. Zingler, arXiv:1204.5463. A true residual starts it afresh.
template <class V>
class Fgmres : public LongRecurrence<V> {
  using Base = LongRecurrence<V>;
  using Base::space_, Base::basis_, Base::directions_, Base::problem_, Base::w_;

 public:
  using Base::x, Base::r;

  Fgmres(Space<V>& space, const SolverParams& params)
      : Base(space, params), deflated_(params.deflatedVectors) {}

  double iterate() {
    if (problem_.columns() == 0) begin();
    if (problem_.columns() == this->size_) restart();
    const int j = problem_.columns();
    directions_.push_back(this->expand(basis_[j]));
    // Restarts pass the basis on, so it must stay orthogonal to rounding: that takes two passes.
    Table<DComplex> column = this->orthogonalise(j + 1);
    column = column + this->orthogonalise(j + 1);
    auto length = space_.scalar();
    fuse([&] {
      length = sqrt(onDevice::sum(siteNorm2(w_[0]), space_.sites));
      basis_[j + 1] = Space<V>::coefficient(where(length != 0, 1 / length, zero)) * w_[0];
    });
    Coefficients numbers = this->fetch(column, j + 1, length, length, length);
    numbers.resize(j + 2);
    problem_.addColumn(numbers);
    return numbers[j + 1] == 0.0 ? -1 : problem_.residual();
  }

 private:
  void begin() {
    const double norm = space_.norms([&] { return typename Base::Value(r); })[0];
    basis_[0] = 1 / norm * r[0];
    problem_ = LeastSquares({norm});
  }

  void restart() {
    this->add(x[0], problem_.solution(), directions_);
    std::vector<V> basis;
    std::vector<V> directions;
    const std::vector<Coefficients> combinations = problem_.deflate(deflated_);
    for (Coefficients c : combinations) {
      this->add(basis.emplace_back(space_.geometry, space_.sites), c, basis_);
      if (basis.size() == combinations.size()) break;
      c.pop_back();
      directions.push_back(space_.n.precondition ? V(space_.geometry, space_.sites) : basis.back());
      if (space_.n.precondition) this->add(directions.back(), c, directions_);
    }
    for (int i = 0; i < std::ssize(basis); ++i) basis_[i] = basis[i];
    directions_.swap(directions);
  }

  int deflated_;
};

}  // namespace latjit::detail
