// An operator in one precision, and the batches of vectors that it acts on.
#pragma once

#include <latjit/dsl/table.h>
#include <latjit/fermion/linear_operator.h>
#include <latjit/fermion/site_products.h>

#include <cmath>

namespace latjit::detail {

/// What is solved, in terms of the map N.
enum class Equation : std::uint8_t {
  General,   // N x = b
  Normal,    // (N^dagger N + shift) x = b
  Positive,  // (N + shift) x = b
};

struct SpaceShape {
  Geometry geometry;
  Subset sites;
  Subset imageSites;
  int members;
  Equation equation;
  std::vector<double> shifts;  // for each member, or none
  bool replayable;
};

template <class V>
class Space : public SpaceShape {
 public:
  using Word = WordOf<typeOf<V>().word>;
  using Vector = Batch<V>;
  using Value = Expr<typename V::Site>;

  Space(const SpaceShape& shape, InnerOperator<V> map, bool sixteenBits = false)
      : SpaceShape(shape), n(std::move(map)), sixteenBits(sixteenBits) {
    for (int member = 0; member < members; ++member) active_.push_back(member);
    if (!shifts.empty())
      shiftTable.emplace(multi1d<Double>(std::vector<Double>(shifts.begin(), shifts.end())),
                         geometry);
  }

  /// Zero, and follows `activate` from now on. Not for use inside a recording.
  Vector plainVector(const Subset& held) {
    Vector made = scratch(held);
    for (int member = 0; member < members; ++member) made[member] = V(geometry, held);
    vectors_.push_back(made.node());
    return made;
  }
  Vector plainVector() { return plainVector(sites); }
  /// The same in the storage of this precision.
  Vector vector(const Subset& held) {
    Vector made = plainVector(held);
    made.storeAs({.sixteenBits = sixteenBits});
    return made;
  }
  Vector vector() { return vector(sites); }
  /// For a value that should stay in registers, and so should die before its kernel ends.
  Vector scratch(const Subset& held) const {
    Vector made(members, held);
    made.setActive(active_);
    return made;
  }

  const std::vector<int>& active() const { return active_; }
  void activate(const std::vector<int>& chosen) {
    active_ = chosen;
    for (const Ref& vector : vectors_) setActiveMembers(vector, chosen);
  }

  template <class Number = Double>
  DeviceScalar<Number> scalar() const {
    return DeviceScalar<Number>(members, geometry);
  }
  template <LatticeValue X>
  static auto coefficient(const X& x) {
    return inPrecision<Word>(x);
  }
  static auto coefficient(const std::vector<double>& numbers) {
    return perMember(
        multi1d<HostReal<Word>>(std::vector<HostReal<Word>>(numbers.begin(), numbers.end())));
  }

  /// N x, or N^dagger x, as a value that stays in registers unless it is kept.
  Value image(const Vector& x, Dagger dagger = Dagger::No) const {
    Vector result = scratch(dagger == Dagger::No ? imageSites : sites);
    n.apply(result, x, dagger);
    return result;
  }
  Value shifted(const Value& value, const Vector& x) const {
    return shiftTable ? value + coefficient(*shiftTable) * x : value;
  }
  /// The left side of the equation.
  Value leftSide(const Vector& x) const {
    if (equation != Equation::Normal) return shifted(image(x), x);
    Vector half = scratch(imageSites);
    n.apply(half, x, Dagger::No);
    return shifted(image(half, Dagger::Yes), x);
  }

  /// Runs the statements of `value`, and takes each member's norm in their last kernel.
  template <class MakeValue>
  std::vector<double> norms(const MakeValue& value) const {
    Pending<multi1d<Double>> sums;
    fuse([&] { sums = later::sumEach(localNorm2(value()), sites); });
    std::vector<double> result;
    for (const Double& squared : sums.get()) result.push_back(std::sqrt(toDouble(squared)));
    return result;
  }

  InnerOperator<V> n;
  bool sixteenBits;
  std::optional<DeviceScalar<Double>> shiftTable;

 private:
  std::vector<int> active_;
  std::vector<Ref> vectors_;
};

/// A sum is 0 for the members that were not active, and those keep their value.
template <class Number>
void replaceWhereSummed(DeviceScalar<Number>& kept, const DeviceScalar<Number>& fresh,
                        const DeviceScalar<Double>& squared) {
  kept = where(squared != 0, fresh, kept);
}

}  // namespace latjit::detail
