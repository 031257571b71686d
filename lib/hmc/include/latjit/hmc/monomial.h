// One term S of the action of Hybrid Monte Carlo. Its force F is traceless and anti-Hermitian:
// U -> exp(X) U changes S by 2 sum tr(X F), and a kick of length e is P <- P + e F.
#pragma once

#include <latjit/gauge/boundary.h>

#include <cstdint>
#include <vector>

namespace latjit {

/// A failed solve throws. Nothing that a monomial keeps from before `reset` and `refresh` may
/// change a later result, or a restarted run would differ from an unbroken one.
class Monomial {
 public:
  virtual ~Monomial() = default;

  /// Forgets earlier solutions. It is called before each integration, on every monomial.
  virtual void reset() {}
  /// Draws the pseudofermions, if there are any, with `gaussian`.
  virtual void refresh(const GaugeField& /*u*/) {}
  /// Takes the pseudofermions of another monomial, or throws if they are not of its own kind.
  virtual void copyPseudofermions(const Monomial& from);

  virtual double action(const GaugeField& u) = 0;
  /// p[mu] += steps[mu] F_mu
  virtual void addForce(GaugeField& p, const GaugeField& u, const std::vector<double>& steps) = 0;
  /// F. By default it is added to zero.
  virtual GaugeField force(const GaugeField& u);

  // The integrator calls these. They call those above, and so throw unless there are three colours.
  virtual void refresh(const AnyGaugeField& u);
  virtual double action(const AnyGaugeField& u);
  virtual void addForce(AnyGaugeField& p, const AnyGaugeField& u, const std::vector<double>& steps);
  virtual AnyGaugeField force(const AnyGaugeField& u);

  /// The boundary that it is known to need, which the integrator must have too.
  virtual GaugeBoundary boundary() const { return {}; }

  /// Of all its solves since it was made.
  virtual std::int64_t iterations() const { return 0; }
};

/// A monomial for any number of colours, as the library's are.
class AnyMonomial : public Monomial {
 public:
  void refresh(const AnyGaugeField& /*u*/) override {}
  double action(const AnyGaugeField& u) override = 0;
  void addForce(AnyGaugeField& p, const AnyGaugeField& u,
                const std::vector<double>& steps) override = 0;
  AnyGaugeField force(const AnyGaugeField& u) override;

  void refresh(const GaugeField& u) final { refresh(AnyGaugeField(u)); }
  double action(const GaugeField& u) final { return action(AnyGaugeField(u)); }
  void addForce(GaugeField& p, const GaugeField& u, const std::vector<double>& steps) final;
  GaugeField force(const GaugeField& u) final { return force(AnyGaugeField(u)); }
};

}  // namespace latjit
