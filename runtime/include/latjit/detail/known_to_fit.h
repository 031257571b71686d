#pragma once

namespace latjit::detail {

/// While one exists, this thread packs values without checking that the packing holds them. It is
/// for code whose values fit by construction, or that has measured how far they are from fitting.
class KnownToFit {
 public:
  KnownToFit();
  KnownToFit(const KnownToFit&) = delete;
  KnownToFit& operator=(const KnownToFit&) = delete;
  ~KnownToFit();

  static bool exists();
};

}  // namespace latjit::detail
