#include "pseudofermion_term.h"

#include <latjit/solver/stencil.h>
#include <latjit/tape.h>

#include <numbers>

namespace latjit::detail {

PseudofermionTerm::PseudofermionTerm(AnyQuarkAction n, int count, SubtractMean subtractMean)
    : n_(std::move(n)), count_(count), subtractMean_(subtractMean) {
  if (!n_) throw Error("a pseudofermion action was given an empty function as its operator");
}

void PseudofermionTerm::refresh(const AnyGaugeField& links) {
  reset();
  phi_.clear();
  const Operator op = n_(links).op;
  for (int i = 0; i < count_; ++i) {
    AnyField eta = op.domain.vector();
    gaussian(eta, op.domain.sites);
    eta *= 1 / std::numbers::sqrt2;
    if (op.stencil && op.stencil->support) eta = op.stencil->support(eta);
    phi_.push_back(heatBath(links, op, eta));
  }
}

bool PseudofermionTerm::copyPseudofermions(const ActionTerm& from) {
  const auto* const other = dynamic_cast<const PseudofermionTerm*>(&from);
  if (other == nullptr || other->count_ != count_) return false;
  reset();
  phi_ = std::vector<AnyField>(other->pseudofermions());
  return true;
}

double PseudofermionTerm::action(const AnyGaugeField& links) {
  const Operator op = n_(links).op;
  double total = 0;
  for (const AnyField& phi : pseudofermionsOf(op)) total += actionOf(links, op, phi);
  if (subtractMean_ == SubtractMean::No) return total;
  const Space& space = op.domain;
  const auto sites = static_cast<double>(space.geometry.volume()) / (space.whole() ? 1 : 2);
  return total - 0.5 * space.type.words() * sites * count_;
}

void PseudofermionTerm::record(Tape& tape, const AnyGaugeField& links) {
  std::optional<AnyDifferentiableOperator> n;
  untaped([&] { n = n_(links); });
  for (const AnyField& phi : pseudofermionsOf(n->op)) recordOne(tape, links, *n, phi);
}

void PseudofermionTerm::recordSolutions(Tape& tape, const AnyGaugeField& links,
                                        const AnyDifferentiableOperator& n, const AnyField& x,
                                        const AnyExpr& factor) {
  AnyField y = n.op.image.vectorLike(x);
  untaped([&] { y = factor * n.op(x); });
  if (x.members() == 0) n.record(tape, links, y, x);
  for (int i = 0; i < x.members(); ++i) n.record(tape, links, y[i], x[i]);
}

const std::vector<AnyField>& PseudofermionTerm::pseudofermions() const {
  if (std::ssize(phi_) == count_) return phi_;
  throw Error(
      "a fermion monomial was used before it had pseudofermions: put it in the Hamiltonian, or "
      "copy them from one that is");
}

const std::vector<AnyField>& PseudofermionTerm::pseudofermionsOf(const Operator& op) const {
  if (pseudofermions()[0].type() == op.domain.type) return phi_;
  throw Error("a monomial for a " + nameOf(op.domain.type) + " has copied a " +
              nameOf(phi_[0].type()) + " as its pseudofermion: copy from one of its own kind");
}

}  // namespace latjit::detail
