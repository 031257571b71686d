#include <fmt/format.h>
#include <latjit/hmc/action_term.h>
#include <latjit/operation.h>
#include <latjit/tape.h>

#include <algorithm>

#include "shared_smearing.h"

namespace latjit {
namespace {

using SmearedByName = std::map<std::string, AnyGaugeField>;

class TapedMonomial final : public AnyMonomial {
 public:
  TapedMonomial(std::vector<std::shared_ptr<ActionTerm>> terms, Smearing smearing)
      : terms_(std::move(terms)), smearing_(std::move(smearing)) {}

  void reset() override {
    for (const auto& term : terms_) term->reset();
  }

  void refresh(const AnyGaugeField& u) override { detail::SmearedOnce(u).refresh(*this); }
  void refreshSharing(const AnyGaugeField& u, SmearedByName& known) {
    const Operation operation("pseudofermions");
    const AnyGaugeField links = smeared(u, known);
    for (const auto& term : terms_) term->refresh(links);
  }

  void copyPseudofermions(const Monomial& from) override {
    const auto* const other = dynamic_cast<const TapedMonomial*>(&from);
    const std::vector<ActionTerm*> targets = pseudofermionTerms();
    const auto copies = [](ActionTerm* target, const ActionTerm* source) {
      return target->copyPseudofermions(*source);
    };
    if (targets.empty()) return Monomial::copyPseudofermions(from);
    if (other != nullptr && std::ranges::equal(targets, other->pseudofermionTerms(), copies))
      return;
    throw Error(
        "pseudofermions were to be copied between monomials of different kinds: both need the same "
        "number of them, on the same sites");
  }

  double action(const AnyGaugeField& u) override { return detail::SmearedOnce(u).action(*this); }
  double actionSharing(const AnyGaugeField& u, SmearedByName& known) {
    const Operation operation("action");
    const AnyGaugeField links = smeared(u, known);
    double total = 0;
    for (const auto& term : terms_) total += term->action(links);
    return total;
  }

  void addForce(AnyGaugeField& p, const AnyGaugeField& u,
                const std::vector<double>& steps) override {
    detail::addJointForce(p, u, std::array{detail::Kick{this, 1}}, steps);
  }

  GaugeBoundary boundary() const override {
    for (const auto& term : terms_) {
      if (!term->boundary().periodic()) return term->boundary();
    }
    return {};
  }

  std::int64_t iterations() const override {
    std::int64_t total = 0;
    for (const auto& term : terms_) total += term->iterations();
    return total;
  }

  const Smearing& smearing() const { return smearing_; }
  AnyGaugeField smeared(const AnyGaugeField& u) const { return smearing_ ? smearing_(u) : u; }

  void record(Tape& tape, const AnyGaugeField& links) {
    for (const auto& term : terms_) term->record(tape, links);
  }

  std::vector<ActionTerm*> pseudofermionTerms() const {
    std::vector<ActionTerm*> found;
    for (const auto& term : terms_) {
      if (term->hasPseudofermions()) found.push_back(term.get());
    }
    return found;
  }

 private:
  AnyGaugeField smeared(const AnyGaugeField& u, SmearedByName& known) const {
    if (smearing_.name.empty()) return smeared(u);
    if (!known.contains(smearing_.name)) known.emplace(smearing_.name, smeared(u));
    return known.at(smearing_.name);
  }

  std::vector<std::shared_ptr<ActionTerm>> terms_;
  Smearing smearing_;
};

TapedMonomial& monomialOf(const detail::Kick& kick) {
  return dynamic_cast<TapedMonomial&>(*kick.monomial);
}

/// While it lives, the smearing of the first kick has the listeners of all.
class JointListeners {
 public:
  explicit JointListeners(std::span<const detail::Kick> kicks)
      : all_(monomialOf(kicks[0]).smearing().listeners), own_(all_ ? all_->size() : 0) {
    for (const detail::Kick& kick : kicks.subspan(1)) {
      const auto& others = monomialOf(kick).smearing().listeners;
      if (all_ && others && others != all_)
        all_->insert(all_->end(), others->begin(), others->end());
    }
  }
  JointListeners(const JointListeners&) = delete;
  ~JointListeners() {
    if (all_) all_->resize(own_);
  }

 private:
  std::shared_ptr<Smearing::Listeners> all_;
  std::size_t own_;
};

void recordKicks(Tape& tape, const AnyGaugeField& u, std::span<const detail::Kick> kicks) {
  const AnyGaugeField links = monomialOf(kicks[0]).smeared(u);
  for (const detail::Kick& kick : kicks)
    tape.weighted(kick.length / kicks[0].length, [&] { monomialOf(kick).record(tape, links); });
}

}  // namespace

void detail::SmearedOnce::refresh(Monomial& monomial) {
  auto* const taped = dynamic_cast<TapedMonomial*>(&monomial);
  taped != nullptr ? taped->refreshSharing(u_, smeared_) : monomial.refresh(u_);
}

double detail::SmearedOnce::action(Monomial& monomial) {
  auto* const taped = dynamic_cast<TapedMonomial*>(&monomial);
  return taped != nullptr ? taped->actionSharing(u_, smeared_) : monomial.action(u_);
}

bool detail::shareSmearing(const Monomial& a, const Monomial& b) {
  const auto* const first = dynamic_cast<const TapedMonomial*>(&a);
  const auto* const second = dynamic_cast<const TapedMonomial*>(&b);
  return first != nullptr && second != nullptr && !first->smearing().name.empty() &&
         first->smearing().name == second->smearing().name;
}

void detail::addJointForce(AnyGaugeField& p, const AnyGaugeField& u, std::span<const Kick> kicks,
                           const std::vector<double>& steps) {
  const bool gauge = std::ranges::all_of(
      kicks, [](const Kick& kick) { return monomialOf(kick).pseudofermionTerms().empty(); });
  const Operation operation(gauge ? "gauge force" : "quark force");
  if (p.size() != u.size() || std::ssize(steps) != u.size()) {
    throw Error(fmt::format("a force on {} links was to be added to {} momenta with {} steps",
                            u.size(), p.size(), steps.size()));
  }
  const JointListeners listeners(kicks);
  Tape tape(u);
  recordKicks(tape, u, kicks);
  for (int mu = 0; mu < u.size(); ++mu) p[mu] += steps[mu] * tape.force(u[mu]);
}

std::unique_ptr<Monomial> makeMonomial(std::vector<std::shared_ptr<ActionTerm>> terms,
                                       Smearing smearing) {
  if (terms.empty() || std::ranges::count(terms, nullptr) != 0) {
    throw Error("a monomial needs one term or more, and none may be null");
  }
  return std::make_unique<TapedMonomial>(std::move(terms), std::move(smearing));
}

}  // namespace latjit
