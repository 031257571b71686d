// Linear operators as values, on fields of any type. An operator owns the fields that it reads, so
// a later change to the links that it was made from does not reach it.
#pragma once

#include <latjit/dsl.h>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace latjit {

enum class Dagger : bool { No, Yes };

/// The fields of one type on some sites of a lattice.
struct Space {
  /// Of zeros: one field, or a batch with the members, and the active members, of `model`.
  AnyField vectorLike(const AnyField& model) const;
  AnyField vector() const { return {type, geometry, sites}; }
  bool whole() const { return sites.selection().partition == detail::Partition::Whole; }
  Space on(const Subset& others) const { return {geometry, others, type}; }

  Geometry geometry;
  Subset sites;  // all, or one parity
  SiteType type;
};

/// What is known of a field of links, so that a solver need not look. See storage.h.
struct LinkHint {
  detail::Ref field;
  std::optional<Packing> packing{};  // Full, TwoRows or TwoRowsAndPhase
  /// The links are unit matrices at the sites where this Boolean formula is false.
  detail::Ref notUnit{};
  double error = 0;  // how far they are from these claims
};

enum class Preconditioning {
  None,              // N = M on all sites
  EvenOdd,           // the Schur complement of M on one parity: see stencil.h
  SymmetricEvenOdd,  // A_oo^-1 times that
};

struct Stencil;

/// N, from `domain` to `image`.
struct Operator {
  /// N x or N^dagger x, as a new field or batch.
  AnyField operator()(const AnyField& x, Dagger dagger = Dagger::No) const;
  const Space& rangeOf(Dagger dagger) const { return dagger == Dagger::No ? image : domain; }

  Space domain;
  /// out = N in, or N^dagger in, on the sites of that space. `out` is one field or a batch, with
  /// any codec. Inside `fuse`, the last statement shares a kernel with those that follow.
  std::function<void(AnyField& out, const AnyExpr& in, Dagger dagger)> apply;
  Space image = domain;
  /// A promise that N is Hermitian and positive, so that CG runs on N itself.
  bool positive = false;
  /// A promise that `apply` does nothing but assign formulas to `out` and to fields that it makes.
  /// Without it, a solver finds that out by trying.
  bool onlyAssigns = false;
  std::vector<LinkHint> hints{};

  // What N was made from, which solvers take apart again.
  std::shared_ptr<const Operator> factor{};  // N = factor^dagger factor + shift
  double shift = 0;
  std::shared_ptr<const Stencil> stencil{};  // N is this `form` of it, or with `dagger` its adjoint
  Preconditioning form = Preconditioning::None;
  Dagger dagger = Dagger::No;
  std::size_t shape = 0;  // of a stored form: a hash of its formulas, without their values
};

/// N^dagger N + shift
Operator normalOperator(const Operator& n, double shift = 0);
Operator adjointOf(const Operator& n);

/// An equation M x = b on all sites, restated as N y = prepare(b) with x = reconstruct(y, b).
struct System {
  Operator op;  // N
  std::function<AnyField(const AnyField& b)> prepare;
  std::function<AnyField(const AnyField& y, const AnyField& b)> reconstruct;
};

}  // namespace latjit
