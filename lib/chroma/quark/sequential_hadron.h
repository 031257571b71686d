// The hadron that a <SeqSourceType> names.
#pragma once

#include <latjit/measure/three_point.h>

#include <optional>

#include "job.h"
#include "quark_record.h"

namespace latjit::detail::chroma {

class SequentialHadron {
 public:
  /// `source` is that of the forward quarks.
  SequentialHadron(const SequentialHeader& header, const SourceHeader& source, Warnings& warnings);

  /// How many propagators its source takes to make.
  int workFields() const { return baryon_ || derivative_ ? 8 : 2; }
  /// How many forward propagators make its source: 1 or 2.
  int quarkCount() const { return baryon_ && struck_ == BaryonFlavour::Doubled ? 2 : 1; }

  LatticePropagator source(const GaugeField& u, const std::vector<LatticePropagator>& quarks,
                           int timeBoundary) const;

  /// What closeAtSource should give for this gamma matrix.
  std::complex<double> twoPoint(const GaugeField& u, const LatticePropagator& first,
                                const LatticePropagator& second, int gamma) const;

 private:
  HadronSink sink_;
  std::optional<BaryonOperator> baryon_;
  std::optional<DerivativeMeson> derivative_;
  BaryonFlavour struck_ = BaryonFlavour::Single;
  int sinkGamma_ = 0;      // of a meson
  bool pionPion_ = false;  // its source matrix has one more gamma_5
};

}  // namespace latjit::detail::chroma
