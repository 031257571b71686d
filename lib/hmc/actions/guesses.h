// First guesses for N^dagger N x = b, from the solutions of earlier such equations.
#pragma once

#include <fmt/format.h>
#include <latjit/hmc/quark_action.h>

#include <deque>

namespace latjit::detail {

class Guesses {
 public:
  explicit Guesses(const Predictor& predictor) : predictor_(predictor) {
    constexpr int kDeepest = 100;
    if (depth() >= 1 && depth() <= kDeepest) return;
    throw Error(fmt::format("a predictor keeps from 1 to {} solutions, not {}", kDeepest, depth()));
  }

  void forget() { solutions_.clear(); }

  void remember(const AnyField& x) {
    if (predictor_.kind == Predictor::Kind::Zero) return;
    solutions_.push_front(x);
    if (std::ssize(solutions_) > depth()) solutions_.pop_back();
  }

  /// `x` is zero. Returns whether it now holds a guess.
  bool guess(AnyField& x, const Operator& op, const AnyField& b) const {
    if (solutions_.empty()) return false;
    if (predictor_.kind == Predictor::Kind::MinimalResidual) {
      addBestCombination(x, op, b);
    } else if (solutions_.size() == 1) {
      x = solutions_[0];
    } else {
      x = 2 * solutions_[0] - solutions_[1];
    }
    return true;
  }

 private:
  int depth() const {
    if (predictor_.kind == Predictor::Kind::MinimalResidual) return predictor_.depth;
    return predictor_.kind == Predictor::Kind::LinearExtrapolation ? 2 : 1;
  }

  /// Minimises |N (x - solution)|, in a basis v whose images N v are orthonormal.
  void addBestCombination(AnyField& x, const Operator& op, const AnyField& b) const {
    constexpr double kLeastNewPart = 1e-10;  // of a solution; less is rounding noise
    std::vector<std::pair<AnyField, AnyField>> basis;
    for (AnyField v : solutions_) {
      AnyField image = op(v);
      const double whole = std::sqrt(toDouble(norm2(image, op.image.sites)));
      for (const auto& [old, oldImage] : basis) {
        const Complex overlap = innerProduct(oldImage, image, op.image.sites);
        v -= overlap * old;
        image -= overlap * oldImage;
      }
      const double norm = std::sqrt(toDouble(norm2(image, op.image.sites)));
      if (!(norm > kLeastNewPart * whole)) continue;
      v *= 1 / norm;
      image *= 1 / norm;
      x += innerProduct(v, b, op.domain.sites) * v;
      basis.emplace_back(v, image);
    }
  }

  Predictor predictor_;
  std::deque<AnyField> solutions_;  // the latest first
};

}  // namespace latjit::detail
