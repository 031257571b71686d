#include <latjit/detail/device_graph.h>

#include <algorithm>

#include "narrowing.h"

namespace latjit {

using detail::Narrowing, detail::Ref, detail::TracedStatement;

namespace {

/// The statements of an operator, in which two fields stand for its argument and its result.
struct Routine {
  void operator()(AnyField& out, const AnyExpr& in) const {
    if (statements.empty())
      throw Error("the adjoint of a stored operator was applied, but it was stored without one");
    std::map<const detail::Term*, Ref> fields{{input.get(), in.node()}, {output.get(), out.node()}};
    for (const auto& [target, value, sites] : statements) {
      const auto [entry, fresh] = fields.try_emplace(target.get());
      if (fresh) {
        const Space space{geometryOf(target), Subset(heldSites(target)), typeOfNode(target)};
        AnyField scratch = space.vectorLike(out);
        scratch.storeAs(codecOf(target));
        entry->second = scratch.node();
      }
    }
    for (const auto& [target, value, sites] : statements) {
      AnyField written(fields[target.get()]);
      written[Subset(sites)] = AnyExpr(detail::substituted(value, fields));
    }
  }

  Ref input;
  Ref output;
  std::vector<TracedStatement> statements;
};

/// Far from the streams that count draws.
constexpr RandomAddress kTrialNoise{0, std::uint64_t{0x7a1a} << 48};

}  // namespace

Codec codecFor(SiteType type, Precision precision) {
  constexpr int kMostEncodedWords = 255;
  return {.sixteenBits = precision == Precision::Half && type.word == detail::Word::F32 &&
                         type.words() > 2 && type.words() <= kMostEncodedWords && !type.looped()};
}

StoredForms::StoredForms(const Operator& n, bool withAdjoint)
    : n_(n),
      inputs_{n.domain.vector(), n.image.vector()},
      outputs_{n.image.vector(), n.domain.vector()} {
  statements_[0] = traced(Dagger::No);
  if (!withAdjoint || !available()) return;
  statements_[1] = traced(Dagger::Yes);
  if (statements_[1].empty()) statements_[0].clear();
}

std::vector<TracedStatement> StoredForms::traced(Dagger dagger) {
  AnyField& in = inputs_[static_cast<int>(dagger)];
  AnyField& out = outputs_[static_cast<int>(dagger)];
  const auto trace = [&](detail::Tracing tracing) {
    return traceStatements(in.node(), tracing, [&] { n_.apply(out, in, dagger); })
        .value_or(std::vector<TracedStatement>());
  };
  if (n_.onlyAssigns) return trace(detail::Tracing::InsteadOfRunning);

  // A function that nothing is known of may keep state, so it runs, and on noise. Its statements
  // count only if they alone give the same result.
  const Space& range = n_.rangeOf(dagger);
  in = AnyExpr(noise(detail::Op::Gaussian, in.type(), kTrialNoise, in.geometry()));
  try {
    const Routine routine{in.node(), out.node(), trace(detail::Tracing::WhileRunning)};
    if (routine.statements.empty()) return {};
    AnyField again = range.vector();
    routine(again, in);
    if (toBool(norm2(again - out, range.sites) == 0)) return routine.statements;
  } catch (const Error&) {
    return {};  // such as a recording inside it. A real fault comes again in the solve
  }
  return {};
}

Operator StoredForms::in(const Storage& storage) {
  Narrowing narrow(storage, n_.hints);
  std::array<Routine, 2> routines;
  for (int k = 0; k < 2; ++k) {
    routines[k] = {narrow.variable(inputs_[k].node(), false),
                   narrow.variable(outputs_[k].node(), false), statements_[k]};
    for (TracedStatement& each : routines[k].statements)
      each.target = narrow.variable(each.target, true);
    for (TracedStatement& each : routines[k].statements) each.value = narrow(each.value);
  }
  Operator stored = n_;
  stored.domain = narrow.spaceFor(n_.domain);
  stored.image = narrow.spaceFor(n_.image);
  stored.onlyAssigns = true;
  stored.factor = nullptr;
  stored.shift = 0;
  stored.apply = [routines = std::make_shared<const std::array<Routine, 2>>(routines)](
                     AnyField& out, const AnyExpr& in, Dagger dagger) {
    (*routines)[static_cast<int>(dagger)](out, in);
  };
  return stored;
}

double StoredForms::error(const Storage& storage) const {
  double worst = 0;
  for (const LinkHint& hint : n_.hints) {
    if (storage.linkReals != 18 || hint.notUnit.get() != nullptr)
      worst = std::max(worst, hint.error);
  }
  return worst;
}

Stencil inStorage(const Stencil& stencil, const Space& space, const Storage& storage) {
  Stencil stored;
  stored.hints = stencil.hints;
  Narrowing narrow(storage, stored.hints);
  const AnyField x = space.vector();
  const Ref variable = narrow.variable(x.node(), false);
  for (const auto part : {&Stencil::hop, &Stencil::diagonal, &Stencil::inverseDiagonal}) {
    const std::array formulas{narrow((stencil.*part)(x, Dagger::No).node()),
                              narrow((stencil.*part)(x, Dagger::Yes).node())};
    stored.*part = [formulas, variable](const AnyExpr& y, Dagger dagger) {
      return AnyExpr(
          detail::substituted(formulas[static_cast<int>(dagger)], {{variable.get(), y.node()}}));
    };
  }
  return stored;
}

}  // namespace latjit
