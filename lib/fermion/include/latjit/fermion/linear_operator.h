// Linear operators and preconditioned systems, as values. They own what they need, so that a later
// change to the links that they were made from does not reach them.
#pragma once

#include <latjit/fermion/fast_form.h>

#include <functional>
#include <memory>

namespace latjit {

/// An operator N on the values of a field at `sites`.
template <class Field>
struct LinearOperator {
  /// out = N in, or N^dagger in, at `sites`. Inside `fuse`, its last statement shares a kernel with
  /// those that follow.
  std::function<void(Field& out, const Field& in, Dagger dagger)> apply;
  Subset sites{};  // all, or one parity

  // The rest is optional.
  /// Where N maps to, and N^dagger from, if that is not `sites`.
  std::optional<Subset> imageSites{};
  /// Lets right-hand sides share their links, and iterations be replayed.
  BatchMap<Field> applyToBatch{};
  /// Allows mixed precision and preconditioning. Needs `applyToBatch`.
  std::function<FastForm<Field>(const FormRequest&)> fastForm{};
  /// A promise that N is Hermitian and positive, so that CG runs on N itself.
  bool positive = false;
  /// Set by `normalOperator`.
  std::shared_ptr<const LinearOperator> factor{};
  double shift = 0;
};

/// N^dagger N + shift, on N's sites. Solvers take it apart again, to fuse and to mix precisions.
template <class Field>
LinearOperator<Field> normalOperator(const LinearOperator<Field>& op, double shift = 0) {
  const auto apply = [op, shift](Field& out, const Field& in, Dagger /*dagger*/) {
    Field image(in.geometry(), op.imageSites.value_or(op.sites));
    op.apply(image, in, Dagger::No);
    if (shift == 0) return op.apply(out, image, Dagger::Yes);
    Field back(in.geometry(), op.sites);
    op.apply(back, image, Dagger::Yes);
    out[op.sites] = back + shift * in;
  };
  LinearOperator<Field> normal{.apply = apply,
                               .sites = op.sites,
                               .positive = true,
                               .factor = std::make_shared<const LinearOperator<Field>>(op),
                               .shift = shift};
  if (!op.applyToBatch) return normal;
  normal.applyToBatch = [op, shift](Batch<Field>& out, const Batch<Field>& in, Dagger /*dagger*/) {
    Batch<Field> image(in.size(), op.imageSites.value_or(op.sites));
    Batch<Field> back(in.size(), op.sites);
    image.setActive(in.active());
    back.setActive(in.active());
    op.applyToBatch(image, in, Dagger::No);
    op.applyToBatch(back, image, Dagger::Yes);
    out[op.sites] = back + shift * in;
  };
  return normal;
}

/// An equation M x = b on all sites, restated as N y = prepare(b) with x = reconstruct(y, b).
template <class Field>
struct LinearSystem {
  LinearOperator<Field> op;  // N
  std::function<Field(const Field& b)> prepare;
  std::function<Field(const Field& y, const Field& b)> reconstruct;
};

}  // namespace latjit
