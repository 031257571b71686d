// Reverse-mode differentiation of DSL code. A tape builds up a real number S from sums over sites.
// The gradient of S with respect to a field x is the field G with
//
//   dS = Re sum over sites and components of conj(G) dx
//
// and the adjoint of a field that was computed on the way means the same.
#pragma once

#include <latjit/dsl.h>

#include <functional>
#include <memory>
#include <vector>

namespace latjit {
namespace detail {

namespace tape {
class Journal;
struct Gradients;
}  // namespace tape

using Refs = std::vector<Ref>;

struct WrittenRule {
  std::function<Refs(const Refs& inputs)> function;
  std::function<Refs(const Refs& inputs, const Refs& adjoints)> pullBack;
};

Refs applyWithRule(const Refs& inputs, WrittenRule rule);
/// The present value of a field, as one that no tape follows.
Ref constantCopy(const Ref& field);

template <class T>
Refs nodesOf(const multi1d<OLattice<T>>& fields) {
  Refs nodes;
  for (const OLattice<T>& field : fields) nodes.push_back(field.node());
  return nodes;
}

/// `nodes` are fields or formulas.
template <class Fields>
Fields fieldsOf(const Refs& nodes) {
  Fields fields(static_cast<int>(nodes.size()));
  for (int i = 0; i < fields.size(); ++i) fields[i].assignNode(nodes[i]);
  return fields;
}

}  // namespace detail

/// Records, from its construction to the first `gradient` or `force`, every statement that depends
/// on a watched field. Such a statement runs only when its value is needed. Reducing one of these
/// values or reading it on the host throws, since the number would have no derivative. One tape
/// records at a time. A tape that has recorded the same statements and host values as an earlier
/// one, on any fields, replays that one's reverse pass instead of deriving it.
class Tape {
 public:
  Tape();
  /// Watches each link.
  template <class Links>
  explicit Tape(const Links& u) : Tape() {
    for (const auto& link : u) watch(link);
  }
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  /// Runs the statements whose targets still exist.
  ~Tape() noexcept(false);

  /// Gradients will refer to the value that x has now.
  template <class T>
  void watch(const OLattice<T>& x) {
    watchNode(x.node());
  }
  void watch(const AnyField& x) { watchNode(x.node()); }

  /// S += sum(density, sites)
  void add(const Expr<LatticeReal::Site>& density, const Subset& sites = Subset());

  /// Multiplies all that is added or seeded in the block. The weights of nested blocks multiply.
  void weighted(double weight, const std::function<void()>& block);

  /// Gives y this adjoint: S += Re <adjoint, y>, with the adjoint held fixed.
  template <class T>
  void seed(const OLattice<T>& y, const OLattice<T>& adjoint, const Subset& sites = Subset()) {
    add(localInnerProductReal(Expr<T>(detail::constantCopy(adjoint.node())), y), sites);
  }

  /// A formula that outlives the tape. Throws if an operation on the way has no rule, or if nothing
  /// in S depends on any watched field.
  template <class T>
  Expr<T> gradient(const OLattice<T>& x) {
    return Expr<T>(gradientNode(x.node()));
  }
  AnyExpr gradient(const AnyField& x) { return AnyExpr(gradientNode(x.node())); }

  /// F = TA(U G^dagger) / 2, so that U -> exp(X) U changes S by 2 sum tr(X F).
  AnyExpr force(const AnyField& link);
  template <class T>
  Expr<T> force(const OLattice<T>& link) {
    return Expr<T>(force(AnyField(link.node())).node());
  }

  /// Whether some tape is recording, here and now.
  static bool recording();
  /// How many reverse passes this process has derived.
  static std::int64_t derivations();
  /// The next tapes derive theirs anew.
  static void forgetDerivations();
  /// No other tape of this process has it.
  std::uint64_t serialNumber() const { return serialNumber_; }

 private:
  void watchNode(const detail::Ref& field);
  detail::Ref gradientNode(const detail::Ref& field);

  std::unique_ptr<detail::tape::Journal> journal_;
  std::unique_ptr<detail::tape::Gradients> gradients_;
  std::uint64_t serialNumber_ = 0;
};

// The functions below also work when no tape is recording: they then only run their code.

/// Runs code that the tape does not see, such as a solve. It may read any field; whatever it writes
/// counts as a constant.
void untaped(const std::function<void()>& block);

/// Fields that end with the block hold no memory afterwards: the reverse pass computes them again.
void checkpoint(const std::function<void()>& block);
/// The same only if they take more than 1/32 of the device's memory, or with those kept so far more
/// than 1/4. The kernels and the results are the same either way.
void checkpointIfLarge(const std::function<void()>& block);

/// Returns y = function(x), a field, with a derivative that is written instead of derived.
/// `pullBack(x, adjointOfY)` gets an `Expr` and returns the adjoint of x, as a field like x. Both
/// run untaped, and may be called later and repeatedly, so they must own what they capture.
template <class T, class Function, class PullBack>
auto withRule(const OLattice<T>& x, const Function& function, PullBack pullBack) {
  using detail::Refs;
  using Result = decltype(function(x));
  const auto forward = [function = std::decay_t<Function>(function)](const Refs& in) {
    const OLattice<T> input(in[0]);
    return Refs{function(input).node()};
  };
  const auto backward = [pullBack = std::move(pullBack)](const Refs& in, const Refs& adjoints) {
    const OLattice<T> input(in[0]);
    const OLattice<T> adjoint = pullBack(input, Expr<typename Result::Site>(adjoints[0]));
    return Refs{adjoint.node()};
  };
  static_assert(std::is_same_v<Result, OLattice<typename Result::Site>>,
                "the function of a written rule returns a field, not a formula");
  return Result(detail::applyWithRule({x.node()}, {forward, backward})[0]);
}

/// The same for fields whose types are known at run time.
AnyField withRule(const AnyField& x, std::function<AnyField(const AnyField& x)> function,
                  std::function<AnyField(const AnyField& x, const AnyExpr& adjointOfY)> pullBack);

/// The same between arrays of fields on all sites. Here `pullBack` gets the adjoints as fields.
template <class T, class Function, class PullBack>
auto withRule(const multi1d<OLattice<T>>& x, Function function, PullBack pullBack) {
  using detail::Refs, detail::fieldsOf, detail::nodesOf;
  using Inputs = multi1d<OLattice<T>>;
  using Results = decltype(function(x));
  const auto forward = [function](const Refs& in) {
    return nodesOf(function(fieldsOf<Inputs>(in)));
  };
  const auto backward = [pullBack](const Refs& in, const Refs& adjoints) {
    return nodesOf<T>(pullBack(fieldsOf<Inputs>(in), fieldsOf<Results>(adjoints)));
  };
  return fieldsOf<Results>(detail::applyWithRule(nodesOf(x), {forward, backward}));
}

}  // namespace latjit
