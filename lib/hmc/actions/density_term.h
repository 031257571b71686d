// A term without pseudofermions: the sum of a density over some sites.
#pragma once

#include <latjit/hmc/gauge_action.h>
#include <latjit/tape.h>

#include <cmath>
#include <string>

namespace latjit::detail {

class DensityTerm final : public AnyActionTerm {
 public:
  /// `notFinite` is the message for a sum that is not finite.
  DensityTerm(ActionDensity density, Subset sites, std::string notFinite,
              GaugeBoundary boundary = {})
      : density_(std::move(density)),
        sites_(std::move(sites)),
        notFinite_(std::move(notFinite)),
        boundary_(std::move(boundary)) {}

  double action(const AnyGaugeField& links) override {
    const double total = toDouble(sum(density_(links), sites_));
    if (!std::isfinite(total)) throw Error(notFinite_);
    return total;
  }

  void record(Tape& tape, const AnyGaugeField& links) override {
    tape.add(density_(links), sites_);
  }

  GaugeBoundary boundary() const override { return boundary_; }

 private:
  ActionDensity density_;
  Subset sites_;
  std::string notFinite_;
  GaugeBoundary boundary_;
};

}  // namespace latjit::detail
