// Reads the next gauge file on another thread, while the program computes. All calls are
// collective.
#pragma once

#include <latjit/gauge_files/load.h>

#include <future>
#include <memory>

namespace latjit {

class GaugeReadAhead {
 public:
  explicit GaugeReadAhead(Geometry geometry) : geometry_(std::move(geometry)) {}

  /// A fault in the file is thrown only when it is loaded. Does nothing if the ranks divide x.
  void start(const GaugeHeader& header);
  /// As loadGaugeField with OpenFields::Accepted, for any file.
  AnyLoadedGaugeField load(const GaugeHeader& header);

 private:
  std::size_t realsOfLink() const { return geometry_.localVolume() * header_.linkReals(); }
  std::array<double*, 4> links() const;

  Geometry geometry_;
  GaugeHeader header_;
  std::shared_ptr<void> memory_;
  std::future<GaugeDigest> reading_;  // last, since its end waits for the thread
};

}  // namespace latjit
