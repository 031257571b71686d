// <GaugeBC>, the kinds of <FermionBC> that give the lattice ends, and the rules by which the
// boundaries of an input must agree with one another and with their gauge field's.
#pragma once

#include <latjit/fermion/boundary.h>

#include "job.h"

namespace latjit::detail::chroma {

struct GaugeBoundaryInput {
  bool hasFactors() const;

  GaugeBoundary ends{};
  std::array<std::complex<double>, Nd> factors{1, 1, 1, 1};  // of SIMPLE_GAUGEBC
};

GaugeBoundaryInput readGaugeBC(const XmlElement& group);

/// The names that `readQuarkEnds` takes.
std::vector<std::string_view> quarkEndsNames();
/// Nothing if the <FermionBC> is of another kind. A file's record does not state its `colours`.
std::optional<FermionBoundary> readQuarkEnds(const XmlElement& group,
                                             const std::optional<GaugeGroup>& colours = {});

/// That of all these actions or monomials. Throws unless they freeze the same links.
GaugeBoundary commonBoundary(const std::vector<XmlElement>& actions);

/// `id` names a field with this boundary. If that is open, it throws unless the measurement that
/// holds `id` knows of open boundaries, and its actions and states have the same.
void checkMeasurementSuits(const XmlElement& id, const GaugeBoundary& boundary);

/// Throws at `element` if quarks with these ends vanish on that slice.
void checkSourceSlice(const XmlElement& element, const GaugeBoundary& ends, int direction,
                      int time);

/// Warns of the boundaries that latjit reads as they were meant, where Chroma does not.
void warnOfMendedBoundaries(const XmlElement& root, Warnings& warnings);

}  // namespace latjit::detail::chroma
