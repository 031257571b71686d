#include <latjit/detail/device_graph.h>

#include <algorithm>
#include <span>

#include "narrowing.h"
#include "pattern.h"

namespace latjit {

using detail::mixed, detail::Narrowing, detail::Pattern, detail::Ref, detail::TracedStatement;

namespace {

/// The statements of an operator, in which two fields stand for its argument and its result.
class Routine {
 public:
  Routine() = default;
  Routine(const Ref& input, const Ref& output, const std::vector<TracedStatement>& statements)
      : variables_{input, output} {
    for (const TracedStatement& each : statements) {
      if (placeOf(each.target) == variables_.size()) variables_.push_back(each.target);
    }
    for (const auto& [target, value, sites] : statements)
      statements_.push_back({placeOf(target), Pattern(value, variables_), Subset(sites)});
  }

  void operator()(AnyField& out, const AnyExpr& in) const {
    if (statements_.empty())
      throw Error("the adjoint of a stored operator was applied, but it was stored without one");
    std::vector<Ref> fields{in.node(), out.node()};
    for (const Ref& model : std::span(variables_).subspan(fields.size())) {
      const Space space{geometryOf(model), Subset(heldSites(model)), typeOfNode(model)};
      AnyField scratch = space.vectorLike(out);
      scratch.storeAs(codecOf(model));
      fields.push_back(scratch.node());
    }
    for (const auto& [target, value, sites] : statements_) {
      AnyField written(fields[target]);
      written[sites] = AnyExpr(value(fields));
    }
  }

  std::size_t shape() const {
    std::size_t hash = 0;
    for (const auto& [target, value, sites] : statements_)
      hash = mixed(mixed(hash, value.shape()), 4 * target + sites.color());
    return hash;
  }

 private:
  struct Statement {
    std::size_t target;
    Pattern value;
    Subset sites;
  };

  std::size_t placeOf(const Ref& field) const {
    return std::ranges::find(variables_, field.get(), &Ref::get) - variables_.begin();
  }

  std::vector<Ref> variables_;
  std::vector<Statement> statements_;
};

Operator withRoutines(Operator n, std::array<Routine, 2> routines) {
  n.shape = mixed(routines[0].shape(), routines[1].shape());
  n.onlyAssigns = true;
  n.apply = [both = std::make_shared<const std::array<Routine, 2>>(std::move(routines))](
                AnyField& out, const AnyExpr& in, Dagger dagger) {
    (*both)[static_cast<int>(dagger)](out, in);
  };
  return n;
}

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
    std::vector<TracedStatement> statements = trace(detail::Tracing::WhileRunning);
    if (statements.empty()) return {};
    AnyField again = range.vector();
    const Routine routine(in.node(), out.node(), statements);
    routine(again, in);
    if (toBool(norm2(again - out, range.sites) == 0)) return statements;
  } catch (const Error&) {
    return {};  // such as a recording inside it. A real fault comes again in the solve
  }
  return {};
}

Operator StoredForms::exact() const {
  const auto routine = [&](int k) {
    return Routine(inputs_[k].node(), outputs_[k].node(), statements_[k]);
  };
  return withRoutines(n_, {routine(0), routine(1)});
}

Operator StoredForms::in(const Storage& storage) {
  Narrowing narrow(storage, n_.hints);
  const auto routine = [&](int k) {
    const Ref input = narrow.variable(inputs_[k].node(), false);
    const Ref output = narrow.variable(outputs_[k].node(), false);
    std::vector<TracedStatement> statements = statements_[k];
    for (TracedStatement& each : statements) each.target = narrow.variable(each.target, true);
    for (TracedStatement& each : statements) each.value = narrow(each.value);
    return Routine(input, output, statements);
  };
  std::array routines{routine(0), routine(1)};
  Operator stored = withRoutines(n_, std::move(routines));
  stored.domain = narrow.spaceFor(n_.domain);
  stored.image = narrow.spaceFor(n_.image);
  stored.factor = nullptr;
  stored.shift = 0;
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
    const auto pattern = [&](Dagger dagger) {
      return Pattern(narrow((stencil.*part)(x, dagger).node()), {variable});
    };
    stored.*part = [both = std::array{pattern(Dagger::No), pattern(Dagger::Yes)}](const AnyExpr& y,
                                                                                  Dagger dagger) {
      return AnyExpr(both[static_cast<int>(dagger)]({y.node()}));
    };
  }
  return stored;
}

}  // namespace latjit
