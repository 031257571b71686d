// What all terms with pseudofermions share. Solves are never taped: with
// X = (N^dagger N + c)^-1 b, the derivative of b^dagger X at fixed b is -2 Re <N X, dN X>.
#pragma once

#include <latjit/hmc/quark_action.h>
#include <latjit/solver/spectrum_of_solve.h>

namespace latjit::detail {

class PseudofermionTerm : public AnyActionTerm {
 public:
  PseudofermionTerm(AnyQuarkAction n, int count, SubtractMean subtractMean);

  void refresh(const AnyGaugeField& links) override;
  bool hasPseudofermions() const override { return true; }
  bool copyPseudofermions(const ActionTerm& from) override;
  double action(const AnyGaugeField& links) override;
  void record(Tape& tape, const AnyGaugeField& links) override;
  std::int64_t iterations() const override { return iterations_; }

 protected:
  virtual AnyField heatBath(const AnyGaugeField& links, const Operator& op,
                            const AnyField& eta) = 0;
  virtual double actionOf(const AnyGaugeField& links, const Operator& op, const AnyField& phi) = 0;
  virtual void recordOne(Tape& tape, const AnyGaugeField& links, const AnyDifferentiableOperator& n,
                         const AnyField& phi) = 0;

  /// Adds Re <factor N x, dN x> to the tape, for a solution x or for each of a batch.
  static void recordSolutions(Tape& tape, const AnyGaugeField& links,
                              const AnyDifferentiableOperator& n, const AnyField& x,
                              const AnyExpr& factor);
  void noteIterations(const SolveResult& result) { iterations_ += result.iterations; }

 private:
  const std::vector<AnyField>& pseudofermions() const;
  /// Throws unless they are vectors of this operator.
  const std::vector<AnyField>& pseudofermionsOf(const Operator& op) const;

  AnyQuarkAction n_;
  int count_;
  SubtractMean subtractMean_;
  std::vector<AnyField> phi_;
  std::int64_t iterations_ = 0;
};

/// `rationalFlavours`, with P = N^dagger N + shift in place of N^dagger N. Unless it is empty,
/// `check` hears what the solve of each action finds of the spectrum of P.
std::shared_ptr<ActionTerm> rationalTerm(AnyQuarkAction n, double shift,
                                         const RationalParams& params, SpectrumListener check);

}  // namespace latjit::detail
