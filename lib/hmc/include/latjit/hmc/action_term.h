// Monomials whose forces come from a tape. A monomial is a sum of terms that all see the same
// links, which may be smeared.
#pragma once

#include <latjit/hmc/monomial.h>

#include <functional>
#include <memory>
#include <string>

namespace latjit {

class Tape;

/// Has the duties of a `Monomial`, but records itself instead of giving a force.
class ActionTerm {
 public:
  virtual ~ActionTerm() = default;

  virtual void reset() {}
  virtual void refresh(const GaugeField& /*links*/) {}
  virtual bool hasPseudofermions() const { return false; }
  /// Returns false if the other term is not of this one's kind.
  virtual bool copyPseudofermions(const ActionTerm& /*from*/) { return false; }

  virtual double action(const GaugeField& links) = 0;
  /// Adds to the tape something that has the action's gradient at these links.
  virtual void record(Tape& tape, const GaugeField& links) = 0;

  // The monomial calls these, which throw unless there are three colours.
  virtual void refresh(const AnyGaugeField& links) { refresh(GaugeField(links)); }
  virtual double action(const AnyGaugeField& links) { return action(GaugeField(links)); }
  virtual void record(Tape& tape, const AnyGaugeField& links) { record(tape, GaugeField(links)); }

  virtual GaugeBoundary boundary() const { return {}; }
  virtual std::int64_t iterations() const { return 0; }
};

/// A term for any number of colours, as the library's are.
class AnyActionTerm : public ActionTerm {
 public:
  void refresh(const AnyGaugeField& /*links*/) override {}
  double action(const AnyGaugeField& links) override = 0;
  void record(Tape& tape, const AnyGaugeField& links) override = 0;

  void refresh(const GaugeField& links) final { refresh(AnyGaugeField(links)); }
  double action(const GaugeField& links) final { return action(AnyGaugeField(links)); }
  void record(Tape& tape, const GaugeField& links) final { record(tape, AnyGaugeField(links)); }
};

/// Any DSL code from links to links, such as a call of `stoutSmear`. Empty means none. A function
/// of a `GaugeField` will do for three colours.
struct Smearing : std::function<AnyGaugeField(const AnyGaugeField&)> {
  using function::function;
  Smearing() = default;
  Smearing(function any, std::string itsName = {})
      : function(std::move(any)), name(std::move(itsName)) {}
  /// Picks among overloads, such as those of `fat7Links`.
  Smearing(AnyGaugeField (*named)(const AnyGaugeField&)) : function(named) {}

  /// A promise that all smearings of this name, unless it is empty, are the same function. Where
  /// their monomials see the same links, a trajectory runs one of them for all.
  std::string name{};
  /// Those whom its derivative tells a count, such as that of filtered links. While it runs for
  /// other smearings too, their listeners stand behind its own.
  using Listeners = std::vector<std::function<void(int)>>;
  std::shared_ptr<Listeners> listeners{};
};

/// The terms draw their pseudofermions in this order. They share the smearing and its derivative.
std::unique_ptr<Monomial> makeMonomial(std::vector<std::shared_ptr<ActionTerm>> terms,
                                       Smearing smearing = {});

}  // namespace latjit
